// The functions that compilers call for -pg and -finstrument-functions. See hooked_calls.cpp.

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

// The function's arguments are still in their registers. `place` is that of its return address.
.macro count place
        .irp    register, %rax, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10, %r11
        pushq   \register
        .cfi_adjust_cfa_offset 8
        .endr
        leaq    \place, %rdi
        movq    (%rdi), %rsi
        movq    72(%rsp), %rdx
        call    arcprof_mcount
        .irp    register, %r11, %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx, %rax
        popq    \register
        .cfi_adjust_cfa_offset -8
        .endr
.endm

        .text

// After the function has set up its frame pointer.
begin mcount, GLIBC_2.2.5
        count   8(%rbp)
end mcount

begin _mcount, GLIBC_2.2.5
        count   8(%rbp)
end _mcount

// With -mfentry: the function's first instruction.
begin __fentry__, GLIBC_2.13
        count   80(%rsp)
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
