// Debian's Kokkos 3.4 as the host. It reads KOKKOS_PROFILE_LIBRARY and --kokkos-tools-library.
#include "host/script.hpp"
#include "support/perfetto.hpp"

namespace {

class Kokkos : public testing::Test {
  protected:
    void SetUp() override {
#ifndef HAVE_KOKKOS
        GTEST_SKIP() << "this build has no Kokkos";
#endif
    }

    Outcome run(const std::string &program, const std::string &tools, Words arguments = {},
                Environment environment = {}) {
        std::filesystem::remove_all(box.directory / "lapse-out");
        arguments.insert(arguments.begin(), test_program(program));
        if (!tools.empty())
            environment["KOKKOS_PROFILE_LIBRARY"] = tools;
        Outcome outcome = box.run(arguments, environment);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(outcome.out, HasSubstr("sum 499500\n"));
        return outcome;
    }

    // The one profile, which must hold each of Kokkos's events once.
    Json sound_profile() {
        Json profile = read_json(box.file(".profile.json"));
        EXPECT_EQ(profile["complete"], true);
        EXPECT_EQ(named(profile["sections"], "section")["calls"], 3);
        for (auto [name, kind] : {std::pair{"step", "region"},
                                  {"fill", "parallel_for"},
                                  {"sum", "parallel_reduce"},
                                  {"prefix", "parallel_scan"}}) {
            EXPECT_EQ(named(profile["nodes"], name)["calls"], 3) << name;
            EXPECT_EQ(named(profile["nodes"], name)["kind"], kind);
        }
        EXPECT_EQ(named(profile["marks"], "done")["count"], 1);
        EXPECT_EQ(named(profile["memory"], "values")["peak_bytes"], 8000);
        EXPECT_THAT(box.files(".spool"), IsEmpty());
        return profile;
    }

    void expect_sound_trace() {
        Trace trace = sound_trace(box.file(".trace.json"));
        for (const char *name : {"step", "section", "fill", "sum", "prefix"})
            EXPECT_EQ(trace.all(name).size(), 3) << name;
    }

    static std::string parent_of(const Json &profile, const std::string &name) {
        return profile["nodes"][named(profile["nodes"], name)["parent"].get<size_t>()]["name"];
    }

    const std::string multi = tool_path("multi"), timer = tool_path("timer");
    Sandbox box;
};

} // namespace

TEST_F(Kokkos, TheTimerLoads) {
    EXPECT_THAT(run("kokkos_app", timer).err, HasSubstr("section"));
    EXPECT_EQ(parent_of(sound_profile(), "fill"), "step");
}

TEST_F(Kokkos, LapseRunGivesTheOldVariableOnlyToAKokkosThatNeedsIt) {
    if (SANITIZED || EMULATED)
        GTEST_SKIP() << "such a build's libraries cannot be preloaded";
    for (const char *program : {"kokkos_app", "kokkos_mixed"}) {
        std::filesystem::remove_all(box.directory / "lapse-out");
        Outcome outcome = box.lapse({"run", "-t", "timer", "sh", "-c", test_program(program)});
        EXPECT_THAT(outcome.err, Not(HasSubstr("given no tool")));
        sound_profile();
    }
    auto with = [&](const std::string &setting, const std::string &program) {
        return box.lapse({"run", "-t", "timer", "env", setting, test_program(program)});
    };
    EXPECT_EQ(with("KOKKOS_TOOLS_LIBS=mine.so", "newer_host").out, "- mine.so\n");
    EXPECT_THAT(with("KOKKOS_PROFILE_LIBRARY=mine.so", "newer_host").out, StartsWith("- /"));
    EXPECT_THAT(with("KOKKOS_TOOLS_LIBS=" + echo("a"), "kokkos_app").out,
                HasSubstr("a: push step"));
}

TEST_F(Kokkos, TheTraceLoads) {
    REQUIRE_PERFETTO();
    run("kokkos_app", tool_path("trace"));
    expect_sound_trace();
}

TEST_F(Kokkos, NvtxLoads) {
    if (!std::filesystem::exists(test_program("nvtx_recorder.so")))
        GTEST_SKIP() << "this build has no nvtx_tool, or not its tests";
    Outcome outcome = run("kokkos_app", tool_path("nvtx"), {},
                          {{"NVTX_INJECTION64_PATH", test_program("nvtx_recorder.so")}});
    EXPECT_EQ(
        occurrences(
            said(outcome, "nvtx", {"register"}),
            "push step; start section; push fill; pop; push sum; pop; push prefix; pop; end "),
        3);
    EXPECT_EQ(occurrences(outcome.out, "nvtx: push"), occurrences(outcome.out, "nvtx: pop"));
    EXPECT_EQ(outcome.err, "");
    expect_one_message(run("kokkos_app", tool_path("nvtx") + ";" + timer), "multi_tool.so first");
    Outcome off = run(
        "kokkos_app", tool_path("nvtx") + ";" + timer, {},
        {{"NVTX_INJECTION64_PATH", test_program("nvtx_recorder.so")}, {"LAPSE_PROFILING", "0"}});
    EXPECT_EQ(off.out + off.err, "sum 499500\n");
}

TEST_F(Kokkos, TheExamplePluginLoadsInBothHosts) {
    const std::string plugin = test_program("outline_tool.so");
    EXPECT_EQ(run("kokkos_app", plugin).err, "step\nstep\nstep\n3 regions\n");
    EXPECT_EQ(play("push:a push:b pop pop", plugin).err, "a\n  b\n2 regions\n");
}

