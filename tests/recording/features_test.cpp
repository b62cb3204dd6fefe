// The calls that only liblapse makes, and the trace's filters.
#include "recording.hpp"

using testing::ElementsAre;
using testing::HasSubstr;

TEST_P(LapseRecording, LapsShareANodeAndKeepTheirEndsAndSlowest) {
    std::string script = "push solve;";
    for (int lap = 100; lap < 130; lap++)
        script += "lap " + std::to_string(lap) + (lap == 115 ? "; sleep 20000; pop;" : "; pop;");
    play(script + "pop");
    Json laps = node("lap")["laps"];
    EXPECT_EQ(node("lap")["calls"], 30);
    EXPECT_EQ(laps["first"].front()[0], 100);
    EXPECT_EQ(laps["last"].back()[0], 129);
    EXPECT_THAT(laps["slowest"].dump(), HasSubstr("[115,"));
    EXPECT_EQ(spans("lap").at(29).args["iteration"], 129);
}

TEST_P(LapseRecording, RangesOfOneNameEachKeepTheirTime) {
    play("range 1 io; range 2 io; sleep 2000; 1 end_range 2; 1 end_range 1");
    Bounds total = between(0, 4);
    total += between(1, 3);
    EXPECT_EQ(section("io")["calls"], 2);
    EXPECT_THAT(section("io")["total_s"].get<double>(), Within(total));
    EXPECT_THAT(spans("io").at(1).length_s, Within(between(1, 3)));
}

TEST_P(LapseRecording, RangesOpenAtTheEndEachKeepTheirTime) {
    play("range 1 io; sleep 2000; range 2 io; 1 range 3 io; end_range 2; sleep 2000; finalize");
    Bounds total = between(0, 6);
    total += between(2, 4);
    total += between(3, 6);
    EXPECT_EQ(section("io")["unfinished"], 2);
    EXPECT_THAT(section("io")["total_s"].get<double>(), Within(total));
    EXPECT_EQ(spans("io").size(), 3);
}

TEST_P(LapseRecording, RangesMayEndInAnyOrder) {
    const size_t count = 600;
    std::string script;
    for (size_t i = 0; i < count; i++)
        script += "range " + std::to_string(i) + " io;";
    for (size_t i = 0; i < count; i++)
        script += "end_range " + std::to_string(i * 7 % count) + ";";
    play(script);
    std::vector<Span> traced = spans("io");
    ASSERT_EQ(traced.size(), count);
    Bounds total;
    for (size_t i = 0; i < count; i++) {
        total += between(i * 7 % count, count + i);
        EXPECT_THAT(traced[i * 7 % count].length_s, Within(between(i * 7 % count, count + i)));
    }
    EXPECT_THAT(section("io")["total_s"].get<double>(), Within(total));
}

TEST_P(LapseRecording, OddValuesSpoilNoOthers) {
    play("counter c nan; counter c 2; counter c 1; time_add t 1; time_add t nan; time_add t -1");
    expect_one_message("negative or not finite");
    EXPECT_EQ(named(profile()["counters"], "c")["min"], 1);
    EXPECT_EQ(named(profile()["counters"], "c")["max"], 2);
    EXPECT_EQ(named(profile()["added_times"], "t")["total_s"], 1);
}

TEST_P(LapseRecording, TheTraceGetsAttributesCountersAndNames) {
    REQUIRE_PERFETTO();
    play("thread_name driver; metadata mesh 512; push_with R io a.c 7; pop; push_with R io a.c 9; "
         "pop;"
         "push R; pop; counter residual 0.25; counter residual nan; time_add Step.one 1.5");
    Trace trace = sound_trace(sandbox.file(".trace.json"));
    EXPECT_EQ(trace.all("R").at(0)["thread"], "driver");
    EXPECT_EQ(trace.all("R").at(0)["category"], "io");
    EXPECT_EQ(spans("R").at(0).args,
              Json({{"kind", "region"}, {"argb", "#ff123456"}, {"file", "a.c"}, {"line", 7}}));
    EXPECT_EQ(spans("R").at(1).args["line"], 9);
    EXPECT_EQ(spans("R").at(2).args, Json::object());
    EXPECT_EQ(trace.counters.at(0)["value"], 0.25);
    EXPECT_EQ(spans("residual").at(1).args["value"], "nan");
    EXPECT_EQ(node("R")["calls"], 3);
    EXPECT_EQ(named(profile()["counters"], "residual")["count"], 2);
    EXPECT_EQ(named(profile()["added_times"], "Step.one")["total_s"], 1.5);
    EXPECT_EQ(named(profile()["metadata"], "mesh")["value"], "512");
}

TEST_P(LapseRecording, APauseDropsNewBeginsWithTheirEnds) {
    play("create 1 A; start 1; push R; pause; pause; start 1; push dropped; resume; push dropped; "
         "pop;"
         "resume; pop; stop 1; sleep 1000; pop; stop 1");
    expect_no_message();
    EXPECT_EQ(profile()["nodes"].size(), 1);
    EXPECT_EQ(section("A")["calls"], 1);
    EXPECT_THAT(section("A")["total_s"].get<double>(), Within(between(1, 15)));
    EXPECT_THAT(spans("R").at(0).length_s, Within(between(2, 14)));
}

