#include "load/handshake.h"

#include "dispatch/category.h"
#include "dispatch/fence.h"
#include "dispatch/shield.h"
#include "support/message.h"

#include <argz.h>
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
void handshake_pass_words(const struct tool *tool, int argc, char *const *argv) {
    char *words = NULL;
    size_t size = 0;
    if (!tool->hooks.parse_args)
        return;
    char **copy = calloc((size_t)argc + 1, sizeof *copy);
    if (copy && argz_create(memcpy(copy, argv, (size_t)argc * sizeof *copy), &words, &size) == 0) {
        argz_extract(words, size, copy);
        tool->hooks.parse_args(argc, copy);
    } else {
        message_once("out of memory: a tool gets no arguments. Raise the memory limit");
    }
    free(copy);
    free(words);
}

void handshake_pass_arguments(const struct tool *tool) {
    char *text = strdup(arguments ? arguments : "");
    /* The program, a word for every two letters, and the closing NULL. */
    char **argv = text ? calloc(strlen(text) / 2 + 3, sizeof *argv) : NULL;
    if (argv) {
        int argc = 0;
        argv[argc++] = program_invocation_name;
        for (char *rest = text, *word; (word = strsep(&rest, " \t"));)
            if (*word)
                argv[argc++] = word;
        handshake_pass_words(tool, argc, argv);
    }
    free(argv);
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
    lapse_tool_interface interface = {.fence = dispatch.fence || !tool->attached ? fence_on_request
                                                                                 : NULL};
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

struct tool handshake_tool(const lapse_callbacks *hooks, unsigned index, bool attached) {
    struct tool tool = {.hooks = *hooks,
                        .index = index,
                        .shielded = !(hooks->flags & LAPSE_TOOL_THREAD_SAFE),
                        .attached = attached};
    if (!hooks->push_scope || !hooks->push_scope_with || !hooks->pop_scope) {
        tool.hooks.push_scope = NULL;
        tool.hooks.pop_scope = NULL;
    }
    return tool;
}

void handshake_begin(struct tool *tool, int position, uint64_t kokkos_version) {
    shield_last_tool = tool;
    if (tool->hooks.init_library)
        tool->hooks.init_library(position, kokkos_version ? kokkos_version : interface_version, 0,
                                 NULL);
    lapse_tool_settings settings = {.requires_global_fencing = true};
    if (tool->hooks.request_tool_settings)
        tool->hooks.request_tool_settings(1, &settings);
    struct tool *receiver = tool->shares_with ? tool->shares_with : tool;
    STORE(receiver->wants_fences,
          settings.requires_global_fencing || (receiver != tool && receiver->wants_fences));
    if (receiver == tool)
        handshake_offer_fence(tool);
    /* Kokkos knows no config file, and before 3.7 no variable, which Lapse's tools still obey. */
    if (!kokkos_version || (arguments && (tool->attached || !getenv("KOKKOS_TOOLS_ARGS"))))
        handshake_pass_arguments(tool);
    if (receiver == tool)
        category_tell_all(tool);
    if (LOAD(dispatch.pauses))
        tool_tell_of_pause(tool);
    STORE_RELEASE(tool->running, true);
}
