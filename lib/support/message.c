#include "support/message.h"

#include "support/files.h"
#include "support/guard.h"
#include "support/hash.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
    REMEMBERED = 512,
    LINE_BYTES = 1024
};

static uint64_t said[REMEMBERED];
static bool (*host_claim)(uint64_t key);

void message_defer_to(bool (*claim)(uint64_t key)) {
    STORE(host_claim, claim);
}

bool message_claim(uint64_t key) {
    bool (*claim)(uint64_t) = LOAD(host_claim);
    if (claim)
        return claim(key);
    key |= UINT64_C(1) << 63;
    for (size_t probe = 0; probe < REMEMBERED; probe++) {
        uint64_t *slot = &said[(key + probe) % REMEMBERED];
        uint64_t found = LOAD(*slot);
        if (!found && __atomic_compare_exchange_n(slot, &found, key, false, __ATOMIC_RELAXED,
                                                  __ATOMIC_RELAXED))
            return true;
        if (found == key)
            return false;
    }
    return true;
}

/* C0 and DEL, and the two bytes of a C1 control in UTF-8: all that a terminal would obey. */
static size_t control_length(const unsigned char *text) {
    if (text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0)
        return 2;
    return text[0] < ' ' || text[0] == 0x7f;
}

static void write_line(const char *text) {
    char line[LINE_BYTES + 32] = "lapse: ";
    size_t length = strlen(line);
    for (const unsigned char *at = (const unsigned char *)text; *at && length < LINE_BYTES;) {
        size_t control = control_length(at);
        if (!control)
            line[length++] = (char)*at++;
        for (; control; control--)
            length += (size_t)snprintf(line + length, sizeof line - length, "\\x%02x", *at++);
    }
    line[length++] = '\n';
    file_write(STDERR_FILENO, line, length);
}

PRINTF_LIKE(2, 0) static void say(bool claimed, const char *format, va_list arguments) {
    struct guard guard;
    guard_enter(&guard);
    char text[LINE_BYTES];
    errno = guard.saved_errno;
    vsnprintf(text, sizeof text, format, arguments);
    if (claimed || message_claim(hash_text(text, 0)))
        write_line(text);
    guard_leave(&guard);
}

void message(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    say(false, format, arguments);
    va_end(arguments);
}

void message_once(const char *format, ...) {
    if (!message_claim(hash_text(format, 1)))
        return;
    va_list arguments;
    va_start(arguments, format);
    say(true, format, arguments);
    va_end(arguments);
}
