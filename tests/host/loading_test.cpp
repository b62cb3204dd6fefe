#include "host/script.hpp"

namespace fs = std::filesystem;

TEST(HostLoading, BlanksEmptyEntriesAndRepeatsGiveEachToolOnce) {
    Outcome outcome = play("mark:m", "; " + echo("a") + " ;;\t" + echo("b") + ";" +
                                         test_program("../programs/echo_a.so") + ";");
    for (const char *line : {"a: init 0 ", "b: init 1 ", "a: mark", "b: mark", "a: finalize"})
        EXPECT_EQ(occurrences(outcome.out, line), 1) << line;
    EXPECT_EQ(occurrences(outcome.out, "init"), 2);
    EXPECT_EQ(outcome.err, "");
}

TEST(HostLoading, AToolThatCannotBeUsedIsReportedWithTheReasonAndTheRestRun) {
    const std::pair<std::string, std::string> cases[] = {
        {"/no/such/tool.so", "No such file"},
        {"no_such_name", "No such file"},
        {SOURCE_DIR "/LICENSE", "invalid ELF header"},
        {test_program("unresolved_tool.so"), "function_that_exists_nowhere"},
        {test_program("hookless_tool.so"), "exports no hook"}};
    for (const auto &[path, reason] : cases) {
        Outcome outcome = play("mark:m", path + ";" + echo("a"));
        expect_one_message(outcome, path);
        EXPECT_THAT(outcome.err, HasSubstr(reason));
        EXPECT_EQ(heard(outcome, "a"), "mark m");
    }
}

TEST(HostLoading, ARelativePathStartsWhereTheProgramDid) {
    Sandbox box;
    fs::copy_file(echo("safe"), box.directory / "mine.so");
    Outcome outcome = box.run(script("chdir:/ mark:m"), {{"KOKKOS_TOOLS_LIBS", "./mine.so"}});
    EXPECT_THAT(said(outcome, "safe"),
                StartsWith("attach " + fs::canonical(box.directory).string() + ";"));
    EXPECT_EQ(heard(outcome, "safe"), "mark m");
}

TEST(HostLoading, ShortNamesAreFoundBesideTheLibraryWhereverItIs) {
    Sandbox box;
    fs::create_directories(box.directory / "moved/lapse");
    fs::copy_file(BUILD_DIR "/lib/liblapse.so", box.directory / "moved/liblapse.so.0");
    fs::copy_file(echo("a"), box.directory / "moved/lapse/mine_tool.so");
    for (const char *name : {"mine", "mine_tool", "mine_tool.so"}) {
        Outcome outcome = box.run(script("chdir:/ mark:m"),
                                  {{"KOKKOS_TOOLS_LIBS", name}, {"LD_LIBRARY_PATH", "moved"}});
        EXPECT_EQ(heard(outcome, "a"), "mark m") << outcome.err;
    }
}

TEST(HostLoading, OtherBareNamesUseTheLoadersPath) {
    EXPECT_EQ(
        heard(play("mark:m", "echo_a.so", {{"LD_LIBRARY_PATH", BUILD_DIR "/tests/programs"}}), "a"),
        "mark m");
}

TEST(HostLoading, FifteenToolsRunAndTheNextIsReported) {
    Sandbox box;
    std::string list;
    for (int i = 1; i <= 16; i++) {
        fs::copy_file(echo("safe"), box.directory / (std::to_string(i) + ".so"));
        list += "./" + std::to_string(i) + ".so;";
    }
    Outcome outcome = box.run(script("create:s start:s stop:s push:r pop push:r pop destroy:s"),
                              {{"KOKKOS_TOOLS_LIBS", list}});
    for (const char *line : {"start 301", "stop 301", "destroy 301"})
        EXPECT_EQ(occurrences(outcome.out, line), 15) << line;
    EXPECT_EQ(occurrences(outcome.out, "push r"), 30);
    EXPECT_EQ(occurrences(outcome.out, "pop"), 30);
    expect_one_message(outcome, "./16.so");
}

