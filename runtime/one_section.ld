/* For libarcprof.a. The linker marks the ends of a section with such a name, and so the runtime can
 * tell its own code from the executable's. */
SECTIONS { arcprof_text 0 : { *(.text .text.*) } }
