/* Names and kinds, as outputs show them. */
#ifndef LAPSE_ANALYSIS_SPOOL_NAME_TEXT_H
#define LAPSE_ANALYSIS_SPOOL_NAME_TEXT_H

#include "format/spool_format.h"

#include <stddef.h>

/* A name as every output shows it: valid UTF-8, and demangled if it is a kernel's C++ type and the
 * process has a demangler. The caller frees it. NULL without memory. */
char *text_of_name(const struct spool_name *name);
/* "region", "parallel_for" and so on. */
const char *text_of_kind(enum name_kind kind);
/* The reverse; 0 for any other word. */
enum name_kind kind_of_text(const char *word);

#endif
