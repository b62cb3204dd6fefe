/* Scope macros and callbacks set in code, as C. Runs the function that its argument names. */
#include <lapse/lapse.h>
#include <lapse/tool.h>
#include <stdio.h>
#include <string.h>

#define SAY(format, ...) dprintf(1, "program: " format "\n", ##__VA_ARGS__)

static void leave_by_return(int early) {
    LAPSE_SECTION(section, "return");
    LAPSE_REGION("return");
    if (early)
        return;
    lapse_mark("not reached");
}

static void exits(void) {
    leave_by_return(1);
    for (int i = 5;; i++) {
        LAPSE_SECTION(section, "break");
        LAPSE_LAP(i);
        if (i == 5)
            continue;
        break;
    }
    {
        LAPSE_SECTION(section, "goto");
        LAPSE_REGION("outer");
        LAPSE_REGION("inner");
        goto out;
    }
out:
    SAY("depth %d", lapse_region_depth());
}

/* gcc alone accepts this. */
static void jump_past(void) {
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
    for (volatile int round = 0; round < 2; round++) {
        if (round)
            goto past;
        LAPSE_REGION("once");
    past:;
    }
#else
    LAPSE_REGION("once");
#endif
}

static void places(void) {
    const unsigned line = __LINE__;
    LAPSE_SECTION_WITH(section, "section", LAPSE_HERE(1));
    LAPSE_REGION_WITH("region", LAPSE_HERE(2));
    /* From a program built when the struct ended after the category. */
    lapse_attributes older = {offsetof(lapse_attributes, line), 3, 99, "ignored"};
    lapse_mark_with("older", &older);
    SAY("%u", line);
}

static void counted(void) {
    static char long_name[5000];
    memset(long_name, 'n', sizeof long_name);
    const char *text = "abcdefghijklmnopqrstuvwxyz0123456789ABCD";
    for (size_t length = 0; length <= strlen(text); length++)
        lapse_mark_n(text, length, NULL);
    lapse_mark_n(long_name, sizeof long_name, NULL);
    lapse_section_destroy(lapse_section_create_n(text, 1, NULL));
    lapse_region_push_n(text, 2, NULL);
    lapse_region_pop();
    lapse_range_end(lapse_range_begin_n(text, 3, NULL));
    lapse_counter_n(text, 1, 1);
    lapse_time_add_n(text, 2, 2);
    lapse_metadata_n(text, 1, text, 2);
    lapse_thread_name_n(text, 3);
    lapse_category_n(text, 4, 5);
    lapse_kernel_end(lapse_kernel_begin_n(LAPSE_PARALLEL_SCAN, text, 1, 0));
    lapse_fence_end(lapse_fence_begin_n(text, 2, 0));
    lapse_allocated_n(text, 1, text, 2, NULL, 3);
    lapse_deallocated_n(text, 1, text, 2, NULL, 3);
    lapse_copy_begin_n(text, 1, text, 2, NULL, text, 3, text, 4, NULL, 5);
    lapse_copy_end();
    lapse_figures figures = {.size = sizeof figures};
    SAY("%d", lapse_query_n("known.", 5, &figures));
}

enum {
    ONE = 77,
    TWO = 78
};

static struct counts { int starts, stops, destroys; } counts[2];

static void choose_id(const char *name, uint32_t *id) {
    *id = strcmp(name, "one") == 0 ? ONE : TWO;
}

static struct counts *counts_of(uint32_t id) {
    if (id != ONE && id != TWO)
        SAY("wrong id %u", id);
    return &counts[id == TWO];
}

static void count_start(uint32_t id) {
    counts_of(id)->starts++;
}

static void count_stop(uint32_t id) {
    counts_of(id)->stops++;
}

static void count_destroy(uint32_t id) {
    counts_of(id)->destroys++;
}

static void show_counts(void) {
    SAY("%d%d%d %d%d%d", counts[0].starts, counts[0].stops, counts[0].destroys, counts[1].starts,
        counts[1].stops, counts[1].destroys);
}