TEST(HostLoading, AFlagBeatsTheVariableWhichBeatsTheOlderOneWhichBeatsTheFile) {
    Sandbox box;
    box.write("lapse.conf", "KOKKOS_TOOLS_LIBS = " + echo("a"));
    Environment environment = {{"LAPSE_CONFIG", "lapse.conf"}};
    auto marks = [&](const std::string &flag) {
        Words lines = split(box.run(script("init " + flag + "mark:m"), environment).out, '\n');
        std::string who;
        for (const std::string &line : lines)
            who += Value(line, EndsWith("mark m")) ? line.substr(0, line.find(':')) : "";
        return who;
    };
    EXPECT_EQ(marks(""), "a");
    environment["KOKKOS_PROFILE_LIBRARY"] = echo("b");
    EXPECT_EQ(marks(""), "b");
    environment["KOKKOS_TOOLS_LIBS"] = echo("safe");
    EXPECT_EQ(marks(""), "safe");
    EXPECT_EQ(
        marks("--kokkos-tools-libs=" + echo("b") + " --kokkos-tools-library=" + echo("a") + " "),
        "a");
}

TEST(HostLoading, InitMayComeAfterOtherCalls) {
    Outcome outcome =
        play("category:c with:1 create:s create:unused init --kokkos-tools-libs=" + echo("safe") +
                 " start:s stop:s destroy:s destroy:unused",
             "");
    EXPECT_EQ(heard(outcome, "safe"), "[category 1]; category 1 c ff112233; [init 0, 4 left]; "
                                      "create s 1 src/solver/file.c:12; start 301; stop 301; "
                                      "destroy 301");
    EXPECT_EQ(outcome.err, "");
}

TEST(HostLoading, ALateFlagEndsTheToolsThatItDoesNotListAndKeepsTheOthers) {
    Outcome outcome =
        play("push:r init --kokkos-tools-libs=" + echo("b") + ";" + echo("safe") + " pop mark:m",
             echo("a") + ";" + echo("b"));
    EXPECT_THAT(said(outcome, "a"), EndsWith("push r; pop; finalize; [init 0, 2 left]"));
    EXPECT_THAT(said(outcome, "b"), EndsWith("push r; [init 0, 2 left]; pop; mark m; finalize"));
    EXPECT_EQ(heard(outcome, "safe"), "[init 0, 2 left]; mark m");
}

TEST(HostLoading, AChainedToolIsLeftToTheToolThatLoadedIt) {
    Outcome outcome = play("for:1 end_kernel:1 for:2 end_kernel:2 mark:m",
                           echo("b") + ";;" + test_program("chain_tool.so") + ";" + echo("a") +
                               ";" + echo("safe"));
    EXPECT_EQ(said(outcome, "a"),
              "init 2 20211015 0 -; for 1 1020000 0; end_for 1000000000000001; finalize");
    EXPECT_EQ(said(outcome, "chain"), "interface 1");
    for (const char *tool : {"b", "safe"})
        EXPECT_THAT(heard(outcome, tool), AllOf(HasSubstr("for 2"), HasSubstr("mark m")));
}

TEST(HostLoading, APreloadedToolIsNotTakenForAChainedOne) {
    if (SANITIZED || EMULATED)
        GTEST_SKIP() << "a sanitizer or emulator must come first in LD_PRELOAD";
    EXPECT_EQ(heard(play("mark:m", echo("a") + ";" + echo("b"), {{"LD_PRELOAD", echo("b")}}), "b"),
              "mark m");
}

TEST(HostLoading, TheFirstCallNeedsNoLoaderSoAConstructorMayWaitForIt) {
    for (Environment environment :
         {Environment{{"KOKKOS_TOOLS_LIBS", echo("a") + ";no_such_tool;trace;timer"}},
          Environment{{"LAPSE_PROFILING", "1"}}, Environment{{"LAPSE_CONFIG", "lapse.conf"}}}) {
        Sandbox box;
        box.write("lapse.conf", "KOKKOS_TOOLS_LIBS = timer");
        environment["CONSTRUCTOR_JOINS"] = "1";
        Outcome outcome = box.run(
            {test_program("host_opener"), test_program("host_constructor.so")}, environment);
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        Json nodes = read_json(box.file(".profile.json"))["nodes"];
        for (const char *name : {"worker", "constructor", "destructor"})
            EXPECT_EQ(named(nodes, name)["calls"], 1) << name;
    }
}

