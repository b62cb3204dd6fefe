// Each example computes the right answer and gives a true profile.
#include "support/perfetto.hpp"
#include "support/toolchain.hpp"

namespace {

class Examples : public testing::Test {
  protected:
    Json profile_of(const Words &command, const std::string &answer) {
        Outcome outcome = sandbox.run(
            command, {{"KOKKOS_TOOLS_LIBS", "timer;trace"}, {"PYTHONPATH", PYTHON_PATH}});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.out, testing::HasSubstr(answer));
        Json profile = read_json(sandbox.file(".profile.json"));
        for (const char *rows : {"sections", "nodes"})
            for (const Json &row : profile[rows])
                EXPECT_EQ(row["unfinished"], 0) << row;
        return profile;
    }

    Sandbox sandbox;
};

} // namespace

TEST_F(Examples, Heat) {
    REQUIRE_PERFETTO();
    Json profile = profile_of({BUILD_DIR "/examples/heat"}, "Solved");
    Trace trace = sound_trace(sandbox.file(".trace.json"));
    EXPECT_EQ(named(profile["nodes"], "solve")["calls"], 2);
    EXPECT_EQ(named(profile["nodes"], "stencil")["calls"], trace.all("stencil").size());
    EXPECT_EQ(trace.counters.size() * 2, trace.all("stencil").size());
}

TEST_F(Examples, Primes) {
    Json profile = profile_of({BUILD_DIR "/examples/primes"}, "664579 primes");
    EXPECT_EQ(named(profile["sections"], "cross out")["calls"], 100);
}

TEST_F(Examples, Wave) {
    REQUIRE_FORTRAN();
    Json profile = profile_of({BUILD_DIR "/examples/wave"}, "began: T");
    EXPECT_EQ(named(profile["sections"], "update")["calls"], 4000);
}

TEST_F(Examples, Pi) {
    REQUIRE_PYTHON();
    Json profile = profile_of({PYTHON, SOURCE_DIR "/examples/pi.py"}, "about 3.1");
    EXPECT_EQ(named(profile["nodes"], "throw")["calls"], 20);
}
