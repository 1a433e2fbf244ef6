/* Records a case for the satellite computer: one pass over its ground station. */
#include <stdio.h>
#include <string.h>

#include "examples/common/stm32f4.h"
#include "peripherals.h"

/* Opens every pass: one telecommand for each service, of which the ping is the scheduled one. */
static const Order checkout[] = {
    {.what = TC_SCHEDULE_INSERT},
    {.what = TC_PARAMETER_SET},
    {.what = TC_MEMORY_LOAD},
    {.what = TC_SET_MODE},
    {.what = TC_HOUSEKEEPING_ON, .acknowledgements = ACK_COMPLETION},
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
    const size_t first = pass->count;
    for (size_t i = 0; i < COUNT_OF(round_of_orders); i++) {
        Order order = {.what = round_of_orders[i]};
        order.acknowledgements = acknowledgements[random_below(random, COUNT_OF(acknowledgements))];
        order.pause = (uint32_t)random_below(random, CLOCK_HZ / 10);
        ARRAY_PUSH(pass, order);
        Order *place = &pass->items[first + random_below(random, i + 1)];
        pass->items[first + i] = *place;
        *place = order;
    }
}

static void plan_pass(Pass *pass, uint32_t rounds)
{
    Random random = {3};
    for (size_t i = 0; i < COUNT_OF(checkout); i++) {
        ARRAY_PUSH(pass, checkout[i]);
    }
    for (uint32_t round = 0; round < rounds; round++) {
        add_round(pass, &random);
    }
}

static bool find_rounds(const char *name, uint32_t *rounds)
{
    static const struct {
        const char *name;
        uint32_t rounds;
    } lengths[] = {{"short", 0}, {"medium", 1}, {"long", 10}, {"huge", 100}};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        if (strcmp(name, lengths[i].name) == 0) {
            *rounds = lengths[i].rounds;
            return true;
        }
    }
    return false;
}

int main(int argc, char **argv)
{
    uint32_t rounds = 0;
    if (argc != 4 || !find_rounds(argv[2], &rounds)) {
        fprintf(stderr, "usage: %s OBC.elf short|medium|long|huge CASE.csv\n", argv[0]);
        return ERR_INPUT;
    }
    Pass pass = {0};
    plan_pass(&pass, rounds);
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
    ARRAY_FREE(&pass);
    return status;
}
