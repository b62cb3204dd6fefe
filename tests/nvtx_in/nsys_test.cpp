// Nsight Systems as the judge of nvtx_in, on the same binary.
#include "host/script.hpp"

TEST(Nsys, ItAndNvtxInSeeTheSameRangesAndItIsYieldedTo) {
    const char *nsys = getenv("LAPSE_TEST_NSYS");
    if (!nsys || !*nsys)
        GTEST_SKIP() << "LAPSE_TEST_NSYS does not name nsys; ./run nsys-test installs it";
    const Words under_lapse = {lapse_path(), "run", "-t", "timer,nvtx_in", "--"};
    const Words under_nsys = {nsys,   "profile",         "-t", "nvtx",   "-s",
                              "none", "--cpuctxsw=none", "-o", "report", "--export=sqlite"};
    auto run = [](const Sandbox &box, Words command, const Words &inner) {
        command.insert(command.end(), inner.begin(), inner.end());
        for (const std::string &word :
             split(test_program("nvtx_script") +
                       " push:step push:a pop push:a pop domain:lib registered:a pop start:io "
                       "end_elsewhere domain pop",
                   ' '))
            command.push_back(word);
        Outcome outcome = box.run(command);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
    };
    Sandbox alone;
    run(alone, under_lapse, {});
    Json profile = read_json(alone.file(".profile.json"));
    std::map<std::string, int> ours;
    for (const char *table : {"nodes", "sections"})
        for (const Json &row : profile[table])
            ours[row["name"]] = row["calls"];
    ASSERT_EQ(ours.size(), 4);

    for (bool nsys_is_outside : {true, false}) {
        Sandbox box;
        run(box, nsys_is_outside ? under_nsys : under_lapse,
            nsys_is_outside ? under_lapse : under_nsys);
        Outcome stats =
            box.run({nsys, "stats", "-q", "-r", "nvtx_sum", "-f", "json", "report.sqlite"});
        std::map<std::string, int> theirs;
        for (const Json &row : Json::parse(stats.out)) {
            std::string name = row["Range"];
            theirs[name.substr(name[0] == ':')] = row["Instances"];
        }
        EXPECT_EQ(ours, theirs);
    }
}
