#include "recorder/store/late_messages.h"

#include "support/arena.h"
#include "support/hash.h"
#include "support/message.h"

struct late_message {
    struct late_message *older;
    char text[];
};

static struct late_message *newest;

void say_later(const char *text) {
    struct late_message *late =
        message_claim(hash_text(text, 2)) ? arena_allocate(sizeof *late + strlen(text) + 1) : NULL;
    if (!late)
        return;
    memcpy(late->text, text, strlen(text) + 1);
    late->older = LOAD(newest);
    while (!__atomic_compare_exchange_n(&newest, &late->older, late, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
        continue;
}

void say_what_waits(void) {
    if (!LOAD(newest) || !message_can_be_written())
        return;
    for (const struct late_message *late = __atomic_exchange_n(&newest, NULL, __ATOMIC_ACQUIRE);
         late; late = late->older)
        message("%s", late->text);
}
