// The page's views of one rank or thread, its other tabs, and its charts.
#include "html/page.hpp"

#include <cmath>

using namespace testing;

TEST_P(Page, ALinkGivesOneRankOrThread) {
    for (int rank = 0; rank < 3; rank++) {
        MadeSpool spool(rank, 3);
        spool.text(RECORD_THREAD, 2, "worker");
        const uint64_t length = 100 * MS * (rank + 1);
        uint32_t work = spool.region("work", {length}, spool.region("solve", {500 * MS}));
        spool.count_node(work, MadeSpool::tally({length / 4, length / 4}, 2));
        if (rank == 0)
            spool.region("output", {50 * MS});
        spool.write(box);
    }
    Json seen = browse(R"js([{"click": "#tabs button", "text": "Call tree"},
        {"click": "#rank"}, {"type": "2"}, {"keys": "Enter"},
        {"read": "#viewed"}, {"read": "td.name, td:nth-child(4)"},
        {"evaluate": "$('#thread').length"},
        {"evaluate": "{ $('#thread').selectedIndex = 2; $('#thread').onchange() }"},
        {"reopen": true}, {"read": "#viewed"}, {"read": "td.name, td:nth-child(4)"},
        {"hover": "#flame-canvas", "x": 0.1, "y": 0.9}, {"read": "#flame-detail"},
        {"click": "#balance-rows canvas", "x": 0.1}, {"read": "td.name"},
        {"click": "#whole"}, {"read": "#viewed"}, {"read": "th:nth-child(4)"}])js");
    EXPECT_EQ(only(seen[0]), "Rank 2 on node: 1.00 s of wall time.");
    EXPECT_EQ(seen[1], Json({"solve", "500 ms", "work", "300 ms"}));
    EXPECT_EQ(seen[2], 3);
    EXPECT_THAT(only(seen[4]), StartsWith("Rank 2 on node, thread 2:"));
    EXPECT_EQ(seen[5], Json({"solve", "150 ms", "work", "150 ms"}));
    EXPECT_THAT(only(seen[6]), AllOf(StartsWith("work  ·  150 ms, 15.0%"), HasSubstr("2 calls")));
    EXPECT_EQ(seen[7], Json({"solve", "work", "output"}));
    EXPECT_EQ(only(seen[8]), "");
    EXPECT_EQ(only(seen[9]), "Rank mean");
}

TEST_P(Page, ShowsTheRarestStackOfAHungJobFirst) {
    for (int rank = 0; rank < 128; rank++) {
        MadeSpool spool(rank, 129);
        spool.kill(START + 400 * MS);
        uint32_t step = spool.node("step");
        spool.count_node(step, MadeSpool::open_since(START));
        spool.count_node(spool.node(rank == 77 ? "write" : "reduce", step),
                         MadeSpool::open_since(START + (rank == 77 ? 300 : 100) * MS));
        spool.write(box);
    }
    Json seen = browse(R"js([{"read": ".note"}, {"read": "tbody td"},
        {"click": "#tabs button", "text": "Still open"}, {"read": "td"},
        {"click": "#filter"}, {"type": "rank 5"}, {"read": "td:nth-child(2)"}])js");
    EXPECT_THAT(seen[0].get<Words>(), AllOf(Contains(StartsWith("Unfinished: ranks 0-127 died")),
                                            Contains("Missing: nothing was read for rank 128.")));
    // The mean and the greatest of the ranks, and the longest call.
    EXPECT_THAT(seen[1].get<Words>(), Contains("≥ 400 ms").Times(3));
    EXPECT_EQ(seen[2], Json({"step  ·  400 ms\n  write  ·  100 ms", "1", "77", "main",
                             "step  ·  400 ms\n  reduce  ·  300 ms", "127", "0-76,78-127", ""}));
    EXPECT_EQ(only(seen[3]), "127");
}

