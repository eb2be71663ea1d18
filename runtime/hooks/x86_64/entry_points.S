// From the hooks' convention (include/arcprof/internal/abi.h) to C's. The stack stays unaligned: the runtime
// uses no vector register, so only its calls of libc need alignment.
#include <cet.h>  // adds the note without which a whole executable loses its shadow stack and IBT

#include "runtime/hooks/layout.h"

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

.macro begin name
        .globl  \name
        .hidden \name
        .type   \name, @function
        .p2align 6
\name:
        .cfi_startproc
        endbr64
        .irp    register, %rax, %rcx, %rdx, %rsi, %rdi
        save    \register
        .endr
.endm

.macro return
        .cfi_remember_state
        .irp    register, %rdi, %rsi, %rdx, %rcx, %rax
        restore \register
        .endr
        ret
        .cfi_restore_state
.endm

// Passes r10, r11 and the hook's own address to `function`, and ends the entry point.
.macro finish_in name, function
        save    %r8
        save    %r9
        movq    %r10, %rdi
        movq    %r11, %rsi
        movq    56(%rsp), %rdx
        call    \function
        movq    %rax, %r11
        restore %r9
        restore %r8
        return
        .cfi_endproc
        .size   \name, . - \name
.endm

// rcx = the thread, rsi = its edge cache.
.macro find_cache otherwise
        movq    arcprof_tls@gottpoff(%rip), %rcx
        movq    %fs:(%rcx), %rcx
        movq    THREAD_EDGE_CACHE(%rcx), %rsi
        testq   %rsi, %rsi
        jz      \otherwise
.endm

.macro to_address ref
        shlq    $6, \ref
        addq    arcprof_base_address(%rip), \ref
.endm

// rax = the handle of a node.
.macro handle_of node
        movl    NODE_ROW(\node), %eax
        shlq    $5, %rax
        jz      8f
        addq    arcprof_base_address(%rip), %rax
        jmp     9f
8:      movq    \node, %rax
9:
.endm

// rdi = the start of the interval, rdx = now. Done first, so that the rest of the hook runs beside
// the program's next instructions and not before the clock's.
.macro read_clock
        movq    THREAD_LAST_TICK(%rcx), %rdi
        rdtsc
        shlq    $32, %rdx
        orq     %rax, %rdx
.endm

// In the red zone, which a signal leaves alone.
#define OVERHEAD_AT_READING -8(%rsp)

// rdi = the interval's length. Gives up where charge_interval() has more to do, and if a signal
// handler has ended an interval since read_clock, which also proves that everything read since then
// still holds. That includes the overhead, which a sample may raise right afterwards.
.macro end_interval otherwise
        movq    THREAD_OVERHEAD(%rcx), %rax
        movq    %rax, OVERHEAD_AT_READING
        movq    %rdi, %rax
        negq    %rdi
        addq    %rdx, %rdi
        cmpq    arcprof_thresholds+THRESHOLDS_LONG_INTERVAL(%rip), %rdi
        ja      \otherwise
        cmpq    THREAD_JOURNAL_DUE(%rcx), %rdx
        jae     \otherwise
        xorq    %rdx, %rax
        btq     $SAMPLER_CHECK_BIT, %rax
        jc      \otherwise
        xorq    %rdx, %rax
        cmpxchgq %rdx, THREAD_LAST_TICK(%rcx)
        jne     \otherwise
.endm

        .text

// The same as enter_timed() in hooks.cpp, for an edge that is in the cache.
begin arcprof_enter_hook
        save    %r8
        save    %r9
        find_cache 2f
        read_clock
        movq    DESCRIPTOR_LINE_AND_NUMBER(%r10), %r8
        addq    (%r11), %r8                             // the tag
        imulq   $CACHE_MULTIPLIER, %r8, %rax
        shrq    $CACHE_HASH_SHIFT, %rax
        movq    THREAD_CURRENT(%rcx), %r9
        addl    %r9d, %eax
        andl    $((1 << CACHE_BITS) - 1) * 32, %eax
        cmpq    %r8, CACHE_ENTRIES(%rsi,%rax)
        jne     2f
        cmpq    %r9, CACHE_ENTRIES+16(%rsi,%rax)
        jne     2f
        movl    CACHE_ENTRIES+24(%rsi,%rax), %r9d       // the caller
        movl    CACHE_ENTRIES+28(%rsi,%rax), %r8d       // the callee
        movq    CACHE_ENTRIES+8(%rsi,%rax), %rsi        // the edge
        end_interval 2f

        to_address %r9
        to_address %r8
        handle_of %r8
        movq    %rax, THREAD_CURRENT(%rcx)
        incq    EDGE_CALLS(%rsi)
        addq    %rdi, NODE_TICKS(%r9)
        incq    NODE_INTERVALS(%r9)
        subq    OVERHEAD_AT_READING, %rdx
        movl    EDGE_CALLER(%rsi), %eax
        movq    NODE_ENTERED_AT(%r8), %r11
        cmpl    %eax, NODE_PARENT(%r8)
        cmoveq  %rdx, %r11
        movq    %r11, NODE_ENTERED_AT(%r8)
        subq    arcprof_base_address(%rip), %rsi
        shlq    $TOKEN_START_BITS-6, %rsi
        andq    start_mask(%rip), %rdx
        leaq    (%rsi,%rdx), %r11
        btsq    $63, %r11
        .cfi_remember_state
        restore %r9
        restore %r8
        return
        .cfi_restore_state
