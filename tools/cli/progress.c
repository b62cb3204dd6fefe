#include "cli/progress.h"

#include <math.h>
#include <stdio.h>

static int shown_percent = -1;

/* The cursor is left at the start, so that a message overwrites the bar. */
void progress_show(double fraction) {
    static const char full[] = "#########################";
    const int width = sizeof full - 1;
    int percent = (int)(100 * fmin(fraction, 1));
    if (percent <= shown_percent)
        return;
    shown_percent = percent;
    fprintf(stderr, "[%-*.*s] %3d%%\r", width, percent * width / 100, full, percent);
}

void progress_clear(void) {
    if (shown_percent >= 0)
        fputs("\033[K", stderr);
    shown_percent = -1;
}
