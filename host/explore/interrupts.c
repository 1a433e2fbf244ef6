#include "host/explore/interrupts.h"

typedef struct {
    uint32_t exceptions[CASE_EXCEPTIONS];
    uint32_t count;
} Choices;

static void list_choices(Choices *choices, Live *live, bool (*qualifies)(Live *, uint32_t))
{
    choices->count = 0;
    for (uint32_t exception = live_next_enabled(live, 0); exception;
         exception = live_next_enabled(live, exception)) {
        if (qualifies(live, exception)) {
            choices->exceptions[choices->count++] = exception;
        }
    }
}

/* Any value names a choice. An exception's number names it however many others are enabled. */
static uint32_t place_of(const Choices *choices, uint32_t value)
{
    for (uint32_t i = 0; i < choices->count; i++) {
        if (choices->exceptions[i] == value) {
            return i;
        }
    }
    return value % choices->count;
}

static uint32_t invent_place(const Choices *choices, const Stream *stream, Random *random)
{
    const uint32_t any = (uint32_t)random_below(random, choices->count);
    switch (stream->style) {
    case STYLE_ECHO: /* each in turn */
        return (place_of(choices, stream->latest) + 1) % choices->count;
    case STYLE_CONSTANT:
        return random_below(random, 4) ? stream->trait % choices->count : any;
    case STYLE_STICKY:
        return random_below(random, 16) ? place_of(choices, stream->latest) : any;
    default:
        return any;
    }
}

static uint32_t choose(const Choices *choices, Feed *feed, Stream *stream, bool may_pass)
{
    uint32_t value;
    if (!feed_take(stream, &value)) {
        value = choices->exceptions[invent_place(choices, stream, feed->random)];
    }
    if (value || !may_pass) {
        value = choices->exceptions[place_of(choices, value)];
    }
    feed_record(feed, stream, value);
    return value;
}

uint32_t interrupts_at_idle(Live *live, Feed *feed)
{
    Choices choices;
    list_choices(&choices, live, live_would_take);
    if (choices.count == 0) {
        /* Firmware often sleeps with interrupts masked, and unmasks them on waking. */
        list_choices(&choices, live, live_is_enabled);
    }
    return choices.count ? choose(&choices, feed, feed_stream(feed, STREAM_IRQ), false) : 0;
}

uint32_t interrupts_at_read(Live *live, Feed *feed)
{
    Choices choices;
    list_choices(&choices, live, live_would_take);
    return choices.count ? choose(&choices, feed, feed_stream(feed, STREAM_PREEMPT), true) : 0;
}