static void run_sequence(uint64_t flags) {
    lapse_set_callbacks(&(lapse_callbacks){.size = sizeof(lapse_callbacks),
                                           .flags = flags,
                                           .create_profile_section = choose_id,
                                           .start_profile_section = count_start,
                                           .stop_profile_section = count_stop,
                                           .destroy_profile_section = count_destroy});
    {
        LAPSE_SECTION(one, "one");
        show_counts();
        for (int i = 0; i < 2; i++)
            lapse_section_stop(one);
        show_counts();
        for (int i = 0; i < 3; i++)
            lapse_section_start(one);
        show_counts();
        {
            LAPSE_SECTION(two, "two");
            lapse_section_start(two);
            show_counts();
        }
        show_counts();
        for (int i = 0; i < 2; i++)
            lapse_section_start(one);
        show_counts();
    }
    show_counts();
}

static void sequence(void) {
    run_sequence(0);
}

static void sequence_unshielded(void) {
    run_sequence(LAPSE_TOOL_THREAD_SAFE);
}

#define TALKER(tag, chosen)                                                                        \
    static void tag##_create(const char *name, uint32_t *id) {                                     \
        SAY(#tag " create %s", name);                                                              \
        *id = (chosen);                                                                            \
    }                                                                                              \
    static void tag##_start(uint32_t id) {                                                         \
        SAY(#tag " start %u", id);                                                                 \
    }                                                                                              \
    static void tag##_push(const char *name) {                                                     \
        SAY(#tag " push %s", name);                                                                \
    }                                                                                              \
    static void tag##_pop(void) {                                                                  \
        SAY(#tag " pop");                                                                          \
    }                                                                                              \
    static const lapse_callbacks(tag) = {.size = sizeof(tag),                                      \
                                         .create_profile_section = tag##_create,                   \
                                         .start_profile_section = tag##_start,                     \
                                         .push_profile_region = tag##_push,                        \
                                         .pop_profile_region = tag##_pop}

TALKER(first, 1);
TALKER(second, 2);

static void replace(void) {
    char name[] = "a name that is too long to be kept in the slot itself";
    LAPSE_SECTION(early, name);
    memset(name, '!', sizeof name - 1);
    LAPSE_REGION("before any tool");
    lapse_section_start(early);
    lapse_set_callbacks(&first);
    lapse_section_start(early);
    lapse_region_push("across");
    lapse_set_callbacks(&second);
    lapse_section_start(early);
    lapse_callbacks same_ids = second;
    same_ids.start_profile_section = first_start;
    lapse_set_callbacks(&same_ids);
    lapse_section_start(early);
    lapse_set_callbacks(NULL);
    lapse_section_start(early);
    lapse_region_pop();
    lapse_set_callbacks(&first);
    SAY("depth %d", lapse_region_depth());
    lapse_set_callbacks(NULL);
    SAY("listening %u", lapse_listening);
}

static void call_back_in(const char *name) {
    SAY("push %s at depth %d", name, lapse_region_depth());
    LAPSE_REGION("from the hook");
    LAPSE_SECTION(section, "from the hook");
    lapse_section_start(section);
    lapse_mark("from the hook");
    if (strcmp(name, "last") == 0)
        lapse_set_callbacks(NULL);
}

static void reenter(void) {
    lapse_callbacks callbacks = first;
    callbacks.push_profile_region = call_back_in;
    lapse_set_callbacks(&callbacks);
    LAPSE_REGION("outer");
    LAPSE_REGION("last");
    LAPSE_REGION("unheard");
}

int main(int argc, char **argv) {
#define RUN(function)                                                                              \
    if (strcmp(argv[argc - 1], #function) == 0)                                                    \
    return function(), 0
    RUN(exits);
    RUN(jump_past);
    RUN(places);
    RUN(counted);
    RUN(sequence);
    RUN(sequence_unshielded);
    RUN(replace);
    RUN(reenter);
    return 1;
}
