#include "mpi/call.h"

#include "mpi/absent_mpi.h"
#include "mpi/collectives.h"
#include "mpi/wrapper.h"
#include "support/clock.h"

#include <dlfcn.h>
#include <errno.h>

enum {
    MPI_ERR_OTHER = 16 /* any code but 0 would do */
};

static int fail_without_mpi(void) {
    return MPI_ERR_OTHER;
}

/* ---- Before the call: what it sends, and what it waits for. ---- */

ALWAYS_INLINE void publish_wait(struct call *call, struct spool_mpi_wait wait) {
    struct spool_mpi_wait *place = &call->thread->record->waits[call->wait_count++];
    *place = wait;
    *(struct spool_mpi_wait *)((char *)place + *mpi.mirror) = wait;
}

ALWAYS_INLINE void add_wait(struct call *call, struct arguments arguments,
                            struct spool_mpi_wait wait) {
    if (has_argument(arguments, NEW_REQUEST)) {
        call->request.wait = wait;
        call->request.waits = true;
    } else {
        publish_wait(call, wait);
    }
}

ALWAYS_INLINE void post(struct call *call, struct arguments arguments, enum posting posting,
                        enum role rank, enum role tag) {
    struct envelope envelope = {call->communicator, argument_int(arguments, rank),
                                argument_int(arguments, tag), 0};
    if (envelope.rank == abi.no_process)
        return;
    envelope.bytes = posting == POST_SEND ? argument_bytes(arguments, SEND_COUNT, SEND_TYPE)
                                          : argument_bytes(arguments, RECEIVE_COUNT, RECEIVE_TYPE);
    uint32_t function = arguments.binding->name->id;
    bool is_buffered = action_of(arguments) == BUFFERED;
    if (UNLIKELY(has_argument(arguments, NEW_PERSISTENT))) {
        call->request = (struct request){
            .wait = {.kind = posting == POST_SEND ? MPI_WAIT_SEND : MPI_WAIT_RECEIVE,
                     .function = function},
            .is_persistent = true,
            .is_buffered = is_buffered,
            .serial = call->communicator->serial,
            .envelope = envelope};
        return;
    }
    struct spool_mpi_wait wait = message_post(call->thread, &envelope, posting, function);
    if (!is_buffered)
        add_wait(call, arguments, wait);
    call->moved_bytes += envelope.bytes;
    /* The trace shows a MPI_Sendrecv's send, which is posted last. */
    call->payload =
        (struct span_payload){posting == POST_SEND ? envelope.bytes : 0, wait.peer, wait.tag};
}

ALWAYS_INLINE void describe_requests(struct call *call, struct arguments arguments) {
    struct mpi_thread *thread = call->thread;
    int count = has_argument(arguments, REQUEST_COUNT) ? argument_int(arguments, REQUEST_COUNT) : 1;
    if (action_of(arguments) == START) {
        for (int at = 0; at < count; at++)
            call->payload.bytes +=
                request_start(thread, argument_handle_at(arguments, REQUESTS, HANDLE_REQUEST, at));
        return;
    }
    if (UNLIKELY(count > (int)thread->wait_capacity))
        state_make_room_for_waits(thread, (uint32_t)count);
    int room = count > (int)thread->wait_capacity ? (int)thread->wait_capacity - 1 : count;
    state_lock();
    for (int at = 0; at < room; at++) {
        const struct spool_mpi_wait *wait =
            request_wait(argument_handle_at(arguments, REQUESTS, HANDLE_REQUEST, at));
        if (wait)
            publish_wait(call, *wait);
    }
    state_unlock();
    if (room < count)
        publish_wait(call, (struct spool_mpi_wait){0}); /* stands for the rest */
    const struct spool_mpi_wait *only = call->wait_count == 1 ? thread->record->waits : NULL;
    if (only && (only->kind == MPI_WAIT_SEND || only->kind == MPI_WAIT_RECEIVE))
        call->payload = (struct span_payload){0, only->peer, only->tag};
}

ALWAYS_INLINE void begin_collective(struct call *call, struct arguments arguments, bool needs_all) {
    struct spool_mpi_communicator *record = call->communicator->record;
    uint32_t function = arguments.binding->name->id;
    SET(record->function, function);
    SET(record->collectives, record->collectives + 1);
    add_wait(call, arguments,
             (struct spool_mpi_wait){
                 .communicator = call->communicator->id,
                 .ordinal = record->collectives,
                 .function = function,
                 .kind = needs_all ? MPI_WAIT_FOR_ALL : MPI_WAIT_COLLECTIVE,
                 .megabytes = megabytes_of(call->moved_bytes),
             });
}

