// For this folder's assembly files.
// clang-format off
#ifdef __ASSEMBLER__

// Starts a function that may be called through a pointer.
.macro begin name
        .globl  \name
        .type   \name, %function
        .p2align 4
\name:
        .cfi_startproc
        bti     c
.endm

.macro end name
        .cfi_endproc
        .size   \name, . - \name
.endm

// Makes a frame of `size` bytes with its record at the bottom.
.macro open_frame size
        stp     x29, x30, [sp, #-\size]!
        .cfi_def_cfa_offset \size
        .cfi_rel_offset x29, 0
        .cfi_rel_offset x30, 8
        mov     x29, sp
        .cfi_def_cfa_register x29
.endm

.macro close_frame size
        mov     sp, x29
        ldp     x29, x30, [sp], #\size
        .cfi_def_cfa sp, 0
        .cfi_restore x29
        .cfi_restore x30
.endm

// Says that the code suits BTI. One file without this turns BTI off for a whole executable.
        .section .note.gnu.property, "a", %note
        .p2align 3
        .word   4, 16, 5
        .asciz  "GNU"
        .word   0xc0000000, 4, 1, 0

        .section .note.GNU-stack, "", %progbits
        .text

#endif