TEST_P(Page, ShowsCountersLapsAndGroupsAsTheTerminalDoes) {
    MadeSpool spool;
    spool.values("cells", KIND_COUNTER, {123456789});
    spool.values("residual", KIND_COUNTER, {NAN});
    spool.values("speed", KIND_COUNTER, {-HUGE_VAL});
    spool.values("io.read", KIND_ADDED_TIME, {0.25});
    spool.values("io.write", KIND_ADDED_TIME, {0.125});
    spool.laps(spool.region("step", {100 * MS}), {10 * MS, 50 * MS, 30 * MS});
    spool.write(box);
    Json seen = browse(R"js([
        {"click": "#tabs button", "text": "Counters"}, {"read": "td.name, td:nth-child(3)"},
        {"click": "#tabs button", "text": "Laps"}, {"read": "td"},
        {"click": "#tabs button", "text": "Added times"}, {"read": "td.name, td:nth-child(3)"},
        {"click": "summary"}, {"read": "#text"}])js");
    const std::string text = output_of(box, {"report"});
    for (size_t at = 0; at < 6; at += 2)
        EXPECT_EQ(seen[0][at + 1], line_of(text, seen[0][at])[2]);
    EXPECT_EQ(seen[1], Json({"step", "90.0 ms", "3", "30.0 ms", "10.0 ms (lap 0)",
                             "30.0 ms (lap 2)", "50.0 ms (lap 1)"}));
    EXPECT_EQ(seen[2], Json({"io", "375 ms", "io.read", "250 ms", "io.write", "125 ms"}));
    EXPECT_EQ(only(seen[3]), text);
}

TEST_P(Page, HasATabForEachGpuTable) {
    box.write("gpu.json", R"({"format": "lapse-profile", "version": 1, "wall_s": 1,
        "gpu_sections": [{"name": "solve", "kernels": 4, "total_s": 0.5, "copies": 1,
                          "copy_s": 0.1, "bytes": 1048576}],
        "gpu_nodes": [{"name": "step", "kind": "region", "kernels": 4, "total_s": 0.4, "self_s": 0.1},
                      {"name": "force", "kind": "region", "parent": 0, "kernels": 3, "total_s": 0.3}],
        "gpu_kernels": [{"name": "axpy", "kind": "gpu_kernel", "calls": 5, "untimed": 1,
                         "total_s": 0.4, "min_s": 0.05, "max_s": 0.2}],
        "gpu_metrics": [{"name": "solve", "kind": "section", "ranges": 2},
            {"name": "dram__bytes.sum", "kind": "metric", "parent": 0, "ranges": 2, "sum": 30, "min": 10, "max": 20},
            {"name": "sm__busy.pct", "kind": "metric", "parent": 0, "ranges": 2, "sum": 140, "min": 60, "max": 80}]})");
    Json seen = browse(R"js([{"read": "td"},
        {"click": "#tabs button", "text": "GPU by region"}, {"read": "td.name, td:nth-child(3)"},
        {"click": "#tabs button", "text": "GPU by section"}, {"read": "td"},
        {"click": "#tabs button", "text": "GPU metrics"}, {"read": "tbody tr:nth-child(n+2) td"}])js",
                       {"report", "--html", "page.html", "gpu.json"});
    EXPECT_EQ(seen[0], Json({"axpy", "40.0%", "400 ms", "5", "100 ms", "50.0 ms", "200 ms"}));
    EXPECT_EQ(seen[1], Json({"step", "400 ms", "force", "300 ms"}));
    EXPECT_EQ(seen[2], Json({"solve", "50.0%", "500 ms", "4", "1", "100 ms", "1.00 MiB"}));
    EXPECT_EQ(seen[3], Json({"dram__bytes.sum", "2", "30", "15", "10", "20", "sm__busy.pct", "2",
                             "", "70", "60", "80"}));
}

