#include "report/text.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* mbrtowc would depend on a locale being installed, and takes code points that JSON parsers refuse.
 */
size_t text_character_length(const unsigned char *at) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (*at < 0x80)
        return 1;
    size_t length = (size_t)__builtin_clz(~((unsigned)*at << 24));
    if (length < 2 || length > 4)
        return 0;
    uint32_t point = *at & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if (at[i] >> 6 != 2)
            return 0;
        point = point << 6 | (at[i] & 0x3fU);
    }
    return point >= least[length] && point <= 0x10ffff && point >> 11 != 0x1b ? length : 0;
}

char *text_valid_utf8(const char *bytes) {
    const unsigned char *start = (const unsigned char *)bytes;
    size_t size = 1;
    for (size_t at = 0, length = 0; start[at]; at += length ? length : 1) {
        length = text_character_length(start + at);
        size += length ? length : strlen("\\xNN");
    }
    if (size == strlen(bytes) + 1)
        return strdup(bytes);
    char *text = malloc(size);
    char *end = text;
    for (size_t at = 0, length = 0; text && start[at]; at += length ? length : 1) {
        length = text_character_length(start + at);
        end = length ? mempcpy(end, start + at, length) : end + sprintf(end, "\\x%02x", start[at]);
        *end = '\0';
    }
    return text;
}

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
