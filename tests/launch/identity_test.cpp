// Rank, rank count and run, in environments made to look like each launcher's.
#include "support/sandbox.hpp"

using testing::StartsWith;

namespace {

Environment operator+(Environment inner, const Environment &outer) {
    inner.insert(outer.begin(), outer.end());
    return inner;
}

const Environment batch_script = {
    {"SLURM_JOB_ID", "77"}, {"SLURM_PROCID", "0"}, {"SLURM_NTASKS", "64"}};

Environment srun(const std::string &step, const std::string &rank, const std::string &ranks) {
    return Environment{
               {"SLURM_STEP_ID", step}, {"SLURM_PROCID", rank}, {"SLURM_STEP_NUM_TASKS", ranks}} +
           batch_script;
}

Environment open_mpi_4(const std::string &key, const std::string &rank) {
    return {{"OMPI_COMM_WORLD_RANK", rank},
            {"OMPI_COMM_WORLD_SIZE", "4"},
            {"PMIX_NAMESPACE", "943128577"},
            {"OMPI_MCA_orte_precondition_transports", key}};
}

Environment open_mpi_5(const std::string &pid, const std::string &rank) {
    return {{"OMPI_COMM_WORLD_RANK", rank},
            {"OMPI_COMM_WORLD_SIZE", "4"},
            {"PMIX_NAMESPACE", "prterun-node-" + pid + "@1"}};
}

Environment intel_mpi(const std::string &id, const std::string &rank) {
    return {
        {"PMI_RANK", rank}, {"PMI_SIZE", "4"}, {"MPI_LOCALRANKID", "0"}, {"I_MPI_HYDRA_UUID", id}};
}

Environment pals(const std::string &id, const std::string &rank) {
    return {{"PALS_RANKID", rank}, {"PMI_RANK", rank}, {"PMI_SIZE", "4"}, {"PALS_APID", id}};
}

Environment flux(const std::string &id, const std::string &rank) {
    return {{"FLUX_TASK_RANK", rank}, {"FLUX_JOB_SIZE", "4"}, {"FLUX_JOB_ID", "f" + id}};
}

Environment slurm(const std::string &step, const std::string &rank) {
    return srun(step, rank, "4");
}

Environment jsrun(const std::string &step, const std::string &rank) {
    return {{"JSM_NAMESPACE_RANK", rank},
            {"JSM_NAMESPACE_SIZE", "4"},
            {"OMPI_COMM_WORLD_RANK", rank},
            {"OMPI_COMM_WORLD_SIZE", "4"},
            {"PMIX_RANK", rank},
            {"PMIX_NAMESPACE", step},
            {"LSB_JOBID", "7"}};
}

Environment prterun(const std::string &pid, const std::string &rank) {
    return {{"PMIX_RANK", rank}, {"PMIX_NAMESPACE", "prterun-node-" + pid + "@1"}};
}

// With its defaults, which are the same for every launch.
Environment torchrun(const std::string &log, const std::string &rank) {
    return {{"RANK", rank},
            {"WORLD_SIZE", "4"},
            {"GROUP_WORLD_SIZE", "1"},
            {"MASTER_ADDR", "127.0.0.1"},
            {"MASTER_PORT", "29500"},
            {"TORCHELASTIC_RUN_ID", "none"},
            {"TORCHELASTIC_RESTART_COUNT", "0"},
            {"TORCHELASTIC_ERROR_FILE",
             "/tmp/torchelastic_" + log + "/none_a/attempt_0/" + rank + "/error.json"}};
}

struct Place {
    std::string rank, run;
    bool operator==(const Place &other) const {
        return rank == other.rank && run == other.run;
    }
};

// `parent` starts the program, and does not exec it.
Place place_in(const Environment &environment, Words parent = {}) {
    parent.push_back(test_program("show_identity"));
    std::string out = Sandbox().run(parent, environment).out;
    return {out.substr(0, out.find(' ')), out.substr(out.find(' ') + 1)};
}

// A shell that goes by a daemon's name.
Words daemon_named(const Sandbox &box, const std::string &name) {
    std::filesystem::create_symlink("/bin/sh", box.directory / name);
    return {box.directory / name, "-c", "\"$0\"; true"};
}

void expect_alone(const Environment &environment, const Words &parent = {}) {
    Place first = place_in(environment, parent);
    EXPECT_EQ(first.rank, "0/1");
    EXPECT_NE(first.run, place_in(environment, parent).run);
}

} // namespace

