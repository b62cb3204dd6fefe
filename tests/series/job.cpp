#include "job.hpp"

#include <algorithm>
#include <csignal>

Child Job::start(int steps, const StepTime &time, Words words, int rank, int ranks) {
    std::string lines;
    for (int step = 0; step < steps; step++)
        lines += std::to_string(static_cast<long>(time(step))) + "\n";
    box.write("steps", lines);
    words.insert(words.begin(), test_program("series_job"));
    return box.start(words, {{"KOKKOS_TOOLS_LIBS", "timer"},
                             {"LAPSE_CLOCK", "monotonic"},
                             {"LAPSE_SPOOL", spool_mode},
                             {"PMIX_NAMESPACE", "job"},
                             {"OMPI_COMM_WORLD_RANK", std::to_string(rank)},
                             {"OMPI_COMM_WORLD_SIZE", std::to_string(ranks)}});
}

void Job::run(int steps, const StepTime &time, const Words &words, int rank, int ranks) {
    Outcome outcome = start(steps, time, words, rank, ranks).wait();
    bool is_killed = std::count(words.begin(), words.end(), "kill");
    EXPECT_EQ(outcome.status, is_killed ? 128 + SIGKILL : 0) << outcome.err;
}

std::string Job::lapse(const Words &arguments) const {
    Outcome outcome = box.lapse(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
}

Json Job::report() const {
    return Json::parse(lapse({"report", "-f", "json"}));
}

Json Job::series(const std::string &name) const {
    for (const Json &series : report().value("series", Json::array()))
        if (series["name"] == name)
            return series;
    return nullptr;
}

std::string line_after(const std::string &text, const std::string &heading,
                       const std::string &start) {
    size_t begin = text.find("\n" + start, text.find(heading));
    return begin == std::string::npos
               ? ""
               : text.substr(begin + 1, text.find('\n', begin + 1) - begin - 1);
}
