#include "format/series_records.h"
#include "job.hpp"

#include <random>

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

namespace {

double steady(int /*step*/) {
    return 2000;
}

double jagged(int step) {
    return 100 + step * 7919 % 1013;
}

std::vector<double> numbers(const Json &array) {
    std::vector<double> found;
    for (const Json &item : array)
        if (!item.is_null())
            found.push_back(item);
    return found;
}

void expect_every_lap(const Json &series, int steps) {
    int width = series["width"];
    ASSERT_EQ(series["mean"].size(), (steps + width - 1) / width);
    ASSERT_LE(series["mean"].size(), 63);
    ASSERT_TRUE(width == 1 || series["mean"].size() >= 32);
    double start = 0;
    for (int first = 0, at = 0; first < steps; first += width, at++) {
        int count = std::min(width, steps - first);
        std::vector<double> times(count);
        for (int lap = 0; lap < count; lap++)
            times[lap] = jagged(first + lap) * 1e-6;
        double sum = std::accumulate(times.begin(), times.end(), 0.0);
        auto slowest = std::max_element(times.begin(), times.end());
        EXPECT_NEAR(series["mean"][at], sum / count, 1e-9) << at;
        EXPECT_NEAR(series["start_s"][at], start, 1e-8) << at;
        EXPECT_EQ(series["iteration"][at], first);
        EXPECT_EQ(jagged(series["slowest"][at]) * 1e-6, *slowest);
        start += sum;
        if (width == 1)
            continue;
        EXPECT_EQ(series["count"][at], count);
        EXPECT_NEAR(series["max"][at], *slowest, 1e-9);
        EXPECT_NEAR(series["min"][at], *std::min_element(times.begin(), times.end()), 1e-9);
    }
}

} // namespace

TEST(Series, HasEveryLapExactlyWhetherTheJobEndsOrIsKilled) {
    for (int steps : {4, 63, 64, 65, 126, 127, 129, 1000, 20001}) {
        for (const char *ending : {"end", "kill"}) {
            SCOPED_TRACE(std::to_string(steps) + " " + ending);
            Job job;
            job.run(steps, jagged, {"laps", ending});
            expect_every_lap(job.series("loop"), steps);
        }
    }
}

TEST(Series, TakesNoMoreRoomInALongerRun) {
    std::vector<uintmax_t> sizes;
    for (int steps : {200, 50000}) {
        Job job;
        job.run(steps, steady, {"laps", "kill"});
        sizes.push_back(file_size(job.box.file(".spool")));
    }
    EXPECT_EQ(sizes[0], sizes[1]);
}

TEST(Series, FollowsARowWithNoLapsOnAnyThread) {
    for (const char *how : {"end", "kill", "worker"}) {
        SCOPED_TRACE(how);
        Job job;
        job.run(4000, [](int step) { return step < 3000 ? 1000 : 3000; }, {how});
        Json series = job.series("solve");
        EXPECT_EQ(series["kind"], "parallel_for");
        EXPECT_EQ(job.report()["nodes"][series["node"].get<int>()]["name"], "solve");
        ASSERT_EQ(series["width"], 0.125);
        std::vector<double> counts = numbers(series["count"]);
        EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), 0.0), 4000);
        // A sample may come up to four calls after its time.
        for (int at = 0; at < 48; at++)
            EXPECT_NEAR(series["mean"][at], at < 24 ? 0.001 : 0.003, 7e-5) << at;
    }
}

TEST(Series, FindsALargeRowThatComesAfterManyOthers) {
    Job job;
    job.run(300, steady, {"crowd"});
    EXPECT_THAT(numbers(job.series("solve")["mean"]),
                AllOf(testing::SizeIs(testing::Gt(30)), testing::Each(0.002)));
    EXPECT_EQ(job.report()["series"].size(), 8);
}

TEST(Series, SamplesCountersAndMemorySpaces) {
    Job job;
    job.run(1000, steady, {"levels", "kill"});
    Json energy = job.series("energy");
    Json host = job.series("Host");
    EXPECT_EQ(host["unit"], "bytes");
    ASSERT_EQ(host["width"], 0.0625);
    for (int at = 1; at < 31; at++) {
        /* The steps that had ended within the point. */
        auto steps = AllOf(testing::Ge(at * 31.25 - 1), testing::Le((at + 1) * 31.25));
        EXPECT_THAT(-1 / energy["mean"][at].get<double>(), steps);
        EXPECT_THAT(host["mean"][at].get<double>() / 1000, steps);
    }
    EXPECT_EQ(energy["mean"].back(), -0.001);
}

