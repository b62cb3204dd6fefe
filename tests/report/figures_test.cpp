// What a spool's tallies come to.
#include "report/busy_spool.hpp"

#include <random>

using testing::ElementsAre;

TEST(Figures, HaveTheContractsShape) {
    Sandbox box;
    MadeSpool spool;
    spool.section("solve", {300 * MS, 400 * MS, 200 * MS});
    spool.region("inner", {500 * MS}, spool.region("step", {400 * MS, 300 * MS}));
    spool.write(box);
    Json profile = report_of(box);
    Json expected = R"({"format": "lapse-profile", "version": 1, "complete": true, "wall_s": 1,
        "sections": [{"name": "solve", "calls": 3, "total_s": 0.9, "min_s": 0.2, "max_s": 0.4,
                      "unfinished": 0, "unmatched": 0}],
        "nodes": [{"name": "step", "kind": "region", "parent": null, "calls": 2, "total_s": 0.7,
                   "self_s": 0.2, "unfinished": 0},
                  {"name": "inner", "parent": 0, "self_s": 0.5}],
        "process": {"start_unix_ns": "1700000000123456789", "state": "finished"}})"_json.flatten();
    for (const auto &[pointer, value] : expected.items())
        EXPECT_EQ(profile.at(Json::json_pointer(pointer)), value) << pointer;
}

TEST(Figures, CloseWhatIsOpenAtTheLastKnownTick) {
    Sandbox box;
    MadeSpool spool;
    spool.kill(START + 100 * MS);
    spool_tally recursive = MadeSpool::open_since(START + 200 * MS, {50 * MS});
    recursive.open = 3;
    recursive.calls += 2;
    spool.count_section(spool.name("solve", KIND_SECTION), recursive);
    spool.values("latest", KIND_MARK, {0}, 1, START + 500 * MS);
    spool.write(box);
    Json profile = report_of(box);
    Json solve = named(profile["sections"], "solve");
    EXPECT_EQ(profile["complete"], false);
    EXPECT_EQ(profile["wall_s"], 0.5);
    EXPECT_EQ(solve["calls"], 4);
    EXPECT_EQ(solve["unfinished"], 3);
    EXPECT_EQ(solve["total_s"], 0.35);
    EXPECT_EQ(solve["max_s"], 0.3);
    EXPECT_EQ(profile["threads"][0]["open"][0]["age_s"], 0.3);
    Words line = line_of(output_of(box, {"report"}), "solve");
    EXPECT_THAT(Words(line.begin(), line.begin() + 5),
                ElementsAre("solve", "4", ">=350ms", "70.0%", "175ms"));
}

TEST(Figures, AfterAResetKeepOnlyWhatIsOpenAndItsAncestors) {
    Sandbox box;
    MadeSpool spool;
    spool.header.epoch = 1;
    spool.header.epoch_tick = START + 600 * MS;
    spool.section("before", {MS, MS});
    spool.values("mark", KIND_MARK, {0});
    spool.region("gone", {MS});
    spool.count_node(spool.node("still", spool.node("above")),
                     MadeSpool::open_since(START, {9 * MS, 9 * MS}));
    spool.write(box);
    Json profile = report_of(box);
    EXPECT_EQ(profile["wall_s"], 0.4);
    EXPECT_EQ(profile["sections"].size() + profile["marks"].size(), 0U);
    EXPECT_EQ(profile["nodes"].size(), 2U);
    EXPECT_EQ(named(profile["nodes"], "above")["self_s"], 0);
    EXPECT_EQ(named(profile["nodes"], "still")["calls"], 1);
    EXPECT_EQ(named(profile["nodes"], "still")["total_s"], 0.4);
}

TEST(Figures, MergeByTextAndKind) {
    Sandbox box;
    MadeSpool spool;
    spool.region("child", {MS}, spool.region("a", {2 * MS}));
    spool.region("child", {MS}, spool.region("a", {3 * MS}));
    spool.region("a", {MS}, 0, KIND_FENCE);
    spool.write(box);
    Json nodes = report_of(box)["nodes"];
    EXPECT_EQ(nodes.size(), 3U);
    EXPECT_EQ(nodes[0]["total_s"], 0.005);
    EXPECT_EQ(named(nodes, "child")["calls"], 2);
}

TEST(Figures, CountARecursiveNameOnceWhenFlat) {
    Sandbox box;
    MadeSpool spool;
    spool.region("a", {100 * MS}, spool.region("b", {300 * MS}, spool.region("a", {400 * MS})));
    spool.region("a", {50 * MS}, spool.region("c", {60 * MS}));
    spool.write(box);
    EXPECT_THAT(line_of(output_of(box, {"report", "--flat"}), "a "),
                ElementsAre("a", "3", "450ms", "45.0%", "250ms", "225ms"));
}