TEST(Identity, RanksOfALaunchShareARunThatTheNextLacks) {
    for (auto launcher : {open_mpi_4, open_mpi_5, intel_mpi, pals, flux, slurm, jsrun, torchrun}) {
        for (const Environment &outer : {Environment{}, batch_script}) {
            Place first = place_in(launcher("1", "0") + outer);
            Place last = place_in(launcher("1", "3") + outer);
            EXPECT_EQ(first.rank, "0/4") << first.run;
            EXPECT_EQ(last.rank, "3/4") << last.run;
            EXPECT_EQ(first.run, last.run);
            EXPECT_NE(first.run, place_in(launcher("2", "0") + outer).run);
        }
    }
}

TEST(Identity, ALauncherInASlurmStepIsBelieved) {
    if (getenv("SLURM_JOB_ID"))
        GTEST_SKIP() << "a real slurmstepd is the nearest daemon here";
    for (auto launcher : {open_mpi_4, open_mpi_5, intel_mpi, flux}) {
        Place first = place_in(launcher("1", "2") + srun("5", "0", "2"));
        EXPECT_EQ(first.rank, "2/4") << first.run;
        EXPECT_EQ(first.run, place_in(launcher("1", "3") + srun("5", "1", "2")).run);
        EXPECT_NE(first.run, place_in(launcher("2", "2") + srun("5", "0", "2")).run);
    }
}

TEST(Identity, TheNearestDaemonSettlesWhichLauncherIsInnermost) {
    Sandbox box;
    EXPECT_EQ(place_in(flux("1", "3") + open_mpi_5("9", "0"), daemon_named(box, "flux-shell")).rank,
              "3/4");
    EXPECT_EQ(place_in(slurm("1", "2") + flux("9", "0"), daemon_named(box, "slurmstepd")).rank,
              "2/4");
    EXPECT_EQ(place_in(pals("1", "1") + slurm("9", "0"), daemon_named(box, "palsd")).rank, "1/4");
}

TEST(Identity, PlainPmixGivesRankAndRunButNoCount) {
    Place place = place_in(prterun("1", "3"));
    EXPECT_EQ(place.rank, "3/0");
    EXPECT_EQ(place.run, place_in(prterun("1", "0")).run);
    EXPECT_NE(place.run, place_in(prterun("2", "3")).run);
    Sandbox box;
    Words prted = daemon_named(box, "prted");
    EXPECT_EQ(place_in(prterun("1", "3") + slurm("9", "0"), prted).rank, "3/0");
    EXPECT_EQ(place_in(prterun("1", "3") + open_mpi_5("1", "3"), prted).rank, "3/4");
}

TEST(Identity, APmixNamespaceOfNoLaunchIsIgnored) {
    expect_alone(prterun("1", "0") + Environment{{"OMPI_MCA_ess", "singleton"}});
    expect_alone(batch_script +
                 Environment{{"PMIX_RANK", "0"}, {"PMIX_NAMESPACE", "slurm.pmix.76.0"}});
}

TEST(Identity, JsrunStepsOfDifferentJobsStayApart) {
    EXPECT_NE(place_in(jsrun("1", "0")).run,
              place_in(Environment{{"LSB_JOBID", "8"}} + jsrun("1", "0")).run);
}