ALWAYS_INLINE void describe_collective(struct call *call, struct arguments arguments) {
    struct collective collective = collective_measure(arguments, call->communicator);
    if (has_argument(arguments, NEW_PERSISTENT)) {
        /* Its starts have no order among the communicator's collectives. */
        call->request = (struct request){
            .waits = true, .is_persistent = true, .envelope.bytes = collective.sent};
        begin_collective(call, arguments, false);
        return;
    }
    call->payload.bytes = collective.sent;
    call->moved_bytes = collective.moved;
    if (has_argument(arguments, ROOT))
        call->payload.peer =
            communicator_world_rank(call->communicator, argument_int(arguments, ROOT));
    begin_collective(call, arguments, collective.needs_all);
}

static void measure_buffers(struct call *call, struct arguments arguments) {
    if (!has_argument(arguments, OPERATION) ||
        argument_handle(arguments, OPERATION, HANDLE_OPERATION) != abi.no_operation)
        call->payload.bytes = argument_bytes(arguments, SEND_COUNT, SEND_TYPE);
    call->moved_bytes =
        call->payload.bytes + argument_bytes(arguments, RECEIVE_COUNT, RECEIVE_TYPE);
}

static void describe_one_sided(struct call *call, struct arguments arguments) {
    enum role target = has_argument(arguments, DESTINATION) ? DESTINATION : SOURCE;
    int rank = argument_int(arguments, target);
    if (rank == abi.no_process)
        return;
    measure_buffers(call, arguments);
    if (!call->communicator)
        return;
    call->payload.peer = communicator_world_rank(call->communicator, rank);
    message_count_bytes(call->thread,
                        &(struct envelope){call->communicator, rank, 0, call->payload.bytes});
}

static NOINLINE void describe_other(struct call *call, struct arguments arguments) {
    enum action action = action_of(arguments);
    enum handle_kind kind = arguments.binding->object_kind;
    if (has_argument(arguments, WINDOW))
        call->communicator = communicator_of(
            call->thread, argument_handle(arguments, WINDOW, HANDLE_WINDOW), HANDLE_WINDOW);
    if (has_argument(arguments, FILE_HANDLE))
        call->communicator = communicator_of(
            call->thread, argument_handle(arguments, FILE_HANDLE, HANDLE_FILE), HANDLE_FILE);
    if (action >= COLLECTIVE && call->communicator) {
        describe_collective(call, arguments);
    } else if (action == FINALIZE) {
        /* A rank that is here will never send again, whether or not its MPI waits. */
        if ((call->communicator = communicator_of(call->thread, abi.world, HANDLE_COMMUNICATOR)))
            begin_collective(call, arguments, true);
    } else if (action == FREE) {
        communicator_forget(argument_handle_at(arguments, FREED_OBJECT, kind, 0), kind);
    } else if (action == CANCEL) {
        state_set_flag(MPI_MISCOUNTS);
    } else if (action == ONE_SIDED || action == TIMED) {
        call->request = (struct request){.waits = true}; /* for something unknown */
        (action == TIMED ? measure_buffers : describe_one_sided)(call, arguments);
    }
}

ALWAYS_INLINE void describe(struct call *call, struct arguments arguments) {
    enum action action = action_of(arguments);
    if (has_argument(arguments, COMMUNICATOR))
        call->communicator = communicator_of(
            call->thread, argument_handle(arguments, COMMUNICATOR, HANDLE_COMMUNICATOR),
            HANDLE_COMMUNICATOR);
    if (makes_request(arguments))
        call->request.waits = call->request.is_persistent = false;
    if (action >= MESSAGE && action <= PROBE_AND_TAKE) {
        if (UNLIKELY(!call->communicator))
            return;
        if (has_argument(arguments, SOURCE))
            post(call, arguments, action == MESSAGE ? POST_RECEIVE : POST_PROBE, SOURCE,
                 RECEIVE_TAG);
        if (has_argument(arguments, DESTINATION))
            post(call, arguments, POST_SEND, DESTINATION, SEND_TAG);
    } else if (has_argument(arguments, REQUESTS)) {
        describe_requests(call, arguments);
    } else if (action >= COLLECTIVE && call->communicator) {
        describe_collective(call, arguments);
    } else {
        describe_other(call, arguments);
    }
}

