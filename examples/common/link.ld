/* The memory of a small STM32F4. Task stacks go in .noinit, which start-up does not clear. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 64K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 8K
}

ENTRY(reset_handler)

SECTIONS
{
    .vectors : { KEEP(*(.vectors.core)) KEEP(*(.vectors.device)) } > FLASH
    .text : { *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.*) . = ALIGN(8); } > FLASH
    .data : ALIGN(8) { data_start = .; *(.data .data.*) . = ALIGN(8); data_end = .; } > RAM AT > FLASH
    .bss (NOLOAD) : ALIGN(8) { bss_start = .; *(.bss .bss.*) . = ALIGN(8); bss_end = .; } > RAM
    .noinit (NOLOAD) : { *(.noinit) } > RAM
    /DISCARD/ : { *(.ARM.exidx*) }
}

data_load = LOADADDR(.data);
stack_top = ORIGIN(RAM) + LENGTH(RAM);
ASSERT(stack_top - (ADDR(.noinit) + SIZEOF(.noinit)) >= 1K, "less than 1 KiB is left for the main stack")
