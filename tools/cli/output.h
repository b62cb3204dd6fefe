/* Writes a command's result where the user has asked for it. */
#ifndef LAPSE_CLI_OUTPUT_H
#define LAPSE_CLI_OUTPUT_H

#include "analysis/run/run_files.h"
#include "output/html/html.h"

/* Says why, and returns false, if `path` is a recording of the run, or would be taken for one. */
bool output_spares(const char *path, const struct run *run);
/* False if writing `path` would replace a folder, or a file whose start fails the test. */
bool output_may_replace(const char *path, bool (*is_output)(const char *start, size_t size));
/* Says why, and returns false, if --html names a file of another kind, or comes with a --format. */
bool output_may_be_page(const char *path, const char *format);
/* Says what is wrong and returns false. */
bool output_write_page(const char *path, const struct profile *profile,
                       const struct scaling *scaling);
/* Says why, from errno, unless standard output `is_written`; and returns that. */
bool output_check(bool is_written);
/* "-" is standard output. A device or a pipe is written to. A file appears whole or not at all,
 * also after Ctrl-C. False, with errno set, if that or `write` fails. */
bool output_write(const char *path, bool (*write)(FILE *out, void *context), void *context);

#endif
