#include "load/life.h"

#include "dispatch/shield.h"
#include "dispatch/thread.h"
#include "load/flags.h"
#include "load/handshake.h"
#include "load/install.h"
#include "load/plugin.h"
#include "load/process.h"
#include "support/call_stack.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/options.h"
#include "support/origin.h"
#include "support/signal_lock.h"

#include <lapse/lapse.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* All under host_lock. */
static struct tool *tools[MAX_TOOLS];
static bool tools_named, list_is_from_flag, finalized;

static _Atomic bool finalize_asked;
static _Atomic unsigned open_inits, kokkos_hosts;

/* The tools among `mask`, which has a bit for each index, that are running. */
#define EACH_RUNNING(tool, mask)                                                                   \
    for (struct tool **at_ = tools, *(tool); at_ < tools + MAX_TOOLS; at_++)                       \
        if (((tool) = LOAD_ACQUIRE(*at_)) && (mask) >> (tool)->index & 1 && LOAD((tool)->running))

static const unsigned all_tools = ~0U;

/* The running tools that have all of these flags. */
static unsigned running_with(uint64_t flags) {
    unsigned mask = 0;
    EACH_RUNNING (tool, all_tools)
        mask |= (tool->hooks.flags & flags) == flags ? 1U << tool->index : 0;
    return mask;
}

/* The pops of open regions must still arrive, or a later tool would find the stacks too deep. */
static void publish(void) {
    tool_set_publish(tools,
                     !finalized && (tools_named || (dispatch.has_started && LOAD(lapse_listening) &&
                                                    any_thread_has_open_spans())));
}

/* Afterwards no event reaches them, and they are ready for their finalize. Fills `ending`. */
static void retire(unsigned mask, struct tool *ending[MAX_TOOLS]) {
    EACH_RUNNING (tool, mask) {
        ending[tool->index] = tool;
        STORE(tool->running, false);
    }
    publish();
    for (size_t index = 0; index < MAX_TOOLS; index++)
        if (ending[index])
            shield_close_tool(ending[index]);
}

static void call_finalizes(struct tool *const ending[MAX_TOOLS]) {
    for (size_t index = 0; index < MAX_TOOLS; index++)
        if (ending[index] && ending[index]->hooks.finalize_library)
            ending[index]->hooks.finalize_library();
}

/* Finalizes outside host_lock, as tools use the loader and wait for their own threads there. */
static void finish(unsigned mask) {
    struct tool *ending[MAX_TOOLS] = {0};
    const unsigned thread_safe = running_with(LAPSE_TOOL_THREAD_SAFE);
    /* A signal handler has interrupted malloc. Any other tool could hang there, and so could a
     * thread that holds one of the locks. */
    if (call_stack_is_in_malloc()) {
        EACH_RUNNING (tool, mask & thread_safe)
            if (__atomic_exchange_n(&tool->running, false, __ATOMIC_RELAXED))
                ending[tool->index] = tool;
        call_finalizes(ending);
        return;
    }
    struct hold finishing;
    struct hold hold;
    hold_begin(&finishing, &finalize_lock);
    hold_begin(&hold, &host_lock);
    /* A hook that has called exit is half done. A child that has recorded nothing would only repeat
     * its parent's results. */
    if (!hold.outermost || !shield_last_tool)
        EACH_RUNNING (tool, mask & ~thread_safe)
            STORE(tool->running, false);
    STORE(finalized, finalized || mask == all_tools);
    retire(mask, ending);
    hold_end(&hold);
    call_finalizes(ending);
    hold_end(&finishing);
}

static void end_before_static_destructors(void) {
    unsigned mask = running_with(0) & ~running_with(LAPSE_TOOL_FINALIZE_LAST);
    if (mask)
        finish(mask);
}

/* How many of our fork handlers have run since one of them took host_lock. */
static unsigned fork_depth;

static void before_fork(void) {
    int saved_errno = errno;
    if (lock_is_mine(&host_lock) ? fork_depth : lock_take(&host_lock))
        fork_depth++;
    errno = saved_errno;
}

static void after_fork(void) {
    if (lock_is_mine(&host_lock) && fork_depth && --fork_depth == 0)
        lock_release(&host_lock);
}

