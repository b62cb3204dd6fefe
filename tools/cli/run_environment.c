#include "cli/run_environment.h"

#include "cli/tool_files.h"
#include "support/message.h"
#include "support/options.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool environment_add_python_package(void) {
    char lib[PATH_MAX];
    char folder[PATH_MAX + sizeof "/python"];
    snprintf(lib, sizeof lib, "%s", tools_directory());
    snprintf(folder, sizeof folder, "%s/python", dirname(lib));
    /* In a system's prefix the folder may be another package's. */
    char package[sizeof folder + sizeof "/lapse"];
    snprintf(package, sizeof package, "%s/lapse", folder);
    if (access(package, F_OK) != 0)
        return true;
    const char *earlier = getenv("PYTHONPATH");
    if (!earlier || !*earlier)
        return setenv("PYTHONPATH", folder, true) == 0;
    char *path = NULL;
    if (asprintf(&path, "%s:%s", earlier, folder) < 0)
        return false;
    bool is_set = setenv("PYTHONPATH", path, true) == 0;
    free(path);
    return is_set;
}

static bool write_label(const char *label, size_t length, FILE *out) {
    size_t key_length = strcspn(label, "=");
    if (!key_length || key_length >= length) {
        message("--label takes KEY=VALUE on one line, not \"%.*s\"", (int)length, label);
        return false;
    }
    fputs(ftell(out) ? ";" : "", out);
    for (const char *at = label; at < label + length; at++)
        fprintf(out, "%s%c", *at == ';' || *at == '\\' ? "\\" : "", *at);
    return true;
}

bool environment_add_labels(const char *lines) {
    if (!lines)
        return true;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool is_valid = true;
    if (out)
        fputs(option_text(OPTION_LABELS) ? option_text(OPTION_LABELS) : "", out);
    for (const char *line = lines; out && is_valid && line; line = strchr(line, '\n')) {
        line += line > lines;
        is_valid = write_label(line, strcspn(line, "\n"), out);
    }
    bool is_set = out && fclose(out) == 0 && setenv("LAPSE_LABELS", text, true) == 0;
    free(text);
    if (!is_set)
        message("not enough memory for the labels");
    return is_valid && is_set;
}

bool environment_has_nvtx_profiler(char **command) {
    for (; *command; command++) {
        const char *slash = strrchr(*command, '/');
        const char *name = slash ? slash + 1 : *command;
        if (strcmp(name, "nsys") == 0 || strcmp(name, "ncu") == 0)
            return true;
    }
    const char *attached = getenv(NVTX_INJECTION);
    return attached && *attached && !strstr(attached, "/nvtx_in_tool.so");
}
