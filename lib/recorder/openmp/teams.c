#include "recorder/openmp/teams.h"

#include "recorder/calls/spans.h"
#include "recorder/process/tools.h"

#include <alloca.h>
#include <pthread.h>
#include <stdarg.h>

/* Each of GCC's takes the body, its data, and up to six integers. */
#define GOMP_CALLS(X)                                                                              \
    X(GOMP_parallel)                                                                               \
    X(GOMP_parallel_reductions)                                                                    \
    X(GOMP_parallel_sections)                                                                      \
    X(GOMP_parallel_loop_static)                                                                   \
    X(GOMP_parallel_loop_dynamic)                                                                  \
    X(GOMP_parallel_loop_guided)                                                                   \
    X(GOMP_parallel_loop_runtime)                                                                  \
    X(GOMP_parallel_loop_nonmonotonic_dynamic)                                                     \
    X(GOMP_parallel_loop_nonmonotonic_guided)                                                      \
    X(GOMP_parallel_loop_nonmonotonic_runtime)                                                     \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

#define CALL_INDEX(name) INDEX_##name,
enum {
    GOMP_CALLS(CALL_INDEX) INDEX_KMPC_FORK_CALL
};

struct team {
    void *first_word; /* of `data`, where GOMP_parallel_reductions looks for the reductions */
    any_function *body;
    void *data;
    int32_t argument_count; /* for LLVM's runtime, whose `data` is an array of them */
    uint32_t node;
    pthread_t starter;
};

any_function *team_invoke_microtask;
static _Thread_local uint32_t last_node;

uint32_t team_node(void) {
    return last_node;
}

/* NULL for a thread that has made no event. */
static struct thread *enter_if_known(void) {
    struct thread_head *head = thread_enter_quickly(&first_thread.head);
    return (struct thread *)(head ? head : thread_enter_slowly(false));
}

static struct team team_of(any_function *body, void *data) {
    struct team team = {.body = body, .data = data, .starter = pthread_self()};
    struct thread *thread = enter_if_known();
    team.node = thread ? thread->top->figures.common.subject : last_node;
    if (thread)
        thread_exit_hook(thread);
    return team;
}

static bool is_any_tool_watching(void) {
    bool is_watching = false;
    EACH_TOOL_OF (tool, tools_on)
        is_watching |= tool->thread_started != NULL;
    return is_watching;
}

/* A worker stays under the node until its next team: it runs tasks after the body has returned. */
static void join(const struct team *team) {
    if (pthread_equal(team->starter, pthread_self()))
        return;
    last_node = team->node;
    struct thread *thread = enter_if_known();
    if (!thread && team->node && is_any_tool_watching())
        thread = thread_enter();
    if (thread) {
        span_nest_under(thread, team->node);
        thread_exit_hook(thread);
    }
}

static void run_gomp_member(void *argument) {
    const struct team *team = argument;
    join(team);
    ((void (*)(void *))team->body)(team->data);
}

typedef uintptr_t gomp_call(void (*body)(void *), void *data, long, long, long, long, long, long);

#define GOMP_WRAPPER(name)                                                                         \
    static uintptr_t wrap_##name(any_function *body, void *data, long a, long b, long c, long d,   \
                                 long e, long f) {                                                 \
        struct team team = team_of(body, data);                                                    \
        if (INDEX_##name == INDEX_GOMP_parallel_reductions)                                        \
            team.first_word = *(void **)data;                                                      \
        return ((gomp_call *)team_calls[INDEX_##name].real)(run_gomp_member, &team, a, b, c, d, e, \
                                                            f);                                    \
    }
GOMP_CALLS(GOMP_WRAPPER)

static void run_kmp_member(const int32_t *global_id, const int32_t *id, const struct team *team) {
    join(team);
    void *exit_frame = NULL;
    ((int (*)(any_function *, int, int, int, void *, void **))team_invoke_microtask)(
        team->body, *global_id, *id, team->argument_count, team->data, &exit_frame);
}

static void wrap_kmpc_fork_call(void *location, int32_t count, any_function *body, ...) {
    void **arguments = alloca(((size_t)count + 1) * sizeof *arguments);
    va_list list;
    va_start(list, body);
    for (int32_t at = 0; at < count; at++)
        arguments[at] = va_arg(list, void *);
    va_end(list);
    struct team team = team_of(body, arguments);
    team.argument_count = count;
    ((void (*)(void *, int32_t, any_function *, ...))team_calls[INDEX_KMPC_FORK_CALL].real)(
        location, 1, (any_function *)run_kmp_member, &team);
}

#define CALL_ENTRY(name) {#name, (any_function *)wrap_##name, NULL},
struct team_call team_calls[] = {
    GOMP_CALLS(CALL_ENTRY){"__kmpc_fork_call", (any_function *)wrap_kmpc_fork_call, NULL},
    {0},
};
