/* The slots through which a loaded object reaches other objects' symbols. */
#ifndef LAPSE_SUPPORT_IMPORTS_H
#define LAPSE_SUPPORT_IMPORTS_H

#include <link.h>
#include <stdbool.h>

struct import {
    const char *name;
    void **slot;
    bool is_weak;
    bool is_read_only; /* once the loader has finished with the object */
};

/* For an object that dl_iterate_phdr has given. */
void imports_each(const struct dl_phdr_info *object,
                  void (*found)(void *context, const struct import *import), void *context);
/* Whether it needs a library with `part` in its name. */
bool imports_need_library(const struct dl_phdr_info *object, const char *part);
/* The object must be loaded whole. */
void import_redirect(const struct import *import, void *target);

#endif
