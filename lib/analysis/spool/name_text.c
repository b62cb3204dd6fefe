#include "analysis/spool/name_text.h"
#include "support/utf8.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The demangler also takes plain labels, making "f" of "float" and "D" of "1D". */
static bool looks_mangled(const char *text) {
    char *end = NULL;
    unsigned long length = strtoul(text, &end, 10);
    if (*text >= '1' && *text <= '9')
        return length >= 3 ? strlen(end) >= length : length == 2 && strlen(end) == 2;
    return strncmp(text, "_Z", 2) == 0 ||
           ((*text == 'N' || *text == 'Z') && strpbrk(text, "123456789"));
}

/* A C program can launch C++ kernels, and `lapse` has no C++ library of its own. */
static void *cxx_library(void) {
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    return library ? library : RTLD_DEFAULT;
}

/* NULL unless `text` starts with a mangled name of this length. */
static char *demangled(const char *text, size_t length, void *library) {
    char *(*demangle)(const char *, char *, size_t *, int *) = NULL;
    /* gcc marks a type that is local to its file with a star. */
    size_t star = length && *text == '*';
    char *mangled = strndup(text + star, length - star);
    if (mangled && looks_mangled(mangled))
        *(void **)&demangle = dlsym(library, "__cxa_demangle");
    char *plain = demangle ? demangle(mangled, NULL, NULL, &(int){0}) : NULL;
    free(mangled);
    return plain;
}

char *text_of_name(const struct spool_name *name) {
    bool is_kernel = name->kind >= KIND_PARALLEL_FOR && name->kind <= KIND_LAUNCH;
    bool is_symbol = name->kind == KIND_GPU_KERNEL && strncmp(name->text, "_Z", 2) == 0;
    void *library = is_symbol ? cxx_library() : RTLD_DEFAULT;
    /* Kokkos names an unlabelled kernel "functor" or "functor/tag". */
    const char *slash = strchrnul(name->text, '/');
    char *functor = is_kernel || is_symbol
                        ? demangled(name->text, (size_t)(slash - name->text), library)
                        : NULL;
    if (!functor)
        return text_valid_utf8(name->text);
    char *tag = *slash ? demangled(slash + 1, strlen(slash + 1), library) : NULL;
    char *joined = NULL;
    if (asprintf(&joined, "%s%s%s", functor, tag ? "/" : slash, tag ? tag : "") < 0)
        joined = NULL;
    char *text = joined ? text_valid_utf8(joined) : NULL;
    free(joined);
    free(tag);
    free(functor);
    return text;
}

const char *text_of_kind(enum name_kind kind) {
    static const char *const words[KIND_END] = {
        [KIND_REGION] = "region",
        [KIND_LAP] = "lap",
        [KIND_PARALLEL_FOR] = "parallel_for",
        [KIND_PARALLEL_REDUCE] = "parallel_reduce",
        [KIND_PARALLEL_SCAN] = "parallel_scan",
        [KIND_LAUNCH] = "launch",
        [KIND_COPY] = "copy",
        [KIND_FENCE] = "fence",
        [KIND_SECTION] = "section",
        [KIND_MARK] = "mark",
        [KIND_COUNTER] = "counter",
        [KIND_ADDED_TIME] = "added_time",
        [KIND_SPACE] = "space",
        [KIND_LABEL] = "label",
        [KIND_FILE] = "file",
        [KIND_GPU_KERNEL] = "gpu_kernel",
        [KIND_GPU_COPY] = "gpu_copy",
        [KIND_GPU_CALL] = "gpu_call",
        [KIND_METRIC] = "metric",
    };
    return words[kind];
}
