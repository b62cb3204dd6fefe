/* The life of the recording. It begins at the first event, and ends at the last host's finalize or
 * at exit. A forked child has one of its own. recorder.h says what each of these is for. */
#ifndef LAPSE_RECORDER_PROCESS_LIFE_H
#define LAPSE_RECORDER_PROCESS_LIFE_H

#include "recorder/source.h"

void life_loaded(const struct recorder_tool *tool);
bool life_attach(const lapse_host *host, bool is_first_version);
void life_init(const struct recorder_tool *tool);
void life_parse_arguments(int argc, char **argv);
bool life_claim_events(const struct recorder_tool *tool);
bool life_begin(void);
void life_set_paused(bool pauses);
bool life_is_paused(void);
void life_learn_rank(int32_t rank, int32_t ranks);
void life_finalize(bool by_liblapse);
void life_exit_at_once(void);
/* Whether nothing but results will read the records, and they are worth giving back meanwhile. */
bool life_may_consume_records(void);

#endif
