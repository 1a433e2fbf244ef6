/* Data is loaded where it is used. The stack is part of the same segment. */
ENTRY(_start)

PHDRS
{
    code PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
}

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text._start) *(.text .text.*) } > FLASH :code
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > FLASH :code
    .data : { *(.data .data.* .sdata .sdata.*) . = ALIGN(4); } > RAM :data
    .bss : ALIGN(4) {
        bss_start = .;
        *(.bss .bss.* .sbss .sbss.* COMMON)
        . = ALIGN(4);
        bss_end = .;
        . += stack_size;
        . = ALIGN(16);
        stack_top = .;
    } > RAM :data
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame .note.*) }
}
