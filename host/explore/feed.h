/* host/explore/feed.h: hands one run its input, stream by stream, and makes up what is missing. */
#pragma once
#include "host/explore/input.h"
#include "host/explore/numbering.h"

/* How a stream goes on past its given values. Each run picks anew. */
typedef enum {
    STYLE_ECHO, /* the value last written, like a configuration register */
    STYLE_CONSTANT,
    STYLE_STICKY, /* changes now and then */
    STYLE_COUNTER,
    STYLE_ANY,
    STYLE_NOISE,
    STYLE_COUNT
} Style;

typedef struct {
    uint32_t name;
    ARRAY(uint32_t) given;
    size_t used;
    Style style;
    uint32_t trait; /* the style's constant or stride */
    uint32_t latest, written;
} Stream;

/* A zeroed Feed is ready for feed_begin. */
typedef struct {
    Numbering names;
    ARRAY(Stream) streams;
    Random *random;
    bool plain; /* every register echoes */
    Input drawn;
} Feed;

void feed_begin(Feed *feed, const Input *input, bool plain, Random *random);
void feed_free(Feed *feed);

/* Valid until the next call. */
Stream *feed_stream(Feed *feed, uint32_t name);
/* Returns false once the stream's given values have run out. */
bool feed_take(Stream *stream, uint32_t *value);
uint32_t feed_invent(Feed *feed, const Stream *stream);
/* Notes the value that the run went on with. */
void feed_record(Feed *feed, Stream *stream, uint32_t value);