TEST(Figures, KeepQuantilesWithinEightPercentOverRanksWithDifferentClocks) {
    Sandbox box;
    std::mt19937_64 random(1);
    std::map<std::string, std::vector<double>> truth;
    for (int rank = 0; rank < 3; rank++) {
        MadeSpool spool(rank, 3);
        spool.header.ns_per_tick = 0.31 + 0.17 * rank;
        for (int section = 0; section < 150; section++) {
            std::lognormal_distribution<double> lengths(5 + section * 0.11,
                                                        section % 3 * 0.5 + 0.1);
            Ticks intervals;
            for (int call = 0; call < 101; call++) {
                intervals.push_back(static_cast<uint64_t>(lengths(random)) + 50);
                truth[std::to_string(section)].push_back(static_cast<double>(intervals.back()) *
                                                         spool.header.ns_per_tick * 1e-9);
            }
            spool.section(std::to_string(section), intervals);
        }
        Path path = spool.write(box, "spools");
        box.write(std::to_string(rank) + ".profile.json", report_of(box, {path}).dump());
    }
    Json sections = report_of(box, {"."})["sections"];
    ASSERT_EQ(sections.size(), truth.size());
    for (const Json &section : sections) {
        std::vector<double> &lengths = truth[section["name"]];
        std::sort(lengths.begin(), lengths.end());
        EXPECT_NEAR(section["median_s"].get<double>() / lengths[151], 1, 0.08);
        EXPECT_NEAR(section["p99_s"].get<double>() / lengths[299], 1, 0.08);
    }
}

TEST(Figures, HoldLapsMemoryCountersAndMetadata) {
    Sandbox box;
    MadeSpool spool = busy_spool();
    spool.metadata("mesh", "128^3");
    spool.write(box);
    Json profile = report_of(box);
    Json laps = named(profile["nodes"], "lap")["laps"];
    EXPECT_EQ(laps["first"][0], "[0, 0.01, 0]"_json);
    EXPECT_EQ(laps["last"][0], "[12, 0.015, 0]"_json);
    EXPECT_EQ(laps["last"][7], "[19, 0.015, 0]"_json);
    EXPECT_EQ(laps["slowest"][0], "[9, 0.04, 0]"_json);
    EXPECT_EQ(profile["memory"], R"([
        {"name": "Host", "kind": "space", "parent": null, "peak_bytes": 4096},
        {"name": "freed", "kind": "label", "parent": 0, "peak_bytes": 3072},
        {"name": "kept", "kind": "label", "parent": 0, "peak_bytes": 1024}])"_json);
    EXPECT_EQ(profile["counters"][0],
              R"({"name": "residual", "count": 3, "sum": 12, "min": 1, "max": 7, "last": 1})"_json);
    EXPECT_EQ(profile["metadata"], R"([{"name": "mesh", "value": "128^3"}])"_json);
    EXPECT_EQ(named(profile["sections"], "solve")["threads"], "[[0, 3, 0.6], [1, 1, 0.2]]"_json);
}

TEST(Figures, SurviveTheJsonInAnyLayout) {
    for (int ranks : {1, 3}) {
        Sandbox box;
        for (int rank = 0; rank < ranks; rank++)
            busy_spool(rank, ranks).write(box);
        Json profile = report_of(box);
        box.write("sorted.json", profile.dump(2));
        EXPECT_EQ(report_of(box, {"sorted.json"}), profile);
        EXPECT_EQ(output_of(box, {"report", "--all", "sorted.json"}),
                  output_of(box, {"report", "--all"}));
    }
}

TEST(InProgram, ADeepTreeNeedsNoStack) {
    Sandbox box;
    MadeSpool spool;
    for (uint32_t depth = 0; depth < 4096; depth++)
        spool.count_node(spool.node("level", depth), MadeSpool::open_since(START + depth));
    Outcome outcome = box.run({test_program("report_in_program"), spool.write(box)});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(Json::parse(outcome.out)["nodes"][4095]["parent"], 4094);
}

TEST(InProgram, AFailedAllocationGivesNoResultRatherThanAWrongOne) {
    Sandbox box;
    Outcome outcome =
        box.run({test_program("report_in_program"), busy_spool().write(box), "--starve"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_GT(Json::parse(outcome.out)["refused"], 100);
    EXPECT_EQ(Json::parse(outcome.out)["wrong"], 0);
}

TEST(InProgram, AQueryFillsNoMoreThanTheCallersStruct) {
    Sandbox box;
    Path path = busy_spool().write(box);
    EXPECT_EQ(box.run({test_program("report_in_program"), path, "solve"}).out,
              "4 0.8 0.2 0.1 0.3 -1\n");
    EXPECT_EQ(box.run({test_program("report_in_program"), path, "absent"}).out, "");
}