static COLD bool prepare(struct binding *binding) {
    int saved_errno = errno;
    /* The first call after an MPI_Init that was not seen stands for it. */
    if (mpi_init_is_hidden && !LOAD(binding->name) && !LOAD(mpi.process->start_tick) &&
        binding->action != INIT && abi_detect(binding->scope))
        state_note_init(own_thread, binding->scope, mpi.recorder->now());
    if (LOAD_ACQUIRE(mpi.is_described)) {
        bool is_described = abi_serves(binding->scope);
        STORE(binding->is_wide, is_described && binding->form >= FORM_FORTRAN &&
                                    abi_has_wide_fortran(binding->scope));
        STORE(binding->is_described, is_described);
    }
    dlerror();
    const struct spool_name *name = LOAD(binding->name);
    if (!name)
        STORE(binding->name, name = mpi.recorder->name(binding->text, KIND_MPI));
    STORE_RELEASE(binding->is_prepared, name && LOAD(mpi.process->start_tick));
    errno = saved_errno;
    return name;
}

/* A call that MPI or a callback makes inside another is part of that one. But if this call is no
 * deeper in the stack, an exception or a longjmp has left the other. */
static COLD bool is_inside_another(struct mpi_thread *thread, const struct call *call) {
    if ((uintptr_t)(call + 1) < thread->frame)
        return true;
    if (thread->has_span)
        mpi.recorder->end_span(NULL);
    state_set_flag(MPI_MISCOUNTS);
    return false;
}

/* `arguments` has no binding yet. */
ALWAYS_INLINE mpi_function enter(struct call *call, enum function function,
                                 struct arguments arguments, const void *caller) {
    struct binding *binding = binding_find(function, arguments.form, caller);
    call->thread = NULL;
    if (UNLIKELY(!binding))
        return (mpi_function)fail_without_mpi;
    struct mpi_thread *thread = LIKELY(own_thread) ? own_thread : state_add_thread();
    if (UNLIKELY(!thread) || (UNLIKELY(thread->frame) && is_inside_another(thread, call)) ||
        (UNLIKELY(!LOAD_ACQUIRE(binding->is_prepared)) && !prepare(binding)))
        return binding->next;
    thread->frame = (uintptr_t)call;
    arguments.binding = call->binding = binding;
    call->thread = thread;
    call->communicator = NULL;
    call->payload = (struct span_payload){0, -1, -1};
    call->moved_bytes = 0;
    call->wait_count = 0;
    call->is_described = LOAD(binding->is_described) && LOAD(mpi.is_described);
    bool polls = has_argument(arguments, FOUND);
    bool polls_again = polls && thread->record->state == MPI_STATE_POLLS;
    if (LIKELY(call->is_described) && !(polls_again && has_argument(arguments, REQUESTS)))
        describe(call, arguments);

    /* Of a series of tests and probes, the trace gets the first. */
    bool is_paused = call->is_paused = LOAD(mpi.is_paused);
    uint64_t began =
        UNLIKELY(is_paused)
            ? 0
            : mpi.recorder->begin_span(binding->name, !(polls && thread->has_polled), caller);
    thread->has_polled = polls;
    thread->has_span = began;
    call->began = began = LIKELY(began) ? began : mpi.recorder->now();
    ptrdiff_t mirror = *mpi.mirror;
    struct spool_mpi_thread *record = thread->record;
    if (polls_again) {
        if (LIKELY(!is_paused))
            RECORD_SET(mirror, record->polling_ticks,
                       record->polling_ticks + ticks_between(record->last_poll, began));
        return binding->next;
    }
    if (UNLIKELY(action_of(arguments) == FINALIZE))
        RECORD_SET(mirror, mpi.process->finalize_tick, began);
    RECORD_SET(mirror, record->since, began);
    RECORD_SET(mirror, record->wait_count, call->wait_count);
    RECORD_SET(mirror, record->function, binding->name->id);
    RECORD_SET(mirror, record->state,
               polls                              ? MPI_STATE_POLLS
               : action_of(arguments) == WAIT_ANY ? MPI_STATE_WAITS_FOR_ANY
                                                  : MPI_STATE_WAITS_FOR_ALL);
    return binding->next;
}

/* ---- After the call. ---- */

ALWAYS_INLINE bool has_succeeded(struct arguments arguments, int result) {
    if (!is_fortran(arguments))
        return result == 0;
    size_t count =
        arguments.roles ? __builtin_strlen(arguments.roles) : arguments.binding->argument_count;
    const int *error = (const int *)arguments.words[count];
    return !error || *error == 0; /* it is optional under mpi_f08 */
}

