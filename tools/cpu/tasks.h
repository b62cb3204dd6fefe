/* The process's threads, or tasks to the kernel: a ring of samples for each, and how the scheduler
 * has treated them. One lock guards them, and is never held across a file system that could be
 * slow. */
#ifndef LAPSE_CPU_TASKS_H
#define LAPSE_CPU_TASKS_H

#include "cpu/ring.h"
#include "format/cpu_records.h"
#include "recorder/source.h"

/* Since the process began, or was forked. */
struct scheduling {
    uint64_t queued_ns;
    uint32_t unsampled_threads, refusal;
    /* The most threads that wanted a CPU at once, and the CPUs that they were allowed. */
    uint64_t threads, cpus[CPU_MASK_WORDS];
};

/* Whether a thread that is being made should add itself. If not, a survey finds it if it lasts. */
bool tasks_want_new_thread(void);
/* These are for the calling thread. The first is for its very start. */
void tasks_add_own(void);
/* At its first event, so that its samples go to its regions. */
void tasks_watch_own(const struct thread *watched, struct thread_watch *watch);
/* A thread that is watched ends with the recorder's call, which is `by_recorder`. */
void tasks_end_own(bool by_recorder);
/* For a thread of Lapse's. */
void tasks_ignore_own(void);

/* Finds threads that began or ended unseen, and reads the scheduler's figures if they are due. */
struct scheduling tasks_survey(bool is_last);
/* Moves what the rings hold to the end of `batch`. */
void tasks_collect(struct batch *batch);
/* From where a thread made the MPI call that it is in, or 0. */
uint64_t tasks_find_caller(void);
/* In a forked child, which has no ring. */
void tasks_forget(void);

#endif
