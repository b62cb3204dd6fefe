// What the mpi tool records, and that preloading it harms nothing.
#include "mpi/launch.hpp"

#include <sstream>

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

#define REQUIRE_PRELOADING()                                                                       \
    SKIP_IF_SANITIZED("a sanitized library cannot be loaded before the sanitizer's runtime");      \
    SKIP_IF_EMULATED("the emulator's own loader would be asked to preload it")

namespace {

class EachMpi : public testing::TestWithParam<std::string> {};

// For each function, its calls and bytes.
void expect_calls(const Json &profile, const std::map<std::string, std::pair<int, int>> &expected) {
    for (const auto &[name, figures] : expected) {
        Json row = named(profile["flat"], name);
        EXPECT_EQ(row["kind"], "mpi");
        EXPECT_EQ(row["calls"], figures.first) << name;
        EXPECT_EQ(row.value("bytes", 0), figures.second) << name;
    }
}

} // namespace

TEST_P(EachMpi, CountsCallsAndBytesOfEveryKind) {
    REQUIRE_MPI();
    Sandbox box;
    Outcome outcome = box.run(lapse_run("mpi,trace") + launcher(GetParam(), 2) +
                              Words{test_program("tour_" + GetParam())});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(occurrences(outcome.out, "sum 3"), 2U);
    Json profile = report_of(box);
    expect_calls(profile, {{"MPI_Init_thread", {2, 0}},
                           {"MPI_Isend", {2, 48}},
                           {"MPI_Irecv", {2, 0}},
                           {"MPI_Waitall", {8, 0}},
                           {"MPI_Send", {2, 0}},
                           {"MPI_Startall", {6, 120}},
                           {"MPI_Sendrecv", {2, 12}},
                           {"MPI_Ssend", {4, 0}},
                           {"MPI_Allreduce", {2, 8}},
                           {"MPI_Bcast", {2, 28}},
                           {"MPI_Allgatherv", {2, 20}},
                           {"MPI_Scatterv", {2, 20}},
                           {"MPI_Alltoallv", {2, 40}},
                           {"MPI_Ialltoall", {2, 64}},
                           {"MPI_Neighbor_alltoall", {2, 48}},
                           {"MPI_Barrier", {2, 0}},
                           {"MPI_Put", {2, 80}},
                           {"MPI_File_write_at_all", {2, 88}},
                           {"MPI_Iprobe", {2000, 0}},
                           {"MPI_Sendrecv_replace", {80, 320}},
                           {"MPI_Finalize", {2, 0}}});
    size_t parent = named(profile["nodes"], "MPI_Isend")["parent"];
    EXPECT_EQ(profile["nodes"][parent]["name"], "messages");
    EXPECT_EQ(profile["traffic"], Json::parse(R"([{"from": 0, "to": 1, "bytes": 288},
                                                  {"from": 1, "to": 0, "bytes": 292}])"));
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("Parallel efficiency is"), HasSubstr("1 -> 0")));

    for (const Path &path : box.files(".trace.json")) {
        Json events = read_json(path);
        Json sendrecv = named(events, "MPI_Sendrecv")["args"];
        EXPECT_EQ(sendrecv["tag"], 7);
        EXPECT_EQ(sendrecv["bytes"], sendrecv["peer"] == 1 ? 4 : 8);
        EXPECT_NO_THROW(named(events, "MPI_Iprobe")); // one span for the whole loop
    }
    EXPECT_EQ(box.files(".trace.json").size(), 2U);
    output_of(box, {"export", "-o", "all.json"});
    EXPECT_EQ(occurrences(read_file(box.directory / "all.json"), R"("bytes":4,"peer":1,"tag":7)"),
              1U);
}

