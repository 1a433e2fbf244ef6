/* examples/handler/protocol.h: what the handler and its ground station agree on.
 * A frame is SYNC, a code, a payload size, the payload, and the CRC of all but SYNC. */
#pragma once

enum { SYNC = 0xeb, FRAME_CODE = 0, FRAME_SIZE = 1, FRAME_PAYLOAD = 2 };
enum { PAYLOAD_MAX = 32, STORE_SIZE = 128 };

typedef enum {
    COMMAND_ECHO,     /* bytes -> the same bytes */
    COMMAND_WRITE,    /* offset, bytes -> nothing */
    COMMAND_READ,     /* offset, size -> bytes */
    COMMAND_CHECK,    /* nothing -> the store's CRC */
    COMMAND_SWITCH,   /* power switches to set, to clear -> those now on */
    COMMAND_COUNTERS, /* nothing -> commands done, commands refused (16 bits each) */
    COMMAND_COUNT
} Command;

typedef enum { REPLY_DONE = 0x80, REPLY_BAD_CRC, REPLY_BAD_COMMAND, REPLY_BAD_ARGUMENT } Reply;
