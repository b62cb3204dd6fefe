#include "record/last_touch.h"

#include "record/arena.h"
#include "record/chunks.h"
#include "record/spool_file.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

static char *pages;
static pthread_mutex_t *held_for_life;

/* The mutex straddles two pages. Its first word, which the kernel marks, is the last of the
 * header's page, in a mapping that nothing else keeps faulted in. Its links to the thread's other
 * robust mutexes, which change at any time, are private. */
static void place_mutex(size_t page_size) {
    pages = arena_pages(2 * page_size);
    if (!pages || mmap(pages, page_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                       spool_file_descriptor(), 0) == MAP_FAILED)
        return;
    pthread_mutex_t *mutex = (pthread_mutex_t *)(pages + page_size - sizeof(uint64_t));
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
    held_for_life = pthread_mutex_init(mutex, &robust) == 0 ? mutex : NULL;
}

void last_touch_arm(void) {
    size_t page_size = (size_t)getpagesize();
    if (!pages && spool_head->mapped)
        place_mutex(page_size);
    int outcome = held_for_life ? pthread_mutex_trylock(held_for_life) : EBUSY;
    if (outcome == EOWNERDEAD)
        outcome = pthread_mutex_consistent(held_for_life);
    if (outcome == 0)
        madvise(pages, page_size, MADV_DONTNEED);
}

void last_touch_forget(void) {
    if (pages)
        munmap(pages, 2 * (size_t)getpagesize());
    pages = NULL;
    held_for_life = NULL;
}
