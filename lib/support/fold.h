/* Shortens a C++ name by what tells least: its return type, and what its brackets hold. */
#ifndef LAPSE_SUPPORT_FOLD_H
#define LAPSE_SUPPORT_FOLD_H

#include "support/display.h"

/* A copy in which arguments and parameters are "...", from the innermost outwards, until it fits
 * `columns` or has none left. The caller frees it. NULL without memory. */
char *fold_brackets(const char *name, size_t columns);
/* Where a demangled function's own name starts. A template's comes after its return type, which
 * can be longer than a table is wide. */
const char *fold_return_type(const char *function);
/* A function's name, for a sentence. */
struct label fold_label(const char *function);

#endif
