#include "sim/unicorn/creation.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void unicorn_begin_creation(void)
{
    pthread_mutex_lock(&lock);
}

void unicorn_end_creation(void)
{
    pthread_mutex_unlock(&lock);
}
