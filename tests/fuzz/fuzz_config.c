#include "outputs.h"
#include "support/options.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    FILE *file = stream_of(data, size);
    options_read_config(file, "the input");
    fclose(file);
    /* Reading each value lets the sanitizer see one that was freed or left unended. */
    static volatile uint64_t sum;
    for (enum option option = 0; option < OPTION_TOTAL; option++)
        sum += option_number(option) + (option_text(option) ? strlen(option_text(option)) : 0);
    return 0;
}