ALWAYS_INLINE void keep_results(struct call *call, struct arguments arguments) {
    const struct binding *binding = arguments.binding;
    if (makes_request(arguments)) {
        enum role role = has_argument(arguments, NEW_REQUEST) ? NEW_REQUEST : NEW_PERSISTENT;
        request_keep(argument_handle_at(arguments, role, HANDLE_REQUEST, 0), &call->request);
    }
    if (has_argument(arguments, NEW_OBJECT))
        communicator_add(argument_handle_at(arguments, NEW_OBJECT, binding->object_kind, 0),
                         binding->object_kind, call->communicator, binding->action == DUPLICATE,
                         binding->name->id);
}

static COLD void pass_end_of_life(struct call *call, uint64_t ended) {
    int saved_errno = errno;
    if (call->binding->action == INIT)
        state_note_init(call->thread, call->binding->scope, ended);
    else if (call->is_described)
        STORE(mpi.is_described, false);
    errno = saved_errno;
}

ALWAYS_INLINE int leave(struct call *call, struct arguments arguments, int result) {
    struct mpi_thread *thread = call->thread;
    if (UNLIKELY(!thread) || UNLIKELY(thread != own_thread))
        return result;
    arguments.binding = call->binding;
    enum action action = action_of(arguments);
    bool is_life = action == INIT || action == FINALIZE;
    bool succeeded = is_life || has_succeeded(arguments, result);
    if (UNLIKELY(!succeeded)) {
        call->payload.bytes = 0;
        state_set_flag(MPI_MISCOUNTS);
    }
    uint64_t ended = LIKELY(thread->has_span) ? mpi.recorder->end_span(&call->payload) : 0;
    ended = LIKELY(ended) ? ended : mpi.recorder->now();
    bool is_fruitless = has_argument(arguments, FOUND) && succeeded &&
                        argument_word(arguments, FOUND) &&
                        !*(const int *)argument_word(arguments, FOUND);
    if (succeeded && call->is_described) {
        if (makes_request(arguments) || has_argument(arguments, NEW_OBJECT))
            keep_results(call, arguments);
        if (action == PROBE_AND_TAKE && !is_fruitless && call->communicator) {
            call->wait_count = 0;
            post(call, arguments, POST_RECEIVE, SOURCE, RECEIVE_TAG);
        }
    }
    ptrdiff_t mirror = *mpi.mirror;
    struct spool_mpi_thread *record = thread->record;
    if (is_fruitless) {
        RECORD_SET(mirror, record->last_poll, ended);
    } else {
        RECORD_SET(mirror, record->state, MPI_STATE_OUTSIDE);
        RECORD_SET(mirror, record->since, ended);
    }
    if (call->moved_bytes)
        RECORD_SET(mirror, record->moved_bytes, LOAD(record->moved_bytes) + call->moved_bytes);
    if (UNLIKELY(is_life))
        pass_end_of_life(call, ended);
    else if (LIKELY(!call->is_paused))
        RECORD_SET(mirror, record->ticks, LOAD(record->ticks) + ticks_between(call->began, ended));
    thread->frame = 0;
    return result;
}

mpi_function call_enter(struct call *call, enum function function, enum form form,
                        const mpi_word *words, const void *caller) {
    return enter(call, function, (struct arguments){.words = words, .form = form}, caller);
}

int call_leave(struct call *call, const mpi_word *words, int result) {
    return leave(call, (struct arguments){.words = words}, result);
}

/* The frequent functions get copies of the above. wrappers.c has the others. */
#define COPY(wrapper, symbol, Name, count, ...)                                                    \
    wrapper(symbol, count,                                                                         \
            enter(&call, FUNCTION_##Name, (struct arguments){NULL, words, __VA_ARGS__},            \
                  __builtin_return_address(0)),                                                    \
            leave(&call, (struct arguments){NULL, words, __VA_ARGS__}, result))
#define CALL(...)
#define DATA(...)
#define FREQUENT(row, Name, name, count, action, roles)                                            \
    COPY(C_WRAPPER, MPI_##Name, Name, count, roles, action, FORM_C)                                \
    COPY(FORTRAN_WRAPPER, mpi_##name##_, Name, count, roles, action, FORM_FORTRAN)                 \
    COPY(FORTRAN_WRAPPER, mpi_##name##_f08_, Name, count, roles, action, FORM_FORTRAN_08)
#include "mpi/functions.h"
