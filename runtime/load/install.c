#include "load/install.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char default_folder[] = "/usr/local/lib/";
static char tools_directory[PATH_MAX + sizeof "lapse"];
static bool is_static;

/* The liblapse.so that the loader would give `object`, by its run path or LD_LIBRARY_PATH. */
static bool find_shared_library(void *object, char found[PATH_MAX]) {
    Dl_serinfo size;
    Dl_serinfo *search = dlinfo(object, RTLD_DI_SERINFOSIZE, &size) ? NULL : malloc(size.dls_size);
    if (!search)
        return false;
    *search = size;
    unsigned count = dlinfo(object, RTLD_DI_SERINFO, search) ? 0 : search->dls_cnt;
    const Dl_serpath *folders = search->dls_serpath;
    bool is_found = false;
    for (unsigned i = 0; i < count && !is_found; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/liblapse.so.0", folders[i].dls_name);
        is_found = realpath(path, found) != NULL;
    }
    free(search);
    return is_found;
}

/* Now, because the loader's path for this library may be relative, and programs change directory.
 * A constructor that runs before this one may already have needed it. */
__attribute__((constructor)) static void find_install(void) {
    if (*tools_directory)
        return;
    int saved_errno = errno;
    Dl_info file;
    void *object = NULL;
    bool is_found = dladdr1(tools_directory, &file, &object, RTLD_DL_LINKMAP);
    is_static = !is_found || !strstr(basename(file.dli_fname), "liblapse.so");
    if (is_found)
        is_found = is_static ? find_shared_library(object, tools_directory)
                             : realpath(file.dli_fname, tools_directory) != NULL;
    if (!is_found)
        memcpy(tools_directory, default_folder, sizeof default_folder);
    memcpy(strrchr(tools_directory, '/') + 1, "lapse", sizeof "lapse");
    errno = saved_errno;
}

const char *install_tools_directory(void) {
    find_install();
    return tools_directory;
}

bool install_is_static(void) {
    find_install();
    return is_static;
}
