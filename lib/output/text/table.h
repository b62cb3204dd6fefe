/* Lays out a column of names and columns of figures in a given width. */
#ifndef LAPSE_OUTPUT_TEXT_TABLE_H
#define LAPSE_OUTPUT_TEXT_TABLE_H

#include "support/display.h"

#include <stdbool.h>

enum {
    TABLE_MOST_COLUMNS = 12
};

struct table_line {
    const char *name; /* users' text */
    const char *tag;  /* shown in brackets after the name, or NULL */
    uint32_t depth;
    struct label made; /* room for a name that is made up for the line */
    struct cell cells[TABLE_MOST_COLUMNS];
};

/* A column whose cells are all empty is left out. */
struct table {
    const char *title;
    const char *headings[TABLE_MOST_COLUMNS]; /* the rest are NULL */
    size_t line_count;
    /* Called twice for each line, to measure and to print, so that no cells are kept. */
    void (*fill)(const void *context, size_t index, struct table_line *line);
    const void *context;
};

/* Prints an empty line and the table; nothing, if it has no lines. */
void table_print(const struct table *table, size_t width, FILE *out);
/* How many of `count` lines a short view shows. */
size_t table_shown_of(bool all, size_t count, size_t limit);
/* Says how to see the lines that were left out, if any. `sum` is their total, and `command` the one
 * that takes --all; either may be NULL. */
void table_print_rest(size_t count, const char *sum, const char *command, FILE *out);

#endif
