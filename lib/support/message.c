#include "support/message.h"

#include "support/files.h"
#include "support/guard.h"
#include "support/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    REMEMBERED = 512,
    LINE_BYTES = 1024
};

static uint64_t said[REMEMBERED];
static bool (*host_claim)(uint64_t key);

/* glibc's list of open streams. */
extern FILE *open_streams __asm__("_IO_list_all");
void lock_streams(void) __asm__("_IO_list_lock");
void unlock_streams(void) __asm__("_IO_list_unlock");

static bool stderr_was_closed;
/* In a library that `lapse run` preloads: tools/multi/first_stderr.c. */
extern __attribute__((weak, visibility("default"))) bool lapse_began_without_stderr;

/* A descriptor that came through exec, or from dup2, is not marked to close on exec. */
static bool is_inherited(int fd) {
    return fcntl(fd, F_GETFD) == 0;
}

static bool is_data_file(int fd) {
    struct stat file;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    bool found = false;
    lock_streams();
    for (FILE *stream = open_streams; stream; stream = stream->_chain)
        found |= stream != stderr && stream->_fileno == fd;
    unlock_streams();
    return found;
}

/* A library that is loaded late may find one of the program's files there already. */
__attribute__((constructor(101))) static void check_stderr(void) {
    int saved_errno = errno;
    stderr_was_closed = (&lapse_began_without_stderr && lapse_began_without_stderr) ||
                        !is_inherited(STDERR_FILENO) || is_data_file(STDERR_FILENO);
    errno = saved_errno;
}

void message_defer_to(bool (*claim)(uint64_t key)) {
    STORE(host_claim, claim);
}

bool message_claim(uint64_t key) {
    bool (*claim)(uint64_t) = LOAD(host_claim);
    if (claim)
        return claim(key);
    if (!key)
        return !stderr_was_closed;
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

bool message_can_be_written(void) {
    return message_claim(0) && is_inherited(STDERR_FILENO);
}

void message_write(const char *text, size_t size) {
    struct guard guard;
    guard_enter(&guard);
    if (message_can_be_written())
        file_write(STDERR_FILENO, text, size);
    guard_leave(&guard);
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
    message_write(line, length);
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
