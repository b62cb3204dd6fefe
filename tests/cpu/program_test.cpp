// Which processes the preloaded tool records, and that it leaves the others as they were.
#include "cpu/sampling.hpp"

namespace {

Outcome run_script(const Sandbox &box, const std::string &script) {
    Outcome outcome =
        box.lapse({"run", "--", "sh", "-c", script}, {{"PLAIN", test_program("cpu_plain")}});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
}

} // namespace

TEST(Program, IsFoundBehindWrappersAndHelpersLeaveNothing) {
    REQUIRE_PRELOADING();
    REQUIRE_SAMPLING();
    Sandbox box;
    Outcome outcome =
        run_script(box, "i=0; while [ $i -lt 100000 ]; do i=$((i+1)); done; "
                        "ls | sort >/dev/null; sleep 0.05; env nice \"$PLAIN\" regions; true");
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("profile of cpu_plain:"), HasSubstr("\nheavy ")));
    EXPECT_THAT(box.files(".spool"), IsEmpty());
    Json profile = read_json(box.file(".profile.json"));
    EXPECT_THAT(cpu_of(profile, "heavy", ""), IsAboutSeconds(0.3));
}

TEST(Program, ShortThreadsAreSampled) {
    REQUIRE_PRELOADING();
    REQUIRE_SAMPLING();
    Sandbox box;
    run_script(box, "\"$PLAIN\" short_threads");
    EXPECT_THAT(cpu_of(report_of(box), "in_thread"), IsAboutSeconds(0.4));
}

TEST(Program, AForkedWorkerIsSampledAndHasNotDied) {
    REQUIRE_PRELOADING();
    REQUIRE_SAMPLING();
    Sandbox box;
    run_script(box, "\"$PLAIN\" light fork");
    Json profile = report_of(box);
    EXPECT_EQ(profile["complete"], true);
    EXPECT_EQ(profile["processes"].size(), 2);
    EXPECT_GT(cpu_of(profile, "in_child"), 0);
    EXPECT_THAT(cpu_of(profile, "light"), IsAboutSeconds(0.15));
}

TEST(Program, AHelperCanStillDoWhatTakesASingleThread) {
    REQUIRE_PRELOADING();
    Sandbox box;
    EXPECT_EQ(run_script(box, "\"$PLAIN\" alone").out,
              box.run({test_program("cpu_plain"), "alone"}).out);
}

TEST(Program, ItEndsWhenItsLastThreadDoes) {
    REQUIRE_PRELOADING();
    Sandbox box;
    run_script(box, "\"$PLAIN\" pthread_exit && \"$PLAIN\" light pthread_exit");
    EXPECT_EQ(read_json(box.file(".profile.json"))["complete"], true);
}

TEST(Program, AHandlerMayExitWhileTheSamplerIsAtWork) {
    SKIP_IF_SANITIZED("it forbids exit in a handler");
    for (int round = 0; round < 5; round++)
        EXPECT_EQ(
            Sandbox().run({test_program("cpu_annotated"), "begin", "resets"}, WITH_CPU).status,
            SIGALRM);
}

TEST(Program, ItsLaterHandlerGetsNoBusErrorOfTheSpools) {
    SKIP_IF_SANITIZED("it has a handler of its own");
    Sandbox box;
    Outcome outcome = box.run({test_program("cpu_annotated"), "begin", "cut_spool"},
                              {{"KOKKOS_TOOLS_LIBS", "cpu"}, {"LAPSE_SPOOL", "map"}});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr("the spool was cut short"));
}

TEST(Program, AHandlersExitAtOnceMakesNoResultButFinishesTheSpool) {
    REQUIRE_PRELOADING();
    Sandbox box;
    run_script(box, "\"$PLAIN\" regions _exit_in_handler; [ $? = 15 ]");
    EXPECT_THAT(box.files(".profile.json"), IsEmpty());
    EXPECT_EQ(report_of(box)["complete"], true);
}

TEST(Program, AFaultThatLapsesThreadMeetsIsSaid) {
    REQUIRE_PRELOADING();
    Sandbox box;
    EXPECT_THAT(
        run_script(box, "LAPSE_SPOOL=map LAPSE_OUTPUT_DIR=/dev/null \"$PLAIN\" regions").err,
        HasSubstr("cannot write to /dev/null"));
}

TEST(Program, NothingIsRecordedWhileProfilingIsOff) {
    REQUIRE_PRELOADING();
    Sandbox box;
    run_script(box, "LAPSE_PROFILING=0 \"$PLAIN\" light");
    EXPECT_THAT(box.files(".profile.json"), IsEmpty());
}

TEST(Program, TheCommandItselfIsRecordedThoughItOnlyWaits) {
    REQUIRE_PRELOADING();
    EXPECT_THAT(Sandbox().lapse({"run", "sleep", "0.15"}).err,
                AllOf(HasSubstr("profile of sleep:"), HasSubstr("CPU time: ")));
    EXPECT_THAT(Sandbox().lapse({"run", "timeout", "600", "sleep", "0.15"}).err,
                HasSubstr("nothing was recorded"));
}

TEST(Program, ItsDescriptorsAreLeftAlone) {
    REQUIRE_PRELOADING();
    Sandbox box;
    run_script(box, "'" + test_program("cpu_annotated") + "' descriptors");
    EXPECT_EQ(read_json(box.file(".profile.json"))["complete"], true);
}
