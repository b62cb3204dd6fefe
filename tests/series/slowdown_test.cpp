#include "job.hpp"

#include <cmath>
#include <random>

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

namespace {

std::vector<Json> slowdowns(const Job &job, const std::string &path = "lapse-out") {
    std::vector<Json> found;
    Json report = Json::parse(job.lapse({"report", "-f", "json", path}));
    for (const Json &finding : report.value("findings", Json::array()))
        if (finding["kind"] == "slowdown")
            found.push_back(finding);
    return found;
}

// The text of the one finding, or nothing.
std::string verdict_on(int steps, const StepTime &time, const Words &words = {"laps"}) {
    Job job;
    job.run(steps, time, words);
    std::vector<Json> found = slowdowns(job);
    EXPECT_LE(found.size(), 1);
    return found.empty() ? "" : found[0]["text"];
}

double slow_middle(int step) {
    return step >= 20 && step < 80 ? 10000 : 2000;
}

// Jitter, and now and then a long delay.
StepTime noisy(const StepTime &time, int seed) {
    return [time, random = std::mt19937(seed)](int step) mutable {
        return time(step) * std::lognormal_distribution(0.0, 0.2)(random) +
               static_cast<double>(random() % 20 ? 0 : random() % 20000);
    };
}

} // namespace

TEST(Slowdown, NamesAStretchItsLapsAndItsCause) {
    for (const char *ending : {"end", "kill"})
        EXPECT_EQ(
            verdict_on(100, slow_middle, {"laps", ending}),
            "Slowdown: laps of \"loop\" were slower from lap 20 to 79. They took 5.0 times as "
            "long, 10.0ms against 2.00ms, which cost 480ms. Most of that is in \"solve\".");
    EXPECT_THAT(verdict_on(100, slow_middle, {"laps", "tens"}), HasSubstr("lap 1200 to 1790"));
}

TEST(Slowdown, IsInTheTableAtExit) {
    Job job;
    EXPECT_THAT(job.start(100, slow_middle, {"laps"}).wait().err, HasSubstr("from lap 20 to 79"));
}

TEST(Slowdown, TellsAStepFromARise) {
    EXPECT_THAT(verdict_on(1024, [](int step) { return step < 640 ? 1000 : 1400; }),
                HasSubstr("from lap 640 on. They took 1.4 times"));
    EXPECT_THAT(verdict_on(5000, [](int step) { return 1000 + step / 10; }),
                HasSubstr("grew steadily slower"));
}

TEST(Slowdown, NamesTheRanksThatHaveIt) {
    Job job;
    for (int rank = 0; rank < 4; rank++)
        job.run(
            20, [=](int step) { return rank ? 1000 * (step + rank) : 5000; }, {"laps"}, rank, 4);
    std::vector<Json> found = slowdowns(job);
    ASSERT_THAT(found, SizeIs(1));
    EXPECT_EQ(found[0]["ranks"], "[1, 2, 3]"_json);
    EXPECT_EQ(found[0]["name"], "loop");
    EXPECT_THAT(job.lapse({"report"}), HasSubstr("Slowdown on ranks 1-3"));
}

TEST(Slowdown, NeedsNoLaps) {
    EXPECT_THAT(verdict_on(4000, [](int step) { return step < 3000 ? 1000 : 3000; }, {}),
                HasSubstr("calls of \"solve\" were slower from 3.00s on. They took 3.0 times"));
}

TEST(Slowdown, IsFoundBehindASlowStartSpikesAndNoise) {
    StepTime time = [](int step) {
        return step < 10 ? 50000 : step % 100 == 0 ? 200000 : step > 600 ? 6000 : 2000;
    };
    for (int seed = 0; seed < 10; seed++)
        EXPECT_THAT(verdict_on(1000, noisy(time, seed)), Not(IsEmpty())) << seed;
}

TEST(Slowdown, IsNotASlowStartOrASpeedUp) {
    for (const Words &words : {Words{"laps"}, Words{}}) {
        EXPECT_EQ(verdict_on(
                      100, [](int step) { return step < 20 ? 20000 : 2000; }, words),
                  "");
        EXPECT_EQ(verdict_on(
                      100, [](int step) { return 20000 - 150 * step; }, words),
                  "");
    }
}

TEST(Slowdown, IsNotWhatKeepsComingBack) {
    for (const Words &words : {Words{"laps"}, Words{}}) {
        for (auto [steps, period, length] : {std::tuple{400, 100, 1},
                                             {401, 100, 1},
                                             {60, 5, 1},
                                             {8000, 125, 1},
                                             {8000, 66, 1},
                                             {400, 100, 30},
                                             {1000, 200, 100}}) {
            StepTime time = [period = period, length = length](int step) {
                return (step + length - 1) % period < length ? 100000 : 1000;
            };
            EXPECT_EQ(verdict_on(steps, time, words), "") << steps << " " << period;
        }
    }
}

