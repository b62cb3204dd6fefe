#include "cli/run_environment.h"

#include "cli/tool_files.h"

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
