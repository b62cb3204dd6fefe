#include "host/script.hpp"

TEST(HostEvents, EachToolGetsItsOwnIdsBack) {
    Outcome outcome = play("create:s start:s for:k reduce:r end_kernel:k end_kernel:r scan:c "
                           "end_kernel:c fence:f end_fence:f stop:s destroy:s",
                           echo("a") + ";" + echo("b") + ";" + echo("safe"));
    for (auto [tool, digit] : {std::pair{"a", '1'}, {"b", '2'}, {"safe", '3'}}) {
        std::string expected = "create s; start #01; for k 1020000 0; reduce r 1020000 0; "
                               "end_for #000000000000001; end_reduce #000000000000002; "
                               "scan c 1020000 0; end_scan #000000000000003; fence f 0 0; "
                               "end_fence #000000000000004; stop #01; destroy #01";
        std::replace(expected.begin(), expected.end(), '#', digit);
        EXPECT_EQ(heard(outcome, tool), expected);
    }
    EXPECT_EQ(outcome.err, "");
}

TEST(HostEvents, EndsGoToTheToolsInReverse) {
    EXPECT_THAT(play("push:r pop", echo("a") + ";" + echo("safe")).out,
                HasSubstr("a: push r\nsafe: push r\nsafe: pop\na: pop\n"));
}

TEST(HostEvents, AToolThatKnowsOnlyKokkosGetsThePlainForms) {
    Outcome outcome =
        play("category:c with:1 create:s with:1 push:r lap:3 pop pop with:1 mark:m "
             "with:1 range:x on:1 end_range:x on:0 counter:n time:t thread:io report reset",
             echo("a") + ";" + echo("safe"));
    EXPECT_EQ(heard(outcome, "a"), "[category 1]; create s; push r; push lap; pop; pop; mark m; "
                                   "create x; start 102; stop 102; destroy 102");
    EXPECT_EQ(heard(outcome, "safe"),
              "[category 1]; category 1 c ff112233; create s 1 src/solver/file.c:12; "
              "push r 1 src/solver/file.c:12; lap 3; pop; pop; mark m 1 src/solver/file.c:12; "
              "range x 1 src/solver/file.c:12; start 302; stop 302; destroy 302; counter n 0.5; "
              "time t 2.5; thread io; report; reset");
}

TEST(HostEvents, CategoriesAreNumberedFromOneByName) {
    EXPECT_EQ(heard(play("mark:m category:x category:y category:x", echo("safe")), "safe"),
              "mark m; category 1 x ff112233; [category 1]; category 2 y ff112233; [category 2]; "
              "[category 1]");
}

TEST(HostEvents, MemoryAndCopiesCarrySpacesCutToFit) {
    std::string space(70, 's');
    EXPECT_EQ(heard(play("allocate:" + space + " copy:to end_copy deallocate:Odd", echo("a")), "a"),
              "allocate " + space.substr(0, 63) + " " + space +
                  " 1 8; copy Cuda to 1 Host source 0 64; end_copy; deallocate Odd Odd 1 8");
}

TEST(HostEvents, AQueryIsAnsweredByAToolThatKnowsTheName) {
    EXPECT_EQ(said(play("query:known query:other", echo("a") + ";" + echo("safe")), "program"),
              "calls 42; calls 0");
    EXPECT_EQ(said(play("query:known", ""), "program"), "calls 0");
}

TEST(HostEvents, NullNamesAndHandlesAreHarmless) {
    Outcome outcome = play("start:none stop:none destroy:none end_range:none end_kernel:none "
                           "end_fence:none create:NULL push:NULL pop push:NULL pop mark:NULL "
                           "metadata:NULL allocate:NULL start:none",
                           echo("safe"));
    EXPECT_EQ(heard(outcome, "safe"),
              "create (unnamed); push (unnamed); pop; push (unnamed); pop; mark (unnamed); "
              "metadata (unnamed)=; allocate Host (unnamed) 0 0");
    EXPECT_EQ(outcome.err, "");
}

TEST(HostEvents, AStaleHandleGivesOneWarningAndSparesTheSlotsNextUser) {
    Outcome outcome = play("create:A destroy:A create:B start:A stop:A destroy:A start:B stop:B "
                           "destroy:B range:x end_range:x range:y end_range:x end_kernel:y",
                           echo("safe"));
    EXPECT_EQ(heard(outcome, "safe"), "create A; destroy 301; create B; start 302; stop 302; "
                                      "destroy 302; range x; start 303; stop 303; destroy 303; "
                                      "range y; start 304");
    expect_one_message(outcome, "destroyed");
}

