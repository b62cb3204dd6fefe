#include "support/options.h"

#include "support/files.h"
#include "support/message.h"
#include "support/option_values.h"
#include "support/spelling.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct declaration {
    const char *variable, *preset, *choices, *help;
    enum value_type type;
    unsigned users;
} declarations[OPTION_TOTAL] = {
#define OPTION_DECLARATION(id, variable, type, preset, choices, users, help)                       \
    {variable, preset, choices, help, VALUE_##type, users},
    OPTION_TABLE(OPTION_DECLARATION)};

/* Strongest first. */
enum source {
    FROM_FLAG,
    FROM_VARIABLE,
    FROM_FILE,
    SOURCE_TOTAL
};

static char *values[SOURCE_TOTAL][OPTION_TOTAL];
static const char *config_directory = ".";

static const char *without_prefix(const char *key) {
    const size_t length = strlen("LAPSE");
    bool prefixed =
        strncasecmp(key, "LAPSE", length) == 0 && key[length] && strchr("_-", key[length]);
    return prefixed ? key + length + 1 : key;
}

/* Not tolower, whose answer depends on the program's locale. */
static char flag_letter(char letter) {
    if (letter >= 'A' && letter <= 'Z')
        return (char)(letter - 'A' + 'a');
    return (char)(letter == '_' ? '-' : letter);
}

static bool same_key(const char *a, const char *b) {
    for (a = without_prefix(a), b = without_prefix(b); flag_letter(*a) == flag_letter(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

/* OPTION_TOTAL if there is none. */
static size_t option_named(const char *key) {
    size_t option = 0;
    while (option < OPTION_TOTAL && !same_key(key, declarations[option].variable))
        option++;
    return option;
}

/* A key as a flag has it, without the dashes in front. */
static const char *as_flag(const char *key, char text[SPELLING_BYTES]) {
    size_t length = 0;
    for (key = without_prefix(key); key[length] && length < SPELLING_BYTES - 1; length++)
        text[length] = flag_letter(key[length]);
    text[length] = '\0';
    return text;
}

/* The host has read its own options before any tool argument arrives. */
static bool is_allowed(enum source source, size_t option) {
    return source == FROM_FLAG ? declarations[option].users != FOR_HOST
                               : source != FROM_FILE || option != OPTION_CONFIG;
}

/* Names the keys in the form that the user wrote this one in. */
static void report_unknown(enum source source, const char *key, const char *where) {
    const bool flag_form = source == FROM_FLAG || (*key >= 'a' && *key <= 'z');
    const char *dashes = source == FROM_FLAG ? "--" : "";
    char typed[SPELLING_BYTES];
    size_t fewest = strlen(as_flag(key, typed)) / 3 + 1;
    char known[640] = "";
    char guess[2 * SPELLING_BYTES] = "";
    for (size_t i = 0, length = 0; i < OPTION_TOTAL && length < sizeof known; i++) {
        if (!is_allowed(source, i))
            continue;
        char flag[SPELLING_BYTES];
        size_t slips = spelling_slips(typed, as_flag(declarations[i].variable, flag));
        const char *name = flag_form ? flag : declarations[i].variable;
        /* Part of a name, such as "window", is nearer than its missing letters make it. */
        if (slips > 1 && strlen(typed) > 2 && strstr(flag, typed))
            slips = 1;
        if (slips < fewest) {
            fewest = slips;
            snprintf(guess, sizeof guess, " Did you mean %s%s?", dashes, name);
        }
        length += (size_t)snprintf(known + length, sizeof known - length, "%s%s%s",
                                   length ? ", " : "", dashes, name);
    }
    const char *kind = source == FROM_FLAG ? "flag" : "key";
    message("%s: unknown %s \"%s%.80s\" is ignored.%s The %ss are %s", where, kind, dashes, key,
            guess, kind, known);
}

/* An empty value unsets, as `VARIABLE= command` is meant to. */
static void assign(enum source source, const char *key, char *text, const char *where) {
    size_t option = option_named(key);
    if (option == OPTION_TOTAL) {
        report_unknown(source, key, where);
        return;
    }
    const struct declaration *declared = &declarations[option];
    if (!is_allowed(source, option)) {
        message("%s: %s is ignored, because it is needed earlier. Set it in the environment", where,
                declared->variable);
        return;
    }
    text = value_trim(text);
    if (*text && !value_parse(declared->type, declared->choices, text, &(uint64_t){0})) {
        message("%s: %s = \"%.80s\" is ignored. Give %s", where, declared->variable, text,
                value_allowed(declared->type, declared->choices));
        return;
    }
    free(values[source][option]);
    values[source][option] = *text ? strdup(text) : NULL;
}

/* Drops the quotes around a value, or else a comment after it. NULL, with a message, for what would
 * quietly become a folder of the wrong name. */
static char *config_value(char *text, const char *where) {
    char *value = value_trim(text);
    char quote = (char)(*value == '"' || *value == '\'' ? *value : '\0');
    char *closing = quote ? strchr(value + 1, quote) : NULL;
    if (quote && !closing) {
        message("%s: %.80s is ignored. Close the quote", where, value);
        return NULL;
    }
    if (closing && strchr("#", *value_trim(closing + 1))) {
        *closing = '\0';
        value++;
    } else {
        for (char *hash = strchr(value, '#'); hash; hash = strchr(hash + 1, '#'))
            if (hash > text && strchr(" \t", hash[-1]))
                *hash = '\0';
    }
    if (quote != '\'' && (strchr(value, '$') || strncmp(value, "~/", 2) == 0)) {
        message("%s: \"%.80s\" is ignored, because $ and ~ are not expanded here. Write the value "
                "out, or put it in single quotes to keep it as it is",
                where, value);
        return NULL;
    }
    return value;
}

static void read_config_line(char *line, const char *where) {
    static const char *const skipped[] = {"\xef\xbb\xbf", "export "};
    line = value_trim(line);
    for (size_t i = 0; i < COUNT_OF(skipped); i++)
        if (strncmp(line, skipped[i], strlen(skipped[i])) == 0)
            line = value_trim(line + strlen(skipped[i]));
    if (strchr("#;", *line))
        return;
    char *equals = strchr(line, '=');
    if (!equals) {
        message("%s: \"%.80s\" is ignored. Write KEY = value", where, line);
        return;
    }
    *equals = '\0';
    char *value = config_value(equals + 1, where);
    if (value)
        assign(FROM_FILE, value_trim(line), value, where);
}

static void forget(enum source source) {
    for (size_t option = 0; option < OPTION_TOTAL; option++) {
        free(values[source][option]);
        values[source][option] = NULL;
    }
}

void options_read_config(FILE *file, const char *path) {
    const size_t most_bytes = 1 << 20;
    forget(FROM_FILE);
    char *text = malloc(most_bytes + 1);
    size_t size = text ? fread(text, 1, most_bytes, file) : 0;
    if (!text || ferror(file)) {
        message("cannot read the config file %s: %m. Check LAPSE_CONFIG", path);
    } else if (size == most_bytes || memchr(text, '\0', size)) {
        message("the config file %s is ignored. Save it as UTF-8 text of less than 1 MiB", path);
    } else {
        text[size] = '\0';
        char *line = text;
        for (unsigned number = 1; *line; number++) {
            char *end = line + strcspn(line, "\r\n");
            char *next = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
            *end = '\0';
            char where[256];
            snprintf(where, sizeof where, "%.200s, line %u", path, number);
            read_config_line(line, where);
            line = next;
        }
    }
    free(text);
}

static void load_config(void) {
    const char *given = option_text(OPTION_CONFIG);
    char *path = given ? path_from(config_directory, given) : NULL;
    struct stat status;
    bool is_pipe = path && stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
    FILE *file = path && !is_pipe ? fopen(path, "re") : NULL;
    if (is_pipe) {
        message("the config file %s is ignored: it is a pipe, and each tool reads it anew. Give a "
                "regular file",
                path);
    } else if (file) {
        options_read_config(file, path);
        fclose(file);
    } else if (path) {
        message("cannot read the config file %s: %m. Check LAPSE_CONFIG", path);
    }
    free(path);
}

/* Only near misses: a site may set LAPSE_ROOT, and a weather code LAPSE_RATE. */
static void report_misspelt_variables(void) {
    for (char **entry = environ; entry && *entry; entry++) {
        char name[SPELLING_BYTES] = "";
        size_t length = strcspn(*entry, "=");
        memcpy(name, *entry, length < sizeof name ? length : 0);
        for (size_t option = 0; option < OPTION_TOTAL; option++)
            if (spelling_is_one_slip(name, declarations[option].variable))
                message("environment: unknown variable %s is ignored. Did you mean %s?", name,
                        declarations[option].variable);
    }
}

void options_load(const char *start_directory) {
    config_directory = start_directory;
    forget(FROM_VARIABLE);
    forget(FROM_FILE);
    for (size_t option = 0; option < OPTION_TOTAL; option++) {
        const char *variable = declarations[option].variable;
        const char *value = secure_getenv(variable);
        char *copy = value ? strdup(value) : NULL;
        if (copy)
            assign(FROM_VARIABLE, variable, copy, "environment");
        free(copy);
    }
    report_misspelt_variables();
    load_config();
}

void options_parse_arguments(int argc, char **argv) {
    for (int i = 0; i < argc && argv[i]; i++) {
        /* Other words are the program's name, or meant for another tool. */
        char *key = strncmp(argv[i], "--", 2) == 0 ? strdup(argv[i] + 2) : NULL;
        if (!key)
            continue;
        char bare[] = "yes";
        char *equals = strchr(key, '=');
        if (equals)
            *equals = '\0';
        size_t option = option_named(key);
        if (!equals && option < OPTION_TOTAL && declarations[option].type != VALUE_BOOLEAN)
            message("tool arguments: --%s is ignored. Write --%s=VALUE", key, key);
        else
            assign(FROM_FLAG, key, equals ? equals + 1 : bare, "tool arguments");
        free(key);
    }
    if (values[FROM_FLAG][OPTION_CONFIG])
        load_config();
}

void options_print_help(FILE *out, unsigned users) {
    for (size_t option = 0; option < OPTION_TOTAL; option++) {
        const struct declaration *declared = &declarations[option];
        if (!(declared->users & users))
            continue;
        fprintf(out, "  %s", declared->variable);
        char flag[SPELLING_BYTES];
        if (is_allowed(FROM_FLAG, option))
            fprintf(out, ", --%s", as_flag(declared->variable, flag));
        if (declared->type != VALUE_TEXT)
            fprintf(out, " = %s", value_allowed(declared->type, declared->choices));
        if (declared->preset)
            fprintf(out, " (default: %s)", declared->preset);
        fprintf(out, "\n      %s\n", declared->help);
    }
}

const char *option_text(enum option option) {
    for (size_t source = 0; source < SOURCE_TOTAL; source++)
        if (values[source][option])
            return values[source][option];
    return declarations[option].preset;
}

uint64_t option_number(enum option option) {
    const char *text = option_text(option);
    uint64_t number = 0;
    if (text)
        value_parse(declarations[option].type, declarations[option].choices, text, &number);
    return number;
}

bool option_is(enum option option, const char *choice) {
    uint64_t position = 0;
    return value_parse(VALUE_CHOICE, declarations[option].choices, choice, &position) &&
           position == option_number(option);
}

bool options_switch_off(void) {
    return option_text(OPTION_PROFILING) && !option_number(OPTION_PROFILING);
}
