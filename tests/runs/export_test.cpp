// Each rank's figures in the JSON, in the CSV and in Python.
#include "report/made_spool.hpp"
#include "support/toolchain.hpp"

using namespace testing;

namespace {

void write_ranks(const Sandbox &box) {
    for (int rank = 0; rank < 2; rank++) {
        MadeSpool spool(rank, 2);
        spool.text(RECORD_THREAD, 2, "worker");
        // The ranks meet their rows in another order.
        if (rank)
            spool.region("output", {5 * MS});
        uint32_t step = spool.region("step", {100 * MS * (rank + 1)});
        spool.laps(step, {10 * MS, 30 * MS});
        spool.section("io", {7 * MS}, 2);
        spool.write(box);
    }
}

} // namespace

TEST(ByRank, ALargeRunKeepsItsUnevenRowsWithTheirParents) {
    Sandbox box;
    for (int rank = 0; rank < 4; rank++) {
        MadeSpool spool(rank, 4);
        for (int row = 0; row < 26000; row++)
            spool.region(std::to_string(row), {20000});
        spool.region("odd", {rank == 2 ? 10000U : 1000U}, spool.region("even", {10000}));
        spool.write(box);
    }
    Json report = report_of(box);
    const Json &part = report["by_rank"][2];
    EXPECT_EQ(part["cut"], true);
    EXPECT_LE(part["nodes"].size() + part["flat"].size(), 50000);
    EXPECT_EQ(part["nodes"].end()[-2][0], 26000);
    EXPECT_EQ(part["nodes"].back(), Json({26001, 1, 1e-5, 1e-5}));
}

TEST(ByRank, FunctionsStayUnderTheirNodes) {
    Sandbox box;
    write_ranks(box);
    for (int rank = 0; rank < 2; rank++) {
        // Node 0 is "step" on one rank and "output" on the other.
        Json own = report_of(box, {"--rank", std::to_string(rank)});
        own["functions"] = {{{"name", "f"}, {"node", 0}, {"samples", 3 + rank}, {"cpu_s", 0.5}}};
        box.write("sampled/" + std::to_string(rank) + ".profile.json", own.dump());
    }
    Json report = report_of(box, {"sampled"});
    EXPECT_EQ(report["by_rank"][3]["functions"], Json({{1, 4, 0.5}}));
    EXPECT_EQ(report["functions"][1]["node"], 2);
}

TEST(Csv, HoldsWallTimeLapsAndEachRank) {
    Sandbox box;
    write_ranks(box);
    Words lines = lines_of(output_of(box, {"report", "-f", "csv"}));
    for (const char *pattern :
         {"run,wall_s,+1", "laps,step,slowest,1,1,,0.03,+1,,,",
          "rank_nodes,step,region,0,,1,0.2,0.16,+1,,,",
          "thread_sections,io,section,0,,1,0.007,+1,101,2,worker", "processes,host,,1,+node",
          "sections_detail,bins,,0,+[0-9]+:2", "nodes_detail,laps.count,,1,+2"})
        EXPECT_THAT(lines, Contains(MatchesRegex(pattern)));
}

TEST(Load, GivesSumsAndEachRankAsListsOfDicts) {
    REQUIRE_PYTHON();
    Sandbox box;
    write_ranks(box);
    box.write("saved.json", report_of(box).dump());
    box.write("-odd name", read_file(box.directory / "saved.json"));
    const char *script = R"(
import json, lapse, pathlib
run = lapse.load()
for path in ("saved.json", pathlib.Path("-odd name")):
    assert lapse.load(path).rank_nodes == run.rank_nodes
try:
    lapse.load("nowhere")
except OSError as error:
    print(json.dumps([run.nodes, run.rank_nodes, run.thread_sections, run.ranks, run.gpu_kernels,
                      lapse.load(rank=1).rank_nodes, str(error)]))
)";
    Outcome outcome = box.run({PYTHON, "-c", script}, {{"PYTHONPATH", PYTHON_PATH}});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    Json got = Json::parse(outcome.out);
    EXPECT_EQ(got[0], report_of(box)["nodes"]);
    EXPECT_EQ(named(got[1], "output"),
              Json::parse(R"({"rank": 1, "index": 2, "name": "output", "kind": "region",
                              "parent": null, "calls": 1, "total_s": 0.005, "self_s": 0.005})"));
    EXPECT_EQ(got[2][1],
              Json::parse(R"({"rank": 1, "pid": 101, "thread": 2, "thread_name": "worker",
                                         "index": 0, "name": "io", "calls": 1, "total_s": 0.007})"));
    EXPECT_EQ(got[3], Json::parse(R"([{"rank": 0, "wall_s": 1}, {"rank": 1, "wall_s": 1}])"));
    EXPECT_EQ(got[4], Json::array());
    EXPECT_EQ(named(got[5], "step")["total_s"], 0.2);
    EXPECT_THAT(got[6], HasSubstr("cannot read nowhere"));
}
