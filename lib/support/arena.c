#include "support/arena.h"

#include "support/message.h"
#include "support/numbers.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    BLOCK_BYTES = 256 * 1024
};

struct block {
    _Alignas(CACHE_LINE) size_t used;
};

static struct block *current;
static ptrdiff_t held_bytes;

/* There in a program built with LeakSanitizer, which would take for lost the heap memory that only
 * these pages point to, and fail the program. */
extern void register_roots(const void *pages, size_t size) __asm__("__lsan_register_root_region")
    __attribute__((weak, visibility("default")));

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

static void *lasting_pages(size_t size) {
    void *pages = arena_pages(size);
    if (pages && register_roots)
        register_roots(pages, size);
    return pages;
}

void arena_count(ptrdiff_t bytes) {
    __atomic_add_fetch(&held_bytes, bytes, __ATOMIC_RELAXED);
}

size_t arena_held_bytes(void) {
    return (size_t)LOAD(held_bytes);
}

void *arena_allocate(size_t size) {
    size = round_up(size, CACHE_LINE);
    arena_count((ptrdiff_t)size);
    if (size > BLOCK_BYTES / 8)
        return lasting_pages(size);
    struct block *block = LOAD_ACQUIRE(current);
    size_t at = block ? __atomic_fetch_add(&block->used, size, __ATOMIC_RELAXED) : BLOCK_BYTES;
    if (at + size <= BLOCK_BYTES)
        return (char *)block + at;
    /* If two threads get here at once, the rest of one block is never touched. */
    if (!(block = lasting_pages(BLOCK_BYTES)))
        return NULL;
    block->used = sizeof *block + size;
    STORE_RELEASE(current, block);
    return block + 1;
}

void arena_release(void *memory, size_t size) {
    size_t page = (size_t)getpagesize();
    size_t start = round_up((size_t)memory, page);
    size_t end = ((size_t)memory + size) / page * page;
    int saved_errno = errno;
    if (start < end && madvise((void *)start, end - start, MADV_DONTNEED) == 0)
        arena_count(-(ptrdiff_t)(end - start));
    errno = saved_errno;
}
