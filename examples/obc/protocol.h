/* examples/obc/protocol.h: what the computer and its ground station agree on.
 * CCSDS space packets with PUS headers and a CRC, one to a SLIP frame. Fields are big-endian. */
#pragma once

enum { SLIP_END = 0xc0, SLIP_ESCAPE = 0xdb, SLIP_ESCAPED_END = 0xdc, SLIP_ESCAPED_ESCAPE = 0xdd };

/* Offsets in a packet. */
enum {
    PACKET_ID = 0,
    PACKET_SEQUENCE = 2,
    PACKET_LENGTH = 4, /* the packet's size less PACKET_LENGTH_BIAS */
    PACKET_FLAGS = 6,
    PACKET_SERVICE = 7, /* then the subtype: together, a Message */
    TC_SOURCE = 9,
    TC_DATA = 11,
    TM_DESTINATION = 9,
    TM_TIME = 11, /* in ticks since reset */
    TM_DATA = 15,
    PACKET_MAX = 64,
    REQUEST_ID_SIZE = 4,
};

enum {
    APID = 0x042,
    TC_ID = 0x1800 | APID,
    TM_ID = 0x0800 | APID,
    SEQUENCE_UNSEGMENTED = 0xc000,
    PACKET_LENGTH_BIAS = 7,
    PUS_VERSION = 0x20,
    ACK_ACCEPTANCE = 0x01,
    ACK_COMPLETION = 0x08,
    GROUND_ID = 1,
    TICK_HZ = 100,
};

/* The service, then the subtype. */
typedef enum {
    TM_ACCEPTED = 1 << 8 | 1,           /* the telecommand's first four bytes */
    TM_REJECTED = 1 << 8 | 2,           /* those, and a Status */
    TM_COMPLETED = 1 << 8 | 7,          /* as TM_ACCEPTED */
    TM_FAILED = 1 << 8 | 8,             /* as TM_REJECTED */
    TC_HOUSEKEEPING_ON = 3 << 8 | 5,    /* nothing */
    TC_HOUSEKEEPING_OFF = 3 << 8 | 6,   /* nothing */
    TM_HOUSEKEEPING = 3 << 8 | 25,      /* the HK fields */
    TC_HOUSEKEEPING_ONCE = 3 << 8 | 27, /* nothing */
    TC_MEMORY_LOAD = 6 << 8 | 2,        /* MemoryArea, offset, size, bytes */
    TC_MEMORY_DUMP = 6 << 8 | 5,        /* MemoryArea, offset, size */
    TM_MEMORY_DUMP = 6 << 8 | 6,        /* MemoryArea, offset, size, bytes */
    TC_MEMORY_CHECK = 6 << 8 | 9,       /* MemoryArea, offset, size */
    TM_MEMORY_CHECK = 6 << 8 | 10,      /* MemoryArea, offset, size, CRC */
    TC_SET_MODE = 8 << 8 | 1,           /* Mode */
    TC_SCHEDULE_RESET = 11 << 8 | 3,    /* nothing */
    TC_SCHEDULE_INSERT = 11 << 8 | 4,   /* 32-bit release time, a whole telecommand */
    TC_PING = 17 << 8 | 1,              /* nothing */
    TM_PING = 17 << 8 | 2,              /* nothing */
    TC_PARAMETER_GET = 20 << 8 | 1,     /* Parameter */
    TM_PARAMETER = 20 << 8 | 2,         /* Parameter, 32-bit value */
    TC_PARAMETER_SET = 20 << 8 | 3,     /* Parameter, 32-bit value */
} Message;

typedef enum {
    STATUS_OK,
    STATUS_BAD_CRC,
    STATUS_BAD_HEADER,
    STATUS_UNKNOWN_SERVICE,
    STATUS_BAD_SIZE,
    STATUS_BAD_ARGUMENT,
    STATUS_SCHEDULE_FULL,
} Status;

typedef enum { MODE_STANDBY, MODE_DETUMBLE, MODE_COUNT } Mode;
typedef enum { AREA_IDENTITY, AREA_PAYLOAD_TABLE, AREA_COUNT } MemoryArea;
enum { PAYLOAD_TABLE_SIZE = 96, MEMORY_RANGE_SIZE = 3, MEMORY_DUMP_MAX = 32 };
#define IDENTITY "flipmeter example OBC, flight software 1.0"
enum { SCHEDULE_SLOTS = 4 };

typedef enum {
    PARAMETER_REPORT_PERIOD, /* housekeeping cycles */
    PARAMETER_FILTER_GAIN,   /* thousandths */
    PARAMETER_BIAS_GAIN,     /* thousandths */
    PARAMETER_DETUMBLE_GAIN, /* thousandths */
    PARAMETER_BATTERY_LOW,   /* mV */
    PARAMETER_COUNT
} Parameter;

/* The 16-bit fields of a housekeeping report. */
enum {
    HK_MODE,
    HK_ACCEPTED,
    HK_REJECTED,
    HK_FRAMES_LOST,
    HK_BATTERY,                  /* mV */
    HK_CURRENT,                  /* mA */
    HK_TEMPERATURE,              /* 0.1 K */
    HK_QUATERNION,               /* w, x, y, z in units of 1 / HK_SCALE */
    HK_RATE = HK_QUATERNION + 4, /* x, y, z in rad/s / HK_SCALE */
    HK_FIELD = HK_RATE + 3,      /* the magnetic field's direction, as the quaternion */
    HK_COUNT = HK_FIELD + 3,
};
#define HK_SCALE 10000
