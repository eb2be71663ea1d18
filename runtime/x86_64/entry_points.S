// From the hooks' convention (include/arcprof/abi.h) to C's. The stack stays unaligned: the runtime
// uses no vector register, so only its calls of libc need alignment.

.macro save register
        pushq   \register
        .cfi_adjust_cfa_offset 8
        .cfi_rel_offset \register, 0
.endm

.macro restore register
        popq    \register
        .cfi_adjust_cfa_offset -8
        .cfi_restore \register
.endm

.macro entry_point name
        .globl  arcprof_\name\()_hook
        .hidden arcprof_\name\()_hook
        .type   arcprof_\name\()_hook, @function
        .p2align 4
arcprof_\name\()_hook:
        .cfi_startproc
        endbr64
        .irp    register, %rax, %rcx, %rdx, %rsi, %rdi, %r8, %r9
        save    \register
        .endr
        movq    %r10, %rdi
        movq    %r11, %rsi
        movq    56(%rsp), %rdx
        call    arcprof_\name
        movq    %rax, %r11
        .irp    register, %r9, %r8, %rdi, %rsi, %rdx, %rcx, %rax
        restore \register
        .endr
        ret
        .cfi_endproc
        .size   arcprof_\name\()_hook, . - arcprof_\name\()_hook
.endm

        .text
        entry_point enter
        entry_point leave
        entry_point resume
        entry_point site

// Unwinders know a signal frame by exactly these two instructions, and look one byte before them.
// gdb looks only if the name holds "sigaction".
        .type   arcprof_before_sigaction_return, @function
arcprof_before_sigaction_return:
        nop
        .size   arcprof_before_sigaction_return, 1
        .type   arcprof_sigaction_return, @function
        .globl  arcprof_sigaction_return
        .hidden arcprof_sigaction_return
arcprof_sigaction_return:
        movq    $15, %rax
        syscall
        .size   arcprof_sigaction_return, . - arcprof_sigaction_return

        .section .note.GNU-stack, "", @progbits