// Lapse's thread sleeps until the next key, and would spin if that were not ahead.
TEST(Series, TheNextKeyIsTheFirstAfterAnyMoment) {
    for (auto stride_at : {series_stride, series_process_stride}) {
        uint64_t next = 0;
        for (uint64_t at = 0; at < 5000; at++) {
            while (next <= at || next % stride_at(next))
                next++;
            ASSERT_EQ(series_key_after(at, stride_at), next) << at;
        }
    }
}

TEST(Series, SamplesResidentMemoryOnLapsesOwnThread) {
    Job job;
    job.spool_mode = "write";
    job.run(100, [](int) { return 5000; }, {"real", "leak"});
    std::vector<double> bytes = numbers(job.series("resident memory")["mean"]);
    ASSERT_GE(bytes.size(), 4);
    EXPECT_GT(bytes.back() - bytes.front(), 30 << 20);
    // No point between the first sample and the last is blank.
    Json points = job.series("resident memory")["mean"];
    auto first = std::find(points.begin(), points.end(), bytes.front());
    EXPECT_EQ(std::count(first, first + static_cast<long>(bytes.size()), nullptr), 0);
}

TEST(Series, TheShortReportChartsResidentMemoryOnlyIfItKeepsGrowing) {
    for (int growing : {15, 25, 40}) {
        Job job;
        std::vector<double> bytes(40);
        for (int at = 0; at < 40; at++)
            bytes[at] = 1e6 * (10 + std::min(at, growing));
        Json series = {{"name", "resident memory"},
                       {"kind", "process"},
                       {"ranks", 1},
                       {"width", 0.25},
                       {"mean", bytes}};
        job.box.write(
            "bare.json",
            Json{{"format", "lapse-profile"}, {"version", 1}, {"wall_s", 10}, {"series", {series}}}
                .dump());
        EXPECT_EQ(job.lapse({"report", "bare.json"}).find("resident memory") != std::string::npos,
                  growing == 40);
        EXPECT_THAT(job.lapse({"report", "--all", "bare.json"}),
                    testing::HasSubstr("resident memory"));
    }
}

TEST(Series, ACallOfOneRankDoesNotPassForTheMeanOfRanks) {
    Job job;
    std::vector<double> means(10, 0.008), counts(10, 4);
    means.front() = means.back() = 2e-6;
    counts.front() = counts.back() = 1;
    Json series = {{"name", "MPI_Allreduce"}, {"kind", "mpi"}, {"ranks", 2},
                   {"width", 0.25},           {"mean", means}, {"count", counts}};
    job.box.write(
        "bare.json",
        Json{{"format", "lapse-profile"}, {"version", 1}, {"wall_s", 2.5}, {"series", {series}}}
            .dump());
    EXPECT_THAT(job.lapse({"report", "bare.json"}),
                testing::ContainsRegex("\\[call\\] +8.00ms  [^ ]+ +8.00ms +8.00ms"));
}

TEST(Series, MergesThreadsThatRunWhileTheyAreSampled) {
    Job job;
    job.run(200, [](int) { return 1000; }, {"real", "laps", "team", "crowd"});
    EXPECT_THAT(numbers(job.series("loop")["count"]),
                AllOf(testing::SizeIs(50), testing::Each(3 * 4)));
    EXPECT_THAT(numbers(job.series("solve")["mean"]), Not(testing::IsEmpty()));
}

TEST(Series, ShowsTheWaitForACpuOfTheThreadsThatWork) {
    if (!exists(Path("/proc/self/schedstat")) || read_file("/proc/self/schedstat") == "0 0 0\n")
        GTEST_SKIP() << "the kernel does not count the wait for a CPU";
    Job job;
    job.spool_mode = "write";
    job.run(50, [](int) { return 5000; }, {"real", "team", "spin"});
    std::vector<double> shares = numbers(job.series("waiting for a CPU")["mean"]);
    ASSERT_GE(shares.size(), 4);
    EXPECT_GT(std::accumulate(shares.begin(), shares.end(), 0.0) / shares.size(), 0.25);
}