TEST(HostLoading, AConstructorMayCallWhileAnotherThreadWaitsToOpenTheTools) {
    Outcome outcome =
        Sandbox().run({test_program("host_opener"), test_program("host_constructor.so"), echo("a")},
                      {{"KOKKOS_TOOLS_LIBS", echo("b")}});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    for (const char *line : {"a: init", "a: push worker", "a: push constructor"})
        EXPECT_EQ(occurrences(outcome.out, line), 1) << line;
    EXPECT_EQ(said(outcome, "b"), "");
}

TEST(HostLoading, AProgramThatMakesNoCallStillRunsTheToolsThatAttach) {
    Outcome outcome = play("say:only", echo("a") + ";" + echo("safe"));
    EXPECT_EQ(said(outcome, "a"), "[only]");
    EXPECT_EQ(said(outcome, "safe", {"attach", "settings", "interface", "args"}),
              "[only]; init 1 20211015 0 -; finalize");
    EXPECT_EQ(outcome.err, "");
}

TEST(HostLoading, AToolMayUseTheLoaderWhileAConstructorCallsLapse) {
    SKIP_IF_EMULATED("the kernel shows the emulator's system calls");
    for (const char *hook : {"init", "push", "finalize"}) {
        Outcome outcome = Sandbox().run(
            {test_program("host_loader_race"), test_program("loader_race_LIBRARY.so")},
            {{"KOKKOS_TOOLS_LIBS", echo("safe") + ";" + test_program("loader_race_TOOL.so")},
             {"LOADER_HOOK", hook}});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_EQ(occurrences(outcome.out, "safe: push constructor"), *hook != 'f') << hook;
        EXPECT_EQ(occurrences(outcome.out, "safe: push"), occurrences(outcome.out, "safe: pop"));
    }
}

TEST(HostLoading, ToolsThatShareTheirHooksGetEachEventOnceAndOutliveEachOther) {
    const std::string twin = test_program("twin_tool.so");
    Outcome outcome = play("create:s category:c start:s report init --kokkos-tools-libs=" + twin +
                               " stop:s push:r pop",
                           echo("safe") + ";" + twin);
    EXPECT_EQ(said(outcome, "safe", {"attach", "settings"}),
              "init 0 20211015 0 -; interface 1 -; args host_script; init 1 20211015 0 -; args "
              "host_script; create s; "
              "category 1 c ff112233; [category 1]; start 301; report; finalize; [init 0, 3 left]; "
              "stop 301; push r; pop");
    EXPECT_THAT(outcome.out, EndsWith("twin: finalize\n"));
}

TEST(HostLoading, NothingIsWrittenToAStandardErrorThatWasClosed) {
    SKIP_IF_EMULATED("the shell cannot start the program");
    for (const char *way : {"fopen", "cloexec", "later"}) {
        Sandbox box;
        Outcome outcome =
            box.run({"sh", "-c", "exec \"$@\" 2>&-", "sh", test_program("host_late_load"),
                     Path(BUILD_DIR) / "lib/liblapse.so", way},
                    {{"KOKKOS_TOOLS_LIBS", "no_such_tool"}});
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(read_file(box.directory / "data"), "descriptor 2") << way;
    }
}

TEST(HostLoading, UnderLapseRunNorToAFileOfAPlainOpen) {
    SKIP_IF_EMULATED("nothing is preloaded");
    SKIP_IF_SANITIZED("nothing is preloaded");
    Sandbox box;
    Outcome outcome =
        box.lapse({"run", "sh", "-c", "exec \"$@\" 2>&-", "sh", test_program("host_late_load"),
                   Path(BUILD_DIR) / "lib/liblapse.so", "open"});
    EXPECT_THAT(outcome.err, HasSubstr("mark"));
    EXPECT_EQ(read_file(box.directory / "data"), "descriptor 2");
}

TEST(HostLoading, CommonSlipsInTheListGetTheirCure) {
    for (const char *list : {"timer,trace", "timer:trace", "timer trace"})
        expect_one_message(play("mark:m", list), "separate tools with ';'");
    expect_one_message(Sandbox().run(script("init --kokkos-tools-lib=timer")),
                       "mean --kokkos-tools-libs? Write");
    Sandbox box;
    fs::copy_file(echo("a"), box.directory / "plug.so");
    expect_one_message(box.run(script("chdir:/ mark:m"), {{"KOKKOS_TOOLS_LIBS", "plug.so"}}),
                       "write ./plug.so");
}
