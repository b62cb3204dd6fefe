#include "support/display.h"

#include "support/compiler.h"
#include "support/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

enum {
    ESCAPED = -1
};

/* Code points that are not one column wide. wcwidth would need a UTF-8 locale to be installed. */
static const struct {
    uint32_t first, last;
    int columns;
} ranges[] = {
    {0x0, 0x1f, ESCAPED},      {0x7f, 0x9f, ESCAPED},     {0x300, 0x36f, 0},
    {0x61c, 0x61c, ESCAPED},   {0x1100, 0x115f, 2},       {0x200b, 0x200f, ESCAPED},
    {0x2028, 0x202e, ESCAPED}, {0x2060, 0x206f, ESCAPED}, {0x2e80, 0x3098, 2},
    {0x3099, 0x309a, 0},       {0x309b, 0xa4cf, 2},       {0xac00, 0xd7a3, 2},
    {0xf900, 0xfaff, 2},       {0xfe00, 0xfe0f, 0},       {0xfe30, 0xfe6f, 2},
    {0xfeff, 0xfeff, ESCAPED}, {0xff00, 0xff60, 2},       {0xffe0, 0xffe6, 2},
    {0x1f300, 0x1faff, 2},     {0x20000, 0x3ffff, 2},     {0xe0000, 0xe007f, ESCAPED},
};

/* One character as it is shown. */
struct glyph {
    size_t length; /* in the source */
    size_t columns;
    char text[12];
};

static struct glyph glyph_at(const char *at) {
    const unsigned char *bytes = (const unsigned char *)at;
    if (*bytes >= ' ' && *bytes <= '~')
        return (struct glyph){1, 1, {*at}};
    size_t length = text_character_length(bytes);
    struct glyph glyph = {.length = length ? length : 1};
    uint32_t point = length > 1 ? *bytes & (0x7fU >> length) : *bytes;
    for (size_t i = 1; i < length; i++)
        point = point << 6 | (bytes[i] & 0x3fU);
    int columns = length ? 1 : ESCAPED;
    for (size_t i = 0; length && i < COUNT_OF(ranges) && ranges[i].first <= point; i++)
        if (point <= ranges[i].last)
            columns = ranges[i].columns;
    if (columns != ESCAPED)
        memcpy(glyph.text, at, length);
    else if (point == '\n' || point == '\t')
        columns = snprintf(glyph.text, sizeof glyph.text, "\\%c", point == '\n' ? 'n' : 't');
    else
        columns =
            snprintf(glyph.text, sizeof glyph.text, length > 1 ? "\\u%04x" : "\\x%02x", point);
    glyph.columns = (size_t)columns;
    return glyph;
}

size_t display_width(const char *text) {
    size_t width = 0;
    for (struct glyph glyph; *text; text += glyph.length) {
        glyph = glyph_at(text);
        width += glyph.columns;
    }
    return width;
}

/* Hands over the pieces of `text` that fit `columns`, and returns the columns that they take. */
static size_t fit(const char *text, size_t columns, void (*put)(const char *, void *), void *to) {
    static const char dots[] = "...";
    size_t width = display_width(text);
    size_t kept = columns > strlen(dots) ? columns - strlen(dots) : 0;
    size_t head = width <= columns ? width : kept - kept / 2;
    size_t tail = width <= columns ? width : width - kept / 2;
    size_t used = 0;
    bool cut = false;
    for (size_t column = 0; *text;) {
        struct glyph glyph = glyph_at(text);
        if (column + glyph.columns <= head || column >= tail) {
            put(glyph.text, to);
            used += glyph.columns;
        } else if (!cut) {
            put(dots, to);
            used += strlen(dots);
            cut = true;
        }
        column += glyph.columns;
        text += glyph.length;
    }
    return used;
}

static void put_in_file(const char *piece, void *out) {
    fputs(piece, out);
}

static void put_in_label(const char *piece, void *label) {
    char *text = ((struct label *)label)->text;
    size_t length = strlen(text);
    if (length + strlen(piece) < sizeof(struct label))
        memcpy(text + length, piece, strlen(piece) + 1);
}

static void put_at_end(const char *piece, void *end) {
    *(char **)end = stpcpy(*(char **)end, piece);
}

char *display_fit(char *to, const char *text, size_t columns) {
    *to = '\0';
    fit(text, columns, put_at_end, &to);
    return to;
}

size_t display_print(FILE *out, const char *text, size_t columns) {
    return fit(text, columns, put_in_file, out);
}

struct label display_label(const char *text, size_t columns) {
    struct label label = {""};
    fit(text, columns, put_in_label, &label);
    return label;
}

void display_copy(char *to, size_t size, const char *text) {
    const char *end = to + size;
    *to = '\0';
    for (struct glyph glyph; *text; text += glyph.length) {
        glyph = glyph_at(text);
        if (strlen(glyph.text) >= (size_t)(end - to))
            break;
        to = stpcpy(to, glyph.text);
    }
}

void display_csv(FILE *out, const char *text) {
    char first = text[strspn(text, " ")];
    bool is_formula = first && strchr("=+-@", first);
    const char *quote = is_formula || strpbrk(text, ",;\"") ? "\"" : "";
    fprintf(out, "%s%s", quote, is_formula ? "'" : "");
    for (struct glyph glyph; *text; text += glyph.length) {
        glyph = glyph_at(text);
        fputs(*text == '"' ? "\"\"" : glyph.text, out);
    }
    fputs(quote, out);
}

void display_sentence(FILE *out, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    size_t column = 0;
    char *rest = text;
    for (const char *word = NULL; (word = strsep(&rest, " "));) {
        if (column && column + 1 + display_width(word) > DISPLAY_COLUMNS) {
            fputs("\n ", out);
            column = 1;
        }
        if (word != text)
            fputc(' ', out);
        column += (word != text) + display_print(out, word, DISPLAY_COLUMNS - 2);
    }
    fputc('\n', out);
}

struct cell display_format(const char *format, ...) {
    struct cell cell;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell.text, sizeof cell.text, format, arguments);
    va_end(arguments);
    return cell;
}

/* `units` ends with NULL, and each is `step` times the one before. */
static struct cell scaled(double amount, double step, const char *const *units) {
    if (!isfinite(amount))
        return display_format("-");
    const char *const *unit = units;
    for (; fabs(amount) >= 999.5 && unit[1]; unit++)
        amount /= step;
    double size = fabs(amount);
    if (size >= 1e7)
        return display_format("%.2e%s", amount, *unit);
    int decimals = unit == units || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    return display_format("%.*f%s", decimals, amount, *unit);
}

struct cell display_seconds(double seconds) {
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    return seconds == 0 ? display_format("0") : scaled(seconds * 1e9, 1000, units);
}

struct cell display_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL};
    return scaled(bytes, 1024, units);
}

struct cell display_count(uint64_t count) {
    static const char *const units[] = {"", "k", "M", "G", "T", "P", "E", NULL};
    return count < 10000000 ? display_format("%" PRIu64, count)
                            : scaled((double)count, 1000, units);
}

struct cell display_share(double part, double whole) {
    double percent = whole > 0 ? 100 * part / whole : NAN;
    if (!isfinite(percent))
        return display_format("-");
    return display_format(fabs(percent) < 99.95 ? "%.1f%%"
                          : fabs(percent) < 1e9 ? "%.0f%%"
                                                : "%.0e%%",
                          percent);
}
