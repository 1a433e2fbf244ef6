/* examples/payload/protocol.h: what the instrument controller and its model agree on, as C and C++.
 * A frame is SYNC, three bytes, and a byte that makes those three add up to 0. A command holds its
 * code, an instrument and an argument; a reply holds its code and a big-endian value. */
#pragma once

enum { SYNC = 0xc5, FRAME_SIZE = 5 };

enum {
    COMMAND_POWER,     /* off (0) or on; forgets the samples */
    COMMAND_CONFIGURE, /* a setting, below SETTING_COUNT */
    COMMAND_MEAN,      /* -> the mean of the last WINDOW_SIZE samples */
    COMMAND_PEAK,      /* -> the largest of them */
};

enum { REPLY_DONE = 0x80, REPLY_BAD_SUM, REPLY_BAD_COMMAND, REPLY_BAD_ARGUMENT, REPLY_NO_SAMPLES };

/* Each instrument's number is also its power switch's pin on port B. */
enum { THERMOMETER, PHOTODIODE, MAGNETOMETER, PARTICLE_COUNTER, INSTRUMENT_COUNT };
enum { SETTING_COUNT = 4, WINDOW_SIZE = 4 };

enum { ADC_THERMOMETER = 16, ADC_PHOTODIODE = 3 };
enum { MAGNETOMETER_SET_RANGE = 0x20, MAGNETOMETER_GET_HIGH = 0x81, MAGNETOMETER_GET_LOW = 0x82 };
enum { PARTICLE_LINE = 1 << 0, THRESHOLD_STEP = 250 };
