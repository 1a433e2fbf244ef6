#include "host/explore/feed.h"

Stream *feed_stream(Feed *feed, uint32_t name)
{
    const uint32_t number = numbering_get(&feed->names, name);
    if (number == feed->streams.count) {
        Stream stream = {.name = name};
        if (!feed->plain) {
            const uint64_t pick = random_below(feed->random, STYLE_COUNT + 2);
            stream.style = pick < STYLE_COUNT ? (Style)pick : STYLE_ECHO;
            stream.trait = input_any_value(feed->random);
        }
        ARRAY_PUSH(&feed->streams, stream);
    }
    return &feed->streams.items[number];
}

void feed_free(Feed *feed)
{
    ARRAY_EACH (stream, &feed->streams) {
        ARRAY_FREE(&stream->given);
    }
    ARRAY_FREE(&feed->streams);
    ARRAY_FREE(&feed->drawn);
    numbering_free(&feed->names);
}

void feed_begin(Feed *feed, const Input *input, bool plain, Random *random)
{
    feed_free(feed);
    feed->random = random;
    feed->plain = plain;
    ARRAY_EACH (draw, input) {
        Stream *stream = feed_stream(feed, draw->stream);
        ARRAY_PUSH(&stream->given, draw->value);
    }
}

bool feed_take(Stream *stream, uint32_t *value)
{
    if (stream->used == stream->given.count) {
        return false;
    }
    *value = stream->given.items[stream->used++];
    return true;
}

uint32_t feed_invent(Feed *feed, const Stream *stream)
{
    switch (stream->style) {
    case STYLE_ECHO:
        return stream->written;
    case STYLE_CONSTANT:
        return stream->trait;
    case STYLE_STICKY:
        return random_below(feed->random, 8) ? stream->latest : input_any_value(feed->random);
    case STYLE_COUNTER:
        return stream->latest + stream->trait;
    case STYLE_ANY:
        return input_any_value(feed->random);
    default:
        return (uint32_t)random_next(feed->random);
    }
}

void feed_record(Feed *feed, Stream *stream, uint32_t value)
{
    stream->latest = value;
    ARRAY_PUSH(&feed->drawn, (Draw){stream->name, value, value});
}
