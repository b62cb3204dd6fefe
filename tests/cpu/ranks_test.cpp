// What samples add to the findings and the status of an MPI job.
#include "cpu/sampling.hpp"

#include <csignal>

namespace {

class SampledRanks : public testing::Test {
    void SetUp() override {
        REQUIRE_PRELOADING();
        REQUIRE_SAMPLING();
        if (!*OPEN_MPI)
            GTEST_SKIP() << "this build found no Open MPI";
    }

  protected:
    static Words job(const std::string &seconds) {
        /* clang-format off */
        return {lapse_path(), "run", "--", OPEN_MPI, "--allow-run-as-root", "--oversubscribe",
                "--bind-to", "none", "--mca", "btl", "self,vader", "--mca", "pml", "ob1",
                "--mca", "oob_tcp_if_include", "lo", "--mca", "mpi_yield_when_idle", "1",
                "-n", "2", test_program("cpu_ranks"), seconds};
        /* clang-format on */
    }
};

} // namespace

TEST_F(SampledRanks, AnImbalanceNamesTheFunctionAndTheLauncherLeavesNoFile) {
    Sandbox box;
    Outcome outcome = box.run(job("0.5"));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(box.files(".profile.json").size(), 2);
    Json profile = report_of(box);
    Json finding;
    for (const Json &each : profile["findings"])
        finding = each["kind"] == "imbalance" ? each : finding;
    EXPECT_EQ(finding["name"], "force") << profile["findings"];
    EXPECT_EQ(finding["ranks"], Json::array({1}));
    for (const Json &function : profile["functions"])
        EXPECT_TRUE(function["node"].is_null()) << function;
}

TEST_F(SampledRanks, StatusNamesTheBusyFunctionAndTheCaller) {
    Sandbox box;
    Child child = box.start(job("1000"));
    child.await_output("ready\nready\n");
    Json status;
    for (int tries = 0; tries < 600; tries++, usleep(100000)) {
        status = Json::parse(output_of(box, {"status", "-f", "json"}));
        if (status["verdict"]["kind"] == "waiting" && status["busy"].size() == 1 &&
            status["calls"][0].contains("caller"))
            break;
    }
    std::string text = output_of(box, {"status"});
    child.signal(SIGTERM);
    child.wait();
    EXPECT_EQ(status["busy"][0]["function"], "force");
    EXPECT_EQ(status["calls"][0]["caller"], "exchange");
    EXPECT_THAT(text, ContainsRegex("called[ \n]+from[ \n]+exchange"));
    EXPECT_THAT(status["verdict"]["text"].get<std::string>(), HasSubstr("computing in force"));
}
