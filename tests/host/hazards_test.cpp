#include "host/script.hpp"

namespace {

Outcome hazard(const std::string &name) {
    Outcome outcome = Sandbox().run({test_program("host_hazards"), name});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
}

// The counts at the last finalize. No two calls may have overlapped, and every push has its pop.
Json counts_of(const Outcome &outcome) {
    Json counts = Json::parse(split(outcome.out, '\n').at(occurrences(outcome.out, "\n") - 1));
    EXPECT_EQ(counts["overlaps"], 0);
    EXPECT_EQ(counts["pushes"], counts["pops"]);
    return counts;
}

void expect_balance(const std::string &name) {
    Outcome outcome = hazard(name);
    Json counts = counts_of(outcome);
    EXPECT_GT(counts["starts"], 0);
    EXPECT_EQ(counts["starts"], counts["stops"]);
    EXPECT_EQ(counts["creates"], counts["destroys"].get<long>() + 1);
    EXPECT_EQ(outcome.err, "");
}

} // namespace

TEST(HostHazards, EightThreadsGiveAShieldedToolExactCounts) {
    Json counts = counts_of(hazard("threads"));
    const int rounds = 8 * 5000 + 1;
    EXPECT_EQ(counts["pushes"], rounds);
    EXPECT_EQ(counts["starts"], 2 * rounds);
    EXPECT_EQ(counts["stops"], 2 * rounds);
    EXPECT_EQ(counts["destroys"], rounds);
}

TEST(HostHazards, PausingWhileThreadsRecordKeepsEveryPair) {
    expect_balance("pauses");
}

TEST(HostHazards, CancelledThreadsLeaveNoLockHeld) {
    expect_balance("cancel");
}

TEST(HostHazards, ForkingWhileThreadsRecordHangsNoChild) {
    expect_balance("forks");
}

TEST(HostHazards, SignalHandlersMayCall) {
    expect_balance("signals");
}

TEST(HostHazards, AfterAJumpOutOfAnyCallEveryThreadGoesOn) {
    SKIP_IF_SANITIZED("a sanitizer's own code does not survive such jumps");
    EXPECT_EQ(Json::parse(hazard("jumps").out)["destroys"], 1 + 100 * 2 + 1);
}

TEST(HostHazards, AChildOfCloneNeitherHangsNorRepeatsItsParentsResults) {
    if (SANITIZED || EMULATED)
        GTEST_SKIP() << "a sanitizer or emulator does not follow a bare clone";
    EXPECT_EQ(occurrences(hazard("raw_forks").out, "pushes"), 1);
}

TEST(HostHazards, ExitFromASignalHandlerFinalizesUnlessMallocWasInterrupted) {
    SKIP_IF_SANITIZED("a sanitizer has its own malloc, and reports exit in a handler");
    EXPECT_EQ(occurrences(hazard("exit_in_wait").out, "pushes"), 1);
    for (int i = 0; i < 20; i++)
        hazard("exit_in_malloc");
}

TEST(HostHazards, CallbacksMayChangeWhileThreadsRecord) {
    EXPECT_GT(counts_of(hazard("switches"))["pushes"], 0);
}

TEST(HostHazards, ThreadsMayStillRecordAtExit) {
    EXPECT_GT(counts_of(hazard("exit_meanwhile"))["pushes"], 0);
}

TEST(HostHazards, AChildThatRecordsNothingDoesNotRepeatItsParentsResults) {
    EXPECT_THAT(split(hazard("idle_child").out, '\n'),
                ElementsAre(HasSubstr("\"pushes\": 1,"), HasSubstr("\"pushes\": 0,")));
}

TEST(HostHazards, HalfAMillionSectionsAndHundredsOfThreadsTakeNoMoreMemory) {
    if (SANITIZED || EMULATED)
        GTEST_SKIP() << "a sanitizer or emulator keeps memory of its own";
    Outcome outcome = hazard("churn");
    EXPECT_EQ(counts_of(outcome)["destroys"], 500000);
    EXPECT_LT(std::stol(outcome.err), 1024) << "KiB";
}

TEST(HostHazards, RunningOutOfMemoryHarmsNothing) {
    if (SANITIZED || EMULATED)
        GTEST_SKIP() << "a sanitizer or emulator cannot run under a limit on address space";
    Outcome outcome = hazard("no_memory");
    EXPECT_GT(counts_of(outcome)["pushes"], 0);
    EXPECT_THAT(split(outcome.err, '\n'),
                AllOf(Not(IsEmpty()), Each(StartsWith("lapse: out of memory"))));
}

TEST(HostHazards, TheLibraryOutlivesDlclose) {
    Outcome outcome = Sandbox().run({test_program("host_unload"), BUILD_DIR "/lib/liblapse.so"},
                                    {{"KOKKOS_TOOLS_LIBS", echo("a")}});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(said(outcome, "a", {"settings", "interface", "args"}),
              "init 0 20211015 0 -; push first; pop; push second; pop; finalize");
}

TEST(HostHazards, ToolsAreFinalizedBeforeTheirStaticsOrAfterTheProgramsAsTheyAsk) {
    Outcome outcome =
        Sandbox().run({test_program("host_statics")},
                      {{"KOKKOS_TOOLS_LIBS", test_program("static_tool.so") + ";" + echo("safe")}});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(said(outcome, "static"), "finalize; destructor");
    EXPECT_THAT(said(outcome, "safe"), EndsWith("mark static constructor; mark exit handler; "
                                                "push static destructor; pop; finalize"));
}

TEST(HostHazards, AToolThatExitsInAHookIsNotCalledAgainAndOthersAreFinalized) {
    Outcome outcome = Sandbox().run(
        script("push:open mark:quit"),
        {{"ECHO_EXIT_AT", "quit"}, {"KOKKOS_TOOLS_LIBS", echo("a") + ";" + echo("safe")}});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(said(outcome, "a"), EndsWith("mark quit"));
    EXPECT_THAT(said(outcome, "safe"), EndsWith("push open; finalize"));
}
