/* Messages to the user: one line on stderr that starts with "lapse:" and names cause and cure.
 * Control characters are shown as escapes. Safe on any thread; errno is kept; "%m" works. */
#ifndef LAPSE_SUPPORT_MESSAGE_H
#define LAPSE_SUPPORT_MESSAGE_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Said unless this very text has been said. */
void message(const char *format, ...) PRINTF_LIKE(1, 2);
/* Said the first time that this format is used, whatever its arguments. */
void message_once(const char *format, ...) PRINTF_LIKE(1, 2);
/* Writes text to stderr as it is. Like the others, it writes nothing to a descriptor 2 that was
 * closed when the program began, as the program's own files then get that number. */
void message_write(const char *text, size_t size);
/* False also on a thread with descriptors of its own. It may change errno. */
bool message_can_be_written(void);

/* True the first time for each key. For the key 0, whether stderr may be written. */
bool message_claim(uint64_t key);
/* Each library has its own copy of this module. A tool defers to its host's message_claim. */
void message_defer_to(bool (*claim)(uint64_t key));

#endif
