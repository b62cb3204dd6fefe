// GPU tracks and arrows, as Perfetto reads them.
#include "scripted.hpp"
#include "support/perfetto.hpp"

namespace {

const char *const arrows_query = "select o.name as call, i.name as work, i.ts - o.ts as delay "
                                 "from flow join slice o on o.id = slice_out "
                                 "join slice i on i.id = slice_in order by i.name, i.ts";

const std::string script = "backwards push=A kernel=one=20000=7 kernel=two=20000=8 pop push=B "
                           "device=1 early=skewed=3 copy=512 untimed=lost stray=alone wait "
                           "device=0 graph=3 wait pop ";

void expect_whole(const Path &path, bool has_regions) {
    SCOPED_TRACE(path.string());
    Trace trace = sound_trace(path, {arrows_query});
    ASSERT_EQ(trace.slices.size(), has_regions ? 16U : 14U);
    Json one = named(trace.slices, "one");
    Json two = named(trace.slices, "two");
    EXPECT_EQ(one["thread"], "GPU 0 stream 7");
    EXPECT_EQ(two["thread"], "GPU 0 stream 8");
    EXPECT_NEAR(one["dur"].get<double>(), 20000000, 1);
    Json copy = named(trace.slices, "copy to device");
    EXPECT_EQ(copy["thread"], "GPU 1 stream 7");
    EXPECT_EQ(copy["args"]["bytes"], 512);
    EXPECT_NE(named(trace.slices, "first")["thread"], named(trace.slices, "second")["thread"]);
    for (const Json &slice : trace.slices) {
        EXPECT_EQ(slice["pid"], one["pid"]);
        EXPECT_EQ(slice["depth"], 0);
    }

    Words arrows;
    for (const Json &arrow : trace.answers[0]) {
        arrows.push_back(arrow["call"].get<std::string>() + ">" + arrow["work"].get<std::string>());
        EXPECT_GT(arrow["delay"], 0);
    }
    EXPECT_EQ(arrows, (Words{"cuMemcpyHtoDAsync_v2>copy to device", "cuGraphLaunch>first",
                             "cuLaunchKernel>one", "cuGraphLaunch>second", "cuLaunchKernel>skewed",
                             "cuGraphLaunch>third", "cuLaunchKernel>two"}));
}

} // namespace

class Timeline : public Scripted {
  protected:
    void SetUp() override {
        REQUIRE_PERFETTO();
    }

    Path exported(const std::string &name, Words flags = {}) const {
        flags.insert(flags.begin(), {"export", "-o", name});
        Outcome outcome = lapse(flags);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return directory / name;
    }

    const Environment both{{"KOKKOS_TOOLS_LIBS", "trace;cupti"}};
};

TEST_F(Timeline, TracksAndArrowsSurviveExportFromFinishedFiles) {
    play(script, both);
    expect_whole(file(".gpu.trace.json"), false);
    expect_whole(exported("all.json"), true);
    expect_whole(exported("all.pftrace"), true);
}

TEST_F(Timeline, TracksAndArrowsSurviveExportFromAKilledJob) {
    kill_after(script + "hang", 9, both);
    expect_whole(exported("all.json"), true);
    expect_whole(exported("all.pftrace"), true);
}

TEST_F(Timeline, CallsLieInsideTheirRegionsOnTheHostsClock) {
    play("repeat=3 push=A kernel=k pop repeat=100000 wait end end", both);
    Trace trace = sound_trace(exported("all.json"));
    Json regions = trace.all("A");
    Json calls = trace.all("cuLaunchKernel");
    ASSERT_EQ(calls.size(), 3U);
    const long slack_ns = 5000;
    for (size_t at = 0; at < calls.size(); at++) {
        long begin = calls[at]["ts"].get<long>() - regions[at]["ts"].get<long>();
        EXPECT_GT(begin, -slack_ns);
        EXPECT_LT(begin + calls[at]["dur"].get<long>(), regions[at]["dur"].get<long>() + slack_ns);
    }
}

TEST_F(Timeline, RanksKeepTheirOwnArrows) {
    for (const char *rank : {"0", "1"})
        play("kernel=k", as_rank(rank));
    for (const char *name : {"all.json", "all.pftrace"}) {
        Trace trace = sound_trace(exported(name),
                                  {"include perfetto module slices.with_context; select o.pid as "
                                   "source, i.pid as target from flow join thread_slice o "
                                   "on o.id = slice_out join thread_slice i on i.id = slice_in"});
        ASSERT_EQ(trace.answers[0].size(), 2U);
        for (const Json &arrow : trace.answers[0])
            EXPECT_EQ(arrow["source"], arrow["target"]);
    }
}

TEST_F(Timeline, ACutThatLosesTheLaunchIsStillSound) {
    play("kernel=long=900000000 kernel=queued=900000000");
    for (const char *name : {"cut.json", "cut.pftrace"})
        EXPECT_EQ(sound_trace(exported(name, {"--from", "1000"})).all("queued").size(), 1U);
}

TEST_F(Timeline, AStreamStaysOnOneTrackAndDeepOverlapLosesNothing) {
    play("backwards repeat=40 repeat=1000 kernel=k=1=7 end wait end kernel=wide=900000000=9 "
         "repeat=99 "
         "beside=wide=900000000=9 end");
    std::vector<Json> answers =
        perfetto_query(exported("all.pftrace"),
                       {"select count(*) as slices, count(distinct track_id) as tracks "
                        "from slice where name in ('k', 'wide') and dur > 0 and depth = 0 "
                        "group by name order by name"});
    EXPECT_EQ(answers[0].dump(), R"([{"slices":40000,"tracks":1},{"slices":100,"tracks":100}])");
}