TEST(Series, StartsOverAtAReset) {
    Job job;
    job.run(1501, [](int step) { return step < 1000 ? 9000 : step == 1000 ? -1 : 1000; });
    EXPECT_EQ(job.series("loop")["iteration"][0], 1001);
    for (const char *name : {"loop", "solve"})
        EXPECT_THAT(numbers(job.series(name)["mean"]),
                    AllOf(testing::SizeIs(testing::Gt(30)), testing::Each(0.001)));
}

TEST(Series, MergesRanksOfDifferentLengths) {
    Job job;
    job.run(
        40, [](int) { return 1000; }, {"laps"}, 0, 3);
    job.run(
        200, [](int) { return 4000; }, {"laps", "kill"}, 1, 3);
    job.run(
        100, [](int) { return 1000; }, {"laps"}, 2, 3);
    Json laps = job.series("loop");
    EXPECT_EQ(laps["ranks"], 3);
    EXPECT_EQ(laps["width"], 4);
    for (auto [at, count, mean] : {std::tuple{9, 12, 0.002}, {10, 8, 0.0025}, {49, 4, 0.004}}) {
        EXPECT_EQ(laps["count"][at], count);
        EXPECT_EQ(laps["mean"][at], mean);
        EXPECT_EQ(laps["iteration"][at], 4 * at);
    }
    Json calls = job.series("solve");
    EXPECT_EQ(calls["min"][1], 0.001);
    EXPECT_EQ(calls["max"][1], 0.004);
}

TEST(Series, ReadsBackAsItWasSaved) {
    Job job;
    for (int rank : {0, 1})
        job.run(500, jagged, {"laps", "levels"}, rank, 2);
    job.box.write("saved.json", job.report().dump(1));
    EXPECT_EQ(Json::parse(job.lapse({"report", "-f", "json", "saved.json"}))["series"],
              job.report()["series"]);
    EXPECT_EQ(job.lapse({"report", "saved.json"}), job.lapse({"report"}));
}

TEST(Series, ADamagedOneIsRefusedByName) {
    Job job;
    job.run(500, jagged);
    for (const char *change :
         {R"({"width": 3})", R"({"node": 99})", R"({"count": [1]})", R"({"mean": [-1]})",
          R"({"mean": "x"})", R"({"name": 1})", R"({"width": 0.5})"}) {
        Json profile = job.report();
        profile["series"][0] = job.series("loop");
        profile["series"][0].update(Json::parse(change));
        job.box.write("bad.json", profile.dump());
        Outcome outcome = job.box.lapse({"report", "bad.json"});
        EXPECT_EQ(outcome.status, 2) << change;
        EXPECT_THAT(outcome.err, HasSubstr("\"series\""));
    }
}

TEST(Chart, ShowsASlowStretchInPlaceOfDrift) {
    Job job;
    job.run(60, [](int step) { return step >= 15 && step < 45 ? 14000 : 2000; });
    std::string table = job.lapse({"report"});
    EXPECT_THAT(line_after(table, "Over the run", "loop"),
                ContainsRegex("^loop \\[lap\\] +2.00ms  ▂▂▂▂▂██████████▂▂▂▂▂ +2.00ms +14.0ms$"));
    EXPECT_THAT(table, Not(HasSubstr("drift")));
}

TEST(Chart, NamesThePeriodOfSpikes) {
    for (auto [steps, period] : {std::pair{400, 100}, {50, 10}, {20000, 100}, {20000, 3000}}) {
        Job job;
        std::mt19937 random(steps);
        job.run(steps, [&, period = period](int step) {
            return step % period == 3 ? 100000 : random() % 50 ? 1000 + random() % 300 : 8000;
        });
        EXPECT_EQ(job.series("loop")["spike_period"], period);
        EXPECT_THAT(job.lapse({"report"}), HasSubstr("every " + std::to_string(period) + " laps"));
    }
}

TEST(Chart, FindsNoPeriodInRandomSpikes) {
    for (int seed = 0; seed < 40; seed++) {
        Job job;
        std::mt19937 random(seed);
        job.run(100 << seed % 5, [&](int) { return random() % 60 ? 1000 : 20000; });
        EXPECT_FALSE(job.series("loop").contains("spike_period")) << seed;
    }
}
