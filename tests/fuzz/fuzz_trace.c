#include "analysis/run/trace_read.h"
#include "outputs.h"
#include "timelines.h"

static void send(void *file, struct timeline_sink *sink) {
    rewind(file);
    if (trace_read(file, "the input", sink) == TRACE_FAILED)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    FILE *file = stream_of(data, size);
    make_timelines(send, file);
    fclose(file);
    return 0;
}
