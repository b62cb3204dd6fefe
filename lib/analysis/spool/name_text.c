#include "analysis/spool/name_text.h"

#include "support/demangle.h"
#include "support/utf8.h"

#include <stdlib.h>
#include <string.h>

char *text_of_name(const struct spool_name *name) {
    bool is_kernel = (name->kind >= KIND_PARALLEL_FOR && name->kind <= KIND_LAUNCH) ||
                     name->kind == KIND_GPU_KERNEL;
    char *plain = is_kernel ? demangle_kernel_name(name->text) : NULL;
    char *text = text_valid_utf8(plain ? plain : name->text);
    free(plain);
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
        [KIND_FILL] = "fill",
        [KIND_MPI] = "mpi",
        [KIND_PROCESS] = "process",
    };
    return words[kind];
}

enum name_kind kind_of_text(const char *word) {
    for (enum name_kind kind = KIND_REGION; kind < KIND_END; kind++)
        if (*word == *text_of_kind(kind) && strcmp(word, text_of_kind(kind)) == 0)
            return kind;
    return 0;
}
