#include "record/arena.h"

#include "support/message.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BLOCK_BYTES = 256 * 1024
};

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned lock_depth;
static char *next_free;
static size_t room;

void record_lock(void) {
    pthread_mutex_lock(&lock);
    lock_depth++;
}

void record_unlock(void) {
    lock_depth--;
    pthread_mutex_unlock(&lock);
}

bool record_lock_is_nested(void) {
    return lock_depth > 1;
}

/* A recursive mutex knows its owner by thread id, which differs in the child. */
void record_lock_after_fork(void) {
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_unlock(&lock);
    pthread_mutex_init(&lock, &recursive);
    lock_depth = 0;
}

void arena_say_exhausted(void) {
    message_once("out of memory: calls that need more are counted and dropped. Raise the job's "
                 "memory limit, or use fewer distinct names");
}

void *arena_pages(size_t size) {
    int saved_errno = errno;
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    errno = saved_errno;
    if (pages != MAP_FAILED)
        return pages;
    arena_say_exhausted();
    return NULL;
}

void *arena_allocate(size_t size) {
    size = round_up(size, CACHE_LINE);
    if (size > BLOCK_BYTES / 8)
        return arena_pages(size);
    record_lock();
    if (size > room) {
        next_free = arena_pages(BLOCK_BYTES);
        room = next_free ? BLOCK_BYTES : 0;
    }
    char *memory = next_free;
    if (memory) {
        next_free += size;
        room -= size;
    }
    record_unlock();
    return memory;
}

void *arena_grow(const void *items, size_t used, size_t size) {
    void *grown = arena_allocate(size);
    return grown && used ? memcpy(grown, items, used) : grown;
}
