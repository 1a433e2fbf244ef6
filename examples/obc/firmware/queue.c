#include "queue.h"

#include "examples/common/runtime.h"

static void *slot(const Queue *queue, uint32_t index)
{
    return (uint8_t *)queue->items + index % queue->capacity * queue->item_size;
}

static void take(Queue *queue, void *item)
{
    memcpy(item, slot(queue, queue->first), queue->item_size);
    queue->first = (uint8_t)((queue->first + 1U) % queue->capacity);
    queue->count--;
}

bool queue_send(Queue *queue, const void *item)
{
    uint32_t mask = critical_enter();
    bool has_room = queue->count < queue->capacity;
    if (has_room) {
        memcpy(slot(queue, queue->first + queue->count), item, queue->item_size);
        queue->count++;
        kernel_wake(&queue->receivers);
    }
    critical_exit(mask);
    return has_room;
}

bool queue_poll(Queue *queue, void *item)
{
    uint32_t mask = critical_enter();
    bool has_item = queue->count > 0;
    if (has_item) {
        take(queue, item);
    }
    critical_exit(mask);
    return has_item;
}

void queue_receive(Queue *queue, void *item)
{
    uint32_t mask = critical_enter();
    while (queue->count == 0) {
        kernel_wait(&queue->receivers);
    }
    take(queue, item);
    critical_exit(mask);
}
