// Jumps, raw forks, and trouble with the spool or its disk.
#include "recording.hpp"

#include <csignal>
#include <thread>

using testing::HasSubstr;

class Written : public Recording {};
INSTANTIATE_TEST_SUITE_P(, Written, testing::Values(Setting{"lapse", "write"}),
                         testing::PrintToStringParamName());

TEST_P(Recording, EveryThreadRecordsOnAfterJumpsOutOfCalls) {
    SKIP_IF_SANITIZED("it does not follow a jump out of a handler");
    run(command("disruptions", {"jumps_out_of_calls", "100"}));
    EXPECT_EQ(section("after")["calls"], 200);
    EXPECT_EQ(section("after")["unfinished"], 0);
    EXPECT_EQ(traced("work"), 200);
}

TEST_P(Recording, AChildOfARawForkLeavesItsParentsRecordingAlone) {
    SKIP_IF_SANITIZED("it cannot follow a raw fork");
    SKIP_IF_EMULATED("it does not wipe pages at a fork");
    run(command("disruptions", {"forks_without_the_library", "100"}));
    std::map<std::string, int> calls;
    for (const Path &path : sandbox.files(".profile.json")) {
        Json nodes = read_json(path)["nodes"];
        EXPECT_EQ(nodes.size(), 1);
        calls[nodes.at(0)["name"]] += nodes.at(0)["calls"].get<int>();
    }
    EXPECT_EQ(Json(calls), Json({{"in the child", 1}, {"work", 200}}));
    EXPECT_TRUE(sandbox.files(".spool").empty());
}

TEST_P(Recording, ASmallStackIsEnoughForTheFirstEventAndTheExit) {
    SKIP_IF_SANITIZED("its own frames are larger");
    run(command("disruptions", {"lives_on_a_small_stack", "12288"}));
    EXPECT_EQ(node("work")["calls"], 5000);
    EXPECT_EQ(traced("work"), 5000);
}

TEST_P(Recording, TheProfileIsRightWhateverIsDoneToTheSpool) {
    SKIP_IF_SANITIZED("a fault inside its own atomic store deadlocks it");
    for (const char *scenario : {"truncates_the_spool", "overwrites_the_spool"}) {
        std::filesystem::remove_all(sandbox.directory / "lapse-out");
        run(command("disruptions", {scenario, "5000"}));
        EXPECT_EQ(node("work")["calls"], 10000) << scenario;
        EXPECT_LT(node("work")["total_s"], profile()["wall_s"]) << scenario;
    }
}

TEST_P(Recording, ABusErrorOfTheProgramsOwnStaysItsOwn) {
    SKIP_IF_SANITIZED("it has a handler of its own");
    run(command("disruptions", {"handles_its_own_bus_error", "10"}));
    expect_no_message();
    EXPECT_EQ(node("work")["calls"], 20);
    EXPECT_EQ(
        sandbox.run(command("disruptions", {"dies_of_its_own_bus_error", "10"}), environment())
            .status,
        128 + SIGBUS);
}

TEST_P(Recording, TheTraceResumesWhenTheDiskRecovers) {
    const size_t count = 20000;
    run(command("disruptions", {"meets_a_full_disk_that_recovers", std::to_string(count)}),
        {{"TOOL", "trace"}});
    EXPECT_THAT(outcome.err, HasSubstr("No space left"));
    EXPECT_EQ(traced("after"), count);
    double dropped = read_json(sandbox.file(".trace.json"))[0]["args"].value("dropped_events", 0.0);
    EXPECT_NEAR(2 * double(traced("work")) + dropped, 2 * count, 1);
    EXPECT_EQ(dropped > 0, GetParam().mode == "map") << "written events wait in memory";
}

TEST_P(Recording, TheTimersCallsMakeNoSystemCall) {
    SKIP_IF_SANITIZED("it makes its own");
    SKIP_IF_EMULATED("it has no filters");
    run(command("disruptions", {"forbids_system_calls", "0"}), {{"TOOL", "timer"}});
    EXPECT_GE(node("step")["calls"], 200);
}

TEST_P(Written, AHostOfTheFirstVersionRecordsEachEventOnce) {
    run({test_program("smaller_host"), tool_path("timer"), tool_path("trace")});
    EXPECT_EQ(profile()["nodes"].size(), 1);
    EXPECT_EQ(traced("work"), 1);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("with none open"), HasSubstr("Call tree")));
}

TEST_P(Written, LapsesThreadTakesNoDescriptorOfTheProgram) {
    SKIP_IF_EMULATED("it has descriptors of its own");
    run(command("disruptions", {"counts_on_the_lowest_descriptor", "10"}));
    EXPECT_EQ(node("work")["calls"], 20);
}

// The program lifts the stall itself, so it would never end if it had to wait for the disk.
TEST_P(Written, AStalledDiskDoesNotStallTheProgram) {
    run(command("disruptions", {"meets_a_stalled_disk", "200000"}));
    expect_no_message();
    EXPECT_EQ(node("work")["calls"], 400000);
    EXPECT_EQ(traced("work"), 400000);
}

TEST_P(Written, ARankOfALargeJobWritesSeldomButShowsAHang) {
    SKIP_IF_EMULATED("it makes up /proc/self/stat");
    Child job =
        sandbox.start(command("disruptions", {"is_busy_then_hangs", "3000"}),
                      environment({{"TOOL", "timer"}, {"PMI_RANK", "0"}, {"PMI_SIZE", "100000"}}));
    job.await_output("writes");
    std::string status;
    // Its turn would come after 50 s.
    for (int tries = 0;
         tries < 150 && !occurrences(status = sandbox.lapse({"status"}).out, "stuck"); tries++)
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
    EXPECT_THAT(status, HasSubstr("stuck"));
    job.signal(SIGKILL);
    EXPECT_EQ(job.wait().out, "0 writes\n");
}
