/* Tools' shared libraries, opened once and kept. */
#ifndef LAPSE_LOAD_LIBRARY_H
#define LAPSE_LOAD_LIBRARY_H

#include <lapse/tool.h>

/* Never changed or freed. */
struct library {
    void *handle; /* NULL if it could not be opened */
    char *error;  /* why not; NULL without memory */
    lapse_callbacks hooks;
    bool has_hooks;
    lapse_tool_attach_function *attach;
    /* It knows only Kokkos and calls dlopen, as one does that loads the entry after its own. */
    bool may_chain;
    const struct library *older;
    char path[];
};

/* What the latest try at `path` gave, or NULL. Takes no lock. */
const struct library *library_find(const char *path);
/* Takes the loader's lock, unless an earlier try still holds good. NULL without memory. */
const struct library *library_open(const char *path);
/* From the first library opened that exports it, multi_tool apart. Takes the loader's lock. */
void *library_first_hook(const char *symbol);
/* Whether anyone has loaded it. Takes the loader's lock. */
bool library_is_loaded(const char *path);
/* The path for an entry of a list. The caller frees it. NULL without memory. */
char *library_resolve(const char *entry);
/* Opens a list's libraries, silently. Returns false if it stopped after a tool that may chain: what
 * that one loads can be seen only if nobody has loaded it before. */
bool library_open_list(const char *list);

#endif
