/* Which tools run, from the first call to the end of the process. */
#include "load/host.h"

#include "dispatch/shield.h"
#include "load/choice.h"
#include "load/flags.h"
#include "load/handshake.h"
#include "load/install.h"
#include "load/life.h"
#include "load/plugin.h"
#include "load/process.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/options.h"

#include <errno.h>
#include <stdlib.h>

bool host_has_started;

/* All under host_lock. */
static struct tool *lanes[LANES];
static bool tools_named;
static bool list_is_from_flag;
static bool finalize_asked;
static bool finalized;
static unsigned guests;

static void publish(void) {
    audience_publish(lanes, tools_named && !finalized);
}

/* No event reaches a tool once its finalize has begun. */
static void end_tools(const bool chosen[LANES]) {
    struct tool *ending[LANES] = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        if (chosen[lane] && lanes[lane] && lanes[lane]->running) {
            ending[lane] = lanes[lane];
            ending[lane]->running = false;
        }
    }
    publish();
    for (size_t lane = 0; lane < LANES; lane++)
        if (ending[lane])
            handshake_end(ending[lane]);
}

/* A child that has recorded nothing would only repeat its parent's results. */
static void drop_unused_tools(void) {
    for (size_t lane = 0; lane < LANES; lane++)
        if (lanes[lane] && lanes[lane]->shielded && !shield_was_used)
            lanes[lane]->running = false;
}

static void finalize(void) {
    drop_unused_tools();
    bool all[LANES];
    memset(all, true, sizeof all);
    finalized = true;
    end_tools(all);
    STORE(lapse_listening, 0);
}

/* `last` is the call from the library's destructor, after the program's static destructors. */
static void end_at_exit(bool last) {
    struct hold hold = hold_begin();
    bool chosen[LANES] = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        struct tool *tool = lanes[lane];
        chosen[lane] = tool && (last || !(tool->hooks.flags & LAPSE_TOOL_FINALIZE_LAST));
        /* A hook that has called exit is half done. */
        if (chosen[lane] && tool->shielded && !hold.outermost)
            tool->running = false;
    }
    drop_unused_tools();
    finalized |= last;
    end_tools(chosen);
    STORE_RELEASE(host_has_started, true);
    hold_end(hold);
}

static void end_before_static_destructors(void) {
    end_at_exit(false);
}

__attribute__((destructor)) static void end_last(void) {
    end_at_exit(true);
}

static struct hold fork_hold;
static unsigned fork_holds;

static void before_fork(void) {
    struct hold hold = hold_begin();
    if (fork_holds++ == 0)
        fork_hold = hold;
}

static void after_fork(void) {
    fork_hold.saved_errno = errno;
    if (--fork_holds == 0)
        hold_end(fork_hold);
}

static void after_fork_in_child(void) {
    thread_forget_others();
    shield_was_used = false;
    after_fork();
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

/* Handlers that are registered later run earlier. Registered after a tool's own, ours finalizes it
 * before its static destructors run, and a fork takes host_lock before the tool's locks, as a call
 * to the tool does. */
void life_register_handlers(void) {
    atexit(end_before_static_destructors);
    watch_forks();
}

/* Makes the chosen plugins the ones that run. */
static void use_tools(const struct choice *choice) {
    bool unlisted[LANES] = {0};
    list_is_from_flag = choice->is_from_flag;
    if (!options_switch_off() && !finalized) {
        bool listed[LANES] = {[CALLBACKS_LANE] = true};
        tools_named = plugin_load_list(choice->list, choice->has_kokkos, lanes, listed);
        if (!tools_named && choice->defaults_to_timer)
            tools_named = plugin_load_list("timer", choice->has_kokkos, lanes, listed);
        if (tools_named)
            life_register_handlers();
        if (tools_named && choice->kokkos_gets_no_tool && !guests)
            message("Kokkos is linked in but is given no tool, so its kernels and regions are not "
                    "recorded. Start the program with `lapse run`, or set "
                    "KOKKOS_PROFILE_LIBRARY to %s/multi_tool.so",
                    install_tools_directory());
        for (size_t lane = 0; lane < LANES; lane++)
            unlisted[lane] = !listed[lane];
    }
    end_tools(unlisted);
    STORE_RELEASE(host_has_started, true);
}

/* The thread's record is made first: inside, a tool's call to Lapse could not make one. */
struct hold life_begin_change(void) {
    thread_self();
    return hold_begin();
}

/* Each thread that gets here makes the choice, so none waits for another that is in the loader. */
void host_start(void) {
    if (lock_is_mine(&host_lock))
        return;
    struct choice choice = choice_make(NULL, false);
    struct hold hold = life_begin_change();
    if (!host_has_started)
        use_tools(&choice);
    free(choice.list);
    hold_end(hold);
}

void life_use_arguments(const char *text) {
    if (handshake_set_arguments(text))
        for (size_t lane = 0; lane < LANES; lane++)
            if (lanes[lane] && lanes[lane]->running)
                handshake_pass_arguments(lanes[lane]);
}

void life_print_help(char *program) {
    bool given = false;
    for (size_t lane = 0; lane < LANES; lane++) {
        const struct tool *tool = lanes[lane];
        if (!tool || !tool->running)
            continue;
        if (tool->hooks.print_help)
            tool->hooks.print_help(program);
        given |= tool->hooks.print_help != NULL;
    }
    if (!given)
        message("no tool that is loaded has any help. Name one with --kokkos-tools-libs=timer");
}

int lapse_init(int *argc, char **argv) {
    if (lock_is_mine(&host_lock))
        return 0;
    struct guard guard;
    guard_enter(&guard);
    struct flags flags = flags_take(argc, argv);
    guard_leave(&guard);
    struct choice choice = {0};
    if (flags.tools || !LOAD_ACQUIRE(host_has_started))
        choice = choice_make(flags.tools, false);
    struct hold hold = life_begin_change();
    if (flags.arguments)
        life_use_arguments(flags.arguments);
    if (flags.tools || !host_has_started)
        use_tools(&choice);
    if (flags.help)
        life_print_help(argv[0]);
    free(choice.list);
    free(flags.arguments);
    hold_end(hold);
    return flags.help;
}

void lapse_finalize(void) {
    host_ensure_started();
    struct hold hold = life_begin_change();
    /* From a hook, or a signal handler that has interrupted one, it is left to the exit. */
    finalize_asked = true;
    if (hold.outermost && !guests)
        finalize();
    hold_end(hold);
}

void life_set_own_tool(struct tool *tool) {
    if (tool && tool->running)
        return;
    struct tool *earlier = lanes[CALLBACKS_LANE];
    lanes[CALLBACKS_LANE] = tool;
    if (earlier && earlier->running) {
        earlier->running = false;
        handshake_end(earlier);
    }
    if (tool)
        handshake_begin(tool, 0);
    if (host_has_started)
        publish();
}

bool life_enter_as_guest(void) {
    struct choice choice = lock_is_mine(&host_lock) ? (struct choice){0} : choice_make(NULL, true);
    struct hold hold = life_begin_change();
    guests++;
    if (!list_is_from_flag && hold.outermost && !(host_has_started && tools_named))
        use_tools(&choice);
    bool is_served = tools_named || options_switch_off();
    free(choice.list);
    hold_end(hold);
    return is_served;
}

void life_leave_as_guest(void) {
    /* multi_tool is one client. */
    bool program_calls_lapse = lock_is_mine(&host_lock) || process_count_clients() > 1;
    struct hold hold = life_begin_change();
    if (guests && --guests == 0 && hold.outermost && (finalize_asked || !program_calls_lapse))
        finalize();
    hold_end(hold);
}
