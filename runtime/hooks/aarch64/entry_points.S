// From the hooks' convention (include/arcprof/internal/abi.h) to C's.
#include "runtime/base/aarch64/macros.h"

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

.macro pass_x16
        mov     x0, x16
.endm

// Bit 0 says that the function was compiled for SVE.
.macro pass_descriptor
        tbz     x16, #0, 1f
        adrp    x0, arcprof_code_uses_sve
        ldrb    w1, [x0, :lo12:arcprof_code_uses_sve]
        cbnz    w1, 1f
        mov     w1, #1
        strb    w1, [x0, :lo12:arcprof_code_uses_sve]
1:      and     x0, x16, #~1
.endm

// Passes x16, x17, the hook's own address and its stack pointer to `function`.
.macro entry_point name, function, first=pass_x16
        .hidden \name
        begin   \name
        open_frame FRAME
        scratch_registers stp, str
        \first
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

entry_point arcprof_enter_hook, arcprof_enter, pass_descriptor
entry_point arcprof_leave_hook, arcprof_leave
entry_point arcprof_resume_hook, arcprof_resume
entry_point arcprof_count_hook, arcprof_count, pass_descriptor
entry_point arcprof_library_call_hook, arcprof_library_call
entry_point arcprof_may_keep_frame_hook, arcprof_may_keep_frame
entry_point arcprof_note_jump_hook, arcprof_note_jump

// Unwinders know a signal frame by exactly these two instructions, if no table covers the one before.
        nop
        .type   arcprof_sigaction_return, %function
        .globl  arcprof_sigaction_return
        .hidden arcprof_sigaction_return
arcprof_sigaction_return:
        mov     x8, #139
        svc     #0
        .size   arcprof_sigaction_return, . - arcprof_sigaction_return
