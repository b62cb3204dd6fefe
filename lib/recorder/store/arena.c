#include "recorder/store/arena.h"

#include "support/message.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    BLOCK_BYTES = 256 * 1024
};

static char *next_free;
static size_t room;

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
