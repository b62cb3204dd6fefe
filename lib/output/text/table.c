#include "output/text/table.h"

#include "output/text/line_names.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    GAP = 2,
    LEAST_NAME_WIDTH = 12,
    MOST_INDENTED = 12, /* deeper lines give their depth as a number */
};

static struct cell indent_of(const struct table_line *line) {
    if (line->depth <= MOST_INDENTED)
        return display_format("%*s", (int)line->depth * 2, "");
    return display_format("%*u ", MOST_INDENTED * 2 + 1, line->depth);
}

/* A cell is our own text, in which each character takes one column. */
static size_t cell_width(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

static void fill(const struct table *table, size_t index, struct table_line *line) {
    *line = (struct table_line){.name = line->made.text};
    table->fill(table->context, index, line);
    line->name = *line->name ? line->name : "(unnamed)";
}

static void print_line(const struct table_line *line, const struct line_name *name,
                       size_t name_width, const size_t *widths, FILE *out) {
    struct cell indent = indent_of(line);
    fputs(indent.text + strlen(indent.text) - name->indent, out);
    fputs(name->shown, out);
    size_t owed = name_width - name->indent - display_width(name->shown);
    for (size_t column = 0; column < TABLE_MOST_COLUMNS; column++) {
        const char *text = line->cells[column].text;
        owed += widths[column] ? widths[column] + GAP : 0;
        if (widths[column] && *text) {
            fprintf(out, "%*s", (int)(owed + strlen(text) - cell_width(text)), text);
            owed = 0;
        }
    }
    fputc('\n', out);
}

/* `names` has one for the title and one for each line. False without memory. */
static bool print(const struct table *table, struct line_name *names, size_t width, FILE *out) {
    struct table_line line;
    size_t widths[TABLE_MOST_COLUMNS] = {0};
    names->whole = strdup(table->title);
    for (size_t index = 0; index < table->line_count; index++) {
        fill(table, index, &line);
        names[index + 1] =
            (struct line_name){strdup(line.name), line.tag, strlen(indent_of(&line).text), NULL};
        for (size_t column = 0; column < TABLE_MOST_COLUMNS; column++)
            widths[column] = larger(widths[column], cell_width(line.cells[column].text));
    }
    line = (struct table_line){0};
    size_t taken = 0;
    for (size_t column = 0; column < TABLE_MOST_COLUMNS; column++) {
        if (!widths[column])
            continue;
        line.cells[column] = display_format("%s", table->headings[column]);
        widths[column] = larger(widths[column], strlen(table->headings[column]));
        taken += widths[column] + GAP;
    }
    if (!line_names_fit(names, table->line_count + 1,
                        larger(width, taken + LEAST_NAME_WIDTH) - taken))
        return false;
    size_t name_width = 0;
    for (size_t index = 0; index <= table->line_count; index++)
        name_width = larger(name_width, names[index].indent + display_width(names[index].shown));
    print_line(&line, names, name_width, widths, out);
    for (size_t index = 0; index < table->line_count; index++) {
        fill(table, index, &line);
        print_line(&line, &names[index + 1], name_width, widths, out);
    }
    return true;
}

void table_print(const struct table *table, size_t width, FILE *out) {
    if (!table->line_count)
        return;
    fputc('\n', out);
    struct line_name *names = calloc(table->line_count + 1, sizeof *names);
    if (!names || !print(table, names, width, out))
        fprintf(out, "(%s: cannot be shown, for want of memory)\n", table->title);
    for (size_t index = 0; names && index <= table->line_count; index++) {
        free(names[index].whole);
        free(names[index].shown);
    }
    free(names);
}

/* A single line more takes no more room than the one that would say it was left out. */
size_t table_shown_of(bool all, size_t count, size_t limit) {
    return all || count <= limit + 1 ? count : limit;
}

void table_print_rest(size_t count, const char *sum, const char *command, FILE *out) {
    if (count)
        fprintf(out, "... and %zu more%s; %s shows them\n", count,
                sum ? display_format(", %s in all", sum).text : "",
                command ? display_format("`lapse %s --all`", command).text : "--all");
}