TEST(Identity, TorchrunAcrossHostsIsOneRunForEachStepAndRestart) {
    Sandbox box;
    Words slurmstepd = daemon_named(box, "slurmstepd");
    auto worker = [&](const std::string &host, const std::string &rank,
                      const Environment &changes = {}) {
        return place_in(changes + Environment{{"GROUP_WORLD_SIZE", "2"}} + torchrun(host, rank) +
                            srun("5", host, "2"),
                        slurmstepd);
    };
    Place last = worker("1", "3");
    EXPECT_EQ(last.rank, "3/4");
    EXPECT_EQ(last.run, worker("0", "0").run);
    for (const char *name :
         {"SLURM_JOB_ID", "SLURM_STEP_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_PORT"})
        EXPECT_NE(last.run, worker("1", "3", {{name, "6"}}).run) << name;
    // An srun for each host.
    EXPECT_EQ(worker("0", "0", srun("1", "0", "1")).run, worker("1", "3", srun("2", "0", "1")).run);
}

TEST(Identity, RankAndWorldSizeAloneAreNoLauncher) {
    expect_alone({{"RANK", "1"}, {"WORLD_SIZE", "4"}});
}

TEST(Identity, FluxInstancesThatNumberJobsAlikeStayApart) {
    EXPECT_NE(place_in(flux("1", "0") + srun("1", "0", "2")).run,
              place_in(flux("1", "0") + srun("2", "0", "2")).run);
    EXPECT_NE(place_in(flux("1", "0") + Environment{{"FLUX_JOB_ID_PATH", "/fA/f1"}}).run,
              place_in(flux("1", "0") + Environment{{"FLUX_JOB_ID_PATH", "/fB/f1"}}).run);
}

TEST(Identity, ProgramsInABatchScriptOrAShellAreRunsOfTheirOwn) {
    expect_alone({});
    expect_alone(batch_script);
    expect_alone(srun("0", "0", "1"));
    expect_alone(srun("4294967290", "0", "64"));
    expect_alone(srun("4294967290", "0", "64") + pals("77.4294967290", "0"));
}

TEST(Identity, AShellUnderSrunPtyIsNoRank) {
    Environment step =
        srun("0", "0", "4") + Environment{{"SLURM_PTY_PORT", "1"}, {"SLURM_TASK_PID", "1"}};
    Words on_terminal = {"script", "-qec", test_program("show_identity"), "/dev/null"};
    EXPECT_THAT(Sandbox().run(on_terminal, step).out, StartsWith("0/1 "));
    EXPECT_EQ(place_in(step, {"setsid", "-w"}).rank, "0/4");
}

TEST(Identity, AnUnknownOrImpossibleRankCountIsZero) {
    EXPECT_EQ(place_in({{"PALS_RANKID", "5"}, {"PALS_APID", "a"}}).rank, "5/0");
    EXPECT_EQ(place_in(flux("1", "9")).rank, "9/0");
    for (const char *rank : {"", "-1", "x", "3x", "99999999999"})
        expect_alone(flux("1", rank));
}

TEST(Identity, AnUnknownLaunchersRanksAreNotAddedOnAGuess) {
    for (const Environment &ranks :
         {Environment{{"PMI_RANK", "1"}, {"PMI_SIZE", "2"}},
          Environment{{"OMPI_COMM_WORLD_RANK", "1"}, {"OMPI_COMM_WORLD_SIZE", "2"}}}) {
        EXPECT_EQ(place_in(ranks).rank, "1/2");
        EXPECT_NE(place_in(ranks).run, place_in(ranks).run);
    }
}

TEST(Identity, EachLaunchUnderLapseRunHasARunOfItsOwn) {
    for (const std::string &outer : {std::string("mine"), std::string(200, 'x')}) {
        Environment under = {{"LAPSE_RUN", outer}};
        Place place = place_in(flux("1", "3") + under);
        EXPECT_EQ(place.rank, "3/4");
        EXPECT_THAT(place.run, StartsWith(outer.substr(0, 100)));
        EXPECT_EQ(place.run, place_in(flux("1", "0") + under).run);
        EXPECT_NE(place.run, place_in(flux("2", "3") + under).run);
        under["LAPSE_RUN"] = place.run.substr(0, place.run.size() - 1);
        EXPECT_EQ(place.run, place_in(flux("1", "3") + under).run);
    }
}
