// Judges traces with Perfetto's own trace processor.
#ifndef LAPSE_TESTS_PERFETTO_HPP
#define LAPSE_TESTS_PERFETTO_HPP

#include "support/sandbox.hpp"

bool have_perfetto();

// Begins each test that uses the functions below.
#define REQUIRE_PERFETTO()                                                                         \
    if (!have_perfetto())                                                                          \
    GTEST_SKIP() << "Perfetto's trace processor or Node.js is missing; ./run test installs them"

// For each query, an array of rows, each an object keyed by column. Throws on a load or SQL error.
std::vector<Json> perfetto_query(const Path &trace, const Words &queries);

struct Trace {
    // Rows in order of start, outermost first, instants among them: name, category, ts and dur
    // (ns), depth, parent (its name), thread, tid, process, pid, async (a boolean), args (an
    // object). What a slice lacks is null.
    Json slices;
    // Rows in order of time: name, ts, value, pid.
    Json counters;
    // The rows of each further query.
    std::vector<Json> answers;

    // The slices with this name.
    Json all(const std::string &name) const;
};

// Perfetto forgives much in silence, so this fails the test unless the trace has no import error,
// no slice left open and no child that outlasts its parent, and is strict JSON if named *.json.
Trace sound_trace(const Path &trace, const Words &further_queries = {});

#endif
