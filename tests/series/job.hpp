// Runs series_job, whose steps take exactly the times that a test gives.
#ifndef LAPSE_TESTS_SERIES_JOB_HPP
#define LAPSE_TESTS_SERIES_JOB_HPP

#include "support/sandbox.hpp"

#include <functional>

// Microseconds, by step. A negative number is a reset.
using StepTime = std::function<double(int)>;

class Job {
  public:
    void run(int steps, const StepTime &time, const Words &words = {"laps"}, int rank = 0,
             int ranks = 1);
    Child start(int steps, const StepTime &time, Words words, int rank = 0, int ranks = 1);
    // The output of a `lapse` command that must succeed.
    std::string lapse(const Words &arguments) const;
    Json report() const;
    // Null if there is none.
    Json series(const std::string &name) const;

    Sandbox box;
    std::string spool_mode = "map";
};

// The line that starts so, after the heading.
std::string line_after(const std::string &text, const std::string &heading,
                       const std::string &start);

#endif
