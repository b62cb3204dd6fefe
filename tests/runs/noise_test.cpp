// How `lapse diff` judges sets of runs.
#include "report/made_spool.hpp"

#include <numeric>

using namespace testing;

namespace {

struct Sample {
    Ticks calls; // of "solve", which is all that the run does
    uint64_t cpu_wait = 0, cpu_speed = 0;
};

std::vector<Sample> single_calls(const Ticks &milliseconds, uint64_t cpu_speed = 0) {
    std::vector<Sample> samples;
    samples.reserve(milliseconds.size());
    for (uint64_t length : milliseconds)
        samples.push_back({{length * MS}, 0, cpu_speed});
    return samples;
}

// Seven runs of 100 calls. A neighbour takes the CPU for 4 ms in `hits` of them, or a few more.
std::vector<Sample> disturbed(uint64_t call, size_t hits) {
    std::vector<Sample> samples(7, {Ticks(100, call)});
    for (size_t run = 0; run < samples.size(); run++) {
        for (size_t hit = 0; hits && hit < hits + run; hit++) {
            samples[run].calls[hit] += 4 * MS;
            samples[run].cpu_wait += 4 * MS;
        }
    }
    return samples;
}

void write_set(const Sandbox &box, const std::string &name, const std::vector<Sample> &samples) {
    for (size_t run = 0; run < samples.size(); run++) {
        MadeSpool spool(
            0, 1, name + "@" + std::to_string(run + 1) + "of" + std::to_string(samples.size()));
        const Ticks &calls = samples[run].calls;
        spool.header.start_unix_ns += static_cast<int64_t>(run);
        spool.header.end_tick = std::accumulate(calls.begin(), calls.end(), START);
        spool.header.cpu_wait_ns = samples[run].cpu_wait;
        spool.header.cpu_speed = samples[run].cpu_speed;
        spool.region("solve", calls);
        spool.write(box, name);
    }
}

// The JSON, with the exit status added.
Json judge(const std::vector<Sample> &old, const std::vector<Sample> &current) {
    Sandbox box;
    write_set(box, "old", old);
    write_set(box, "new", current);
    box.write("old.json", report_of(box, {"old"}).dump(1));
    Outcome outcome = box.lapse({"diff", "--fail-above", "10", "-f", "json", "old.json", "new"});
    EXPECT_EQ(outcome.out,
              box.lapse({"diff", "--fail-above", "10", "-f", "json", "old", "new"}).out);
    Json diff = Json::parse(outcome.out);
    diff["status"] = outcome.status;
    return diff;
}

} // namespace

TEST(Noise, TheLeastOfASetCountsAndItsNoiseIsShown) {
    const auto old = single_calls({180, 100, 102, 150, 101, 104, 300});
    Json same = judge(old, single_calls({103, 250, 104, 170, 105, 160, 190}));
    EXPECT_EQ(same["status"], 0);
    EXPECT_EQ(same["old"]["runs"], 7);
    EXPECT_EQ(same["rows"][0]["old_s"], 0.1);
    EXPECT_EQ(same["rows"][0]["new_s"], 0.103);
    EXPECT_EQ(same["rows"][0]["noise_s"], 0.003);
    EXPECT_EQ(same["rows"][0]["trend"], "same");
    Json slower = judge(old, single_calls({130, 250, 131, 170, 133, 160, 132}));
    EXPECT_EQ(slower["status"], 1);
    EXPECT_EQ(slower["verdict"], "failed");
}

TEST(Noise, TooMuchOfItNeitherPassesNorFails) {
    for (uint64_t least : {100, 130}) {
        Json diff = judge(single_calls({100, 140, 170, 200, 260}),
                          single_calls({least, 150, 190, 210, 240}));
        EXPECT_EQ(diff["status"], 2);
        EXPECT_EQ(diff["verdict"], "too_noisy");
        EXPECT_THAT(diff["text"], HasSubstr("noise is too large to tell"));
    }
}

TEST(Noise, ANeighbourOnOneSideNeitherFakesNorHidesASlowdown) {
    EXPECT_EQ(judge(disturbed(MS, 0), disturbed(MS, 20))["status"], 0);
    Json hidden = judge(disturbed(MS, 20), disturbed(13 * MS / 10, 0));
    EXPECT_EQ(hidden["status"], 1);
    EXPECT_EQ(hidden["rows"][0]["basis"], "fastest_call");
    EXPECT_EQ(hidden["rows"][0]["percent"], 30);
    // No call that is longer than a time slice escapes.
    EXPECT_EQ(judge(disturbed(5 * MS, 0), disturbed(5 * MS, 90))["status"], 0);
    EXPECT_EQ(judge(disturbed(5 * MS, 90), disturbed(7 * MS, 90))["status"], 1);
}

