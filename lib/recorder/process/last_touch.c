#include "recorder/process/last_touch.h"

#include "recorder/store/chunks.h"
#include "recorder/store/spool_file.h"
#include "support/arena.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* The mutex straddles two pages. Its first word, which the kernel marks, is the last of a page of
 * the header, in a mapping that nothing else keeps faulted in. Its links to the thread's other
 * robust mutexes, which change at any time, are private. */
static struct watch {
    char *pages;
    pthread_t holder;
    struct mapping mapping;
} watches[SPOOL_HEADER_PAGES];

static pthread_mutex_t *mutex_of(const struct watch *watch) {
    return (pthread_mutex_t *)(watch->pages + getpagesize() - sizeof(uint64_t));
}

static bool take(struct watch *watch) {
    if (!watch->pages && (watch->pages = arena_pages(2 * (size_t)getpagesize()))) {
        pthread_mutexattr_t robust;
        pthread_mutexattr_init(&robust);
        pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
        pthread_mutex_init(mutex_of(watch), &robust);
    }
    int outcome = watch->pages ? pthread_mutex_trylock(mutex_of(watch)) : EBUSY;
    if (outcome == EOWNERDEAD)
        outcome = pthread_mutex_consistent(mutex_of(watch));
    watch->holder = outcome == 0 ? pthread_self() : watch->holder;
    return outcome == 0 || (watch->pages && watch->holder == pthread_self());
}

static void lay_in_spool(struct watch *watch) {
    size_t page_size = (size_t)getpagesize();
    size_t offset = (size_t)(watch - watches) * page_size;
    if (!watch->mapping.start) {
        uint64_t *word = (uint64_t *)((char *)spool_head + offset + page_size) - 1;
        SPOOL_SET(*word, *(uint64_t *)mutex_of(watch));
        mapping_open(&watch->mapping, watch->pages, page_size, spool_file_descriptor(), offset);
    }
    if (watch->mapping.start) {
        /* The program may have locked all its memory in. */
        munlock(watch->pages, page_size);
        madvise(watch->pages, page_size, MADV_DONTNEED);
    }
}

void last_touch_arm(void) {
    bool is_mapped = spool_mirror && spool_file_path() && !mappings_have_failed();
    /* A watch on a page that has been lost is left alone, as its word no longer tells its holder.
     */
    for (size_t at = 0; at < COUNT_OF(watches) && !mappings_have_failed() && !take(&watches[at]);)
        at++;
    for (size_t at = 0; is_mapped && at < COUNT_OF(watches); at++)
        if (watches[at].pages)
            lay_in_spool(&watches[at]);
}

/* The pages stay, since after a raw fork the C library still links other mutexes to these. */
void last_touch_forget(void) {
    for (struct watch *watch = watches; watch < watches + COUNT_OF(watches); watch++)
        watch->pages = NULL;
}