TEST_P(Page, ChartsScaling) {
    for (int ranks : {1, 2, 4}) {
        for (int rank = 0; rank < ranks; rank++) {
            MadeSpool spool(rank, ranks, "on" + std::to_string(ranks));
            spool.header.end_tick = START + (100 + 800 / ranks) * MS;
            spool.region("solve", {800 * MS / ranks});
            spool.region("output", {100 * MS});
            spool.write(box);
        }
    }
    Json seen = browse(R"([{"read": "#scaling figcaption"},
        {"hover": "#scaling figure:nth-child(3) canvas", "x": 0.95}, {"read": "#scaling .detail"},
        {"read": "tbody tr:last-child td"},
        {"click": "#tabs button", "text": "Scaling by row"}, {"read": "tbody tr:first-child td"}])",
                       {"compare", "--html", "page.html"});
    EXPECT_EQ(seen[0], Json({"Wall time", "Speed-up", "Efficiency", "Rows that lose time"}));
    EXPECT_THAT(seen[1].get<Words>(), Contains("size 4  ·  efficiency: 75.0%"));
    EXPECT_EQ(seen[2], Json({"lapse-out", "4", "4", "1", "1", "300 ms", "3.00", "75.0%"}));
    EXPECT_EQ(seen[3],
              Json({"output", "region", "75.0 ms", "100 ms", "100 ms", "100 ms", "25.0%", "2"}));
}

TEST_P(Page, DrawsMpiFunctionsAndSeries) {
    write_ranks(2, 1);
    Json report = report_of(box);
    report.update(Json::parse(R"({
        "findings": [{"kind": "imbalance", "ranks": [1], "text": "Rank 1 keeps the others waiting."}],
        "mpi_ranks": [{"rank": 0, "run_s": 1, "mpi_s": 0.6}, {"rank": 1, "run_s": 1, "mpi_s": 0.2}],
        "traffic": [{"from": 1, "to": 0, "bytes": 2048}],
        "functions": [{"name": "pair", "node": 0, "samples": 80, "cpu_s": 0.8, "source": "pair.c:7"},
                      {"name": "parse", "node": null, "samples": 40, "cpu_s": 0.4}],
        "series": [{"name": "step", "kind": "lap", "node": null, "unit": "s", "ranks": 2, "width": 2,
                    "mean": [0.002, 0.01], "min": [0.001, 0.009], "max": [0.003, 0.011],
                    "iteration": [10, 12]}]})"));
    report["processes"][1].update({{"user_s", 0.4}, {"system_s", 0.03}, {"cpu_wait_s", 0.21}});
    box.write("saved.json", report.dump());
    Json seen = browse(R"([
        {"hover": "#flame-canvas", "x": 0.39, "y": 0.9}, {"read": "#flame-detail"},
        {"hover": "#flame-canvas", "x": 0.79, "y": 0.9}, {"read": "#flame-detail"},
        {"hover": "#mpi-time", "x": 0.2}, {"read": "#mpi-detail"},
        {"hover": "#traffic-canvas", "x": 0.2, "y": 0.8}, {"read": "#traffic-detail"},
        {"hover": "#series canvas", "x": 0.9}, {"read": "#series .detail"},
        {"click": ".note button"}, {"read": "#viewed"},
        {"click": "#tabs button", "text": "Processes"}, {"read": "tbody td"}])",
                       {"report", "--html", "page.html", "saved.json"});
    EXPECT_EQ(only(seen[0]), "pair  ·  400 ms of CPU time per rank  ·  80 samples  ·  pair.c:7");
    EXPECT_THAT(only(seen[1]), StartsWith("parse  ·  200 ms"));
    EXPECT_EQ(only(seen[2]), "Rank 0 on node  ·  in MPI 600 ms, 60.0%  ·  outside 400 ms");
    EXPECT_EQ(only(seen[3]), "From rank 1 to rank 0: 2.00 KiB");
    EXPECT_EQ(only(seen[4]), "lap 12  ·  mean: 10.0 ms (9.00 ms to 11.0 ms)");
    EXPECT_THAT(only(seen[5]), StartsWith("Rank 1 on node"));
    EXPECT_THAT(seen[6].get<Words>(), IsSupersetOf({"430 ms", "210 ms"}));
}