TEST(Noise, ABusyNewSideProvesAGainByItsBestRun) {
    std::vector<Sample> busy = single_calls({80, 140, 170, 200, 260});
    for (Sample &run : busy)
        run.cpu_wait = run.calls[0] / 3;
    const auto quiet = single_calls({100, 101, 102, 103, 104});
    Json gain = judge(quiet, busy);
    EXPECT_EQ(gain["status"], 0);
    EXPECT_EQ(gain["rows"][0]["trend"], "faster");
    EXPECT_EQ(gain["wall"]["percent"], -20);
    // A busy old side may have been quicker than any of its runs.
    EXPECT_EQ(judge(busy, single_calls({70, 70, 70}))["wall"]["basis"], "less_cpu_wait");
}

TEST(Noise, AFewSlowCallsFailOnAQuietMachine) {
    std::vector<Sample> slow = disturbed(MS, 8);
    for (Sample &run : slow)
        run.cpu_wait = 0;
    EXPECT_EQ(judge(disturbed(MS, 0), slow)["status"], 1);
    // Where they are lost in the noise, the fastest call does not clear the row.
    for (size_t run = 1; run < slow.size(); run++)
        slow[run].calls.back() += 50 * MS;
    EXPECT_EQ(judge(disturbed(MS, 0), slow)["verdict"], "too_noisy");
}

TEST(Noise, ASlowerClockExcusesSoMuchAndNoMore) {
    const auto old = single_calls({100, 100, 100}, 1120);
    EXPECT_EQ(judge(old, single_calls({112, 112, 112}, 1000))["status"], 0);
    EXPECT_EQ(judge(old, single_calls({112, 112, 112}, 1120))["status"], 1);
    EXPECT_EQ(judge(old, single_calls({130, 130, 130}, 500))["status"], 1);
}

TEST(Sets, AMissingRunShowsAndAnIdPicksASetOrARun) {
    Sandbox box;
    write_set(box, "old", single_calls({100, 200, 200}));
    write_set(box, "new", single_calls({101, 101, 101}));
    auto old_side = [&](const std::string &id) {
        return Json::parse(
            output_of(box, {"diff", "-f", "json", "--old-run", id, "old", "new"}))["old"];
    };
    EXPECT_EQ(old_side("old")["walls_s"], Json({0.1, 0.2, 0.2}));
    EXPECT_EQ(old_side("old@1")["walls_s"], Json({0.1}));
    std::filesystem::remove(box.files(".spool").front());
    box.write("new.json", report_of(box, {"new"}).dump());
    for (const char *lacking : {"new", "new.json"}) {
        Outcome outcome = box.lapse({"diff", "--fail-above", "10", "old", lacking});
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.out, HasSubstr("2 of 3 runs"));
        EXPECT_THAT(outcome.err, HasSubstr("lacks some of its runs"));
    }
}

TEST(Noise, RanksThatWaitForEachOthersCpuAreJudgedByTheirWork) {
    Sandbox box;
    const auto write = [&](const std::string &name, uint64_t call, size_t exchanges,
                           uint64_t wait) {
        for (int rank = 0; rank < 2; rank++) {
            MadeSpool spool(rank, 2, name);
            spool.header.end_tick = START + 100 * call + exchanges * wait;
            spool.header.cpu_wait_ns = exchanges * wait * 2 / 3;
            spool.region("solve", Ticks(100, call));
            spool.region("MPI_Wait", Ticks(exchanges, wait), 0, KIND_MPI);
            spool.write(box, name);
        }
        return box.lapse({"diff", "--fail-above", "10", "old", name});
    };
    write("old", MS, 100, MS / 10);
    Outcome busy = write("busy", MS, 100, 3 * MS);
    EXPECT_EQ(busy.status, 0);
    EXPECT_THAT(busy.out, HasSubstr("The noise is too large"));
    EXPECT_EQ(write("slower", 13 * MS / 10, 100, 3 * MS).status, 1);
    EXPECT_EQ(write("chattier", MS, 300, MS).status, 2);
}
