#include "host/explore/input.h"

#include <stdbool.h>
#include <string.h>

enum { MOST_CHANGES = 4 };

uint32_t input_any_value(Random *random)
{
    const uint32_t bits = (uint32_t)random_next(random);
    switch (random_below(random, 8)) {
    case 0:
        return 0;
    case 1:
        return UINT32_MAX;
    case 2:
        return 1U << bits % 32;
    case 3:
        return bits % 16;
    case 4:
        return bits % 256;
    case 5:
        return bits % 8 ? ' ' + bits / 8 % 95 : '\n';
    default:
        return bits;
    }
}

/* The stream has at least one. */
static size_t count_draws(const Input *input, uint32_t stream)
{
    size_t count = 0;
    ARRAY_EACH (draw, input) {
        count += draw->stream == stream;
    }
    return MAX_OF(count, 1);
}

/* Every stream has the same chance, or a busy status register would take all the changes. */
static uint32_t pick_stream(const Input *input, Random *random)
{
    const uint64_t salt = random_next(random);
    uint32_t best = input->items[0].stream;
    ARRAY_EACH (draw, input) {
        if (random_mix(salt + draw->stream) > random_mix(salt + best)) {
            best = draw->stream;
        }
    }
    return best;
}

static size_t pick_draw(const Input *input, Random *random)
{
    if (random_below(random, 2)) {
        return random_below(random, input->count);
    }
    const uint32_t stream = pick_stream(input, random);
    size_t at = 0;
    for (size_t skips = random_below(random, count_draws(input, stream));; at++) {
        if (input->items[at].stream == stream && skips-- == 0) {
            return at;
        }
    }
}

static size_t pick_length(size_t most, Random *random)
{
    const size_t length = 1 + random_below(random, 2U << random_below(random, 8));
    return MIN_OF(length, most);
}

/* Sets the next few values of one stream. */
static void overwrite(Input *input, size_t at, Random *random)
{
    const uint32_t stream = input->items[at].stream;
    const bool varies = random_below(random, 2);
    uint32_t value = input_any_value(random);
    for (size_t left = pick_length(input->count, random); left && at < input->count; at++) {
        if (input->items[at].stream == stream) {
            input->items[at].value = value;
            value = varies ? input_any_value(random) : value;
            left--;
        }
    }
}

/* The run will make up the rest of this stream afresh. */
static void end_stream(Input *input, size_t at)
{
    const uint32_t stream = input->items[at].stream;
    size_t kept = at;
    for (; at < input->count; at++) {
        if (input->items[at].stream != stream) {
            input->items[kept++] = input->items[at];
        }
    }
    input->count = kept;
}

static void erase(Input *input, size_t at, Random *random)
{
    const size_t length = pick_length(input->count - at, random);
    input->count -= length;
    memmove(input->items + at, input->items + at + length, (input->count - at) * sizeof(Draw));
}

static void splice(Input *input, size_t at, const Input *donor, Random *random)
{
    if (donor->count == 0) {
        return;
    }
    const size_t from = pick_draw(donor, random);
    const size_t length = pick_length(donor->count - from, random);
    ARRAY_RESERVE(input, input->count + length);
    memmove(input->items + at + length, input->items + at, (input->count - at) * sizeof(Draw));
    memcpy(input->items + at, donor->items + from, length * sizeof(Draw));
    input->count += length;
}

static size_t pick_near(const Input *input, size_t focus, Random *random)
{
    const size_t reach = 2U << random_below(random, 5);
    const size_t at = focus + random_below(random, 2 * reach);
    return at < reach ? 0 : MIN_OF(at - reach, input->count - 1);
}

static void change(Input *input, size_t at, const Input *donor, Random *random)
{
    switch (random_below(random, 10)) {
    case 0:
        input->items[at].value ^= 1U << random_below(random, 8U << random_below(random, 3));
        break;
    case 1:
        input->items[at].value = input_any_value(random);
        break;
    case 2:
    case 3:
        overwrite(input, at, random);
        break;
    case 4:
    case 5:
        end_stream(input, at);
        break;
    case 6:
        input->count = at;
        break;
    case 7:
        erase(input, at, random);
        break;
    case 8:
        input->items[at].value = input->items[at].rival;
        break;
    default:
        splice(input, at, donor, random);
    }
}

void input_mutate(Input *input, size_t focus, const Input *donor, Random *random)
{
    const bool is_focused = random_below(random, 2);
    for (uint64_t left = 1 + random_below(random, MOST_CHANGES); left && input->count; left--) {
        change(input, is_focused ? pick_near(input, focus, random) : pick_draw(input, random),
               donor, random);
    }
}
