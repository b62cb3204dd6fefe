#include "host/script.hpp"

TEST(HostHandshake, ItFollowsKokkosOrderAndHappensOnce) {
    Outcome outcome = play("metadata:k finalize finalize mark:late push:late depth", echo("a"));
    EXPECT_EQ(said(outcome, "a"), "init 0 20211015 0 -; settings 1 1; interface 1 fence; "
                                  "args host_script; metadata k=k; finalize; [depth 0]");
    EXPECT_EQ(outcome.err, "");
}

TEST(HostHandshake, OnlyTheLastOfSeveralInitsIsEndedByItsFinalize) {
    EXPECT_THAT(said(play("init init finalize mark:kept finalize mark:late", echo("a")), "a"),
                EndsWith("mark kept; finalize"));
    expect_one_message(play("init finalize init", echo("a")), "after the last lapse_finalize");
}

TEST(HostHandshake, ArgumentsAreSplitAtBlanksAfterTheProgramsName) {
    EXPECT_THAT(said(play("mark:m", echo("a"), {{"KOKKOS_TOOLS_ARGS", " x  --y=1\tz "}}), "a"),
                HasSubstr("args host_script [x] [--y=1] [z];"));
}

TEST(HostHandshake, TheFlagReplacesTheVariablesArgumentsAndLosesItsQuotes) {
    Outcome outcome = Sandbox().run(
        {test_program("host_script"), "init", "say:kept", "--kokkos-tools-args=\"p q\"", "say:too"},
        {{"KOKKOS_TOOLS_LIBS", echo("a")}, {"KOKKOS_TOOLS_ARGS", "x"}});
    EXPECT_EQ(said(outcome, "a", {"init", "settings", "interface"}),
              "args host_script [p] [q]; [init 0, 2 left]; [kept]; [too]; finalize");
}

TEST(HostHandshake, ToolsThatAlreadyRunGetLateArguments) {
    EXPECT_THAT(said(play("mark:m init --kokkos-tools-args=p", echo("a")), "a"),
                HasSubstr("mark m; args host_script [p];"));
}

TEST(HostHandshake, HelpIsGivenAndLeftToTheProgramToActOn) {
    EXPECT_EQ(heard(play("init --kokkos-tools-help", echo("a")), "a"),
              "help program; [init 1, 0 left]");
    expect_one_message(play("init --kokkos-tools-help", ""), "--kokkos-tools-libs=");
}

TEST(HostHandshake, AMalformedFlagIsReportedAndLeft) {
    Outcome outcome = Sandbox().run(script("init --kokkos-tools-libs"));
    EXPECT_THAT(outcome.out, HasSubstr("init 0, 1 left"));
    expect_one_message(outcome, "--kokkos-tools-libs is ignored");
}

TEST(HostFence, OneFenceServesAllToolsThatWantItAndIsHiddenFromThem) {
    Outcome outcome = play("set_fence push:r for:k end_kernel:k pop create:s start:s "
                           "set_fence:NULL push:unfenced",
                           echo("a") + ";" + echo("b"));
    EXPECT_EQ(heard(outcome, "a"),
              "[fence 0]; push r; [fence 1020000]; for k 1020000 0; [fence 1020000]; "
              "end_for 1000000000000001; [fence 0]; pop; create s; start 101; push unfenced; pop");
}

TEST(HostFence, AThreadSafeToolGetsItsFencesToo) {
    EXPECT_EQ(heard(play("push:1 pop set_fence push:2 pop", echo("safe")), "safe"),
              "push 1; pop; [fence 0]; push 2; [fence 0]; pop");
}

TEST(HostFence, AToolMayDeclineFencesAndAskForOne) {
    for (const char *tool : {"a", "safe"})
        EXPECT_EQ(heard(play("set_fence push:r pop mark:please-fence", echo(tool),
                             {{"ECHO_FENCES", "0"}}),
                        tool),
                  "push r; pop; mark please-fence; [fence 7]");
}

TEST(HostFence, WithoutOneAKokkosToolGetsANoOpAndALapseToolIsToldWhenOneComes) {
    EXPECT_EQ(heard(play("mark:please-fence", echo("a")), "a"), "mark please-fence");
    EXPECT_THAT(said(play("mark:m set_fence set_fence:NULL", echo("safe")), "safe"),
                EndsWith("interface 1 -; args host_script; mark m; interface 1 fence; "
                         "interface 1 -; finalize"));
}
