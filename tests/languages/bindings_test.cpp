// What each binding passes on to a tool, call by call.
#include "support/toolchain.hpp"

#include <algorithm>

namespace {

Words python_case(const std::string &name) {
    return {PYTHON, SOURCE_DIR "/tests/languages/cases.py", name, test_program("depth_in_c.so")};
}

// The program's output, with ';' for each line's end.
std::string output_of(const Words &command, Environment environment) {
    environment.insert({{"PYTHONPATH", PYTHON_PATH}, {"PYTHONOPTIMIZE", ""}});
    Outcome outcome = Sandbox().run(command, environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::replace(outcome.out.begin(), outcome.out.end(), '\n', ';');
    return outcome.out;
}

std::string calls_of(const Words &command) {
    return output_of(command, {{"KOKKOS_TOOLS_LIBS", test_program("call_log.so")}});
}

class Python : public testing::Test {
    void SetUp() override {
        REQUIRE_PYTHON();
    }
};

} // namespace

TEST(Cxx, ObjectsEndWhatTheyBegan) {
    EXPECT_EQ(calls_of({test_program("tour_cpp")}),
              "create [solve];start 1;stop 1;"
              "push [step];lap 7;create [inner];start 2;stop 2;destroy 2;pop;pop;counter [depth] 0;"
              "category 1 [io] ff00ff00;push [placed] category 1 at tour.cpp:7;push [];"
              "counter [p99] 8;counter [unknown] 0;pop;pop;destroy 1;");
}

TEST(Cxx, CompilesAway) {
    EXPECT_EQ(calls_of({test_program("tour_cpp_disabled")}), "");
}

const std::string fortran_tour =
    "category 1 [io] ff00ff00;create [solve] category 1;start 1;stop 1;destroy 1;"
    "push [step];lap 7;lap 5000000000;push [ a b] category 1 at tour.f90:7;"
    "counter [depth] 4;pop;pop;pop;pop;push [pure];counter [step] 1;pop;mark [step];mark [];mark "
    "[];mark [far] at " +
    std::string(247, 'a') +
    "/end.f90:9;create [away];start 2;stop 2;destroy 2;"
    "counter [float] 0.5;counter [long] 5e+09;time [Step01.stage1] 1.5;"
    "time [float] 2.5;metadata [mesh] [512^3];thread [main];"
    "reduce [dot] 3;end reduce 0;fence [wait] 4;end fence 0;"
    "allocate [Cuda] [to] 22 4;copy [Cuda] [to] 22 [Host] [from] 11 4;end copy;"
    "free [Cuda] [to] 22 4;counter [calls] 1;counter [total] 3;counter [p99] 8;"
    "counter [unknown] 0;report;reset;";

#define REQUIRE_GFORTRAN()                                                                         \
    REQUIRE_FORTRAN();                                                                             \
    if (Path(FORTRAN_COMPILER).filename().string().find("gfortran") == std::string::npos &&        \
        Path(FORTRAN_COMPILER).filename() != "f95")                                                \
    GTEST_SKIP() << "the flags are gfortran's"

TEST(Fortran, PassesEveryCallOnWithTrimmedNames) {
    REQUIRE_FORTRAN();
    EXPECT_EQ(calls_of({test_program("tour_fortran")}), fortran_tour);
    EXPECT_EQ(output_of({test_program("tour_fortran")}, {}), "");
}

TEST(Fortran, FlagsThatPromoteKindsChangeNothing) {
    REQUIRE_GFORTRAN();
    SKIP_IF_SANITIZED("the program is linked without the sanitizer");
    for (auto [module, program] : {std::pair{"-fdefault-real-8", "-fdefault-real-8"},
                                   {"-freal-4-real-8", "-freal-4-real-8"},
                                   {"-finteger-4-integer-8", "-finteger-4-integer-8"},
                                   {"-fdefault-integer-8", "-fdefault-integer-8"},
                                   {"", "-O2 -fdefault-integer-8 -fdefault-real-8"}}) {
        Sandbox box;
        Outcome built =
            box.run({"sh", "-c",
                     "$0 $1 -c \"$3\" && $0 $2 \"$4\" lapse.o -L\"$5\" -Wl,-rpath,\"$5\" -llapse",
                     FORTRAN_COMPILER, module, program, FORTRAN_MODULE,
                     Path(SOURCE_DIR) / "tests/languages/tour.f90", Path(BUILD_DIR) / "lib"});
        ASSERT_EQ(built.status, 0) << built.err;
        EXPECT_EQ(calls_of({box.directory / "a.out"}), fortran_tour) << program;
    }
}

TEST(Fortran, ModuleIsStandardAndNeverAllocates) {
    REQUIRE_GFORTRAN();
    Sandbox sandbox;
    for (const char *level : {"-O0", "-O2"}) {
        Outcome compiled = sandbox.run({FORTRAN_COMPILER, level, "-std=f2008", "-Wall", "-Wextra",
                                        "-Werror", "-c", FORTRAN_MODULE});
        ASSERT_EQ(compiled.status, 0) << compiled.err;
        std::string needed = sandbox.run({"nm", "--undefined-only", "lapse.o"}).out;
        EXPECT_THAT(needed, testing::HasSubstr("lapse_region_push_n"));
        EXPECT_THAT(needed, testing::Not(testing::ContainsRegex("[mce]alloc\n|string_trim|pack")));
    }
}

TEST_F(Python, PassesEveryCallOn) {
    EXPECT_EQ(calls_of(python_case("tour")),
              "category 1 [io] ff00ff00;create [solve] category 1;start 1;stop 1;"
              "push [step] category 1;lap 7;start 1;stop 1;pop;pop;destroy 1;"
              "mark [café \\udcff] category 1;create [away];start 2;stop 2;destroy 2;"
              "counter [residual] 3;time [Step01.stage1] 1.5;metadata [mesh] [512^3];"
              "thread [main];report;reset;");
}

TEST_F(Python, FollowsLapseProfiling) {
    EXPECT_EQ(output_of(python_case("depths"), {}), "0;0;");
    EXPECT_EQ(output_of(python_case("depths"), {{"LAPSE_PROFILING", "1"}}), "3;0;");
    EXPECT_EQ(
        output_of(python_case("depths"),
                  {{"LAPSE_PROFILING", "0"}, {"KOKKOS_TOOLS_LIBS", test_program("call_log.so")}}),
        "0;0;");
}

TEST_F(Python, RefusesWrongArgumentsWhetherOnOrOff) {
    EXPECT_EQ(calls_of(python_case("wrong_arguments")), "");
    EXPECT_EQ(output_of(python_case("wrong_arguments"), {}), "");
}

TEST_F(Python, DecoratorsKeepTheFunctionsNature) {
    EXPECT_EQ(calls_of(python_case("decorators")),
              "push [Solver.step];push [Solver.step];pop;pop;push [static];pop;"
              "create [len];start 1;stop 1;destroy 1;");
}

TEST_F(Python, DecoratorsKeepOrRefuseWhatIsNoPlainFunction) {
    EXPECT_EQ(calls_of(python_case("other_callables")),
              "push [density];pop;push [mass];pop;push [cached];pop;push [partial];pop;"
              "push [opened];mark [body];pop;push [relayed];pop;push [relayed];mark [ran];pop;");
}

TEST_F(Python, GeneratorsAreTimedOnlyWhileTheyRun) {
    EXPECT_EQ(calls_of(python_case("generators")),
              "push [echo];pop;mark [between];push [echo];pop;push [echo];mark [finally];pop;"
              "mark [caught];push [echo];pop;push [echo];mark [finally];pop;");
}

TEST_F(Python, InterleavedCoroutinesKeepTheirOwnRegions) {
    EXPECT_EQ(calls_of(python_case("coroutines")),
              "push [a];pop;push [b];pop;push [a];mark [in a];pop;push [b];mark [in b];pop;"
              "push [items];pop;push [items];mark [item];pop;mark [got item];push [items];pop;");
}

TEST_F(Python, EachWithBlockEndsItsOwnScopeThoughTasksInterleave) {
    EXPECT_EQ(
        output_of(python_case("tasks"),
                  {{"KOKKOS_TOOLS_LIBS", test_program("call_log.so")}, {"LOG_SCOPES", "1"}}),
        "scope [short];scope [shared];scope [long];scope [shared];leave 2;leave 1;leave 4;leave 3;"
        "scope [shared];scope [shared];leave 6;leave 5;");
}

TEST_F(Python, SharesTheRuntimeWithC) {
    EXPECT_EQ(calls_of(python_case("with_c_code")), "push [python];push [c];pop;pop;");
}

TEST_F(Python, MultiprocessingWorkersFinish) {
    for (auto [method, importer] : {std::pair{"fork", "parent"},
                                    {"fork", "worker"},
                                    {"forkserver", "parent"},
                                    {"spawn", "parent"}}) {
        SCOPED_TRACE(std::string(method) + " " + importer);
        Sandbox box;
        Outcome outcome =
            box.run({PYTHON, SOURCE_DIR "/tests/languages/workers.py", method, importer},
                    {{"PYTHONPATH", PYTHON_PATH}, {"LAPSE_PROFILING", "1"}});
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_THAT(box.files(".spool"), testing::IsEmpty());
        Words names;
        for (const Path &file : box.files(".profile.json")) {
            Json profile = read_json(file);
            EXPECT_EQ(profile["complete"], true);
            for (const Json &node : profile["nodes"])
                names.push_back(node["name"]);
        }
        EXPECT_THAT(names, testing::UnorderedElementsAre("work", "work", "late"));
    }
}

TEST_F(Python, LapseRunFindsThePackageAndKeepsTheUsersPath) {
    Sandbox box;
    box.write("mine/own.py", "name = 'step'");
    Outcome outcome = box.lapse(
        {"run", "-t", "timer", "--", PYTHON, "-c", "import lapse, own\nlapse.range_push(own.name)"},
        {{"PYTHONPATH", "mine"}});
    EXPECT_THAT(outcome.err, testing::HasSubstr("\nstep "));
}
