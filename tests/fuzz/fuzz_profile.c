#include "outputs.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    struct profile profile = {0};
    if (text && profile_parse_json(&profile, memcpy(text, data, size), size, "the input"))
        make_outputs(&profile);
    profile_free(&profile);
    free(text);
    return 0;
}
