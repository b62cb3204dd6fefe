// A real solver, whose annotations pop more often than they push.
#include "host/script.hpp"
#include "support/perfetto.hpp"

namespace {

class Tpetra : public testing::Test {
  protected:
    void SetUp() override {
#ifndef HAVE_TPETRA
        GTEST_SKIP() << "this build has no Tpetra and Belos";
#endif
    }

    Outcome solve(const std::string &tools) {
        // One rank, which starts no daemon and opens no socket.
        Outcome outcome =
            box.run({test_program("tpetra_solve")}, {{"KOKKOS_PROFILE_LIBRARY", tools},
                                                     {"TPETRA_USE_KOKKOS_PROFILING", "1"},
                                                     {"OMPI_MCA_ess_singleton_isolated", "1"},
                                                     {"OMPI_MCA_pml", "ob1"},
                                                     {"OMPI_MCA_btl", "self"}});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.out, HasSubstr("100 iterations"));
        return outcome;
    }

    // What Kokkos itself sends, as a tool that only prints it has it.
    struct Sent {
        size_t applies, surplus_pops;
    };

    Sent sent() {
        std::string out = solve(echo("a")).out;
        Sent counts = {occurrences(out, "a: push " + apply + "\n"),
                       occurrences(out, "a: pop\n") - occurrences(out, "a: push ")};
        EXPECT_GE(counts.applies, 100);
        EXPECT_GT(counts.surplus_pops, 0);
        return counts;
    }

    void expect_profile(const Sent &expected) {
        Json profile = read_json(box.file(".profile.json"));
        size_t applies = 0;
        for (const Json &node : profile["nodes"])
            applies += node["name"] == apply ? node["calls"].get<size_t>() : 0;
        EXPECT_EQ(applies, expected.applies);
        EXPECT_EQ(profile["complete"], true);
        EXPECT_EQ(profile["process"]["unmatched_ends"], expected.surplus_pops);
    }

    void expect_trace(const Sent &expected) {
        EXPECT_EQ(sound_trace(box.file(".trace.json")).all(apply).size(), expected.applies);
    }

    const std::string apply = "Tpetra::CrsMatrix::apply";
    Sandbox box;
};

} // namespace

TEST_F(Tpetra, UnderTheTimer) {
    EXPECT_EQ(occurrences(solve(tool_path("timer")).err, "with none open"), 1);
    expect_profile(sent());
}

TEST_F(Tpetra, UnderTheTrace) {
    REQUIRE_PERFETTO();
    EXPECT_EQ(occurrences(solve(tool_path("trace")).err, "with none open"), 1);
    expect_trace(sent());
}

TEST_F(Tpetra, UnderBothAndAShieldedTool) {
    REQUIRE_PERFETTO();
    Outcome outcome = solve(tool_path("multi") + ";timer;trace;" + echo("b"));
    EXPECT_EQ(occurrences(outcome.err, "with none open"), 1);
    EXPECT_EQ(occurrences(outcome.out, "b: push "), occurrences(outcome.out, "b: pop\n"));
    Sent expected = sent();
    expect_profile(expected);
    expect_trace(expected);
}