TEST_P(LapseRecording, AResetKeepsOnlyWhatIsOpen) {
    play("create 1 A; create 2 idle; start 2; stop 2; start 1; stop 1; 1 push waits; push old; pop;"
         "start 1; mark m; sleep 5000; reset; sleep 1000; stop 1; finalize");
    EXPECT_EQ(profile()["sections"].size(), 1);
    EXPECT_EQ(section("A")["calls"], 1);
    for (const char *figure : {"total_s", "min_s", "median_s"})
        EXPECT_THAT(section("A")[figure].get<double>(), Within(between(12, 14)));
    EXPECT_EQ(profile()["nodes"].size(), 1);
    EXPECT_THAT(node("waits")["total_s"].get<double>(), Within(between(12, 15)));
    EXPECT_THAT(profile()["wall_s"].get<double>(), Within(between(12, 15)));
    EXPECT_TRUE(profile().value("marks", Json::array()).empty());
    EXPECT_EQ(spans("old").size(), 1);
    EXPECT_EQ(spans("lapse_reset").size(), 1);
}

TEST_P(LapseRecording, AProgramCanAskForFiguresSoFar) {
    play("create 1 A; start 1; sleep 1000; stop 1; query A; query B; report; start 1; stop 1");
    EXPECT_EQ(occurrences(outcome.err, "Lapse profile"), 2);
    EXPECT_THAT(outcome.err, HasSubstr("query 0 0 0.000000000"));
    size_t at = outcome.err.find("query 1 1 ");
    ASSERT_NE(at, std::string::npos) << outcome.err;
    EXPECT_THAT(std::stod(outcome.err.substr(at + 10)), Within(between(1, 3)));
    EXPECT_EQ(section("A")["calls"], 2);
}

TEST_P(LapseRecording, PercentilesLieWithinTwelvePercent) {
    std::string script = "create 1 A;";
    for (int call = 0; call < 101; call++)
        script += "start 1; sleep " + std::to_string(200 + call * call / 4) + "; stop 1;";
    play(script);
    std::vector<double> least;
    std::vector<double> most;
    for (size_t call = 0; call < 101; call++) {
        least.push_back(between(1 + 3 * call, 3 + 3 * call).least);
        most.push_back(between(1 + 3 * call, 3 + 3 * call).most);
    }
    std::sort(least.begin(), least.end());
    std::sort(most.begin(), most.end());
    EXPECT_THAT(section("A")["median_s"].get<double>(),
                Within({least[50] * 0.88, most[50] * 1.12}));
    EXPECT_THAT(section("A")["p99_s"].get<double>(), Within({least[99] * 0.88, most[99] * 1.12}));
}

namespace {

Words names_in(const Path &trace) {
    Words names;
    for (const Span &span : read_spans(trace))
        names.push_back(span.name);
    return names;
}

} // namespace

TEST_P(Recording, PatternsChooseWhatIsTraced) {
    play("create 1 halo_x; create 2 halo_y; push solve; push io; start 1; start 2; push a,b; pop;"
         "stop 2; stop 1; pop; mark solved; pop",
         {{"LAPSE_TRACE_INCLUDE", "solve*, halo_?,a\\,b"}, {"LAPSE_TRACE_EXCLUDE", "*_y"}});
    expect_no_message();
    EXPECT_THAT(names_in(sandbox.file(".trace.json")),
                ElementsAre("solve", "halo_x", "a,b", "solved"));
    EXPECT_EQ(profile()["nodes"].size(), 3) << "the timer sees everything";
}

TEST_P(Recording, AWindowTracesSomeOccurrencesAndAllInThem) {
    std::string script = "create 1 S;";
    for (char step = '1'; step <= '4'; step++)
        script += std::string("push step; 1 push w") + step +
                  "; 1 pop; start 1; stop 1; pop; mark m" + step + ";";
    play(script, {{"LAPSE_TRACE_WINDOW", "step:2-3"}});
    expect_no_message();
    EXPECT_THAT(names_in(sandbox.file(".trace.json")),
                ElementsAre("step", "w2", "S", "m2", "step", "w3", "S"));
}

TEST_P(Recording, AWindowThatNeverOpensIsReported) {
    play("push step; pop", {{"LAPSE_TRACE_WINDOW", "stpe:1-2"}});
    EXPECT_THAT(outcome.err, HasSubstr("\"stpe\" came 0 times"));
}

TEST_P(LapseRecording, AScopesEndClosesItsOwnRegionOnAnyThread) {
    play("scope 1 first; scope 2 second; sleep 1000; end_scope 1; sleep 20000; 1 end_scope 2");
    expect_no_message();
    EXPECT_LE(profile()["uninstrumented_max_s"], profile()["wall_s"].get<double>() - 0.0199);
    for (auto [name, first, last] : {std::tuple{"first", 0, 3}, {"second", 1, 5}}) {
        EXPECT_THAT(node(name)["total_s"].get<double>(), Within(between(first, last))) << name;
        EXPECT_THAT(spans(name).at(0).length_s, Within(between(first, last))) << name;
    }
}
