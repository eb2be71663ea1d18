// The functions that compilers call for -pg and -finstrument-functions. See runtime/mcount/calls.cpp.
#include <cet.h>  // adds the note without which a whole executable loses its shadow stack and IBT

#include "runtime/hooks/layout.h"
#include "runtime/mcount/x86_64/layout.h"

// Each has two names, as runtime/versions.map explains. A linker would drop one if they had the
// same address. They are weak, so that a program with hooks of its own can link libarcprof.a.
.macro begin name, version
        .weak   \name, arcprof_as_\name
        .type   \name, @function
        .type   arcprof_as_\name, @function
        .symver arcprof_as_\name, \name@\version, remove
        .p2align 4
arcprof_as_\name:
        .cfi_startproc
        endbr64
\name:
        endbr64
        cmpb    $0, arcprof_hook_state(%rip)
        js      1f
.endm

.macro end name
1:      ret
        .cfi_endproc
        .size   \name, . - \name
.endm

.macro save registers:vararg
        .irp    register, \registers
        pushq   \register
        .cfi_adjust_cfa_offset 8
        .endr
.endm

.macro restore registers:vararg
        .irp    register, \registers
        popq    \register
        .cfi_adjust_cfa_offset -8
        .endr
.endm

// The same as arcprof_mcount(), for a recent arc. `place` is that of the function's return address.
// Its arguments are still in their registers; r11 never holds one.
.macro count place, is_first=0
        save    %rax, %rcx, %rdx, %rsi
        leaq    \place, %rsi
        je      5f                                      // not started yet
        movq    arcprof_own_shadow_stack@gottpoff(%rip), %r11
        movq    %fs:(%r11), %r11
        testq   %r11, %r11
        jz      5f
        movq    arcprof_tls@gottpoff(%rip), %rax
        movq    %fs:(%rax), %rax
        movq    SHADOW_TOP(%r11), %rcx
        movq    THREAD_CURRENT(%rax), %rdx              // the caller
        jmp     3f
2:      cmpq    FRAME_CALLEE(%rcx), %rdx
        cmoveq  FRAME_CALLER(%rcx), %rdx
        subq    $FRAME_SIZE, %rcx
3:      movq    %rsi, %rax
        subq    FRAME_PLACE(%rcx), %rax
        cmpq    $NEAR_ON_STACK, %rax
        jb      2b
        jge     5f                                      // that frame is far below
        cmpq    SHADOW_LAST(%r11), %rcx
        je      5f

        movl    32(%rsp), %eax
        shll    $8, %eax
        addl    (%rsi), %eax
        imull   $RECENT_MULTIPLIER, %eax, %eax
        shrl    $15, %eax
        addl    %edx, %eax
        shrl    $3, %eax
        andl    $(RECENT_ARCS - 1) * 8, %eax
        addq    SHADOW_RECENT(%r11), %rax
        movq    (%rax), %rax                            // the arc
        testq   %rax, %rax
        jz      5f
        cmpq    ARC_CALLER(%rax), %rdx
        jne     5f
        movq    (%rsi), %rdx
        cmpq    ARC_RETURN_ADDRESS(%rax), %rdx
        jne     5f
        movq    32(%rsp), %rdx
        cmpq    ARC_HOOK(%rax), %rdx
        jne     5f

        incq    ARC_CALLS(%rax)
        addq    $FRAME_SIZE, %rcx
4:      movq    %rsi, FRAME_PLACE(%rcx)
        movq    ARC_SITE(%rax), %rdx
        movq    %rdx, FRAME_SITE(%rcx)
        movq    ARC_CALLER(%rax), %rdx
        movq    %rdx, FRAME_CALLER(%rcx)
        movq    ARC_CALLEE(%rax), %rdx
        movq    %rdx, FRAME_CALLEE(%rcx)
        movq    $NO_EXIT, FRAME_TOKEN(%rcx)
        movq    %rcx, SHADOW_TOP(%r11)
        movq    SHADOW_OWNER(%r11), %rsi
        movq    %rdx, THREAD_CURRENT(%rsi)
        leaq    \place, %rsi
        cmpq    FRAME_PLACE(%rcx), %rsi
        jne     4b
        .cfi_remember_state
        restore %rsi, %rdx, %rcx, %rax
        ret
        .cfi_restore_state

5:      save    %rdi, %r8, %r9, %r10
        movq    %rsi, %rdi
        movq    (%rdi), %rsi
        movq    64(%rsp), %rdx
        .if \is_first
        cmpw    $0x5a41, (%rdx)                         // pop %r10: a nested function has pushed it
        jne     6f
        addq    $8, %rdi
        movq    (%rdi), %rsi
6:
        .endif
        call    arcprof_mcount
        restore %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx, %rax
.endm

        .text

// After the function has set up its frame pointer.
begin mcount, GLIBC_2.2.5
.Lmcount:
        count   8(%rbp)
end mcount

begin _mcount, GLIBC_2.2.5
        jmp     .Lmcount
end _mcount

// With -mfentry: the function's first instruction.
begin __fentry__, GLIBC_2.13
        count   40(%rsp), 1
end __fentry__

begin __cyg_profile_func_enter, GLIBC_2.2.5
        movq    (%rsp), %rdx
        leaq    8(%rsp), %rcx
        jmp     arcprof_function_enter
end __cyg_profile_func_enter

begin __cyg_profile_func_exit, GLIBC_2.2.5
        jmp     arcprof_function_exit
end __cyg_profile_func_exit

        .section .note.GNU-stack, "", @progbits