static void after_fork_in_child(void) {
    threads_notice_fork(true);
    after_fork();
}

/* Handlers that are registered later run earlier. Registered after a tool's own, ours finalizes it
 * before its static destructors run, and a fork takes host_lock before the tool's locks, as a call
 * to the tool does. */
static void register_handlers(void) {
    atexit(end_before_static_destructors);
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

/* Makes the chosen plugins the ones that run. */
static void use_tools(const struct choice *choice) {
    unsigned listed = all_tools;
    list_is_from_flag = choice->is_from_flag;
    if (!options_switch_off() && !finalized) {
        listed = 1U << CALLBACKS_INDEX;
        tools_named =
            plugin_load_list(choice->list, choice, tools, &listed) ||
            (choice->defaults_to_timer && plugin_load_list("timer", choice, tools, &listed));
        if (tools_named)
            register_handlers();
        if (tools_named && choice->kokkos_gets_no_tool && !kokkos_hosts)
            message("Kokkos is linked in but is given no tool, so its kernels and regions are not "
                    "recorded. Start the program with `lapse run`, or set "
                    "KOKKOS_PROFILE_LIBRARY to %s/multi_tool.so",
                    install_tools_directory());
    }
    struct tool *ending[MAX_TOOLS] = {0};
    retire(~listed, ending);
    call_finalizes(ending);
    STORE_RELEASE(dispatch.has_started, true);
}

/* Each thread that gets here makes the choice, so none waits for another that is in the loader.
 * Returns false if there should be tools and are none. */
static bool start(struct choice *choice, const char *list, const char *arguments) {
    if (lock_is_mine(&host_lock))
        return true;
    int saved_errno = errno;
    /* A handler that jumps or exits must not find the tools half begun. */
    sigset_t signals;
    signals_block_handled(&signals);
    thread_prepare();
    bool by_kokkos = choice->starter == STARTED_BY_KOKKOS;
    if (list || by_kokkos || !LOAD_ACQUIRE(dispatch.has_started))
        choice_make(choice, list);
    struct hold hold;
    hold_begin(&hold, &host_lock);
    if (arguments && handshake_set_arguments(arguments))
        EACH_RUNNING (tool, all_tools)
            handshake_pass_arguments(tool);
    /* One that borrows the lock from a tool's init goes on with the tools that have begun. */
    if (!hold.outermost)
        tool_set_publish(tools, true);
    else if (list || !dispatch.has_started || (by_kokkos && !tools_named && !list_is_from_flag))
        use_tools(choice);
    bool is_served = tools_named || options_switch_off();
    free(choice->list);
    hold_end(&hold);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    errno = saved_errno;
    return is_served;
}

void life_start(void) {
    start(&(struct choice){.starter = STARTED_BY_CALL}, NULL, NULL);
}

int lapse_init(int *argc, char **argv) {
    if (lock_is_mine(&host_lock))
        return 0;
    struct guard guard;
    guard_enter(&guard);
    struct flags flags = flags_take(argc, argv);
    guard_leave(&guard);
    open_inits++;
    if (start(&(struct choice){.starter = STARTED_BY_CALL}, flags.tools, flags.arguments) &&
        LOAD(finalized) && !options_switch_off())
        message("lapse_init came after the last lapse_finalize, which has written the results, so "
                "nothing more is recorded. Call lapse_init once more at the start of main");
    if (flags.help)
        life_print_help(argv[0]);
    free(flags.arguments);
    return flags.help;
}

/* It runs after the program's static destructors. A process that has made no call is still part of
 * its run, unlike a child that was forked from it. */
__attribute__((destructor)) static void end_last(void) {
    if (!LOAD_ACQUIRE(dispatch.has_started) && choice_names_tools() && getpid() == origin()->pid &&
        !call_stack_is_in_malloc())
        start(&(struct choice){.starter = STARTED_BY_EXIT}, NULL, NULL);
    STORE_RELEASE(dispatch.has_started, true);
    if (running_with(0) || LOAD(finalize_lock.owner))
        finish(all_tools);
}

/* Returns what is left. */
static unsigned count_down(_Atomic unsigned *count) {
    unsigned before = *count;
    while (before && !atomic_compare_exchange_weak(count, &before, before - 1)) {
    }
    return before ? before - 1 : 0;
}

void lapse_finalize(void) {
    life_ensure_started();
    finalize_asked = true;
    /* From a hook, or a signal handler that has interrupted one, it is left to the exit. */
    if (!count_down(&open_inits) && !kokkos_hosts && !lock_is_mine(&host_lock))
        finish(all_tools);
}

bool life_kokkos_enters(uint64_t interface_version) {
    kokkos_hosts++;
    return start(
        &(struct choice){.starter = STARTED_BY_KOKKOS, .kokkos_version = interface_version}, NULL,
        NULL);
}

/* multi_tool is one client. Any other may go on after Kokkos. */
void life_kokkos_leaves(void) {
    if (kokkos_hosts && !count_down(&kokkos_hosts) && !open_inits && !lock_is_mine(&host_lock) &&
        (finalize_asked || process_count_clients() <= 1))
        finish(all_tools);
}

void life_pass_arguments(int argc, char **argv) {
    struct hold hold;
    hold_begin(&hold, &host_lock);
    EACH_RUNNING (tool, all_tools)
        handshake_pass_words(tool, argc, argv);
    hold_end(&hold);
}

void life_print_help(char *program) {
    struct hold hold;
    hold_begin(&hold, &host_lock);
    bool given = false;
    EACH_RUNNING (tool, all_tools) {
        if (tool->hooks.print_help)
            tool->hooks.print_help(program);
        given |= tool->hooks.print_help != NULL;
    }
    if (!given)
        message("no tool that is loaded has any help. Name one with --kokkos-tools-libs=timer");
    hold_end(&hold);
}

void life_set_fence(void (*fence)(uint32_t device), bool is_kokkos) {
    struct hold hold;
    hold_begin(&hold, &host_lock);
    bool changes_offer = !fence != !dispatch.fence;
    STORE(dispatch.fence_is_kokkos, is_kokkos);
    STORE_RELEASE(dispatch.fence, fence);
    tool_set_choose_path();
    const struct tool_set *present = tools_present();
    EACH_TOOL (tool, present)
        if (changes_offer && tool->attached)
            handshake_offer_fence(tool);
    hold_end(&hold);
}

void lapse_set_fence(void (*fence)(uint32_t device)) {
    life_set_fence(fence, false);
}

/* Tables are used again, so a program that switches its callbacks at every step does not grow. */
static struct tool *tool_for(const lapse_callbacks *callbacks) {
    static struct table {
        struct tool tool;
        struct table *older;
    } * newest;
    lapse_callbacks hooks = {0};
    /* A size of 0 is taken to be a forgotten one. */
    memcpy(&hooks, callbacks,
           callbacks->size && callbacks->size < sizeof hooks ? callbacks->size : sizeof hooks);
    struct tool wanted = handshake_tool(&hooks, CALLBACKS_INDEX, true);
    for (struct table *table = newest; table; table = table->older)
        if (memcmp(&table->tool.hooks, &wanted.hooks, sizeof hooks) == 0)
            return &table->tool;
    struct table *table = arena_allocate(sizeof *table);
    if (!table)
        return NULL;
    if (!newest)
        register_handlers();
    *table = (struct table){wanted, newest};
    newest = table;
    return &table->tool;
}

void lapse_set_callbacks(const lapse_callbacks *callbacks) {
    life_ensure_started();
    struct hold hold;
    hold_begin(&hold, &host_lock);
    struct tool *tool = callbacks && !options_switch_off() ? tool_for(callbacks) : NULL;
    struct tool *earlier = tools[CALLBACKS_INDEX];
    if (!tool || !tool->running) {
        STORE_RELEASE(tools[CALLBACKS_INDEX], tool);
        if (earlier && earlier->running) {
            STORE(earlier->running, false);
            shield_close_tool(earlier);
            call_finalizes((struct tool *[MAX_TOOLS]){earlier});
        }
        if (tool)
            handshake_begin(tool, 0, 0);
        if (dispatch.has_started)
            publish();
    }
    hold_end(&hold);
}
