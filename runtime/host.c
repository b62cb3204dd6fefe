/* Which tools run, from the first call to the end of the process. */
#include "host.h"

#include "flags.h"
#include "guest.h"
#include "handshake.h"
#include "plugin.h"
#include "process.h"
#include "shield.h"
#include "support/message.h"
#include "support/options.h"
#include "support/origin.h"
#include "support/tool_list.h"

#include <errno.h>

bool host_has_started;

/* All under host_lock. */
static struct tool *lanes[LANES];
static bool settings_read;
static bool switched_off;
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

static void finalize(void) {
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
        /* A hook that has called exit is half done. A child that recorded nothing would only
         * repeat its parent's results. */
        if (chosen[lane] && tool->shielded && (!hold.outermost || !shield_was_used))
            tool->running = false;
    }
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
static void register_handlers(void) {
    atexit(end_before_static_destructors);
    watch_forks();
}

static void read_settings(void) {
    if (settings_read)
        return;
    settings_read = true;
    options_load(origin()->directory);
    switched_off = option_text(OPTION_PROFILING) && !option_number(OPTION_PROFILING);
    handshake_set_arguments(option_text(OPTION_TOOL_ARGS));
}

/* Makes the plugins in `list` the ones that run. */
static void use_tools(const char *list) {
    bool unlisted[LANES] = {0};
    if (!switched_off && !finalized) {
        bool listed[LANES] = {[CALLBACKS_LANE] = true};
        tools_named = plugin_load_list(list, lanes, listed);
        if (!tools_named && option_number(OPTION_PROFILING))
            tools_named = plugin_load_list("timer", lanes, listed);
        if (tools_named)
            register_handlers();
        for (size_t lane = 0; lane < LANES; lane++)
            unlisted[lane] = !listed[lane];
    }
    end_tools(unlisted);
    STORE_RELEASE(host_has_started, true);
}

static const char *listed_in_settings(void) {
    const char *list = option_text(OPTION_TOOLS);
    const char *older = secure_getenv("KOKKOS_PROFILE_LIBRARY");
    if (!older || !*older)
        return list;
    /* As a variable, it beats the config file. */
    const char *newer = secure_getenv("KOKKOS_TOOLS_LIBS");
    return newer && *newer ? list : older;
}

/* Kokkos takes its flags out of argv, so under Kokkos they are read from the command line. */
static void start(bool as_guest) {
    read_settings();
    char *flag = tool_list_on_command_line();
    list_is_from_flag = flag && (as_guest || process_has_kokkos());
    use_tools(list_is_from_flag ? flag : listed_in_settings());
    free(flag);
}

/* The thread's record is made first: inside, a tool's call to Lapse could not make one. */
static struct hold begin_change(void) {
    thread_self();
    return hold_begin();
}

static void start_once(struct hold hold) {
    if (!host_has_started && hold.outermost)
        start(false);
}

void host_start(void) {
    struct hold hold = begin_change();
    start_once(hold);
    hold_end(hold);
}

static void use_arguments(const char *text) {
    if (handshake_set_arguments(text))
        EACH_TOOL (tool, audience_present())
            handshake_pass_arguments(tool);
}

static void print_help(char *program) {
    bool given = false;
    EACH_TOOL (tool, audience_present()) {
        if (tool->hooks.print_help)
            tool->hooks.print_help(program);
        given |= tool->hooks.print_help != NULL;
    }
    if (!given)
        message("no tool that is loaded has any help. Name one with --kokkos-tools-libs=timer");
}

int lapse_init(int *argc, char **argv) {
    struct hold hold = begin_change();
    struct flags flags = flags_take(argc, argv);
    if (hold.outermost) {
        read_settings();
        if (flags.arguments)
            use_arguments(flags.arguments);
        if (flags.tools)
            use_tools(flags.tools);
        list_is_from_flag |= flags.tools != NULL;
        start_once(hold);
        if (flags.help)
            print_help(argv[0]);
    }
    free(flags.arguments);
    hold_end(hold);
    return flags.help;
}

void lapse_finalize(void) {
    struct hold hold = begin_change();
    start_once(hold);
    /* From a hook, or a signal handler that has interrupted one, it is left to the exit. */
    finalize_asked = true;
    if (hold.outermost && !guests)
        finalize();
    hold_end(hold);
}

/* Tables are used again, so a program that switches its callbacks at every step does not grow. */
static struct tool *tool_for(const lapse_callbacks *callbacks) {
    static struct table {
        struct tool tool;
        struct table *older;
    } * newest;
    lapse_callbacks hooks = {0};
    /* A size of 0 is taken to be a forgotten one. */
    size_t size =
        callbacks->size && callbacks->size < sizeof hooks ? callbacks->size : sizeof hooks;
    memcpy(&hooks, callbacks, size);
    for (struct table *table = newest; table; table = table->older)
        if (memcmp(&table->tool.hooks, &hooks, sizeof hooks) == 0)
            return &table->tool;
    struct table *table = malloc(sizeof *table);
    if (!table) {
        message_once("out of memory: the callbacks are not set. Raise the memory limit");
        return NULL;
    }
    if (!newest)
        register_handlers();
    *table = (struct table){{.hooks = hooks,
                             .lane = CALLBACKS_LANE,
                             .shielded = !(hooks.flags & LAPSE_TOOL_THREAD_SAFE),
                             .attached = true},
                            newest};
    newest = table;
    return &table->tool;
}

void lapse_set_callbacks(const lapse_callbacks *callbacks) {
    struct hold hold = begin_change();
    start_once(hold);
    struct tool *tool = callbacks && !switched_off ? tool_for(callbacks) : NULL;
    if (!tool || !tool->running) {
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
    hold_end(hold);
}

void lapse_set_fence(void (*fence)(uint32_t device)) {
    struct hold hold = begin_change();
    bool changes_offer = !fence != !hearing.fence;
    audience_set_fence(fence);
    EACH_TOOL (tool, audience_present())
        if (changes_offer && tool->attached)
            handshake_offer_fence(tool);
    hold_end(hold);
}

void lapse_guest_enter(void) {
    struct hold hold = begin_change();
    guests++;
    if (!list_is_from_flag && hold.outermost && !(host_has_started && tools_named))
        start(true);
    if (!tools_named && !switched_off)
        message("multi_tool has no tools to run. List them after it, as in "
                "KOKKOS_TOOLS_LIBS='multi_tool.so;timer;trace'");
    hold_end(hold);
}

void lapse_guest_leave(void) {
    /* Outside host_lock, because this takes the loader's lock. multi_tool is one client. */
    bool program_calls_lapse = process_count_clients() > 1;
    struct hold hold = begin_change();
    if (guests && --guests == 0 && hold.outermost && (finalize_asked || !program_calls_lapse))
        finalize();
    hold_end(hold);
}

void lapse_guest_set_arguments(const char *text) {
    struct hold hold = begin_change();
    use_arguments(text);
    hold_end(hold);
}

void lapse_guest_print_help(char *program) {
    struct hold hold = begin_change();
    print_help(program);
    hold_end(hold);
}
