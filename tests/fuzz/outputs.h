/* What the fuzz targets share. */
#ifndef LAPSE_TESTS_FUZZ_OUTPUTS_H
#define LAPSE_TESTS_FUZZ_OUTPUTS_H

#include "analysis/profile/profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A stream that reads the input. The caller closes it. */
FILE *stream_of(const uint8_t *data, size_t size);
/* Makes every output, alone and merged. Aborts if the JSON cannot be read back. */
void make_outputs(const struct profile *profile);

#endif
