/* Records a case for the satellite computer: one pass over its ground station. */
#include <stdio.h>
#include <string.h>

#include "examples/common/stm32f4.h"
#include "peripherals.h"

/* One telecommand for each service; the ping is the scheduled one. */
static const Order checkout[] = {
    {TC_SCHEDULE_INSERT, 0},
    {TC_PARAMETER_SET, 0},
    {TC_MEMORY_LOAD, 0},
    {TC_SET_MODE, 0},
    {TC_HOUSEKEEPING_ONCE, ACK_COMPLETION},
};

static const uint16_t round_of_orders[] = {
    TC_HOUSEKEEPING_ON,    TC_HOUSEKEEPING_OFF,
    TC_HOUSEKEEPING_ONCE,  TC_MEMORY_LOAD,
    TC_MEMORY_DUMP,        TC_MEMORY_CHECK,
    TC_SET_MODE,           TC_SCHEDULE_RESET,
    TC_SCHEDULE_INSERT,    TC_PING,
    TC_PARAMETER_GET,      TC_PARAMETER_SET,
    ORDER_DAMAGED,         ORDER_BAD_ARGUMENT,
    ORDER_UNKNOWN_SERVICE, ORDER_PARK_ACTIVITY,
};

/* Every order once, shuffled. */
static void add_round(Pass *pass, Random *random)
{
    static const uint8_t acknowledgements[] = {0, ACK_COMPLETION, ACK_COMPLETION,
                                               ACK_ACCEPTANCE | ACK_COMPLETION};
    const size_t first = pass->orders.count;
    for (size_t i = 0; i < COUNT_OF(round_of_orders); i++) {
        const Order order = {round_of_orders[i],
                             acknowledgements[random_below(random, COUNT_OF(acknowledgements))]};
        ARRAY_PUSH(&pass->orders, order);
        Order *place = &pass->orders.items[first + random_below(random, i + 1)];
        pass->orders.items[first + i] = *place;
        *place = order;
    }
}

static bool plan_pass(Pass *pass, const char *name)
{
    static const struct {
        const char *name;
        uint32_t rounds;
    } lengths[] = {{"medium", 1}, {"long", 10}, {"huge", 100}};
    if (strcmp(name, "short") == 0) {
        for (size_t i = 0; i < COUNT_OF(checkout); i++) {
            ARRAY_PUSH(&pass->orders, checkout[i]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        if (strcmp(name, lengths[i].name) == 0) {
            Random random = {3};
            pass->longest_pause = CLOCK_HZ / 10;
            for (uint32_t round = 0; round < lengths[i].rounds; round++) {
                add_round(pass, &random);
            }
        }
    }
    return pass->orders.count > 0;
}

int main(int argc, char **argv)
{
    Pass pass = {0};
    if (argc != 4 || !plan_pass(&pass, argv[2])) {
        fprintf(stderr, "usage: %s OBC.elf short|medium|long|huge CASE.csv\n", argv[0]);
        return ERR_INPUT;
    }
    Recorder recorder = {0};
    Satellite satellite = satellite_after_release();
    Station station = {.recorder = &recorder,
                       .satellite = &satellite,
                       .pass = &pass,
                       .planner = planner_at_reset()};
    Peripherals board;
    const World world = peripherals_connect(&board, &recorder, &satellite, &station);
    const int status = recorder_run(&recorder, &world, argv[1], argv[3]);
    planner_free(&station.planner);
    ARRAY_FREE(&pass.orders);
    return status;
}
