/* A run's profile as one web page that needs nothing else. Its sources are in page/. */
#ifndef LAPSE_OUTPUT_HTML_HTML_H
#define LAPSE_OUTPUT_HTML_HTML_H

#include "analysis/compare/scaling.h"

struct html_page {
    const struct profile *profile; /* with its by_rank, for the pictures of ranks and threads */
    const struct scaling *scaling; /* or NULL */
};

/* False, with errno set, if memory ran out or the file refused a write. */
bool html_write(FILE *out, void *page);

#endif
