#include "support/demangle.h"

#include "support/compiler.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define DIGITS "0123456789"

typedef char *demangler(const char *mangled, char *buffer, size_t *length, int *status);

/* Bound when this library is loaded; NULL in a program without C++. */
extern demangler cxa_demangle __asm__("__cxa_demangle") __attribute__((weak));
static demangler *demangle = cxa_demangle;

void demangle_load(void) {
    void *library = LOAD(demangle) ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    if (library)
        STORE(demangle, (demangler *)(uintptr_t)dlsym(library, "__cxa_demangle"));
}

/* A global type is mangled as its length and its name, which "5point" and "4Dvar" also fit. Left as
 * it is, such a type still reads well, while a label would lose its number. */
static bool may_be_label(const char *text) {
    char *word = NULL;
    size_t claimed = strtoul(text, &word, 10);
    size_t length = strlen(word);
    if (claimed != length)
        return false;
    if (strchr(LOWER_CASE, *word))
        return length < 10 || strspn(word, LOWER_CASE) == length;
    return *word == 'D' && length <= 4;
}

/* The demangler alone would also make "float" of "f". */
static bool is_mangled(const char *text) {
    for (const char *at = text; *at; at++)
        if (!(*at & 0x80) && !strchr(LOWER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "_$.", *at))
            return false;
    return strncmp(text, "_Z", 2) == 0 ||
           ((strspn(text, "NZ123456789") || strncmp(text, "St", 2) == 0) && strpbrk(text, DIGITS));
}

static char *demangle_part(const char *text, size_t length, bool is_alone) {
    /* gcc marks a type that is local to its file with a star. */
    size_t star = length && *text == '*';
    char *mangled = strndup(text + star, length - star);
    demangler *function = LOAD(demangle);
    char *plain = mangled && function && is_mangled(mangled) && !(is_alone && may_be_label(mangled))
                      ? function(mangled, NULL, NULL, &(int){0})
                      : NULL;
    free(mangled);
    return plain;
}

char *demangle_kernel_name(const char *text) {
    const char *slash = strchrnul(text, '/');
    char *functor = demangle_part(text, (size_t)(slash - text), !*slash);
    if (!functor || !*slash)
        return functor;
    char *tag = demangle_part(slash + 1, strlen(slash + 1), false);
    char *joined = NULL;
    if (tag && asprintf(&joined, "%s/%s", functor, tag) < 0)
        joined = NULL;
    free(tag);
    free(functor);
    return joined;
}
