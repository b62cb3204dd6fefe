#include "cpu/tasks.h"

#include "format/proc.h"
#include "recording/tool.h"
#include "support/clock.h"
#include "support/kernel.h"
#include "support/map.h"
#include "support/signal_lock.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* The scheduler's figures move in steps of a tick, so a shorter interval says little. */
    SHORTEST_INTERVAL_NS = 50000000,
    INTERVAL_NS_PER_THREAD = 15000000,
    LEAST_BUSY_NS = 1000000,
    /* A ring costs a thread 50 us. After so many that ended too soon for a sample, few get one. */
    MOST_BRIEF_THREADS = 32,
    OWN_THREADS = 2,
};

struct sampled_thread {
    pid_t tid;
    bool ends_itself;
    struct ring *ring;            /* NULL if the kernel refused */
    const struct thread *watched; /* NULL before its first event */
    struct proc_times times;
    size_t index;
};

/* What the threads wanted since the last survey. */
struct interval {
    uint64_t began_ns, wanted_ns, threads;
    cpu_set_t cpus;
};

static struct threads {
    struct signal_lock lock;
    VECTOR(struct sampled_thread *) list;
    struct map by_tid;
    pid_t ignored[OWN_THREADS];
    unsigned brief_threads; /* in a row; read with no lock */
    unsigned skipped_threads;
    struct batch of_ended;
    struct interval interval;
    struct scheduling scheduling;
} threads;

static struct sampled_thread *find(pid_t tid) {
    return (struct sampled_thread *)(uintptr_t)map_get(&threads.by_tid, (uint64_t)tid);
}

static bool is_alive(pid_t tid) {
    return syscall(SYS_tgkill, getpid(), tid, 0) == 0;
}

static void account(struct sampled_thread *thread, uint64_t now_ns) {
    struct proc_times times;
    if (!proc_times(thread->tid, &times))
        return;
    uint64_t queued = ticks_between(thread->times.queued_ns, times.queued_ns);
    uint64_t ran = ticks_between(thread->times.running_ns, times.running_ns);
    uint64_t wanted = ran + queued;
    thread->times = times;
    threads.scheduling.queued_ns += queued;
    struct interval *interval = &threads.interval;
    interval->wanted_ns += wanted;
    /* An idle helper thread, such as MPI's, may be allowed CPUs that the work is not. */
    cpu_set_t cpus;
    if (ran >= LEAST_BUSY_NS && 20 * wanted >= now_ns - interval->began_ns &&
        sched_getaffinity(thread->tid, sizeof cpus, &cpus) == 0) {
        CPU_OR(&interval->cpus, &interval->cpus, &cpus);
        interval->threads++;
    }
}

static void end_interval(uint64_t now_ns) {
    const struct interval *interval = &threads.interval;
    uint64_t length = now_ns - interval->began_ns + 1;
    uint64_t at_once = (interval->wanted_ns + length * 3 / 4) / length;
    at_once = at_once < interval->threads ? at_once : interval->threads;
    bool is_first = !threads.scheduling.threads;
    if (interval->threads && at_once >= threads.scheduling.threads &&
        (is_first || length >= SHORTEST_INTERVAL_NS)) {
        threads.scheduling.threads = at_once;
        _Static_assert(sizeof interval->cpus == sizeof threads.scheduling.cpus, "one layout");
        memcpy(threads.scheduling.cpus, &interval->cpus, sizeof interval->cpus);
    }
    threads.interval = (struct interval){.began_ns = now_ns};
}

static void drop(struct sampled_thread *thread) {
    if (thread->ring)
        ring_collect(thread->ring, thread->watched, &threads.of_ended);
    ring_close(thread->ring);
    map_remove(&threads.by_tid, (uint64_t)thread->tid);
    struct sampled_thread *last = threads.list.items[--threads.list.count];
    threads.list.items[last->index = thread->index] = last;
    free(thread);
}

static bool is_ignored(pid_t tid) {
    return tid == threads.ignored[0] || tid == threads.ignored[1];
}

/* Call it with the lock, which it lets go meanwhile: the kernel can take milliseconds. NULL if the
 * thread has ended, or memory has run out. One that `is_new` has waited for no CPU before. */
static struct sampled_thread *add(pid_t tid, bool is_new) {
    struct sampled_thread *thread = find(tid);
    if (thread || is_ignored(tid) || !(thread = calloc(1, sizeof *thread)))
        return thread;
    signal_lock_release(&threads.lock);
    thread->tid = tid;
    thread->ring = ring_open(tid);
    int refusal = thread->ring ? 0 : errno;
    if (!is_new)
        proc_times(tid, &thread->times);
    signal_lock_take(&threads.lock);
    thread->index = threads.list.count;
    if (refusal != ESRCH && !find(tid) && !is_ignored(tid) && VECTOR_APPEND(threads.list, thread)) {
        if (map_put(&threads.by_tid, (uint64_t)tid, (uintptr_t)thread)) {
            threads.scheduling.unsampled_threads += refusal != 0;
            threads.scheduling.refusal = refusal ? (uint32_t)refusal : threads.scheduling.refusal;
            if (!threads.interval.began_ns)
                threads.interval.began_ns = clock_nanoseconds(CLOCK_MONOTONIC);
            return thread;
        }
        threads.list.count--;
    }
    ring_close(thread->ring);
    free(thread);
    return find(tid);
}

