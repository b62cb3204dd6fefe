// Runs gpu_script, the program on the mock GPU.
#ifndef LAPSE_TESTS_SCRIPTED_HPP
#define LAPSE_TESTS_SCRIPTED_HPP

#include "support/sandbox.hpp"

#include <cmath>
#include <csignal>
#include <iterator>
#include <sstream>
#include <unistd.h>

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

#define REQUIRE_COUNTERS()                                                                         \
    if (!HAS_COUNTERS)                                                                             \
    GTEST_SKIP() << "this CUPTI has no range profiler"

#define REQUIRE_HOST_API() SKIP_IF_SANITIZED("CUPTI's host API uses RTLD_DEEPBIND")

inline long microseconds(const Json &seconds) {
    return std::lround(seconds.get<double>() * 1e6);
}

class Scripted : public testing::Test, public Sandbox {
  protected:
    static Words command(const std::string &script) {
        std::istringstream text(script);
        Words words{test_program("gpu_script")};
        words.insert(words.end(), std::istream_iterator<std::string>(text), {});
        return words;
    }

    static Environment with_tool(Environment environment) {
        environment.emplace("KOKKOS_TOOLS_LIBS", "cupti");
        return environment;
    }

    // One of two.
    static Environment as_rank(const std::string &rank) {
        return {{"PMIX_NAMESPACE", "job"},
                {"OMPI_COMM_WORLD_RANK", rank},
                {"OMPI_COMM_WORLD_SIZE", "2"}};
    }

    Outcome play(const std::string &script, const Environment &environment = {}) const {
        Outcome outcome = run(command("init " + script), with_tool(environment));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome;
    }

    Json report() const {
        Outcome outcome = lapse({"report", "--format", "json"});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return Json::parse(outcome.out);
    }

    Json profile_of(const std::string &script, const Environment &environment = {}) const {
        play(script, environment);
        return read_json(file(".gpu.profile.json"));
    }

    // Plays a script that ends in "hang", and kills it once its spool holds this many kernels.
    void kill_after(const std::string &script, int kernels, const Environment &environment) const {
        Child child = start(command("init " + script), with_tool(environment));
        child.await_output("hanging");
        for (int tries = 0, seen = 0; tries < 600 && seen < kernels; tries++) {
            usleep(100000);
            seen = 0;
            for (const Json &row : report().value("gpu_kernels", Json::array()))
                seen += row["calls"].get<int>();
        }
        child.signal(SIGKILL);
        child.wait();
    }
};

#endif
