/* Shortens a C++ name by what tells least: the contents of its innermost brackets. */
#ifndef LAPSE_SUPPORT_FOLD_H
#define LAPSE_SUPPORT_FOLD_H

#include "support/display.h"

/* A copy in which arguments and parameters are "...", from the innermost outwards, until it fits
 * `columns` or has none left. The caller frees it. NULL without memory. */
char *fold_brackets(const char *name, size_t columns);
/* A function's name, for a sentence. */
struct label fold_label(const char *function);

#endif
