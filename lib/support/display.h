/* Users' text and figures, as a terminal or a CSV file may show them. Nothing here allocates. */
#ifndef LAPSE_SUPPORT_DISPLAY_H
#define LAPSE_SUPPORT_DISPLAY_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    DISPLAY_COLUMNS = 100
};

/* Short text that is returned by value, so that printf can take display_count(n).text. */
struct cell {
    char text[64];
};

struct label {
    char text[256];
};

/* In all of these, stray bytes, controls, and characters that are invisible or reorder a line are
 * shown as escapes, and text wider than `columns` loses its middle. */
size_t display_width(const char *text);
/* Returns the columns used. */
size_t display_print(FILE *out, const char *text, size_t columns);
struct label display_label(const char *text, size_t columns);
/* For a text of this length, `to` needs DISPLAY_FIT_BYTES. Returns the end of what it wrote. */
char *display_fit(char *to, const char *text, size_t columns);
#define DISPLAY_FIT_BYTES(length) (4 * (length) + sizeof "...")
/* Copies as many whole characters as fit. */
void display_copy(char *to, size_t size, const char *text);
/* One whole CSV field, which a spreadsheet will not take for a formula. */
void display_csv(FILE *out, const char *text);
/* Prints a line of our own words, broken at spaces to fit DISPLAY_COLUMNS. Users' text goes in
 * through display_label. */
void display_sentence(FILE *out, const char *format, ...) __attribute__((format(printf, 2, 3)));

struct cell display_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Three significant digits, such as 1.25ms or 16.0MiB; "-" if it is not finite. */
struct cell display_seconds(double seconds);
struct cell display_bytes(double bytes);
/* Exact below ten million. */
struct cell display_count(uint64_t count);
struct cell display_share(double part, double whole);

static inline const char *display_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

#endif
