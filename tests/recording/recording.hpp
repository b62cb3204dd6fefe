// Runs a program under the timer and the trace together, in each host and each spool mode.
#ifndef LAPSE_TESTS_RECORDING_HPP
#define LAPSE_TESTS_RECORDING_HPP

#include "support/perfetto.hpp"

struct Setting {
    std::string host, mode;
};
void PrintTo(const Setting &setting, std::ostream *out);

// The least and the most that a time can be, in seconds.
struct Bounds {
    double least = 0, most = 0;
    Bounds &operator+=(const Bounds &other);
};
testing::Matcher<double> Within(const Bounds &bounds);

// A span or an instant in a finished trace. An async pair is one span.
struct Span {
    std::string name, kind;
    int tid;
    double begin_s, length_s;
    bool async;
    Json args;
};
std::vector<Span> read_spans(const Path &trace);

class Recording : public testing::TestWithParam<Setting> {
  protected:
    Environment environment(Environment more = {}) const;
    Words command(const std::string &program, const Words &arguments = {}) const;
    // Lines are separated by ';', and those without a thread are the main thread's.
    void write_script(const std::string &script) const;
    // These expect the program to succeed, and keep its outcome.
    void play(const std::string &script, const Environment &more = {});
    void run(const Words &words, const Environment &more = {});

    // From the call on one line of the script, counted from 0, to the call on another.
    Bounds between(size_t first, size_t last) const;
    Json profile() const;
    Json section(const std::string &name) const;
    Json node(const std::string &name) const;
    std::vector<Span> spans(const std::string &name) const;
    // Faster than the above, for a long trace.
    size_t traced(const std::string &name) const;
    // `lapse report` and `lapse export`, which also read spools.
    Json report() const;
    Path exported() const;
    void expect_one_message(const std::string &part) const;
    void expect_no_message() const;

    Sandbox sandbox;
    Outcome outcome;
};

// For what Kokkos has no hook for.
class LapseRecording : public Recording {};

#endif
