#include "host/script.hpp"

namespace {

Environment recorded(Environment environment = {}) {
    environment["NVTX_INJECTION64_PATH"] = test_program("nvtx_recorder.so");
    return environment;
}

std::string calls_in(const Outcome &outcome) {
    return said(outcome, "nvtx", {"register"});
}

std::string calls(const std::string &words) {
    Outcome outcome = play(words, "nvtx", recorded());
    EXPECT_EQ(outcome.err, "");
    return calls_in(outcome);
}

} // namespace

TEST(Nvtx, SectionsAreStartAndEndRangesThatMayOverlap) {
    EXPECT_EQ(calls("create:A create:B start:A start:B stop:A stop:B range:x on:1 end_range:x"),
              "start A; start B; end 1; end 2; start x; end 3");
}

TEST(Nvtx, AStopEndsItsThreadsLatestRangeElseTheOldest) {
    EXPECT_EQ(calls("create:s start:s start:s on:1 start:s on:0 stop:s on:2 stop:s stop:s"),
              "start s; start s; start s; end 2; end 1; end 3");
}

TEST(Nvtx, RegionsKernelsCopiesAndFencesArePushedAndPopped) {
    EXPECT_EQ(calls("push:r lap:7 for:f end_kernel:f reduce:d end_kernel:d scan:c end_kernel:c "
                    "copy:x fence:w end_fence:w end_copy pop pop mark:m counter:n"),
              "push r; push lap = 7; push f; pop; push d; pop; push c; pop; "
              "push copy Host to Cuda = 64; push w; pop; pop; pop; pop; mark m; mark n = 0.5");
}

TEST(Nvtx, AKernelHasTheNameThatReportsShow) {
    SKIP_IF_SANITIZED("a sanitizer's runtime must come before any preloaded library");
    const std::string type = "N4flow4MoveE";
    EXPECT_EQ(calls_in(play("push:" + type + " for:" + type + " end_kernel:" + type + " pop",
                            "nvtx", recorded({{"LD_PRELOAD", "libstdc++.so.6"}}))),
              "push " + type + "; push flow::Move; pop; pop");
}

TEST(Nvtx, AnEndOnAnotherThreadClosesItsOwnSpanAndLaterOnesMayMove) {
    EXPECT_EQ(calls("push:r for:k on:1 push:w end_kernel:k on:0 push:later pop for:j on:1 "
                    "end_kernel:j pop on:0 pop"),
              "push r; push k; push w; pop; push later; pop; start j; end 1; pop on a worker; pop");
}

TEST(Nvtx, ScopesThatEndOutOfOrderKeepTheirOwnEnds) {
    EXPECT_EQ(calls("scope:a scope:b push:c leave:a pop scope:d leave:b say:end"),
              "push a; push b; push c; pop; pop; pop; start b; push c; pop; start d; end 1; [end]; "
              "end 2");
}

TEST(Nvtx, AFillIsNoCopyAndHasNoBytes) {
    EXPECT_EQ(calls("fill:x end_copy"), "push fill Cuda; pop");
}

TEST(Nvtx, EachNameIsRegisteredOnce) {
    Outcome outcome = play("push:n pop on:1 push:n pop mark:n create:n start:n stop:n destroy:n "
                           "create:n mark:other",
                           "nvtx", recorded());
    EXPECT_EQ(occurrences(outcome.out, "register n\n"), 1);
    EXPECT_EQ(occurrences(outcome.out, "register "), 2);
}

TEST(Nvtx, CategoriesColoursPlacesAndThreadNamesArePassedOn) {
    EXPECT_EQ(calls("category:io with:1 push:r pop with:1 create:s start:s stop:s with:0 mark:m "
                    "with:9 mark:m on:1 thread:worker"),
              "[category 1]; category 1 io; push r | file.c category 1 colour ff112233; pop; "
              "start s | file.c category 1 colour ff112233; end 1; mark m | file.c; "
              "mark m | file.c category 9; thread self worker");
    std::string name(300, 'n');
    EXPECT_EQ(calls("with:0 mark:" + name), "mark " + name + " | file.c");
}

TEST(Nvtx, ANamedDomainIsUsedForEverything) {
    for (const Environment &setting : {Environment{{"LAPSE_NVTX_DOMAIN", "mine"}},
                                       {{"KOKKOS_TOOLS_ARGS", "--nvtx-domain=mine"}}})
        EXPECT_EQ(said(play("category:c push:r pop create:r start:r stop:r mark:r", "nvtx",
                            recorded(setting)),
                       "nvtx"),
                  "[category 1]; domain mine; category@mine 1 c; register@mine r; push@mine r; "
                  "pop@mine; start@mine r; end@mine 1; mark@mine r");
}

TEST(Nvtx, SurplusEndsAreReportedAndNotPassedOn) {
    Outcome pops = play("push:r pop pop pop push:s pop", "nvtx;" + echo("a"), recorded());
    EXPECT_EQ(calls_in(pops), "push r; pop; push s; pop");
    expect_one_message(pops, "with none open");
    expect_one_message(play("push:r pop pop", "nvtx", recorded()), "after \"r\"");
    Outcome stops = play("create:s stop:s start:s stop:s stop:s", "nvtx", recorded());
    EXPECT_EQ(calls_in(stops), "start s; end 1");
    expect_one_message(stops, "\"s\" was stopped with no start");
}

TEST(Nvtx, WhatIsLeftOpenIsClosedByDestroyThreadExitAndTheEnd) {
    for (const char *ending : {"", " finalize"})
        EXPECT_EQ(calls(std::string("create:d start:d destroy:d create:s on:1 push:w start:s end:1 "
                                    "push:r say:end") +
                        ending),
                  "start d; end 1; push w; start s; pop on a worker; push r; [end]; pop; end 2");
}

TEST(Nvtx, RangesStayBalancedThroughThreadsForksSignalsAndCancellation) {
    for (const char *hazard : {"threads", "pauses", "forks", "signals", "cancel"}) {
        Outcome outcome =
            Sandbox().run({test_program("host_hazards"), hazard},
                          recorded({{"KOKKOS_TOOLS_LIBS", "nvtx"}, {"RECORDER_QUIET", "1"}}));
        ASSERT_EQ(outcome.status, 0) << hazard << outcome.err;
        Json totals = Json::parse(outcome.out);
        EXPECT_GT(totals["begun"], 0) << hazard;
        EXPECT_EQ(totals["open"], 0) << hazard;
        EXPECT_EQ(outcome.err, "") << hazard;
    }
}

TEST(Nvtx, WithNoProfilerItWithdrawsItsHooks) {
    const std::string words = "push:r depth listening";
    Outcome idle = play(words, "nvtx");
    EXPECT_EQ(said(idle, "program"), "depth 1; listening 1");
    EXPECT_EQ(idle.err, "");
    EXPECT_EQ(said(play(words, "nvtx", recorded()), "program"), "depth 1; listening 3");
}

TEST(Nvtx, ABareHostGetsTheSameAndItsBadIdsAreIgnored) {
    const Words command = {test_program("host_every_hook"), tool_path("nvtx")};
    Outcome outcome = Sandbox().run(command, recorded());
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(
        calls_in(outcome),
        "[fencing 0]; mark mark; push region; push for; pop; push reduce; pop; push scan; pop; "
        "push fence; pop; pop; push copy Host to Host = 8; pop; start first; end 1; "
        "start second; end 2; [finalized]");
    expect_one_message(outcome, "never created");
    Outcome idle = Sandbox().run(command);
    EXPECT_EQ(idle.status, 0);
    EXPECT_EQ(idle.err, "");
}
