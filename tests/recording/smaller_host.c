/* A host with the first size of the table, as in a program that carries liblapse 0.1. It sends each
 * event to each tool, and gives every key of a message once. The arguments are the tools. */
#include <lapse/tool.h>

#include <dlfcn.h>
#include <stddef.h>

static bool claim(uint64_t key) {
    static bool has_given_zero;
    bool is_first = key || !has_given_zero;
    has_given_zero |= !key;
    return is_first;
}

int main(int argc, char **argv) {
    static const lapse_host host = {.size = sizeof host, .claim_message = claim};
    lapse_callbacks tools[2] = {{0}};
    if (argc != 3)
        return 2;
    for (int at = 0; at < 2; at++) {
        lapse_tool_attach_function *attach = NULL;
        *(void **)&attach = dlsym(dlopen(argv[at + 1], RTLD_NOW), "lapse_tool_attach");
        tools[at].size = offsetof(lapse_callbacks, push_scope);
        attach(&host, &tools[at]);
        tools[at].init_library(at, 0, 0, NULL);
    }
    for (int at = 0; at < 2; at++)
        if (tools[at].push_profile_region)
            tools[at].push_profile_region("work");
    for (int at = 0; at < 4; at++)
        if (tools[at % 2].pop_profile_region)
            tools[at % 2].pop_profile_region();
    for (int at = 0; at < 2; at++)
        tools[at].finalize_library();
}
