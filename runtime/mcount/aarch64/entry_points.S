// The functions that compilers call for -pg and -finstrument-functions. See runtime/mcount/calls.cpp.
// On this machine all three are ordinary calls.
#include "runtime/base/aarch64/macros.h"

// Each has two names, as runtime/versions.map explains. A linker would drop one if they had the
// same address. They are weak, so that a program with hooks of its own can link libarcprof.a.
.macro begin_hook name, version
        .weak   \name, arcprof_as_\name
        .type   \name, %function
        .type   arcprof_as_\name, %function
        .symver arcprof_as_\name, \name@\version, remove
        .p2align 4
arcprof_as_\name:
        .cfi_startproc
        bti     c
\name:
        bti     c
        adrp    x16, arcprof_hook_state
        ldrb    w16, [x16, :lo12:arcprof_hook_state]
        tbz     w16, #7, 1f
        ret
1:
.endm

// The one instruction for this that every processor accepts works only on x30.
.macro drop_signature address
        mov     x16, x30
        .cfi_register x30, x16
        mov     x30, \address
        xpaclri
        mov     \address, x30
        mov     x30, x16
        .cfi_restore x30
.endm

// GCC passes the return address, but clang does not. Both have stored it in a frame record.
        begin_hook _mcount, GLIBC_2.18
        add     x0, x29, #8
        ldr     x1, [x0]
        drop_signature x1
        mov     x2, x30
        b       arcprof_mcount
        end     _mcount

        begin_hook __cyg_profile_func_enter, GLIBC_2.17
        drop_signature x1
        mov     x2, x30
        mov     x3, sp
        b       arcprof_function_enter
        end     __cyg_profile_func_enter

        begin_hook __cyg_profile_func_exit, GLIBC_2.17
        drop_signature x1
        b       arcprof_function_exit
        end     __cyg_profile_func_exit
