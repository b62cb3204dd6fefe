/* Fits the names of a table's lines into their column, so that different ones never read alike. */
#ifndef LAPSE_OUTPUT_TEXT_LINE_NAMES_H
#define LAPSE_OUTPUT_TEXT_LINE_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* Its owner frees `whole` and `shown`. */
struct line_name {
    char *whole;     /* users' text */
    const char *tag; /* shown in brackets after it, or NULL */
    size_t indent;
    char *shown; /* with the tag, and safe for a terminal */
};

/* Sets each `shown`, and may lessen `indent`, so that both fit `columns`. A long name loses the
 * contents of its brackets and then its middle, unless that is where it differs from another. Names
 * that still read alike get numbers. False without memory. */
bool line_names_fit(struct line_name *names, size_t count, size_t columns);

#endif
