#include "outputs.h"
#include "support/options.h"

#include <inttypes.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    FILE *file = stream_of(data, size);
    options_read_config(file, "the input");
    fclose(file);
    /* Reading each value lets the sanitizer see one that was freed or left unended. */
    for (enum option option = 0; option < OPTION_TOTAL; option++)
        if (option_text(option))
            printf("%s %" PRIu64 "\n", option_text(option), option_number(option));
    return 0;
}
