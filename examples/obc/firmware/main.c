#include "attitude.h"
#include "board.h"
#include "command.h"
#include "housekeeping.h"
#include "kernel.h"
#include "telemetry.h"

enum { STACK_WORDS = 192 };

static uint32_t attitude_stack[STACK_WORDS] TASK_STACK;
static uint32_t command_stack[STACK_WORDS] TASK_STACK;
static uint32_t housekeeping_stack[STACK_WORDS] TASK_STACK;
static uint32_t downlink_stack[STACK_WORDS] TASK_STACK;

int main(void)
{
    critical_enter();
    board_init();
    packet_init();
    kernel_add_task(TASK_ATTITUDE, attitude_task, attitude_stack, STACK_WORDS);
    kernel_add_task(TASK_COMMAND, command_task, command_stack, STACK_WORDS);
    kernel_add_task(TASK_HOUSEKEEPING, housekeeping_task, housekeeping_stack, STACK_WORDS);
    kernel_add_task(TASK_DOWNLINK, downlink_task, downlink_stack, STACK_WORDS);
    kernel_start();
}
