MEMORY
{
    FLASH : ORIGIN = 0x4000, LENGTH = 0xbf00
    RAM : ORIGIN = 0x0200, LENGTH = 0x3a00
}
stack_size = 3K;
