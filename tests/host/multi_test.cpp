#include "host/script.hpp"

namespace {

Outcome under_multi(const std::string &tools, Environment environment = {}, Words arguments = {}) {
    environment["KOKKOS_TOOLS_LIBS"] = tool_path("multi") + ";" + tools;
    arguments.insert(arguments.begin(), {test_program("host_every_hook"), tool_path("multi")});
    Outcome outcome = Sandbox().run(arguments, environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
}

} // namespace

TEST(MultiTool, EveryHookReachesEachToolOnce) {
    Outcome outcome = under_multi(echo("a") + ";" + echo("safe"), {{"ECHO_FENCES", "0"}});
    EXPECT_EQ(said(outcome, "a"),
              "init 1 20240906 0 -; settings 1 1; interface 1 fence; [fencing 0]; "
              "args multi_tool.so; args multi_tool.so; metadata key=value; mark mark; push region; "
              "for for 0 0; "
              "end_for 1000000000000001; reduce reduce 0 0; end_reduce 1000000000000002; "
              "scan scan 0 0; end_scan 1000000000000003; fence fence 0 0; "
              "end_fence 1000000000000004; pop; allocate " +
                  std::string(63, 'x') +
                  " view 1 8; copy Host to 1 Host from 1 8; end_copy; modify dual 1 0; "
                  "sync dual 1 1; deallocate Host view 1 8; create first; start 101; stop 101; "
                  "destroy 101; create second; start 102; stop 102; destroy 102; finalize; "
                  "[finalized]");
    // One more each for its attach, and for the fence that comes after its init.
    EXPECT_EQ(occurrences(outcome.out, "safe: "), occurrences(outcome.out, "\na: ") + 1 + 2);
    expect_one_message(outcome, "destroyed");
}

TEST(MultiTool, AToolForKokkosSeesTheFencesThatAreMadeForIt) {
    Outcome outcome = under_multi(echo("a") + ";" + echo("safe"));
    EXPECT_THAT(
        heard(outcome, "a"),
        HasSubstr("mark mark; [fence 0]; fence Kokkos::Tools::invoke_kokkosp_callback: Kokkos "
                  "Profile Tool Fence 0 0; end_fence 1000000000000001; push region"));
    EXPECT_THAT(heard(outcome, "safe"), HasSubstr("[fence 0]; for for 0 0; [fence 0]; end_for"));
}

TEST(MultiTool, ArgumentsArriveAsKokkosSendsThem) {
    Outcome outcome = under_multi(echo("a"), {{"KOKKOS_TOOLS_ARGS", "z"}}, {"x", "y"});
    EXPECT_EQ(occurrences(outcome.out, "a: args multi_tool.so [x] [y]\n"), 2);
    EXPECT_EQ(occurrences(outcome.out, "a: args"), 2);
}

TEST(MultiTool, KokkosFindsTuningHooksOnlyIfAToolHasThem) {
    EXPECT_THAT(heard(under_multi(echo("a") + ";" + echo("b")), "b"),
                HasSubstr("[tuning]; context 5"));
    EXPECT_THAT(under_multi(echo("a")).out, Not(HasSubstr("tuning")));
}

TEST(MultiTool, WithNothingAfterItItSaysSo) {
    expect_one_message(under_multi(""), "no tools to run");
}

TEST(MultiTool, UnderLiblapseItStepsAside) {
    for (const std::string &multi : {tool_path("multi"), std::string("multi")}) {
        Outcome outcome = play("push:r pop", multi + ";" + echo("a"));
        EXPECT_EQ(heard(outcome, "a"), "push r; pop");
        EXPECT_EQ(outcome.err, "");
    }
}
