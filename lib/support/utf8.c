#include "support/utf8.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* mbrtowc would depend on a locale being installed, and takes code points that JSON parsers refuse.
 */
size_t text_character_length(const unsigned char *at) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*at < 0x80)
        return 1;
    size_t length = (size_t)__builtin_clz(~((unsigned)*at << 24));
    if (length < 2 || length > 4)
        return 0;
    uint32_t point = *at & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (at[i] >> 6 != 2)
            return 0;
        point = point << 6 | (at[i] & 0x3fU);
    }
    return point >= least[length] && point <= 0x10ffff && point >> 11 != 0x1b ? length : 0;
}

char *text_valid_utf8(const char *bytes) {
    const unsigned char *start = (const unsigned char *)bytes;
    size_t size = 1;
    for (size_t at = 0, length = 0; start[at]; at += length ? length : 1) {
        length = text_character_length(start + at);
        size += length ? length : strlen("\\xNN");
    }
    if (size == strlen(bytes) + 1)
        return strdup(bytes);
    char *text = malloc(size);
    char *end = text;
    for (size_t at = 0, length = 0; text && start[at]; at += length ? length : 1) {
        length = text_character_length(start + at);
        end = length ? mempcpy(end, start + at, length) : end + sprintf(end, "\\x%02x", start[at]);
        *end = '\0';
    }
    return text;
}
