/* Lists the functions that a shared library defines, by reading its file. */
#ifndef LAPSE_CLI_SYMBOLS_H
#define LAPSE_CLI_SYMBOLS_H

#include <stdbool.h>

/* The exported ones come first. Then, unless it was stripped, come all, as not exported. A file
 * that is no library for this kind of machine has none. */
void symbols_each(const char *path,
                  void (*found)(void *context, const char *name, bool is_exported), void *context);

#endif
