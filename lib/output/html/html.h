/* A run's profile as one web page that needs nothing else. Its sources are in page/. */
#ifndef LAPSE_OUTPUT_HTML_HTML_H
#define LAPSE_OUTPUT_HTML_HTML_H

#include "analysis/run/run_files.h"
#include "output/html/html_balance.h"

struct html_page {
    struct profile profile;
    struct balance balance;
};

/* Says what is wrong and returns false. Free the page either way. */
bool html_read(struct html_page *page, struct run *run);
/* False, with errno set, if memory ran out or the file refused a write. */
bool html_write(FILE *out, void *page);
void html_free(struct html_page *page);

#endif
