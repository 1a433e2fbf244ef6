/* examples/obc/firmware/queue.h: fixed-size items, copied between tasks and handlers. */
#pragma once
#include <stdbool.h>

#include "kernel.h"

typedef struct {
    void *items;
    uint8_t item_size, capacity, first, count;
    TaskSet receivers;
} Queue;

/* NOLINTBEGIN(bugprone-macro-parentheses): Type is a type. */
#define QUEUE_OF(Type, length)                                                                     \
    {.items = (Type[length]){0}, .item_size = sizeof(Type), .capacity = (length)}
/* NOLINTEND(bugprone-macro-parentheses) */

/* These two never wait, so handlers may call them. They fail when the queue is full, or empty. */
bool queue_send(Queue *queue, const void *item);
bool queue_poll(Queue *queue, void *item);
/* Waits for an item. */
void queue_receive(Queue *queue, void *item);
