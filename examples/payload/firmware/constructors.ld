/* Adds the table of static constructors to common/link.ld. */
SECTIONS
{
    .init_array : { KEEP(*(.init_array)) } > FLASH
}
INSERT BEFORE .rodata;
