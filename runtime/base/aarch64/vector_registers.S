// Each function calls x0 with the argument x1, and keeps every vector register meanwhile.
#include "runtime/base/aarch64/macros.h"

#define UP_TO_15 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define UP_TO_31 UP_TO_15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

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
