/* Looks into a loaded program or library, as dl_iterate_phdr gives it, with no call to the loader.
 */
#ifndef LAPSE_SUPPORT_LOADED_OBJECT_H
#define LAPSE_SUPPORT_LOADED_OBJECT_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A slot through which an object reaches another object's symbol. */
struct import {
    const char *name;
    void **slot;
    bool is_weak;
    bool is_read_only; /* once the loader has finished with the object */
};

void object_each_import(const struct dl_phdr_info *object,
                        void (*found)(void *context, const struct import *import), void *context);
/* Whether it needs a library with `part` in its name. */
bool object_needs_library(const struct dl_phdr_info *object, const char *part);
/* Whether it defines or needs the symbol. */
bool object_names_symbol(const struct dl_phdr_info *object, const char *symbol);
/* Whether its constants hold the text, which tells an object that has no symbols to go by. */
bool object_holds_text(const struct dl_phdr_info *object, const char *text);
/* NULL if the address is not in this object. */
const ElfW(Phdr) * object_segment_at(const struct dl_phdr_info *object, uintptr_t address);
/* Whether the code is in the caller's own library. */
bool is_own_code(uintptr_t address);
/* From now on dlsym passes over one of the object's functions, and a reference that the loader
 * binds gets what `resolver`, which is the object's too, returns. No other thread may be in the
 * loader. */
void object_hide_function(const struct dl_phdr_info *object, const ElfW(Sym) * symbol,
                          uintptr_t resolver);
/* The object must be loaded whole. */
void import_redirect(const struct import *import, void *target);

#endif
