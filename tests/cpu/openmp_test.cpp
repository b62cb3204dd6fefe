// OpenMP workers' regions and samples lie under the region that started their team.
#include "cpu/sampling.hpp"

namespace {

class OpenMp : public testing::TestWithParam<std::string> {
    void SetUp() override {
        SKIP_IF_SANITIZED("it sees races in an OpenMP runtime that was built without it");
        if (!std::filesystem::exists(test_program("cpu_teams_" + GetParam())))
            GTEST_SKIP() << "this build has no program for that runtime";
    }

  protected:
    static Json profile_with(const std::string &tools) {
        Sandbox box;
        Outcome outcome =
            box.run({test_program("cpu_teams_" + GetParam())}, {{"KOKKOS_TOOLS_LIBS", tools},
                                                                {"OMP_NUM_THREADS", "4"},
                                                                {"OMP_DYNAMIC", "false"},
                                                                {"OMP_WAIT_POLICY", "passive"}});
        EXPECT_EQ(outcome.out, "280\n") << outcome.err;
        return report_of(box);
    }
};

} // namespace

TEST_P(OpenMp, WorkersRegionsLieUnderTheStartersWithTheTimerAlone) {
    Json nodes = profile_with("timer")["nodes"];
    Json work = named(nodes, "work");
    EXPECT_EQ(work["calls"], 20);
    EXPECT_EQ(work["threads"].size(), 4);
    EXPECT_EQ(nodes[work["parent"].get<size_t>()]["name"], "solve");
    EXPECT_EQ(named(nodes, "solve")["calls"], 5);
}

TEST_P(OpenMp, SoDoTheirSamples) {
    REQUIRE_SAMPLING();
    Json profile = profile_with("cpu");
    EXPECT_THAT(cpu_of(profile, "in_team", "work"), IsAboutSeconds(0.2));
    EXPECT_THAT(cpu_of(profile, "in_team", "update"), IsAboutSeconds(0.2));
    EXPECT_EQ(cpu_of(profile, "in_team", "") + cpu_of(profile, "in_team", "solve"), 0);
}

INSTANTIATE_TEST_SUITE_P(Runtimes, OpenMp, testing::Values("gomp", "llvm"),
                         [](const auto &runtime) { return runtime.param; });

TEST(OpenMpLibrary, OneThatIsOpenedLaterIsFollowedByTheCpuTool) {
    REQUIRE_SAMPLING();
    const std::string library = test_program("cpu_late_teams.so");
    if (!std::filesystem::exists(library))
        GTEST_SKIP() << "this build has no library for GCC's runtime";
    Sandbox box;
    Outcome outcome =
        box.run({test_program("cpu_annotated"), "begin", "library", library}, WITH_CPU);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_GT(cpu_of(report_of(box), "in_worker", "all"), 0);

    // Lapse's thread is by then waiting for the loader.
    for (const char *mode : {"map", "write"}) {
        Sandbox exiting;
        outcome = exiting.run(
            {test_program("cpu_annotated"), "begin", "light", "library", library},
            {{"KOKKOS_TOOLS_LIBS", "cpu;trace"}, {"LAPSE_SPOOL", mode}, {"EXIT_AT_LOAD", "1"}});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(read_json(exiting.file(".trace.json")).dump(), HasSubstr("\"all\""));
    }
}