TEST(Slowdown, IsNotNoise) {
    for (int seed = 0; seed < 60; seed++)
        EXPECT_EQ(verdict_on(20 << seed % 6, noisy([](int) { return 5000; }, seed),
                             seed / 6 % 2 ? Words{"laps"} : Words{}),
                  "")
            << seed;
}

TEST(Slowdown, IsNotTimeSpentWaitingForACpu) {
    Job job;
    job.run(100, [](int step) { return step >= 20 && step < 80 ? 20000 : 10000; });
    for (double share : {0.0, 0.5}) {
        Json profile = read_json(job.box.file(".profile.json"));
        std::vector<double> waits(52);
        std::fill(waits.begin() + 6, waits.begin() + 45, share);
        profile["series"].push_back({{"name", "waiting for a CPU"},
                                     {"kind", "process"},
                                     {"ranks", 1},
                                     {"width", 0.03125},
                                     {"mean", waits}});
        job.box.write("crowded.json", profile.dump());
        EXPECT_THAT(slowdowns(job, "crowded.json"), SizeIs(share > 0 ? 0 : 1));
        profile["series"].erase(profile["series"].size() - 1);
        profile["process"]["main_cpu_wait_s"] = 1.2 * share;
        job.box.write("crowded.json", profile.dump());
        EXPECT_THAT(slowdowns(job, "crowded.json"), SizeIs(share > 0 ? 0 : 1));
    }
}

TEST(Slowdown, SaysWhatIsLeftWithoutWaitsForACpu) {
    Job job;
    job.run(100, [](int step) { return step >= 20 && step < 80 ? 60000 : 10000; });
    Json profile = read_json(job.box.file(".profile.json"));
    std::vector<double> waits(62);
    std::fill(waits.begin() + 4, waits.begin() + 61, 0.5);
    profile["series"].push_back({{"name", "waiting for a CPU"},
                                 {"kind", "process"},
                                 {"ranks", 1},
                                 {"width", 0.0625},
                                 {"mean", waits}});
    job.box.write("crowded.json", profile.dump());
    std::vector<Json> found = slowdowns(job, "crowded.json");
    ASSERT_THAT(found, SizeIs(1));
    EXPECT_THAT(found[0]["text"], AllOf(HasSubstr("6.0 times"), HasSubstr("would be about 3.")));
    EXPECT_LT(found[0]["gain_s"], 1.3);
}

TEST(Slowdown, ShowsInThePaceOfMpiCallsAlone) {
    Job job;
    std::vector<double> counts(40, 300);
    std::fill(counts.begin() + 24, counts.end(), 100);
    Json series = {{"name", "MPI_Send"}, {"kind", "mpi"},   {"ranks", 1},
                   {"width", 0.25},      {"count", counts}, {"mean", std::vector(40, 1e-6)}};
    job.box.write(
        "bare.json",
        Json{{"format", "lapse-profile"}, {"version", 1}, {"wall_s", 10}, {"series", {series}}}
            .dump());
    std::vector<Json> found = slowdowns(job, "bare.json");
    ASSERT_THAT(found, SizeIs(1));
    EXPECT_THAT(found[0]["text"], AllOf(HasSubstr("\"MPI_Send\" were longer from 6.00s on"),
                                        HasSubstr("2.50ms against 833us")));
    EXPECT_THAT(job.lapse({"report", "bare.json"}), HasSubstr("MPI_Send [call to call]"));
}

TEST(Slowdown, AnotherMixOfMpiCallsIsAnotherPhase) {
    for (double later_waits : {50, 250}) {
        Job job;
        auto series = [](const char *name, double before, double after) {
            std::vector<double> counts(40, before);
            std::fill(counts.begin() + 24, counts.end(), after);
            return Json{{"name", name},  {"kind", "mpi"},   {"ranks", 1},
                        {"width", 0.25}, {"count", counts}, {"mean", std::vector(40, 1e-6)}};
        };
        Json all = {series("MPI_Allreduce", 900, 100), series("MPI_Waitall", 450, later_waits)};
        job.box.write(
            "bare.json",
            Json{{"format", "lapse-profile"}, {"version", 1}, {"wall_s", 10}, {"series", all}}
                .dump());
        EXPECT_THAT(slowdowns(job, "bare.json"), SizeIs(later_waits == 50 ? 1 : 0));
    }
}
