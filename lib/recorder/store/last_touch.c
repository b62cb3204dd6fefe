#include "recorder/store/last_touch.h"

#include "recorder/store/arena.h"
#include "recorder/store/chunks.h"
#include "recorder/store/spool_file.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* One for the main thread, which mostly lives longest, and one that other threads hand on. */
static struct watch {
    char *pages;
    pthread_mutex_t *held_for_life;
} watches[SPOOL_HEADER_PAGES];

/* The mutex straddles two pages. Its first word, which the kernel marks, is the last of a page of
 * the header, in a mapping that nothing else keeps faulted in. Its links to the thread's other
 * robust mutexes, which change at any time, are private. */
static void place_mutex(struct watch *watch, size_t page_size) {
    watch->pages = arena_pages(2 * page_size);
    if (!watch->pages ||
        mmap(watch->pages, page_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
             spool_file_descriptor(), (watch - watches) * (off_t)page_size) == MAP_FAILED)
        return;
    pthread_mutex_t *mutex = (pthread_mutex_t *)(watch->pages + page_size - sizeof(uint64_t));
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    watch->held_for_life = pthread_mutex_init(mutex, &robust) == 0 ? mutex : NULL;
}

void last_touch_arm(void) {
    size_t page_size = (size_t)getpagesize();
    struct watch *watch = &watches[syscall(SYS_gettid) != getpid()];
    if (!watch->pages && spool_head->mapped)
        place_mutex(watch, page_size);
    int outcome = watch->held_for_life ? pthread_mutex_trylock(watch->held_for_life) : EBUSY;
    if (outcome == EOWNERDEAD)
        outcome = pthread_mutex_consistent(watch->held_for_life);
    if (outcome != 0)
        return;
    /* The program may have locked all its memory in. */
    munlock(watch->pages, page_size);
    madvise(watch->pages, page_size, MADV_DONTNEED);
}

void last_touch_forget(void) {
    for (struct watch *watch = watches; watch < watches + COUNT_OF(watches); watch++) {
        if (watch->pages)
            munmap(watch->pages, 2 * (size_t)getpagesize());
        *watch = (struct watch){0};
    }
}
