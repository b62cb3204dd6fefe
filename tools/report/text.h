/* Users' names can hold any bytes. These make them safe to show. */
#ifndef LAPSE_REPORT_TEXT_H
#define LAPSE_REPORT_TEXT_H

#include "record/spool_format.h"

#include <stddef.h>

/* The length of the well-formed character at `at` (RFC 3629), or 0. */
size_t text_character_length(const unsigned char *at);
/* A copy that is valid UTF-8: each stray byte becomes "\xNN". The caller frees it. NULL without
 * memory. */
char *text_valid_utf8(const char *bytes);
/* A name as every output shows it: valid UTF-8, and demangled if it is a kernel's C++ type and the
 * process has a demangler. The caller frees it. NULL without memory. */
char *text_of_name(const struct spool_name *name);
/* "region", "parallel_for" and so on. */
const char *text_of_kind(enum name_kind kind);

#endif
