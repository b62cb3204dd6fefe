// What each format holds.
#include "made_trace.hpp"

#include <csignal>
#include <sstream>

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::UnorderedElementsAre;

namespace {

std::map<std::string, int64_t> stacks_in(const Path &path) {
    std::map<std::string, int64_t> stacks;
    std::istringstream lines(read_file(path));
    for (std::string line; std::getline(lines, line);)
        EXPECT_TRUE(
            stacks
                .emplace(line.substr(0, line.rfind(' ')), std::stoll(line.substr(line.rfind(' '))))
                .second);
    return stacks;
}

} // namespace

TEST(Json, ATraceComesBackByteForByte) {
    Sandbox box;
    record(box, "trace");
    std::string original = read_file(box.file(".trace.json"));
    EXPECT_EQ(read_file(exported(box, "out.json")), original);
    EXPECT_EQ(box.lapse({"export", "-o", "-"}).out, original);
}

TEST(Json, AMergedTraceComesBackByteForByte) {
    Sandbox box;
    MadeTrace(0, 2, 50).span("a", 1, 2).write(box);
    MadeTrace(1, 2, 0).span("b", 1, 2).async("c", 1, 5).write(box);
    std::string merged = read_file(exported(box, "all.json"));
    EXPECT_EQ(read_file(exported(box, "again.json", {"all.json"})), merged);
}

TEST(Json, AKilledProcessKeepsWhatWasOpen) {
    REQUIRE_PERFETTO();
    Sandbox box;
    Child child = box.start({test_program("traced_program"), "hang"},
                            {{"KOKKOS_TOOLS_LIBS", "trace"}, {"LAPSE_SPOOL", "map"}});
    child.await_output("ready");
    EXPECT_THAT(read_file(exported(box, "running.json")), HasSubstr(", running)"));
    child.signal(SIGKILL);
    child.wait();
    for (const char *out : {"out.json", "out.pftrace"}) {
        Trace trace = sound_trace(exported(box, out, {box.file(".spool")}));
        EXPECT_EQ(trace.all("axpy").size(), 3);
        Json open = named(trace.slices, "left open");
        EXPECT_EQ(open["args"], Json({{"unfinished", 1}}));
        EXPECT_THAT(open["process"].get<std::string>(), HasSubstr("killed"));
    }
}

TEST(Protobuf, HoldsWhatTheJsonHolds) {
    REQUIRE_PERFETTO();
    Sandbox box;
    record(box, "trace");
    Trace json = sound_trace(box.file(".trace.json"));
    Trace binary = sound_trace(exported(box, "out.pftrace"),
                               {"select string_value from args where key glob '*label*'"});
    ASSERT_EQ(binary.slices.size(), json.slices.size());
    for (size_t i = 0; i < json.slices.size(); i++) {
        Json expected = json.slices[i];
        Json found = binary.slices[i];
        // Perfetto reads the JSON's numbers through a double.
        EXPECT_NEAR(found["dur"], expected["dur"], 1);
        for (Json *slice : {&expected, &found}) {
            slice->erase("dur");
            if ((*slice)["name"] == "residual" || (*slice)["args"].value("iteration", 0.0) < 0)
                slice->erase("args");
        }
        EXPECT_EQ(found, expected);
    }
    ASSERT_EQ(binary.counters.size(), 3);
    for (size_t i = 0; i < 3; i++)
        for (const char *key : {"ts", "value", "pid"})
            EXPECT_EQ(binary.counters[i][key], json.counters[i][key]);
    EXPECT_THAT(binary.answers[0].dump(), HasSubstr("mesh: 512^3"));
}

TEST(Protobuf, IsAboutAThirdOfTheSize) {
    REQUIRE_PERFETTO();
    Sandbox box;
    record(box, "trace", "20000");
    Path binary = exported(box, "out.pftrace");
    EXPECT_LT(file_size(binary), 0.35 * file_size(box.file(".trace.json")));
    EXPECT_EQ(
        perfetto_query(
            binary, {"select count(*) as n, sum(depth) as inner from slice where dur > 0"})[0][0],
        Json({{"n", 60000}, {"inner", 40000}}));
}

TEST(Protobuf, GivesOverlappingSpansOfOneNameTheirOwnTimes) {
    REQUIRE_PERFETTO();
    Sandbox box;
    MadeTrace made;
    for (int i = 1; i <= 600; i++)
        made.async("request", i, i + 400);
    made.write(box);
    Trace trace = sound_trace(exported(box, "out.pftrace"));
    ASSERT_EQ(trace.slices.size(), 600);
    for (const Json &slice : trace.slices)
        ASSERT_EQ(slice["dur"], 400000);
}

