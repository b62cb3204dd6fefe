#include "output/text/table.h"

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

static struct cell tag_of(const struct table_line *line) {
    return line->tag ? display_format(" [%s]", line->tag) : display_format("%s", "");
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static void fill(const struct table *table, size_t index, struct table_line *line) {
    *line = (struct table_line){.name = line->made.text};
    table->fill(table->context, index, line);
}

static void print_line(const struct table_line *line, size_t name_width, const size_t *widths,
                       FILE *out) {
    struct cell indent = indent_of(line);
    struct cell tag = tag_of(line);
    /* The name matters more than its tag, and then than its indent. */
    if (strlen(indent.text) + strlen(tag.text) + LEAST_NAME_WIDTH > name_width &&
        strlen(indent.text) + strlen(tag.text) + display_width(line->name) > name_width)
        *tag.text = '\0';
    const char *margin = indent.text;
    while (*margin && strlen(margin) + LEAST_NAME_WIDTH / 2 > name_width &&
           strlen(margin) + display_width(line->name) > name_width)
        margin++;
    size_t used = strlen(margin) + strlen(tag.text);
    fputs(margin, out);
    used += display_print(out, line->name, name_width - used);
    fputs(tag.text, out);
    size_t owed = name_width > used ? name_width - used : 0;
    for (size_t column = 0; column < TABLE_MOST_COLUMNS; column++) {
        const char *text = line->cells[column].text;
        owed += widths[column] ? widths[column] + GAP : 0;
        if (widths[column] && *text) {
            fprintf(out, "%*s", (int)owed, text);
            owed = 0;
        }
    }
    fputc('\n', out);
}

void table_print(const struct table *table, size_t width, FILE *out) {
    if (!table->line_count)
        return;
    struct table_line line;
    size_t widths[TABLE_MOST_COLUMNS] = {0};
    size_t name_width = strlen(table->title);
    for (size_t index = 0; index < table->line_count; index++) {
        fill(table, index, &line);
        name_width = larger(name_width, strlen(indent_of(&line).text) + display_width(line.name) +
                                            strlen(tag_of(&line).text));
        for (size_t column = 0; column < TABLE_MOST_COLUMNS; column++)
            widths[column] = larger(widths[column], strlen(line.cells[column].text));
    }
    line = (struct table_line){.name = table->title};
    size_t taken = 0;
    for (size_t column = 0; column < TABLE_MOST_COLUMNS; column++) {
        if (!widths[column])
            continue;
        line.cells[column] = display_format("%s", table->headings[column]);
        widths[column] = larger(widths[column], strlen(table->headings[column]));
        taken += widths[column] + GAP;
    }
    if (taken + name_width > width)
        name_width = larger(width, taken + LEAST_NAME_WIDTH) - taken;
    fputc('\n', out);
    print_line(&line, name_width, widths, out);
    for (size_t index = 0; index < table->line_count; index++) {
        fill(table, index, &line);
        print_line(&line, name_width, widths, out);
    }
}
