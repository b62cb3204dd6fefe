#include "support/spelling.h"

#include "support/numbers.h"

#include <stdint.h>
#include <string.h>

size_t spelling_slips(const char *a, const char *b) {
    const size_t a_length = strlen(a);
    const size_t b_length = strlen(b);
    if (a_length >= SPELLING_BYTES || b_length >= SPELLING_BYTES)
        return SIZE_MAX;
    /* Between the first i letters of a and the first j of b. */
    uint8_t slips[SPELLING_BYTES][SPELLING_BYTES] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j)
                best = smaller(smaller(slips[i - 1][j], slips[i][j - 1]) + 1,
                               (size_t)slips[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, (size_t)slips[i - 2][j - 2] + 1);
            slips[i][j] = (uint8_t)best;
        }
    }
    return slips[a_length][b_length];
}

bool spelling_is_one_slip(const char *a, const char *b) {
    /* Every start-up asks this of the whole environment, so it builds no table. */
    while (*a && *a == *b)
        a++, b++;
    if (!*a || !*b)
        return strlen(a) + strlen(b) == 1;
    if (a[1] != b[1] && a[1] != b[0] && a[0] != b[1])
        return false;
    return strcmp(a + 1, b + 1) == 0 || strcmp(a + 1, b) == 0 || strcmp(a, b + 1) == 0 ||
           (a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0);
}
