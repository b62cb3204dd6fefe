#include "sections.h"

#include "labels.h"
#include "support/annotations.h"
#include "support/message.h"
#include "support/vector.h"

#include <pthread.h>
#include <string.h>

/* An id is a generation above an index. The generation is never 0. */
enum {
    INDEX_BITS = 22,
    INDEX_MASK = (1 << INDEX_BITS) - 1,
    PER_CHUNK = 256
};

struct open_range {
    nvtxRangeId_t id;
    pthread_t thread;
};

/* Each has its own lock, so that threads with sections of their own do not meet. */
struct section {
    pthread_mutex_t lock;
    uint32_t id;
    bool live;
    nvtxEventAttributes_t label;
    const char *name;
    VECTOR(struct open_range) open;
    struct section *next_free;
};

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static struct section *chunks[(INDEX_MASK + 1) / PER_CHUNK];
static uint32_t made;
static struct section *free_sections;

void sections_lock(void) {
    pthread_mutex_lock(&table_lock);
}

void sections_unlock(void) {
    pthread_mutex_unlock(&table_lock);
}

static struct section *section_at(uint32_t index) {
    return &chunks[index / PER_CHUNK][index % PER_CHUNK];
}

static struct section *take_free(void) {
    struct section *section = free_sections;
    if (section) {
        free_sections = section->next_free;
        return section;
    }
    if (made > INDEX_MASK)
        return NULL;
    struct section **chunk = &chunks[made / PER_CHUNK];
    if (!*chunk)
        *chunk = calloc(PER_CHUNK, sizeof **chunk);
    if (!*chunk)
        return NULL;
    section = section_at(made);
    pthread_mutex_init(&section->lock, NULL);
    section->id = made;
    STORE_RELEASE(made, made + 1);
    return section;
}

uint32_t section_create(const char *name, const lapse_attributes *attributes) {
    nvtxEventAttributes_t label = label_for(name, attributes, &name);
    sections_lock();
    struct section *section = take_free();
    sections_unlock();
    if (!section) {
        message_once("out of memory: new sections are ignored. Raise the memory limit");
        return 0;
    }
    pthread_mutex_lock(&section->lock);
    do
        section->id += INDEX_MASK + 1;
    while (section->id <= INDEX_MASK);
    uint32_t id = section->id;
    section->live = true;
    section->label = label;
    section->name = name;
    pthread_mutex_unlock(&section->lock);
    return id;
}

/* NULL, with a warning, if the id stands for no section. */
static struct section *find_and_lock(uint32_t id) {
    if ((id & INDEX_MASK) < LOAD_ACQUIRE(made)) {
        struct section *section = section_at(id & INDEX_MASK);
        pthread_mutex_lock(&section->lock);
        if (section->live && section->id == id)
            return section;
        pthread_mutex_unlock(&section->lock);
    }
    warn_unknown_section();
    return NULL;
}

void section_start(uint32_t id) {
    struct section *section = find_and_lock(id);
    if (!section)
        return;
    struct open_range *range = VECTOR_PUSH(section->open);
    if (range)
        *range = (struct open_range){nvtxDomainRangeStartEx(label_domain(), &section->label),
                                     pthread_self()};
    pthread_mutex_unlock(&section->lock);
}

static void end_range(struct section *section, size_t at) {
    struct open_range *ranges = section->open.items;
    nvtxDomainRangeEnd(label_domain(), ranges[at].id);
    memmove(&ranges[at], &ranges[at + 1], (--section->open.count - at) * sizeof *ranges);
}

void section_stop(uint32_t id) {
    struct section *section = find_and_lock(id);
    if (!section)
        return;
    size_t at = section->open.count;
    while (at && !pthread_equal(section->open.items[at - 1].thread, pthread_self()))
        at--;
    if (section->open.count)
        end_range(section, at ? at - 1 : 0);
    else
        warn_unmatched_stop(section->name);
    pthread_mutex_unlock(&section->lock);
}

static void end_all_and_unlock(struct section *section) {
    while (section->open.count)
        end_range(section, section->open.count - 1);
    pthread_mutex_unlock(&section->lock);
}

void section_destroy(uint32_t id) {
    struct section *section = find_and_lock(id);
    if (!section)
        return;
    section->live = false;
    end_all_and_unlock(section);
    sections_lock();
    section->next_free = free_sections;
    free_sections = section;
    sections_unlock();
}

void sections_end_all(void) {
    for (uint32_t index = 0; index < LOAD_ACQUIRE(made); index++) {
        pthread_mutex_lock(&section_at(index)->lock);
        end_all_and_unlock(section_at(index));
    }
}

/* A thread that the child lacks may have held a lock, or been growing a list. */
void sections_forget_ranges(void) {
    for (uint32_t index = 0; index < made; index++) {
        struct section *section = section_at(index);
        pthread_mutex_init(&section->lock, NULL);
        memset(&section->open, 0, sizeof section->open);
    }
}
