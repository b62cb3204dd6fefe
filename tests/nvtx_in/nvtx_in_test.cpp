#include "host/script.hpp"

namespace {

Words annotated(const std::string &words, Words before = {}) {
    before.push_back(test_program("nvtx_script"));
    for (const std::string &word : split(words, ' '))
        before.push_back(word);
    return before;
}

Outcome injected(const Sandbox &box, const std::string &words, const std::string &tools) {
    Outcome outcome = box.run(annotated(words), {{"NVTX_INJECTION64_PATH", tool_path("nvtx_in")},
                                                 {"KOKKOS_TOOLS_LIBS", tools},
                                                 {"LAPSE_TABLE", "0"}});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome;
}

Json profile_of(const std::string &words) {
    Sandbox box;
    EXPECT_EQ(injected(box, words, "timer").err, "");
    return read_json(box.file(".profile.json"));
}

} // namespace

TEST(NvtxIn, RangesAndMarksReachAnyPlugin) {
    Outcome outcome = injected(Sandbox(), "push:a wide mark:m pop pop", echo("a"));
    EXPECT_EQ(heard(outcome, "a"), "push a; push aé日😀; mark m; pop; pop");
    EXPECT_EQ(outcome.err, "");
}

TEST(NvtxIn, DomainsPrefixTheirNamesAndNestInOneTree) {
    const std::string long_name(1000, 'x');
    Json profile =
        profile_of("push:step domain:lib push:solve pop registered:solve push:" + long_name +
                   " domain push:inner pop domain:lib pop pop domain pop");
    const Json &nodes = profile["nodes"];
    ASSERT_EQ(nodes.size(), 4) << nodes;
    EXPECT_EQ(named(nodes, "lib:solve")["calls"], 2);
    EXPECT_EQ(nodes[named(nodes, "lib:solve")["parent"].get<size_t>()]["name"], "step");
    EXPECT_EQ(nodes[named(nodes, "inner")["parent"].get<size_t>()]["name"], "lib:" + long_name);
}

TEST(NvtxIn, AStartedRangeMayEndOnAnotherThread) {
    Json profile = profile_of("start:load sleep end domain:io start:store sleep end_elsewhere");
    for (const char *name : {"load", "io:store"}) {
        EXPECT_EQ(named(profile["sections"], name)["calls"], 1);
        EXPECT_GE(named(profile["sections"], name)["total_s"], 0.019);
    }
}

TEST(NvtxIn, APopEndsTheRangeOfItsOwnDomain) {
    Json nodes = profile_of("push:x domain:B push:y domain:C push:z domain pop sleep domain:B pop "
                            "sleep domain:C pop")["nodes"];
    ASSERT_EQ(nodes.size(), 3) << nodes;
    for (const Json &node : nodes) {
        EXPECT_EQ(node["calls"], 1);
        EXPECT_EQ(node["unfinished"], 0);
    }
    EXPECT_GE(named(nodes, "B:y")["outlasting_s"], 0.019);
    EXPECT_GE(named(nodes, "C:z")["outlasting_s"], 0.019);
}

TEST(NvtxIn, ASurplusPopClosesNothing) {
    Outcome outcome = injected(Sandbox(), "pop push:x domain:B pop mark:m domain pop", echo("a"));
    EXPECT_EQ(heard(outcome, "a"), "push x; mark B:m; pop");
    expect_one_message(outcome, "pop is ignored");
}

TEST(NvtxIn, ThreadNamesAndCategoriesReachTheTrace) {
    Sandbox box;
    EXPECT_EQ(injected(box, "thread:boss worker:helper category:io push:read pop", "trace").err,
              "");
    Json events = read_json(box.file(".trace.json"));
    Words threads;
    for (const Json &event : events)
        if (event["name"] == "thread_name")
            threads.push_back(event["args"]["name"]);
    EXPECT_THAT(threads, AllOf(Contains("boss"), Contains("helper")));
    EXPECT_THAT(named(events, "read")["cat"].get<std::string>(), HasSubstr("io"));
}

TEST(NvtxIn, ItDoesNotLoopWithNvtxTool) {
    Outcome outcome = injected(Sandbox(), "push:a pop", "nvtx;" + echo("safe"));
    EXPECT_EQ(heard(outcome, "safe"), "push a; pop");
    outcome = play("push:a pop", "nvtx;" + echo("safe"),
                   {{"NVTX_INJECTION64_PATH", tool_path("nvtx_in")}});
    EXPECT_EQ(heard(outcome, "safe"), "push a; pop");
}

TEST(NvtxIn, LapseRunInjectsItUnlessAProfilerIsAttached) {
    Sandbox box;
    const Words command = annotated("push:step pop", {"run", "-t", "nvtx_in", "--"});
    EXPECT_THAT(box.lapse(command, {{"NVTX_INJECTION64_PATH", "/a/profiler.so"}}).err,
                HasSubstr("nothing was recorded"));
    EXPECT_THAT(box.lapse(command).err, HasSubstr("\nstep "));
}

TEST(NvtxIn, LapseRunSaysThatNvtxToolNeedsAProfiler) {
    const Words command = {"run", "-t", "nvtx", "--", "true"};
    expect_one_message(Sandbox().lapse(command), "needs an NVTX profiler");
    EXPECT_EQ(Sandbox().lapse(command, {{"NVTX_INJECTION64_PATH", "/a/profiler.so"}}).err, "");
}

TEST(NvtxIn, ItImpliesTheTimer) {
    EXPECT_THAT(
        Sandbox()
            .run(annotated("push:step pop"), {{"NVTX_INJECTION64_PATH", tool_path("nvtx_in")}})
            .err,
        HasSubstr("\nstep "));
}
