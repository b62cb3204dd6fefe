#include "analysis/spool/replay.h"
#include "outputs.h"
#include "timelines.h"

static void send(void *spool, struct timeline_sink *sink) {
    replay(spool, sink);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct spool spool;
    if (!size || !spool_open_stream(&spool, stream_of(data, size), "the input", size % 4))
        return 0;
    struct profile profile;
    if (profile_from_spool(&profile, &spool))
        make_outputs(&profile);
    profile_free(&profile);
    if (spool.header.content != SPOOL_TIMER)
        make_timelines(send, &spool);
    spool_close(&spool);
    return 0;
}
