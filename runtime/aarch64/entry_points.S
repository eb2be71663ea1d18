// From the hooks' convention (include/arcprof/abi.h) to C's, and the saving of vector registers.
#include "runtime/aarch64/macros.h"

#define FRAME 160

// Applies stp and str, or ldp and ldr, to the registers that C may overwrite and a hook may not.
.macro scratch_registers pair, single
        \pair   x0, x1, [sp, #16]
        \pair   x2, x3, [sp, #32]
        \pair   x4, x5, [sp, #48]
        \pair   x6, x7, [sp, #64]
        \pair   x8, x9, [sp, #80]
        \pair   x10, x11, [sp, #96]
        \pair   x12, x13, [sp, #112]
        \pair   x14, x15, [sp, #128]
        \single x18, [sp, #144]
.endm

// Passes x16, x17, the hook's own address and its stack pointer to `function`.
.macro entry_point name, function
        .hidden \name
        begin   \name
        open_frame FRAME
        scratch_registers stp, str
        mov     x0, x16
        mov     x1, x17
        mov     x2, x30
        add     x3, sp, #FRAME
        bl      \function
        mov     x17, x0
        scratch_registers ldp, ldr
        close_frame FRAME
        ret
        end     \name
.endm

entry_point arcprof_enter_hook, arcprof_enter
entry_point arcprof_leave_hook, arcprof_leave
entry_point arcprof_resume_hook, arcprof_resume
entry_point arcprof_site_hook, arcprof_site

#define UP_TO_15 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define UP_TO_31 UP_TO_15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

// Calls x0 with the argument x1.
.macro call_argument
        mov     x2, x0
        mov     x0, x1
        blr     x2
.endm

.macro neon_registers move
        .irp    n, UP_TO_31
        \move   q\n, [sp, #16 * \n]
        .endr
.endm

        .hidden arcprof_keeping_neon
        begin   arcprof_keeping_neon
        open_frame 16
        sub     sp, sp, #32 * 16
        neon_registers str
        call_argument
        neon_registers ldr
        close_frame 16
        ret
        end     arcprof_keeping_neon

        .arch_extension sve

// A predicate is an eighth of a vector's size. So the 17 of them fit below the vectors in 3 more.
.macro sve_registers move
        .irp    n, UP_TO_31
        \move   z\n, [sp, #3 + \n, mul vl]
        .endr
        .irp    n, UP_TO_15
        \move   p\n, [sp, #\n, mul vl]
        .endr
.endm

        .hidden arcprof_keeping_sve
        begin   arcprof_keeping_sve
        open_frame 16
        addvl   sp, sp, #-32
        addvl   sp, sp, #-3
        sve_registers str
        rdffr   p0.b
        str     p0, [sp, #16, mul vl]
        call_argument
        ldr     p0, [sp, #16, mul vl]
        wrffr   p0.b
        sve_registers ldr
        close_frame 16
        ret
        end     arcprof_keeping_sve

// Unwinders know a signal frame by exactly these two instructions, if no table covers the one before.
        nop
        .type   arcprof_sigaction_return, %function
        .globl  arcprof_sigaction_return
        .hidden arcprof_sigaction_return
arcprof_sigaction_return:
        mov     x8, #139
        svc     #0
        .size   arcprof_sigaction_return, . - arcprof_sigaction_return
