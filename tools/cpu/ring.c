#include "cpu/ring.h"

#include "recording/tool.h"
#include "support/clock.h"
#include "support/hash.h"

#include <errno.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Rings count against the limit on locked memory. This one holds at least 2.5 s of samples. */
    RING_BYTES = 16 << 10,
    /* The main thread's also takes a record for each library that the program opens. */
    MAIN_RING_BYTES = 64 << 10,
};

struct sample_record {
    struct perf_event_header header;
    uint64_t address, time;
};

struct mmap_record {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, length, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[PATH_MAX + 2 * sizeof(uint64_t)]; /* padded, and followed by the time */
};

struct lost_record {
    struct perf_event_header header;
    uint64_t id, count;
};

union record {
    struct perf_event_header header;
    struct sample_record sample;
    struct mmap_record mmap;
    struct lost_record lost;
};

/* The records before `head` were made while `node` was innermost. */
struct exit_mark {
    uint32_t head, node;
};

struct ring {
    struct perf_event_mmap_page *page;
    const char *data;
    size_t size, mapped_size;
    /* Each mark follows a record, so there is always room. */
    uint64_t marks_written, marks_read, mark_count;
    struct exit_mark marks[];
};

/* Samples that keep time with a program's steps hit the same few places in each. The period cannot
 * change without a descriptor, so each process draws its own: no step then fools all ranks, or two
 * runs. */
uint64_t ring_period_ns(void) {
    enum {
        SPREAD_NS = SAMPLE_PERIOD_NS / 2
    };
    static uint64_t period;
    if (!LOAD(period)) {
        uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
        uint64_t drawn = SAMPLE_PERIOD_NS - SPREAD_NS / 2 +
                         hash_bytes(&now, sizeof now, (uint64_t)getpid()) % SPREAD_NS;
        __atomic_compare_exchange_n(&period, &(uint64_t){0}, drawn, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    }
    return LOAD(period);
}

static uint64_t probe_faults;

uint64_t ring_probe_faults(void) {
    return LOAD(probe_faults);
}

/* A seccomp filter, such as a systemd service's, may kill whoever makes the call. So a child makes
 * it first. That runs no fork handler and sends no SIGCHLD, and no plain wait finds it. */
static bool is_call_safe(void) {
    static enum {
        UNTRIED,
        SAFE,
        FATAL
    } verdict;
    if (prctl(PR_GET_SECCOMP) <= 0 || LOAD(verdict) != UNTRIED)
        return LOAD(verdict) != FATAL;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    long child = syscall(SYS_clone, 0, 0, 0, 0, 0);
    if (child == 0) {
        syscall(SYS_prctl, PR_SET_DUMPABLE, 0, 0, 0, 0);
        syscall(SYS_perf_event_open, NULL, 0, -1, -1, 0);
        syscall(SYS_exit_group, 0);
    }
    int status = -1;
    struct rusage usage = {0};
    if (child > 0)
        syscall(SYS_wait4, child, &status, __WCLONE, &usage);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    __atomic_fetch_add(&probe_faults, (uint64_t)usage.ru_minflt, __ATOMIC_RELAXED);
    STORE(verdict, status == 0 ? SAFE : FATAL);
    return status == 0;
}

static int open_event(pid_t tid) {
    if (!is_call_safe()) {
        errno = EPERM;
        return -1;
    }
    struct perf_event_attr event = {
        .size = sizeof event,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = ring_period_ns(),
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .mmap = 1,
        .mmap2 = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    return (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

struct ring *ring_open(pid_t tid) {
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = tid == getpid() ? MAIN_RING_BYTES : RING_BYTES;
    size = size < page_size ? page_size : size;
    int fd = open_event(tid);
    if (fd < 0)
        return NULL;
    char *memory = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    size_t mark_count = size / sizeof(struct sample_record) + 4;
    struct ring *ring =
        memory == MAP_FAILED ? NULL : malloc(sizeof *ring + mark_count * sizeof *ring->marks);
    if (!ring) {
        if (memory != MAP_FAILED)
            munmap(memory, page_size + size);
        /* The kernel says EPERM for want of locked memory, which is no refusal to sample. */
        errno = ENOMEM;
        return NULL;
    }
    *ring = (struct ring){.page = (struct perf_event_mmap_page *)memory,
                          .data = memory + page_size,
                          .size = size,
                          .mapped_size = page_size + size,
                          .mark_count = mark_count};
    return ring;
}

void ring_close(struct ring *ring) {
    if (ring)
        munmap(ring->page, ring->mapped_size);
    free(ring);
}

const uint64_t *ring_head(const struct ring *ring) {
    return (const uint64_t *)&ring->page->data_head;
}

void ring_leave_node(struct ring *ring, uint32_t node) {
    uint64_t written = ring->marks_written;
    if (written - LOAD_ACQUIRE(ring->marks_read) == ring->mark_count)
        return;
    ring->marks[written % ring->mark_count] =
        (struct exit_mark){(uint32_t)LOAD(ring->page->data_head), node};
    STORE_RELEASE(ring->marks_written, written + 1);
    /* Whoever sees the thread's next node must see this mark. */
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

static void copy_out(const struct ring *ring, uint64_t position, void *to, size_t size) {
    size_t start = position % ring->size;
    size_t first = size < ring->size - start ? size : ring->size - start;
    memcpy(to, ring->data + start, first);
    memcpy((char *)to + first, ring->data, size - first);
}

/* The first mark that lies after `position`, if any. The ones before it are used up. */
static const struct exit_mark *mark_after(struct ring *ring, uint64_t position, uint64_t written) {
    for (; ring->marks_read < written; STORE_RELEASE(ring->marks_read, ring->marks_read + 1)) {
        const struct exit_mark *mark = &ring->marks[ring->marks_read % ring->mark_count];
        if ((int32_t)(mark->head - (uint32_t)position) > 0)
            return mark;
    }
    return NULL;
}

static void take_record(const union record *record, uint32_t node, struct batch *batch) {
    if (record->header.type == PERF_RECORD_SAMPLE) {
        struct sample sample = {record->sample.address, record->sample.time, node};
        batch->lost += !VECTOR_APPEND(batch->samples, sample);
    } else if (record->header.type == PERF_RECORD_MMAP2) {
        struct mapping mapping = {.start = record->mmap.start,
                                  .end = record->mmap.start + record->mmap.length,
                                  .offset = record->mmap.offset,
                                  .inode = record->mmap.inode};
        memcpy(&mapping.time, (const char *)record + record->header.size - sizeof mapping.time,
               sizeof mapping.time);
        mapping_list_add(&batch->mappings, mapping, record->mmap.path);
    } else if (record->header.type == PERF_RECORD_LOST) {
        batch->lost += record->lost.count;
    }
}

void ring_collect(struct ring *ring, const struct thread *watched, struct batch *batch) {
    /* In this order: if the thread has left a sample's node by the second, the third shows it. */
    uint64_t head = LOAD_ACQUIRE(ring->page->data_head);
    uint32_t node = watched ? recorder->glance(watched).node : 0;
    uint64_t written = LOAD_ACQUIRE(ring->marks_written);

    union record record;
    for (uint64_t at = ring->page->data_tail; at < head; at += record.header.size) {
        copy_out(ring, at, &record, sizeof record.header);
        if (record.header.size < sizeof record.header || record.header.size > sizeof record)
            break;
        copy_out(ring, at, &record, record.header.size);
        const struct exit_mark *mark = mark_after(ring, at, written);
        take_record(&record, mark ? mark->node : node, batch);
    }
    mark_after(ring, head, written);
    STORE_RELEASE(ring->page->data_tail, head);
}