TEST_P(EachMpi, CountsEachCallOnceInEveryFortranBinding) {
    REQUIRE_MPI();
    for (const char *binding : {"HEADER", "MODULE", "F08"}) {
        SCOPED_TRACE(binding);
        Sandbox box;
        Outcome outcome =
            box.run(lapse_run() + launcher(GetParam(), 2) +
                    Words{test_program(std::string("fortran_") + binding + "_" + GetParam())});
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_TRUE(exists(box.directory / "data"));
        Json profile = report_of(box);
        expect_calls(profile, {{"MPI_Init", {2, 0}},
                               {"MPI_Isend", {2, 48}},
                               {"MPI_Waitall", {2, 0}},
                               {"MPI_Allgather", {2, 24}},
                               {"MPI_Barrier", {2, 0}},
                               {"MPI_File_open", {2, 0}}});
        EXPECT_EQ(profile["traffic"].size(), 2U);
    }
}

INSTANTIATE_TEST_SUITE_P(Real, EachMpi, testing::Values("openmpi", "mpich"));

TEST(Fortran, IntegersOfEightBytesAreReadAsSuch) {
    REQUIRE_MPI();
    Sandbox box;
    box.run(lapse_run() + launcher("openmpi", 2) + Words{test_program("wide_fortran")});
    Json profile = report_of(box);
    expect_calls(profile, {{"MPI_Alltoallv", {2, 48}}, {"MPI_Startall", {2, 40}}});
    EXPECT_EQ(profile["traffic"], Json::parse(R"([{"from": 0, "to": 1, "bytes": 20},
                                                  {"from": 1, "to": 0, "bytes": 20}])"));
}

TEST(MpiTable, GivesEachFunctionTheArgumentsOfItsPrototype) {
    REQUIRE_MPI();
    std::string header = read_file(MPICH_HEADERS "/mpi.h");
    for (const char *more : {MPICH_HEADERS "/mpi_proto.h", MPICH_HEADERS "/mpio.h"})
        header += std::filesystem::exists(more) ? read_file(more) : "";
    const std::map<char, std::string> types = {{'C', "MPI_Comm "},     {'t', "MPI_Datatype "},
                                               {'u', "MPI_Datatype "}, {'c', "count"},
                                               {'n', "count"},         {'v', "counts"},
                                               {'w', "recvcounts"},    {'g', "tag"},
                                               {'h', "tag"},           {'r', "root"},
                                               {'Q', "_Request *"},    {'P', "MPI_Request *"},
                                               {'q', "MPI_Request "},  {'W', "MPI_Win "},
                                               {'F', "MPI_File "},     {'N', " *"}};
    size_t checked = 0;
    for (const std::string &line : lines_of(read_file(SOURCE_DIR "/tools/mpi/functions.h"))) {
        if (line.find_first_of("CDF") != 0 || line.find('"') == std::string::npos)
            continue;
        size_t at = line.find(line[0] == 'F' ? ' ' : '(') + 1;
        std::string name = "int MPI_" + line.substr(at, line.find(',', at) - at) + "(";
        std::string roles = line.substr(line.find('"') + 1, line.rfind('"') - line.find('"') - 1);
        size_t start = header.find(name);
        if (start == std::string::npos) // of a later MPI than this one
            continue;
        start += name.size();
        std::istringstream parameters(header.substr(start, header.find(')', start) - start));
        size_t count = 0;
        for (std::string parameter; getline(parameters, parameter, ','); count++) {
            if (count < roles.size() && types.count(roles[count])) {
                EXPECT_THAT(parameter, HasSubstr(types.at(roles[count]))) << line;
            }
        }
        EXPECT_EQ(count, roles.size()) << line;
        checked++;
    }
    EXPECT_GT(checked, 190U);
}