TEST_F(Kokkos, MultiToolPassesOnExactlyWhatKokkosSends) {
    // The tool's place in the list differs, as a chaining tool needs it to.
    auto calls = [&](const std::string &tools) {
        return said(run("kokkos_app", tools, {"--kokkos-tools-args=x y"}), "a")
            .substr(sizeof "init 0");
    };
    std::string direct = calls(echo("a"));
    EXPECT_THAT(direct, HasSubstr("push step"));
    EXPECT_EQ(calls(multi + ";" + echo("a") + ";" + echo("b")), direct);
}

TEST_F(Kokkos, MultiToolRunsTheTimerAndTheTraceAtOnce) {
    REQUIRE_PERFETTO();
    Outcome outcome = run("kokkos_app", multi + ";" + timer + ";trace");
    EXPECT_THAT(outcome.err, Not(HasSubstr("ignores")));
    sound_profile();
    expect_sound_trace();
}

TEST_F(Kokkos, MultiToolFindsTheListInAFlagOrTheNewerVariable) {
    Outcome outcome = run("kokkos_app", "",
                          {"--kokkos-tools-library=" + multi + ";timer;" + echo("a"),
                           "--kokkos-tools-args=--table=no"});
    EXPECT_THAT(outcome.out, HasSubstr("[--table=no]"));
    EXPECT_THAT(outcome.err, Not(HasSubstr("section")));
    sound_profile();
    run("kokkos_app", multi, {}, {{"KOKKOS_TOOLS_LIBS", "timer"}});
    sound_profile();
}

TEST_F(Kokkos, MultiToolPassesOnTheRequestForHelp) {
    Outcome outcome = box.run({test_program("kokkos_app"), "--kokkos-tools-help"},
                              {{"KOKKOS_PROFILE_LIBRARY", multi + ";" + echo("a")}});
    EXPECT_THAT(said(outcome, "a"), EndsWith("help program; finalize"));
}

TEST_F(Kokkos, OurToolListedFirstSaysThatTheRestAreIgnored) {
    Outcome outcome = run("kokkos_app", timer + ";" + tool_path("trace"));
    EXPECT_EQ(occurrences(outcome.err, "lapse: Kokkos loads only the first tool"), 1);
    EXPECT_THAT(box.files(".trace.json"), IsEmpty());
}

TEST_F(Kokkos, AProgramThatAlsoCallsLiblapseGetsOneReportWithBoth) {
    for (const std::string &tools : {timer, multi + ";" + timer}) {
        for (bool by_flag : {false, true}) {
            for (const char *start : {"early", "late"}) {
                SCOPED_TRACE(tools + " " + start + (by_flag ? " by flag" : ""));
                Outcome outcome =
                    by_flag ? run("kokkos_mixed", "", {start, "--kokkos-tools-library=" + tools})
                            : run("kokkos_mixed", tools, {start});
                Json profile = sound_profile();
                EXPECT_EQ(parent_of(profile, "fill"), "lapse inside");
                EXPECT_EQ(parent_of(profile, "lapse inside"), "step");
                EXPECT_EQ(named(profile["nodes"], "lapse after")["calls"], 1);
                EXPECT_EQ(occurrences(outcome.err, "lapse after"), 1);
                EXPECT_EQ(occurrences(outcome.err, "lapse before"), *start == 'e');
            }
        }
    }
}

TEST_F(Kokkos, AForeignToolNeverHasTwoHosts) {
    for (const char *start : {"early", "late"}) {
        Outcome alone = run("kokkos_mixed", echo("a"), {start});
        Outcome both = run("kokkos_mixed", multi + ";" + echo("a"), {start});
        for (const Outcome &outcome : {alone, both}) {
            EXPECT_EQ(occurrences(outcome.out, "a: init"), 1);
            EXPECT_EQ(occurrences(outcome.out, "a: finalize"), 1);
            EXPECT_EQ(occurrences(outcome.out, "a: push step"), 3);
            EXPECT_THAT(outcome.out, EndsWith("a: finalize\n"));
        }
        expect_one_message(alone, "multi_tool.so first");
        EXPECT_EQ(occurrences(both.out, "a: push lapse inside"), 3);
        EXPECT_EQ(both.err, "");
    }
}

TEST_F(Kokkos, LiblapseSaysWhenKokkosIsGivenNoTool) {
    auto warnings = [&](const std::string &tools, const Words &arguments,
                        const Environment &environment) {
        return occurrences(run("kokkos_mixed", tools, arguments, environment).err,
                           "Kokkos is linked in but is given no tool");
    };
    for (const char *start : {"early", "late"}) {
        EXPECT_EQ(warnings("", {start}, {{"KOKKOS_TOOLS_LIBS", timer}}), 1);
        EXPECT_EQ(warnings("", {start}, {{"LAPSE_PROFILING", "1"}}), 1);
        EXPECT_EQ(warnings("", {start, "--kokkos-tools-libs=" + timer}, {}), 1);
        EXPECT_EQ(warnings("", {start}, {}), 0);
        EXPECT_EQ(warnings("", {start}, {{"KOKKOS_TOOLS_LIBS", timer}, {"LAPSE_PROFILING", "0"}}),
                  0);
        EXPECT_EQ(warnings("", {start, "--kokkos-tools-library=" + timer}, {}), 0);
        EXPECT_EQ(warnings(timer, {start}, {}), 0);
        // The cure that the message gives.
        EXPECT_EQ(warnings(multi, {start}, {{"LAPSE_PROFILING", "1"}}), 0);
        sound_profile();
    }
}
