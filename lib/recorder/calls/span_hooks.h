/* The hooks for regions, laps, kernels, fences and copies, and a source's spans. */
#ifndef LAPSE_RECORDER_CALLS_SPAN_HOOKS_H
#define LAPSE_RECORDER_CALLS_SPAN_HOOKS_H

#include "recorder/source.h"

void region_push(const char *text);
void region_push_with(const char *text, const lapse_attributes *attributes);
void region_push_lap(int64_t iteration);
void region_pop(void);
void scope_push(const char *text, uintptr_t scope);
void scope_push_with(const char *text, const lapse_attributes *attributes, const int64_t *lap,
                     uintptr_t scope);
void scope_pop(uintptr_t scope);

lapse_hook_begin_fence kernel_begin_for, kernel_begin_reduce, kernel_begin_scan, fence_begin;
/* Of a fence too. */
void kernel_end(uint64_t id);
lapse_hook_request_tool_settings kernel_request_settings;
lapse_hook_provide_tool_programming_interface kernel_take_fence;
lapse_hook_begin_deep_copy copy_begin;
void copy_end(void);

uint64_t source_begin_span(const struct spool_name *name, bool traced, const void *caller);
uint64_t source_end_span(const struct span_payload *payload);

#endif
