#include "load/handshake.h"

#include "api/category.h"
#include "dispatch/fence.h"
#include "dispatch/shield.h"
#include "support/message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* That of Kokkos 3.6 to 4.4, whose device ids LAPSE_DEVICE makes. */
static const uint64_t interface_version = 20211015;

static char *arguments;

bool handshake_set_arguments(const char *text) {
    if (strcmp(text ? text : "", arguments ? arguments : "") == 0)
        return false;
    free(arguments);
    arguments = text ? strdup(text) : NULL;
    return true;
}

/* Each tool gets its own copy, which it may write to. */
void handshake_pass_arguments(const struct tool *tool) {
    if (!tool->hooks.parse_args)
        return;
    char *text = strdup(arguments ? arguments : "");
    char *program = strdup(program_invocation_name);
    /* The program, a word for every two letters, and the closing NULL. */
    char **argv = text ? calloc(strlen(text) / 2 + 3, sizeof *argv) : NULL;
    if (argv && program) {
        int argc = 0;
        argv[argc++] = program;
        for (char *rest = text, *word; (word = strsep(&rest, " \t"));)
            if (*word)
                argv[argc++] = word;
        tool->hooks.parse_args(argc, argv);
    } else {
        message_once("out of memory: a tool gets no arguments. Raise the memory limit");
    }
    free(argv);
    free(program);
    free(text);
}

/* Not checked by UBSan, for the sake of the call that suits two types. */
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
void handshake_offer_fence(const struct tool *tool) {
    lapse_hook_provide_tool_programming_interface *hook =
        tool->hooks.provide_tool_programming_interface;
    if (!hook)
        return;
    /* Tools written for Kokkos take a fence for granted, and some exit without one. */
    lapse_tool_interface interface = {.fence =
                                          hearing.fence || !tool->attached ? fence_devices : NULL};
#ifdef __x86_64__
    /* Some builds of Kokkos's sampler take the table by pointer. That travels in a register and the
     * table itself on the stack, so this call suits both. On AArch64 the two forms are one. */
    if (!tool->attached) {
        typedef void either_form(uint32_t, lapse_tool_interface *, lapse_tool_interface);
        ((either_form *)(void (*)(void))hook)(1, &interface, interface);
        return;
    }
#endif
    hook(1, interface);
}

void handshake_begin(struct tool *tool, int position) {
    shield_prepare(tool);
    tool->running = true;
    shield_was_used = true;
    if (tool->hooks.init_library)
        tool->hooks.init_library(position, interface_version, 0, NULL);
    lapse_tool_settings settings = {.requires_global_fencing = true};
    if (tool->hooks.request_tool_settings)
        tool->hooks.request_tool_settings(1, &settings);
    STORE(tool->wants_fences, settings.requires_global_fencing);
    if (tool->shares_with && tool->wants_fences)
        STORE(tool->shares_with->wants_fences, true);
    if (!tool->shares_with)
        handshake_offer_fence(tool);
    handshake_pass_arguments(tool);
    if (!tool->shares_with)
        category_tell_all(tool);
}

void handshake_end(const struct tool *tool) {
    shield_close_tool(tool);
    if (tool->hooks.finalize_library)
        tool->hooks.finalize_library();
}
