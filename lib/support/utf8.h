/* Users' text can hold any bytes. These find the characters in it. */
#ifndef LAPSE_SUPPORT_UTF8_H
#define LAPSE_SUPPORT_UTF8_H

#include <stddef.h>

/* The length of the well-formed character at `at` (RFC 3629), or 0. */
size_t text_character_length(const unsigned char *at);
/* A copy that is valid UTF-8: each stray byte becomes "\xNN". The caller frees it. NULL without
 * memory. */
char *text_valid_utf8(const char *bytes);

#endif
