#include "load/choice.h"

#include "dispatch/lock.h"
#include "load/handshake.h"
#include "load/library.h"
#include "load/process.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/options.h"
#include "support/origin.h"
#include "support/tool_list.h"

#include <string.h>

static bool settings_read; /* under host_lock */
static bool named_tools_early;
/* The list in a flag, read with the first settings. It may be NULL. */
static const char *on_command_line;

static void load_options(void) {
    static bool has_command_line;
    if (!has_command_line)
        on_command_line = tool_list_on_command_line();
    has_command_line = true;
    options_load(origin()->directory);
}

static void read_settings(void) {
    if (settings_read)
        return;
    settings_read = true;
    load_options();
    handshake_set_arguments(option_text(OPTION_TOOL_ARGS));
}

static bool is_set(const char *variable) {
    const char *value = secure_getenv(variable);
    return value && *value;
}

/* As a variable, the older one beats the config file. */
static const char *listed_in_settings(void) {
    return is_set("KOKKOS_PROFILE_LIBRARY") && !is_set("KOKKOS_TOOLS_LIBS")
               ? secure_getenv("KOKKOS_PROFILE_LIBRARY")
               : option_text(OPTION_TOOLS);
}

static bool kokkos_finds_a_list(enum kokkos kokkos, bool has_flag) {
    /* `lapse run` has its own way to give an old Kokkos the list. */
    if (is_set("KOKKOS_PROFILE_LIBRARY") || (is_set("LAPSE_RUN") && is_set("KOKKOS_TOOLS_LIBS")))
        return true;
    return kokkos == KOKKOS_NEWER ? has_flag || is_set("KOKKOS_TOOLS_LIBS")
                                  : tool_list_has_older_flag();
}

/* The settings must have been read. Kokkos takes its flags out of argv, so under Kokkos they are
 * read from the command line. An early choice is only to open the libraries. */
static void choose(struct choice *choice, const char *flag, bool is_early) {
    choice->defaults_to_timer = option_number(OPTION_PROFILING);
    const char *listed = listed_in_settings();
    if (!options_switch_off() && (flag || on_command_line || listed || choice->defaults_to_timer)) {
        enum kokkos kokkos = !is_early || on_command_line ? process_kokkos() : KOKKOS_ABSENT;
        choice->has_kokkos = kokkos != KOKKOS_ABSENT;
        choice->kokkos_gets_no_tool = choice->has_kokkos && choice->starter == STARTED_BY_CALL &&
                                      !kokkos_finds_a_list(kokkos, flag || on_command_line);
        if (!flag && (choice->starter == STARTED_BY_KOKKOS || choice->has_kokkos))
            flag = on_command_line;
        choice->is_from_flag = flag != NULL;
        listed = flag ? flag : listed;
        choice->list = listed ? strdup(listed) : NULL;
        if (listed && !choice->list)
            message("out of memory: tools in \"%s\" are not loaded. Raise the memory limit",
                    listed);
        if (library_open_list(choice->list) && choice->defaults_to_timer)
            library_open_list("timer");
    }
}

void choice_make(struct choice *choice, const char *flag) {
    struct hold hold;
    hold_begin(&hold, &host_lock);
    read_settings();
    hold_end(&hold);
    struct guard guard;
    guard_enter(&guard);
    choose(choice, flag, false);
    guard_leave(&guard);
}

bool choice_names_tools(void) {
    return named_tools_early;
}

static bool claim_nothing(uint64_t key) {
    (void)key;
    return false;
}

/* The first call may come from a thread that a constructor is waiting for, and that thread cannot
 * use the loader. So the libraries are opened now. The choice itself, with its messages, waits for
 * the first call, because the program may yet change the environment. */
__attribute__((constructor)) static void open_tools_early(void) {
    struct guard guard;
    guard_enter(&guard);
    struct hold hold;
    hold_begin(&hold, &host_lock);
    bool is_early = !settings_read;
    if (is_early) {
        message_defer_to(claim_nothing);
        load_options();
        message_defer_to(NULL);
    }
    hold_end(&hold);
    if (is_early) {
        struct choice early = {0};
        choose(&early, NULL, true);
        named_tools_early = early.list || early.defaults_to_timer;
        free(early.list);
    }
    guard_leave(&guard);
}
