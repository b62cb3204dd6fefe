#include "output/html/html.h"

#include "analysis/findings/trend.h"
#include "analysis/spool/json_fields.h"
#include "output/json/comparison_json.h"
#include "output/json/profile_write.h"
#include "output/json/series_write.h"
#include "output/text/profile_notes.h"
#include "output/text/profile_table.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SCALING_ROWS = 1000
};

/* Made by page/embed.cmake. */
extern const unsigned char page_before_data[], page_after_data[];

/* Without a "<", no name can end the script element that holds the JSON, or open a comment. */
static ssize_t write_escaped(void *out, const char *bytes, size_t size) {
    for (const char *at = bytes, *end = bytes + size; at < end;) {
        const char *angle = memchr(at, '<', (size_t)(end - at));
        fwrite(at, 1, (size_t)((angle ? angle : end) - at), out);
        fputs(angle ? "\\u003c" : "", out);
        at = angle ? angle + 1 : end;
    }
    return ferror(out) ? 0 : (ssize_t)size;
}

static cJSON *printed(void (*print)(const struct profile *, FILE *),
                      const struct profile *profile) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    print(profile, out);
    cJSON *string = fclose(out) == 0 && text ? cJSON_CreateString(text) : NULL;
    free(text);
    return string;
}

/* JSON has only null for NaN and the infinities, so these counters come as text too, by index. */
static cJSON *infinite_counters(const struct profile *profile) {
    const struct rows *counters = &profile->tables[PROFILE_COUNTERS];
    cJSON *list = cJSON_CreateArray();
    bool sound = list;
    VECTOR_EACH (row, counters->list) {
        double last = row_metric(row, "last");
        if (sound && !isfinite(row->total + row->min + row->max + last))
            sound = json_append(
                list,
                cJSON_CreateString(display_format("%td %g %g %g %g", row - counters->list.items,
                                                  row->total, row->min, row->max, last)
                                       .text));
    }
    return json_if(sound, list);
}

/* The time from one MPI call to the next, where the terminal charts that. */
static cJSON *pace_of(const struct profile *profile) {
    struct series pace;
    return trend_pace(profile, &pace) ? series_to_json(&pace) : cJSON_CreateNull();
}

static bool write_data(const struct html_page *page, FILE *out) {
    const struct profile *profile = page->profile;
    cJSON *extras = cJSON_CreateObject();
    bool sound = json_put(extras, "title", cJSON_CreateString(profile_title(profile).text)) &&
                 json_put(extras, "heading", printed(profile_print_heading, profile)) &&
                 json_put(extras, "footing", printed(profile_print_footing, profile)) &&
                 json_put(extras, "pace", pace_of(profile)) &&
                 json_put(extras, "text", printed(profile_print_table, profile)) &&
                 json_put(extras, "infinite_counters", infinite_counters(profile)) &&
                 (!page->scaling ||
                  json_put(extras, "scaling", scaling_to_json(page->scaling, MOST_SCALING_ROWS)));
    /* The JSON of one rank leaves out the flat table, which the page shows all the same. */
    struct profile with_flat = *profile;
    with_flat.rank_count++;
    return fputs("[", out) >= 0 && json_print(json_if(sound, extras), out) &&
           fputs(",", out) >= 0 && profile_write_json(&with_flat, out) && fputs("]", out) >= 0;
}

bool html_write(FILE *out, void *page) {
    fputs((const char *)page_before_data, out);
    FILE *escaped = fopencookie(out, "w", (cookie_io_functions_t){.write = write_escaped});
    if (!escaped)
        return false;
    bool written = write_data(page, escaped);
    return fclose(escaped) == 0 && written && fputs((const char *)page_after_data, out) >= 0;
}
