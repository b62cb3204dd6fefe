// Real launchers, on this machine alone.
#include "support/perfetto.hpp"

#include <cmath>

using testing::AllOf;
using testing::HasSubstr;

namespace {

struct Launcher {
    std::string name;
    Words words;
    std::string program;
    Words remote_words; // for two other hosts, which are loopback addresses reached by ./agent
};

std::ostream &operator<<(std::ostream &out, const Launcher &launcher) {
    return out << launcher.name;
}

Words operator+(Words first, const Words &second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

class Mpi : public testing::TestWithParam<Launcher> {
  protected:
    void SetUp() override {
        if (!std::filesystem::exists(GetParam().words[0]))
            GTEST_SKIP() << GetParam().name << " is missing; ./run test installs it";
    }

    // One rank for each role, each started by `before`.
    static Words launch(const Words &roles, const Words &before = {}, const Words &flags = {},
                        const std::string &program = GetParam().program) {
        Words words = GetParam().words + flags;
        for (const std::string &role : roles)
            words = words + Words{"-n", "1"} + before +
                    Words{test_program(program), role, std::to_string(roles.size()), ":"};
        words.pop_back();
        return words;
    }

    // Like ssh, it passes no variable on.
    void write_agent() const {
        Path agent =
            box.write("agent", "#!/bin/sh\n"
                               "while [ \"${1#-}\" != \"$1\" ]; do shift; done\n"
                               "mkdir -p \"$1\"; temporary=$PWD/$1; shift\n"
                               "exec env -i PATH=\"$PATH\" TMPDIR=\"$temporary\" sh -c \"$*\"\n");
        permissions(agent, std::filesystem::perms::owner_all);
    }

    Outcome run(const Words &words, Environment environment = {}) const {
        environment.insert({"LAPSE_SPOOL", "map"});
        return box.run(words, environment);
    }

    Json calls_of_work() const {
        return named(Json::parse(box.lapse({"report", "-f", "json"}).out)["nodes"],
                     "work")["calls"];
    }

    Sandbox box;
    const Words lapse_run = {lapse_path(), "run", "-t", "timer,trace", "--"};
};

} // namespace

TEST_P(Mpi, GivesOneReportFromOutsideAndInside) {
    Words roles = {"fast", "fast", "slow"};
    for (const Words &words : {lapse_run + launch(roles), launch(roles, lapse_run)}) {
        Outcome outcome = run(words);
        EXPECT_EQ(outcome.status, 0);
        EXPECT_EQ(occurrences(outcome.err, "Lapse profile of"), 1) << outcome.err;
        Json profile = Json::parse(box.lapse({"report", "--format", "json"}).out);
        EXPECT_EQ(named(profile["nodes"], "work")["ranks"]["max_rank"], 2);
        EXPECT_EQ(occurrences(outcome.err, "lapse export"), 1);
        EXPECT_EQ(calls_of_work(), 3);
    }
}

TEST_P(Mpi, ReportsOnceWhenARankIsKilled) {
    Words roles = {"hang", "die", "hang"};
    for (const Words &words : {lapse_run + launch(roles), launch(roles, lapse_run)}) {
        Outcome outcome = run(words);
        EXPECT_NE(outcome.status, 0);
        EXPECT_EQ(occurrences(outcome.err, "lapse export"), 1) << outcome.err;
        EXPECT_THAT(outcome.err,
                    AllOf(HasSubstr("3 ranks"), HasSubstr("killed"), HasSubstr("\ndie")));
        EXPECT_EQ(calls_of_work(), 3);
    }
}

TEST_P(Mpi, KeepsTwoRunsInOneBatchJobApart) {
    Environment job = {
        {"KOKKOS_TOOLS_LIBS", "timer"}, {"SLURM_JOB_ID", "7"}, {"SLURM_PROCID", "0"}};
    for (int round = 0; round < 2; round++)
        EXPECT_EQ(occurrences(run(launch({"fast", "fast"}), job).err, "\nwork"), 1);
    EXPECT_EQ(occurrences(box.lapse({"report", "--runs"}).out, "2 ranks, finished\n"), 2);
    EXPECT_EQ(calls_of_work(), 2);
}

TEST_P(Mpi, KeepsTwoLaunchesUnderOneLapseRunApart) {
    Words twice = {"sh", "-c", R"("$@"; "$@")", "sh"};
    Outcome outcome = run(lapse_run + twice + launch({"fast", "fast"}));
    EXPECT_EQ(occurrences(outcome.err, "2 ranks: "), 2) << outcome.err;
    EXPECT_EQ(calls_of_work(), 2);
}

TEST_P(Mpi, NamesAMissingRank) {
    run(lapse_run + launch({"fast", "fast", "fast"}));
    for (const Path &path : box.files(".json"))
        if (read_file(path).find("\"rank\":1,\"ranks\"") != std::string::npos)
            remove(path);
    EXPECT_EQ(Json::parse(box.lapse({"report", "-f", "json"}).out)["missing_ranks"], "1");
    EXPECT_THAT(box.lapse({"export", "-o", "all.json"}).err, HasSubstr("no trace of rank 1\n"));
}

TEST_P(Mpi, MergesTimelinesOnOneClock) {
    REQUIRE_PERFETTO();
    // The slow rank also starts late, so that clocks which began with each process would disagree.
    Words late = {"sh", "-c", "[ $1 = fast ] || sleep 0.3; exec \"$0\" $1 1"};
    run(lapse_run + launch({"fast", "slow"}, late, {}, "rank_program"));
    ASSERT_EQ(box.lapse({"export", "-o", "all.pftrace"}).status, 0);
    Trace trace = sound_trace(box.directory / "all.pftrace");
    Json work = trace.all("work");
    ASSERT_EQ(work.size(), 2);
    EXPECT_NE(work[0]["pid"], work[1]["pid"]);
    std::map<Json, int64_t> origins;
    for (const Path &path : box.files(".trace.json")) {
        Json own = read_json(path);
        int64_t began = std::stoll(own[0]["args"]["start_unix_ns"].get<std::string>()) +
                        std::llround(named(own, "work")["ts"].get<double>() * 1000);
        for (const Json &slice : work)
            if (slice["pid"] == own[0]["pid"])
                origins[slice["process"]] = began - slice["ts"].get<int64_t>();
    }
    ASSERT_EQ(origins.size(), 2);
    EXPECT_EQ(origins.begin()->second, origins.rbegin()->second);
    EXPECT_THAT(origins.rbegin()->first.get<std::string>(), testing::StartsWith("rank 1: "));
}

TEST_P(Mpi, ReachesRanksOnOtherHosts) {
    write_agent();
    Words words = launch({"fast", "fast"}, {}, GetParam().remote_words, "rank_program");
    EXPECT_THAT(run(lapse_run + words).err, HasSubstr("2 ranks"));
    EXPECT_EQ(calls_of_work(), 2);
}

TEST_P(Mpi, RanksOnOtherHostsAgreeOnTheRun) {
    write_agent();
    Words words = launch({"fast", "fast"}, lapse_run, GetParam().remote_words, "rank_program");
    for (int round = 0; round < 2; round++)
        EXPECT_EQ(occurrences(run(words).err, "lapse export"), 1);
    EXPECT_EQ(occurrences(box.lapse({"report", "--runs"}).out, "2 ranks, finished\n"), 2);
}

TEST_P(Mpi, KeepsTheUsersOwnVariables) {
    write_agent();
    Words show = {"-n", "1", "sh", "-c", "echo $MINE $LAPSE_TABLE"};
    Words start = lapse_run + GetParam().words + GetParam().remote_words;
    if (GetParam().name == "Hydra") {
        EXPECT_EQ(run(start + show, {{"MINE", "a"}}).out, "a 0\n");
        return;
    }
    EXPECT_EQ(run(start + Words{"-x", "MINE=a"} + show).out, "a 0\n");
    EXPECT_EQ(run(start + Words{"--mca", "mca_base_env_list", "MINE=b"} + show).out, "b 0\n");
    EXPECT_EQ(run(start + show, {{"OMPI_MCA_mca_base_env_list", "MINE=c"}}).out, "c 0\n");
    for (const std::string value : {"d", "e:f"}) {
        Path file = box.write("settings", "mca_base_env_list = MINE=" + value + "\n");
        EXPECT_EQ(run(start + show, {{"OMPI_MCA_mca_base_param_files", file}}).out, value + " 0\n");
    }
}

INSTANTIATE_TEST_SUITE_P(Real, Mpi,
                         testing::Values(Launcher{"OpenMpi",
                                                  {OPEN_MPI, "--allow-run-as-root",
                                                   "--oversubscribe", "--bind-to", "none", "--mca",
                                                   "btl", "self,vader", "--mca", "pml", "ob1",
                                                   "--mca", "oob_tcp_if_include", "lo"},
                                                  OPEN_MPI_PROGRAM,
                                                  {"--mca", "plm_rsh_agent", "./agent", "--host",
                                                   "127.0.0.2,127.0.0.3"}},
                                         Launcher{"Hydra",
                                                  {HYDRA, "-localhost", "127.0.0.1"},
                                                  "rank_program",
                                                  {"-launcher", "ssh", "-launcher-exec", "./agent",
                                                   "-hosts", "127.0.0.2,127.0.0.3"}}),
                         testing::PrintToStringParamName());