TEST(HostEvents, SectionsKeepTheirIdsWhenManyOverlap) {
    std::string words, expected;
    for (const char *verb : {"create", "start", "stop"}) {
        for (int i = 1; i <= 200; i++) {
            words += std::string(verb) + ":" + std::to_string(i) + " ";
            expected += std::string(verb) + " " + std::to_string(*verb == 'c' ? i : 300 + i) + "; ";
        }
    }
    EXPECT_EQ(heard(play(words + "mark:end", echo("safe")), "safe"), expected + "mark end");
}

TEST(HostDepth, ItFollowsLapseProfiling) {
    const std::string words = "push:a push:b push:c depth pop pop pop depth";
    EXPECT_EQ(said(play(words, ""), "program"), "depth 0; depth 0");
    EXPECT_EQ(said(play(words, "", {{"LAPSE_PROFILING", "1"}}), "program"), "depth 3; depth 0");
    EXPECT_EQ(said(play(words, echo("a")), "program"), "depth 3; depth 0");
    EXPECT_EQ(play(words, echo("a"), {{"LAPSE_PROFILING", "0"}}).out,
              "program: depth 0\nprogram: depth 0\n");
}

TEST(HostDepth, EachThreadHasItsOwnAndANewThreadStartsAtZero) {
    EXPECT_EQ(said(play("push:a on:1 depth push:b lap:1 depth end:1 on:2 depth on:0 depth pop pop "
                        "depth",
                        echo("safe")),
                   "program"),
              "depth 0; depth 2; depth 0; depth 1; depth 0");
}

TEST(HostDepth, WithNoToolTheFlagDropsAtTheFirstCall) {
    Outcome outcome =
        play("listening mark:m listening create:s destroy:s destroy:s resume pop", "");
    EXPECT_EQ(said(outcome, "program"), "listening 3; listening 0");
    EXPECT_EQ(outcome.err, "");
}

TEST(HostShield, OnlyThreadSafeToolsGetSurplusEnds) {
    Outcome outcome = play("push:A pop pop end_copy push:B pop", echo("a") + ";" + echo("safe"));
    EXPECT_EQ(heard(outcome, "a"), "push A; pop; push B; pop");
    EXPECT_EQ(heard(outcome, "safe"), "push A; pop; pop; end_copy; push B; pop");
    expect_one_message(outcome, "with none open, after \"A\"");
}

TEST(HostShield, OnlyThreadSafeToolsGetEmptyKernelNames) {
    Outcome outcome = play("for: end_kernel:", echo("a") + ";" + echo("safe"));
    EXPECT_THAT(heard(outcome, "a"), StartsWith("for (unnamed) 1020000"));
    EXPECT_THAT(heard(outcome, "safe"), StartsWith("for  1020000"));
}

TEST(HostShield, OpenSpansAreClosedInnermostFirstBeforeFinalize) {
    for (const char *ending : {"", " finalize end_kernel:k end_copy pop"}) {
        Outcome outcome =
            play(std::string("push:r on:1 push:other on:0 copy:c for:k say:end") + ending,
                 echo("a") + ";" + echo("safe"));
        EXPECT_THAT(said(outcome, "a"),
                    EndsWith("[end]; end_for 1000000000000001; end_copy; pop; pop; finalize"));
        EXPECT_THAT(said(outcome, "safe"), EndsWith("[end]; finalize"));
    }
}

TEST(HostShield, AThreadsRegionsAreClosedWhenItEndsButItsKernelsMayEndElsewhere) {
    EXPECT_EQ(
        heard(play("push:main on:1 push:r for:k end:1 say:joined end_kernel:k pop", echo("a")),
              "a"),
        "push main; push r; for k 1020000 0; pop; [joined]; end_for 1000000000000001; pop");
}

TEST(HostEvents, AnInnermostToolHearsBeginsLastAndEndsFirstWhereverItIsListed) {
    for (const std::string &tools :
         {echo("safe") + ";" + echo("a"), echo("a") + ";" + echo("safe")}) {
        Outcome outcome =
            play("create:s start:s stop:s push:r pop", tools, {{"ECHO_INNERMOST", "1"}});
        EXPECT_THAT(outcome.out,
                    HasSubstr("a: start 101\nsafe: start 301\nsafe: stop 301\na: stop 101\n"
                              "a: push r\nsafe: push r\nsafe: pop\na: pop\n"));
    }
}
