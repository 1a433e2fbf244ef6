/* Task switching. Below its exception frame, a stopped task's stack holds s16-s31 if it has used
 * the FPU, then r4-r11 and its EXC_RETURN. */
    .syntax unified
    .thumb
    .text

    .equ BASIC_FRAME, 1 << 4

    .global svc_handler
    .type svc_handler, %function
svc_handler:
    bl kernel_first_context
    movs r1, #0
    msr basepri, r1
    b .Lrestore
    .size svc_handler, . - svc_handler

    .global pendsv_handler
    .type pendsv_handler, %function
pendsv_handler:
    mrs r0, psp
    tst lr, #BASIC_FRAME
    it eq
    vstmdbeq r0!, {s16-s31}
    stmdb r0!, {r4-r11, lr}
    bl kernel_switch_context
.Lrestore:
    ldmia r0!, {r4-r11, lr}
    tst lr, #BASIC_FRAME
    it eq
    vldmiaeq r0!, {s16-s31}
    msr psp, r0
    isb
    bx lr
    .size pendsv_handler, . - pendsv_handler