TEST(Export, KeepsGpuTracksAndArrowsWithTheirProcess) {
    REQUIRE_PERFETTO();
    Sandbox box;
    const std::string arrow = R"(,"bind_id":"0x700000001","flow_)";
    for (int rank : {0, 1}) {
        MadeTrace(rank, 2, 0).span("step", 1, 30).write(box);
        MadeTrace(rank, 2, 10)
            .span("kernel", 20, 25, 1000000001, "gpu_kernel", arrow + "in\":true")
            .span("copy", 26, 28, 1000000001, "gpu_copy", arrow + R"(in":true,"args":{"bytes":8})")
            .span("launch", 1, 2, 1000000000, "gpu_call", arrow + "out\":true")
            .write(box, ".gpu.trace.json");
    }
    for (const char *out : {"out.json", "out.pftrace"}) {
        Trace trace = sound_trace(exported(box, out), {R"(
            with placed as (select s.id, s.name, s.ts, upid as pid from slice s
                join thread_track t on track_id = t.id join thread using (utid))
            select a.name as source, a.pid = b.pid as is_own, b.name as target, b.ts, count(*) as n
            from flow join placed a on slice_out = a.id join placed b on slice_in = b.id
            group by 1, 2, 3, 4 order by b.ts)"});
        EXPECT_EQ(trace.answers[0], Json::parse(R"([
            {"source": "launch", "is_own": 1, "target": "kernel", "ts": 30000, "n": 2},
            {"source": "launch", "is_own": 1, "target": "copy", "ts": 36000, "n": 2}])"));
        std::map<Json, int> by_process;
        for (const Json &slice : trace.slices)
            by_process[slice["process"]]++;
        EXPECT_THAT(by_process, ElementsAre(Pair(testing::_, 4), Pair(testing::_, 4)));
        EXPECT_EQ(trace.all("copy").at(0)["args"], Json({{"bytes", 8}}));
    }
    EXPECT_EQ(read_file(exported(box, "out.folded")), "step 58000\n");
}

TEST(Folded, SumsSelfTimeByStackOverThreadsAndRanks) {
    Sandbox box;
    MadeTrace(0, 2)
        .span("b", 1, 2)
        .span("b", 4, 6)
        .span("b", 5, 6, 8)
        .span("a", 7, 10)
        .async("apart", 1, 20)
        .span("a", 3, 20)
        .span("x;y\n", 21, 22)
        .write(box);
    MadeTrace(1, 2).span("b", 2, 9).span("a", 1, 10).write(box);
    EXPECT_THAT(stacks_in(exported(box, "out.folded")),
                UnorderedElementsAre(Pair("b", 2000), Pair("a", 14000), Pair("a;b", 9000),
                                     Pair("a;a", 3000), Pair("x:y\\n", 1000)));
}

TEST(Folded, ALongTraceIsSetAsideAndStillExact) {
    Sandbox box;
    MadeTrace made;
    for (int i = 0; i < 50000; i++)
        made.span("leaf", 10 + 4 * i, 11 + 4 * i);
    made.span("late", 100008, 300000).span("main", 1, 300001).write(box);
    EXPECT_THAT(stacks_in(exported(box, "out.folded")),
                UnorderedElementsAre(Pair("main", 75008000), Pair("main;leaf", 25000000),
                                     Pair("main;late", 174992000),
                                     Pair("main;late;leaf", 25000000)));
    Outcome outcome = box.lapse({"export", "-o", "other.folded"}, {{"TMPDIR", "absent"}});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("Set TMPDIR"));
}

TEST(Folded, ComesFromTheProfileWhereThereIsNoTrace) {
    Sandbox box;
    record(box, "timer", "10");
    Json nodes = read_json(box.file(".profile.json"))["nodes"];
    auto stacks = stacks_in(exported(box, "out.txt", {"--format", "folded", "--rank", "0"}));
    EXPECT_EQ(stacks.size(), 3);
    EXPECT_NEAR(stacks["time step"], named(nodes, "time step")["self_s"].get<double>() * 1e9, 1);
    EXPECT_NEAR(stacks["time step;halo exchange"],
                named(nodes, "halo exchange")["self_s"].get<double>() * 1e9, 1);
    for (const Words &words :
         {Words{"export", "-o", "a.json"}, {"export", "-o", "a.folded", "--to", "1"}})
        EXPECT_THAT(box.lapse(words).err, HasSubstr("has no trace"));
}

TEST(Folded, ComesFromTheProfileWhereOnlyTheGpuWasTraced) {
    Sandbox box;
    box.run({test_program("traced_program"), "1"},
            {{"KOKKOS_TOOLS_LIBS", "timer"}, {"LAPSE_RUN", "run"}});
    MadeTrace().span("kernel", 1, 2, 1000000001, "gpu_kernel").write(box, ".gpu.trace.json");
    EXPECT_EQ(stacks_in(exported(box, "out.folded")).size(), 3);
}
