/* The keys of the metadata that the recorder adds to every run. Settings go by their own names. */
#ifndef LAPSE_FORMAT_FACT_KEYS_H
#define LAPSE_FORMAT_FACT_KEYS_H

#define FACT_CPU_MODEL "lapse.cpu_model"
#define FACT_BUILD_ID "lapse.build_id"

#endif
