        .data
        .globl assembled
assembled:
        .long 1
        .section .note.GNU-stack, "", %progbits
