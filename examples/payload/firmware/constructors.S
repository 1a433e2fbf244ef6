/* Runs the static constructors. The linker sends start-up's call of main here (--wrap=main). */
    .syntax unified
    .thumb

    .text
    .global __wrap_main
    .type __wrap_main, %function
__wrap_main:
    push {r3, r4, r5, lr}
    ldr r4, =__init_array_start
    ldr r5, =__init_array_end
    b 2f
1:  ldr r0, [r4], #4
    blx r0
2:  cmp r4, r5
    blo 1b
    pop {r3, r4, r5, lr}
    b __real_main
    .ltorg
    .size __wrap_main, . - __wrap_main
