// Figures that stand side by side agree with each other.
#include "report/made_spool.hpp"

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Agreement, AnOpenLapThatCountsInTheMeanCanBeTheSlowest) {
    Sandbox box;
    MadeSpool spool;
    spool.kill(START + 110 * MS);
    uint32_t step = spool.node("step");
    spool.count_node(step, MadeSpool::open_since(START));
    spool_laps series{};
    series.thread = 1;
    series.node = spool.node("lap", step, KIND_LAP);
    series.count = series.open_iteration = 1;
    series.first[0] = series.last[0] = series.slowest[0] = {0, 10 * MS};
    spool.count_node(series.node, MadeSpool::open_since(START + 10 * MS, {10 * MS}));
    spool.add(RECORD_LAPS, series);
    spool.write(box);
    box.write("saved.json", report_of(box).dump());
    for (const char *path : {"lapse-out", "saved.json"}) {
        std::string table = output_of(box, {"report", path});
        EXPECT_THAT(line_of(table.substr(table.find("Laps of")), "step"),
                    ElementsAre("step", "2", ">=110ms", "55.0ms", "10.0ms", "10.0ms", ">=100ms",
                                "(lap", "1)"));
    }
}

TEST(Agreement, OverheadAndItsShareAreOfOneTime) {
    Sandbox box;
    MadeSpool spool;
    spool.header.slow_ticks = 250 * MS;
    spool.values("start", KIND_MARK, {0});
    spool.write(box);
    EXPECT_EQ(report_of(box)["overhead_share"], 0.25);
    EXPECT_THAT(output_of(box, {"report"}), HasSubstr("about 250ms, 25.0% of wall time."));
    spool.text(RECORD_THREAD, 2, "worker");
    spool.section("solve", {MS}, 1);
    spool.section("solve", {MS}, 2);
    spool.write(box);
    EXPECT_THAT(output_of(box, {"report"}),
                HasSubstr("about 125ms, 12.5% of wall time on the busiest thread."));
}

TEST(Agreement, TheTimeOfRowsLeftOutCountsOnce) {
    Sandbox box;
    MadeSpool spool;
    for (int group = 0; group < 16; group++)
        spool.values("large" + std::to_string(group), KIND_ADDED_TIME, {0.05});
    spool.values("small.a", KIND_ADDED_TIME, {0.001});
    spool.values("small.b", KIND_ADDED_TIME, {0.002});
    spool.write(box);
    EXPECT_THAT(output_of(box, {"report"}), HasSubstr("... and 3 more, 3.00ms in all"));
}

TEST(Agreement, ASpacesLabelsAreThoseOfTheProcessWithTheHighestPeak) {
    Sandbox box;
    for (uint64_t bytes : {2000, 3000, 1000}) {
        MadeSpool spool;
        spool.header.process.pid = static_cast<int32_t>(bytes % 2900);
        uint32_t host = spool.name("Host", KIND_SPACE);
        uint32_t label = spool.name(std::to_string(bytes), KIND_LABEL);
        spool.add(RECORD_SPACE, spool_bytes{{}, host, 0, bytes, bytes, 1});
        spool.add(RECORD_LABEL, spool_bytes{{}, host, label, bytes, bytes, 1});
        spool.write(box);
    }
    Json memory = report_of(box)["memory"];
    for (const Json &row : memory)
        EXPECT_EQ(row["peak_bytes"], row["name"] == "Host" || row["name"] == "3000" ? 3000 : 0);
    EXPECT_EQ(named(memory, "3000")["parent"], 0);
}

TEST(Agreement, ACopyThatNeverEndedHasNoBandwidth) {
    Sandbox box;
    MadeSpool spool;
    spool_tally copy = MadeSpool::open_since(START + 999 * MS);
    copy.bytes = 1 << 30;
    spool.count_node(spool.node("Host -> Cuda", 0, KIND_COPY), copy);
    spool.write(box);
    std::string table = output_of(box, {"report"});
    EXPECT_THAT(line_of(table, "Copies"), ElementsAre("Copies", "calls", "total", "bytes"));
}

TEST(Agreement, AFillHasARowOfItsOwnAndNoBandwidth) {
    Sandbox box;
    MadeSpool spool;
    spool_tally copy = MadeSpool::tally({500 * MS});
    copy.bytes = 1024;
    spool.count_node(spool.node("Host -> Host", 0, KIND_COPY), copy);
    spool.region("fill Host", {400 * MS}, 0, KIND_FILL);
    spool.write(box);
    std::string table = output_of(box, {"report"});
    EXPECT_THAT(line_of(table, "fill Host [fill]"), Contains("400ms"));
    std::string copies = table.substr(table.find("Copies"));
    EXPECT_THAT(line_of(copies, "Host"), Contains("2.00KiB/s"));
    EXPECT_THAT(copies, testing::Not(HasSubstr("fill")));
}

TEST(Agreement, QuantilesHoldForCallsOfWeeks) {
    Sandbox box;
    const uint64_t week = 7 * 86400 * (1000 * MS);
    MadeSpool spool;
    spool.header.end_tick = START + 60 * week;
    spool.section("job", {MS, 2 * week, 3 * week, 9 * week, 40 * week});
    spool.write(box);
    box.write("saved.json", report_of(box).dump());
    Json job = report_of(box, {"saved.json"})["sections"][0];
    EXPECT_NEAR(job["median_s"].get<double>() / (3 * 604800), 1, 0.08);
    EXPECT_NEAR(job["p99_s"].get<double>() / (40 * 604800), 1, 0.08);
    EXPECT_THAT(line_of(output_of(box, {"report"}), "job"), Contains("2.42e+07s"));
}

TEST(Agreement, AQueryFindsWhatTheTableShows) {
    Sandbox box;
    MadeSpool spool;
    spool.section("solve", {MS});
    uint32_t solve = spool.region("solve", {800 * MS});
    spool.region("halo", {100 * MS});
    spool.region("halo", {300 * MS}, solve);
    spool.region("dot", {10 * MS}, solve, KIND_PARALLEL_FOR);
    spool.region("dot", {30 * MS}, solve, KIND_PARALLEL_REDUCE);
    Path path = spool.write(box);
    auto query = [&](const char *name) {
        return box.run({test_program("report_in_program"), path, name}).out;
    };
    EXPECT_EQ(query("solve"), "1 0.001 0.001 0.001 0.001 -1\n");
    EXPECT_EQ(query("halo"), "2 0.4 0.2 0.1 0.3 -1\n");
    EXPECT_EQ(query("dot"), "2 0.04 0.02 0.01 0.03 -1\n");
    EXPECT_EQ(query("other"), "");
}

TEST(Agreement, ARunThatDroppedEventsIsNotComplete) {
    Sandbox box;
    MadeSpool spool;
    spool.header.dropped[3].events = 2;
    spool.section("solve", {MS});
    spool.write(box);
    Json profile = report_of(box);
    EXPECT_EQ(profile["complete"], false);
    EXPECT_EQ(profile["process"]["complete"], false);
    box.write("saved.json", profile.dump());
    EXPECT_EQ(report_of(box, {"saved.json"})["process"]["state"], "finished");
    profile["complete"] = profile["process"]["complete"] = true;
    box.write("as_of_0.1.json", profile.dump());
    EXPECT_EQ(report_of(box, {"as_of_0.1.json"})["complete"], false);
    EXPECT_THAT(line_of(output_of(box, {"report"}), "Dropped"), Contains("2"));
}