TEST(Preloading, SeesMpi4pyWhoseMpiIsLocal) {
    REQUIRE_MPI();
    Sandbox box;
    Outcome outcome =
        box.run(Words{lapse_path(), "run", "--"} + launcher("openmpi", 2) +
                Words{"/usr/bin/python3", "-c",
                      "from mpi4py import MPI; MPI.COMM_WORLD.Bcast(bytearray(100))"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expect_calls(report_of(box), {{"MPI_Bcast", {2, 100}}, {"MPI_Finalize", {2, 0}}});
}

TEST(Preloading, SeesAnMpiThatIsOpenedAndCalledThroughDlsym) {
    REQUIRE_MPI();
    Sandbox box;
    Outcome outcome = box.run(lapse_run() + launcher("openmpi", 2) +
                              Words{"/usr/bin/python3", "-c",
                                    "from ctypes import *\n"
                                    "all = CDLL(None)\n"
                                    "assert not hasattr(all, 'MPI_Init')\n"
                                    "CDLL('libmpi.so.40', RTLD_GLOBAL)\n"
                                    "all.MPI_Init(None, None)\n"
                                    "all.MPI_Bcast(create_string_buffer(9), 9, all.ompi_mpi_char, "
                                    "0, all.ompi_mpi_comm_world)\n"
                                    "all.MPI_Finalize()"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    expect_calls(report_of(box), {{"MPI_Bcast", {2, 9}}, {"MPI_Finalize", {2, 0}}});
    EXPECT_THAT(outcome.err, HasSubstr("Parallel efficiency"));
}

TEST(Preloading, PassesCallsOnToAnotherTool) {
    REQUIRE_MPI();
    Sandbox box;
    Outcome outcome = box.run(lapse_run() + launcher("openmpi", 2) +
                              Words{"-x", "LD_PRELOAD=" + test_program("other_pmpi_tool.so"),
                                    test_program("tour_openmpi")});
    EXPECT_EQ(occurrences(outcome.out, "the other tool saw a barrier"), 2U) << outcome.err;
    expect_calls(report_of(box), {{"MPI_Barrier", {2, 0}}});
}

TEST(Preloading, KeepsEachLocalStubWithItsCallerAndRecordsTimesOnly) {
    REQUIRE_PRELOADING();
    Sandbox box;
    Outcome outcome =
        box.run(lapse_run() + Words{test_program("without_mpi"), test_program("stub_mpi.so"),
                                    test_program("other_stub_mpi.so")});
    EXPECT_EQ(outcome.out, "serial\n210\n420\n");
    Json row = named(report_of(box)["nodes"], "MPI_Allreduce");
    EXPECT_EQ(row["calls"], 2);
    EXPECT_FALSE(row.contains("bytes"));
}

TEST(Preloading, LeavesAShellAndAProgramThatLooksForMpiAlone) {
    REQUIRE_PRELOADING();
    Sandbox box;
    Outcome outcome =
        box.run({"sh", "-c", test_program("without_mpi") + "; ls /proc/$$/task | wc -l"},
                {{"LD_PRELOAD", tool_path("mpi")}});
    EXPECT_EQ(outcome.out, "serial\n1\n");
    EXPECT_EQ(outcome.err, "");
    EXPECT_TRUE(std::filesystem::is_empty(box.directory));
}

TEST(Preloading, ShowsNoMpiToDlsymOrToALibraryThatIsOpenedLater) {
    REQUIRE_PRELOADING();
    Outcome outcome = Sandbox().run({test_program("without_mpi"), test_program("looks_for_mpi.so")},
                                    {{"LD_PRELOAD", tool_path("mpi")}});
    EXPECT_EQ(outcome.out, "serial\n0\n");
}

TEST(Preloading, SaysThatAStaticMpiWasNotSeen) {
    REQUIRE_MPI();
    Sandbox box;
    Outcome outcome =
        box.run(lapse_run() + launcher("mpich", 2) + Words{test_program("static_mpi")});
    EXPECT_EQ(outcome.out, "630\n630\n");
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("MPI: no call was seen"), Not(HasSubstr("MPI takes"))));
    EXPECT_FALSE(report_of(box).contains("efficiency"));
}

TEST(Preloading, LetsAProgramBuiltWithGccsAsanStart) {
    REQUIRE_PRELOADING();
    Sandbox box;
    box.write("a.c", "int main(void) { return 7; }\n");
    if (box.run({"gcc", "-fsanitize=address", "a.c"}).status)
        GTEST_SKIP() << "gcc cannot build with ASan here";
    EXPECT_EQ(box.run(lapse_run() + Words{"./a.out"}, {{"ASAN_OPTIONS", "detect_leaks=0"}}).status,
              7);
}
