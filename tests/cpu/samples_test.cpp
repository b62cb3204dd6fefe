// Samples, their regions and their names, with the tool loaded by liblapse.
#include "cpu/sampling.hpp"

#include <cmath>
#include <csignal>
#include <dlfcn.h>
#include <set>

namespace {

Json profile_of(Words scenarios, const Sandbox &box = Sandbox()) {
    scenarios.insert(scenarios.begin(), test_program("cpu_annotated"));
    Outcome outcome = box.run(scenarios, WITH_CPU);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    return report_of(box);
}

} // namespace

TEST(Samples, GoToTheirFunctionAndRegion) {
    REQUIRE_SAMPLING();
    Json profile = profile_of({"regions"});
    EXPECT_THAT(cpu_of(profile, "heavy", "solve"), IsAboutSeconds(0.3));
    EXPECT_THAT(cpu_of(profile, "light", ""), IsAboutSeconds(0.1));
    EXPECT_EQ(cpu_of(profile, "heavy", "") + cpu_of(profile, "light", "solve"), 0);
    const Json &process = profile["process"];
    EXPECT_GE(process.value("user_s", 0.0) + process.value("system_s", 0.0), 0.39);
    EXPECT_GE(process["cpu_count"], 1);
}

TEST(Samples, NeverStrayIntoANeighbouringRegion) {
    REQUIRE_SAMPLING();
    Json profile = profile_of({"alternate"});
    EXPECT_GT(cpu_of(profile, "brief_b", "b"), 0);
    EXPECT_EQ(cpu_of(profile, "brief_a", "a"), cpu_of(profile, "brief_a"));
    EXPECT_EQ(cpu_of(profile, "brief_b", "b"), cpu_of(profile, "brief_b"));
}

TEST(Samples, InLapseItselfAreNotShownAsTheProgramsFunctions) {
    REQUIRE_SAMPLING();
    SKIP_IF_SANITIZED("most of Lapse's time is then in the sanitizer's library");
    EXPECT_GT(cpu_of(profile_of({"empty_regions"}), "[Lapse]"), 0.05);
}

TEST(Samples, EachProcessHasItsOwnPeriodSoThatNoStepKeepsTimeWithAll) {
    REQUIRE_SAMPLING();
    std::set<long> periods_ns;
    for (int run = 0; run < 3; run++) {
        Json function = profile_of({"begin", "light"})["functions"].at(0);
        double period = function["cpu_s"].get<double>() / function["samples"].get<double>();
        EXPECT_NEAR(period, 0.005, 0.00126);
        periods_ns.insert(std::lround(period * 1e9));
    }
    EXPECT_GT(periods_ns.size(), 1);
}

TEST(Samples, AThreadThatNeverCallsLapseIsFound) {
    REQUIRE_SAMPLING();
    EXPECT_GT(cpu_of(profile_of({"begin", "long_threads"}), "in_thread", ""), 0);
}

TEST(Samples, AResetForgetsThem) {
    REQUIRE_SAMPLING();
    Json profile = profile_of({"regions", "reset", "light"});
    EXPECT_EQ(cpu_of(profile, "heavy"), 0);
    EXPECT_THAT(cpu_of(profile, "light"), IsAboutSeconds(0.15));
    EXPECT_LT(profile["process"].value("user_s", 0.0), 0.39);
}

TEST(Samples, APauseLeavesOutThoseOfAllThreads) {
    REQUIRE_SAMPLING();
    Json profile =
        profile_of({"begin", "pause", "regions", "resume", "light", "pause", "short_threads"});
    EXPECT_EQ(cpu_of(profile, "heavy"), 0);
    EXPECT_EQ(cpu_of(profile, "in_thread"), 0);
    EXPECT_THAT(cpu_of(profile, "light"), IsAboutSeconds(0.15));
}

TEST(Samples, TakeNoneOfTheProgramsDescriptors) {
    REQUIRE_SAMPLING();
    EXPECT_GT(cpu_of(profile_of({"descriptors"}), "light"), 0);
}

TEST(Names, AreRightForLibrariesThatTookOneAddressInTurn) {
    REQUIRE_SAMPLING();
    Words scenarios = {"begin"};
    for (const char *name : {"first", "second", "stripped", "first"})
        scenarios.insert(scenarios.end(),
                         {"library", test_program(std::string("cpu_") + name + ".so")});
    Json profile = profile_of(scenarios);
    EXPECT_THAT(cpu_of(profile, "in_first"), IsAboutSeconds(0.12));
    EXPECT_THAT(cpu_of(profile, "in_second"), IsAboutSeconds(0.06));
    EXPECT_THAT(cpu_of(profile, "[cpu_stripped.so]"), IsAboutSeconds(0.06));
}

TEST(Names, SurviveAKillAndARebuildAndNoWrongLineIsGiven) {
    REQUIRE_SAMPLING();
    Sandbox box;
    const Path program = box.directory / "app";
    std::filesystem::copy_file(test_program("cpu_annotated"), program);
    Child child = box.start({program, "begin", "forever"}, WITH_CPU);
    child.await_output("ready");
    await_function(box, "heavy");
    child.signal(SIGKILL);
    child.wait();
    if (dlopen("libdw.so.1", RTLD_LAZY)) {
        EXPECT_THAT(output_of(box, {"report"}), ContainsRegex("\nheavy .* workload.c:22\n"));
    }

    std::filesystem::remove(program);
    std::filesystem::copy_file(test_program("cpu_plain"), program);
    Json profile = report_of(box);
    EXPECT_GT(cpu_of(profile, "heavy", "all"), 0);
    EXPECT_FALSE(named(profile["functions"], "heavy").contains("source"));
}

TEST(Refusal, OneLineGivesTheCureAndTheCpuTimeIsStillReported) {
    SKIP_IF_EMULATED("it has no seccomp filters");
    Sandbox box;
    Outcome outcome = box.run({test_program("cpu_plain"), "without_perf",
                               test_program("cpu_annotated"), "regions", "long_threads"},
                              {{"KOKKOS_TOOLS_LIBS", "cpu"}});
    if (outcome.status == 77)
        GTEST_SKIP() << "the kernel refuses a seccomp filter";
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(occurrences(outcome.err, "perf_event_paranoid"), 1) << outcome.err;
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("\nsolve "), HasSubstr("CPU time: "), Not(HasSubstr("Functions"))));
}

TEST(Refusal, AFilterThatKillsLeavesTheProgramAlive) {
    REQUIRE_PRELOADING();
    Sandbox box;
    Outcome outcome = box.lapse({"run", "--", test_program("cpu_plain"), "killed_for_perf",
                                 test_program("cpu_annotated"), "regions"});
    if (outcome.status == 77)
        GTEST_SKIP() << "the kernel refuses a seccomp filter";
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("Not sampled"), HasSubstr("\nsolve ")));
}

TEST(Starved, ThreadsOnOneCpuAreFound) {
    SKIP_IF_EMULATED("it has threads of its own");
    if (!std::filesystem::exists("/proc/self/schedstat"))
        GTEST_SKIP() << "the kernel keeps no scheduler statistics";
    Json profile = profile_of({"one_cpu", "begin", "long_threads"});
    ASSERT_EQ(profile["findings"].size(), 1) << profile["findings"];
    EXPECT_EQ(profile["findings"][0]["kind"], "cpu_starved");
    EXPECT_THAT(profile["findings"][0]["text"].get<std::string>(),
                ContainsRegex("[23] busy threads and is allowed 1 CPU"));
}
