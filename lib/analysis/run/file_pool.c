#include "analysis/run/file_pool.h"

#include <pthread.h>
#include <semaphore.h>

struct pool {
    struct pool_job job;
    size_t next;
    sem_t turns[POOL_MOST_THREADS];
};

static void *work(void *argument) {
    struct pool *pool = argument;
    const struct pool_job *job = &pool->job;
    for (size_t index = 0;
         (index = __atomic_fetch_add(&pool->next, 1, __ATOMIC_ACQ_REL)) < job->end;) {
        job->read(job->context, index);
        if (!job->take)
            continue;
        while (sem_wait(&pool->turns[index % POOL_MOST_THREADS]) != 0) {
        }
        job->take(job->context, index);
        sem_post(&pool->turns[(index + 1) % POOL_MOST_THREADS]);
    }
    return NULL;
}

void pool_run(struct pool_job job) {
    struct pool pool = {.job = job, .next = job.first};
    for (size_t at = 0; at < POOL_MOST_THREADS; at++)
        sem_init(&pool.turns[at], 0, at == job.first % POOL_MOST_THREADS);
    pthread_t helpers[POOL_MOST_THREADS];
    size_t count = 0;
    /* A thread costs as much as reading a few small files. */
    while (count + 1 < job.threads && job.first + 4 * (count + 1) < job.end &&
           pthread_create(&helpers[count], NULL, work, &pool) == 0)
        count++;
    work(&pool);
    while (count)
        pthread_join(helpers[--count], NULL);
}