bool tasks_want_new_thread(void) {
    return LOAD(threads.brief_threads) < MOST_BRIEF_THREADS ||
           __atomic_add_fetch(&threads.skipped_threads, 1, __ATOMIC_RELAXED) % MOST_BRIEF_THREADS ==
               0;
}

void tasks_add_own(void) {
    signal_lock_take(&threads.lock);
    struct sampled_thread *thread = add(own_tid(), true);
    if (thread)
        thread->ends_itself = true;
    signal_lock_release(&threads.lock);
}

static void leave_node(void *ring, uint32_t node) {
    ring_leave_node(ring, node);
}

void tasks_watch_own(const struct thread *watched, struct thread_watch *watch) {
    signal_lock_take(&threads.lock);
    struct sampled_thread *thread = add(own_tid(), false);
    if (thread) {
        thread->ends_itself = true;
        thread->watched = watched;
    }
    if (thread && thread->ring) {
        ring_leave_node(thread->ring, 0);
        *watch = (struct thread_watch){ring_head(thread->ring), leave_node, thread->ring};
    }
    signal_lock_release(&threads.lock);
}

void tasks_end_own(bool by_recorder) {
    signal_lock_take(&threads.lock);
    struct sampled_thread *thread = find(own_tid());
    if (thread && (by_recorder || !thread->watched)) {
        account(thread, clock_nanoseconds(CLOCK_MONOTONIC));
        bool is_brief = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) < SAMPLE_PERIOD_NS;
        STORE(threads.brief_threads, is_brief ? threads.brief_threads + 1 : 0);
        drop(thread);
    }
    signal_lock_release(&threads.lock);
}

void tasks_ignore_own(void) {
    pid_t tid = own_tid();
    signal_lock_take(&threads.lock);
    struct sampled_thread *thread = find(tid);
    if (thread) {
        threads.scheduling.unsampled_threads -= !thread->ring;
        drop(thread);
    }
    if (!is_ignored(tid)) {
        threads.ignored[1] = threads.ignored[0];
        threads.ignored[0] = tid;
    }
    signal_lock_release(&threads.lock);
}

static void add_unseen(void) {
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *entry = NULL; tasks && (entry = readdir(tasks));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        /* This /proc may number threads as another pid namespace does. */
        if (tid > 0 && !find(tid) && !is_ignored(tid) && is_alive(tid))
            add(tid, false);
    }
    if (tasks)
        closedir(tasks);
}

struct scheduling tasks_survey(bool is_last) {
    signal_lock_take(&threads.lock);
    uint64_t now_ns = clock_nanoseconds(CLOCK_MONOTONIC);
    bool is_due = now_ns - threads.interval.began_ns >=
                  SHORTEST_INTERVAL_NS + INTERVAL_NS_PER_THREAD * threads.list.count;
    for (size_t at = threads.list.count; (is_due || is_last) && at--;) {
        struct sampled_thread *thread = threads.list.items[at];
        account(thread, now_ns);
        if (!thread->ends_itself && !is_alive(thread->tid)) {
            if (thread->times.running_ns >= SAMPLE_PERIOD_NS)
                STORE(threads.brief_threads, 0);
            drop(thread);
        }
    }
    if (is_due || is_last)
        end_interval(now_ns);
    if (!is_last)
        add_unseen();
    struct scheduling scheduling = threads.scheduling;
    signal_lock_release(&threads.lock);
    return scheduling;
}

void tasks_collect(struct batch *batch) {
    signal_lock_take(&threads.lock);
    struct batch *ended = &threads.of_ended;
    VECTOR_EACH (sample, ended->samples)
        batch->lost += !VECTOR_APPEND(batch->samples, *sample);
    mapping_list_take(&batch->mappings, &ended->mappings);
    batch->lost += ended->lost;
    VECTOR_FREE(ended->samples);
    ended->lost = 0;
    VECTOR_EACH (thread, threads.list)
        if ((*thread)->ring)
            ring_collect((*thread)->ring, (*thread)->watched, batch);
    signal_lock_release(&threads.lock);
}

uint64_t tasks_find_caller(void) {
    uint64_t caller = 0;
    signal_lock_take(&threads.lock);
    VECTOR_EACH (thread, threads.list)
        if (!caller && (*thread)->watched)
            caller = recorder->glance((*thread)->watched).caller;
    signal_lock_release(&threads.lock);
    return caller;
}

void tasks_forget(void) {
    threads = (struct threads){0};
}