2:      restore %r9
        restore %r8
        leaq    48(%rsp), %rcx                          // the caller's stack pointer
        finish_in arcprof_enter_hook, arcprof_enter

// The same as arcprof_leave(), for a timed call that this thread made, and made not long ago.
begin arcprof_leave_hook
        find_cache 2f
        read_clock
        cmpb    $0, (%rsi)
        je      2f
        movq    %r11, %rsi
        addq    %rsi, %rsi
        jnc     2f
        shrq    $TOKEN_START_BITS+1, %rsi
        to_address %rsi                                 // the edge
        movl    EDGE_CALLEE(%rsi), %r10d
        to_address %r10
        handle_of %r10
        cmpq    %rax, THREAD_CURRENT(%rcx)
        jne     2f
        movl    THREAD_SELF(%rcx), %eax
        cmpl    %eax, NODE_THREAD(%r10)
        jne     2f
        movq    %rdi, %rax
        subq    NODE_ENTERED_AT(%r10), %rax
        shrq    $TOKEN_START_BITS-1, %rax
        jnz     2f
        end_interval 2f

        addq    %rdi, NODE_TICKS(%r10)
        incq    NODE_INTERVALS(%r10)
        movl    EDGE_CALLER(%rsi), %edi
        to_address %rdi
        handle_of %rdi
        movq    %rax, THREAD_CURRENT(%rcx)
        movq    %rdx, %rax
        subq    OVERHEAD_AT_READING, %rax
        subq    %r11, %rax
        btq     $TOKEN_START_BITS-1, %rax
        jc      3f                                      // negative: the clock has stepped back
        andq    start_mask(%rip), %rax
        addq    %rax, EDGE_TICKS(%rsi)
        cmpq    EDGE_SLOWEST(%rsi), %rax
        ja      1f

        // The same as note_call() in latency.h, for a short call that has a counter.
4:      movq    %rax, %r11
        movq    THREAD_DURATIONS(%rcx), %rdi
        cmpq    arcprof_thresholds+THRESHOLDS_SHORT_CALL(%rip), %rax
        jae     5f
        testq   %rdi, %rdi
        jz      5f
        cmpl    $0, NODE_SLOTS(%r10)
        jne     5f
        movl    %eax, %ecx
        orl     $1 << DURATION_BUCKET_BITS, %ecx
        bsrl    %ecx, %ecx
        subl    $DURATION_BUCKET_BITS, %ecx
        shrl    %cl, %eax
        shll    $DURATION_BUCKET_BITS, %ecx
        addl    %ecx, %eax                              // the bucket
        movl    NODE_FUNCTION(%r10), %edx
        shlq    $DURATION_FUNCTION_SHIFT, %rdx
        btsq    $DURATION_MARK_BIT, %rdx
        orq     %rax, %rdx                              // the key
        movl    DURATIONS_SHIFT(%rdi), %ecx
        andl    $3, %eax
        shll    $4, %eax
        addq    %rax, %rdi                              // its column
        movq    %rdx, %rax
        orq     $3, %rax
        imulq   durations_multiplier(%rip), %rax
        shrq    %cl, %rax
        shlq    $6, %rax                                // its line
6:      cmpq    %rdx, DURATIONS_COUNTERS(%rdi,%rax)
        jne     7f
        incq    DURATIONS_COUNTERS+8(%rdi,%rax)
        return
3:      xorl    %eax, %eax
        jmp     4b
1:      movq    %rax, EDGE_SLOWEST(%rsi)
        subq    %rax, %rdx
        movq    %rdx, EDGE_SLOWEST_AT(%rsi)
        jmp     4b
7:      addq    $64, %rax
        cmpq    $0, DURATIONS_COUNTERS-64(%rdi,%rax)
        jne     6b
5:      save    %r8
        save    %r9
        movq    %rsi, %rdi
        movq    %r11, %rsi
        call    arcprof_note_call
        restore %r9
        restore %r8
        return
2:      finish_in arcprof_leave_hook, arcprof_leave

begin arcprof_resume_hook
        leaq    48(%rsp), %rcx                          // the caller's stack pointer
        finish_in arcprof_resume_hook, arcprof_resume

begin arcprof_count_hook
        finish_in arcprof_count_hook, arcprof_count

begin arcprof_library_call_hook
        leaq    48(%rsp), %rcx                          // the caller's stack pointer
        finish_in arcprof_library_call_hook, arcprof_library_call

begin arcprof_may_keep_frame_hook
        finish_in arcprof_may_keep_frame_hook, arcprof_may_keep_frame

begin arcprof_note_jump_hook
        finish_in arcprof_note_jump_hook, arcprof_note_jump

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

        .section .rodata
        .p2align 3
durations_multiplier:
        .quad   DURATIONS_MULTIPLIER
start_mask:
        .quad   (1 << TOKEN_START_BITS) - 1

        .section .note.GNU-stack, "", @progbits
