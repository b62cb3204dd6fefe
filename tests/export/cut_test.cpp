// Merging ranks, and cutting by rank and time.
#include "made_trace.hpp"

#include <set>

using testing::ElementsAre;
using testing::HasSubstr;

namespace {

Words names_in(const Path &trace) {
    Words names;
    for (const Json &event : read_json(trace))
        if (event["ph"] == "X")
            names.push_back(event["name"]);
    return names;
}

// Rank 3 starts first, and each other 100 µs after the next.
void write_ranks(const Sandbox &box, const std::vector<int> &ranks = {0, 1, 2, 3}) {
    for (int rank : ranks)
        MadeTrace(rank, 4, 300 - 100 * rank).span("r" + std::to_string(rank), 1, 5).write(box);
}

} // namespace

TEST(Merge, GivesOneClockAndDistinctPids) {
    REQUIRE_PERFETTO();
    Sandbox box;
    write_ranks(box);
    for (const char *out : {"out.json", "out.pftrace"}) {
        Trace trace = sound_trace(exported(box, out));
        std::set<Json> pids;
        for (int rank = 0; rank < 4; rank++) {
            std::string number = std::to_string(rank);
            Json slice = named(trace.slices, "r" + number);
            EXPECT_EQ(slice["ts"], 301000 - 100000 * rank);
            EXPECT_THAT(slice["process"].get<std::string>(),
                        HasSubstr("(node" + number + ", pid 7)"));
            pids.insert(slice["pid"]);
        }
        EXPECT_EQ(pids.size(), 4);
    }
}

TEST(Merge, NamesMissingRanks) {
    Sandbox box;
    write_ranks(box, {0, 2});
    Outcome outcome = box.lapse({"export", "-o", "out.json"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "lapse: lapse-out has no trace of ranks 1,3\n");
    EXPECT_THAT(box.lapse({"export", "-o", "out.json", "-r", "2-9"}).err, HasSubstr("of rank 3\n"));
    outcome = box.lapse({"export", "-o", "none.json", "-r", "1"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_FALSE(exists(box.directory / "none.json"));
}

TEST(Cut, ByRankKeepsTheRunsClock) {
    Sandbox box;
    write_ranks(box);
    Path cut = exported(box, "cut.json", {"--rank", "2,0-0"});
    EXPECT_THAT(names_in(cut), ElementsAre("r0", "r2"));
    EXPECT_EQ(named(read_json(cut), "r2")["ts"], 101);
    EXPECT_THAT(names_in(exported(box, "again.json", {"--rank", "1-2", "cut.json"})),
                ElementsAre("r2"));
}

TEST(Cut, ByTimeClipsSpansAndKeepsTheirNesting) {
    REQUIRE_PERFETTO();
    Sandbox box;
    MadeTrace()
        .span("before", 3, 10)
        .counter("level", 11, 1)
        .counter("level", 12, 2)
        .span("across start", 20, 25)
        .span("within", 26, 28)
        .counter("level", 29, 3)
        .span("across end", 30, 50)
        .counter("level", 51, 4)
        .span("after", 52, 53)
        .async("apart", 5, 55)
        .span("inner", 2, 60)
        .span("outer", 1, 61)
        .write(box);
    Words window = {"--from", "20us", "--to", "0.00004"};
    for (const char *out : {"out.json", "out.pftrace"}) {
        Trace trace = sound_trace(exported(box, out, window));
        EXPECT_EQ(trace.slices.size(), 6);
        auto expect = [&](const char *name, const Json &parent, int begin, int end) {
            Json slice = named(trace.slices, name);
            EXPECT_EQ(slice["parent"], parent) << name;
            EXPECT_NEAR(slice["ts"], begin * 1000, 2) << name;
            EXPECT_NEAR(slice["dur"], (end - begin) * 1000, 4) << name;
        };
        expect("outer", nullptr, 20, 40);
        expect("inner", "outer", 20, 40);
        expect("across start", "inner", 20, 25);
        expect("within", "inner", 26, 28);
        expect("across end", "inner", 30, 40);
        expect("apart", nullptr, 20, 40);
        ASSERT_EQ(trace.counters.size(), 2);
        EXPECT_EQ(trace.counters[0]["ts"], 20000);
        EXPECT_EQ(trace.counters[0]["value"], 2);
    }
    EXPECT_THAT(read_file(exported(box, "out.folded", window)),
                HasSubstr("outer;inner;across end 10000\n"));
}

TEST(Cut, RefusesWhatMakesNoSense) {
    Sandbox box;
    write_ranks(box);
    const std::vector<std::pair<Words, std::string>> cases = {
        {{"--from", "1 day"}, "--from takes a time"},
        {{"--to", "-1"}, "--to takes a time"},
        {{"--to", "nan"}, "--to takes a time"},
        {{"--from", "2", "--to", "1"}, "--to must be later"},
        {{"--from", "3min"}, "runs from 0 to 305us"},
        {{"--rank", "3-1"}, "--rank takes"},
        {{"--rank", "1,"}, "--rank takes"},
        {{"--rank", ""}, "--rank takes"},
        {{"--format", "xml"}, "--format takes"},
        {{"-o", ""}, "name the output"},
    };
    for (auto [words, complaint] : cases) {
        words.insert(words.begin(), {"export", "-o", "out.json"});
        Outcome outcome = box.lapse(words);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(complaint));
    }
    EXPECT_EQ(box.files().size(), 4);
}
