// Variables, config files and flags, as a program that links the option reader sees them.
#include "support/sandbox.hpp"

#include <sstream>
#include <sys/stat.h>

using testing::AllOf;
using testing::HasSubstr;

namespace {

class Options : public testing::Test {
  protected:
    // Each option's text, by variable. What was said is left in `said`, and numbers in `numbers`.
    Environment read(const Environment &environment, Words flags = {}) {
        flags.insert(flags.begin(), test_program("show_options"));
        Outcome outcome = sandbox.run(flags, environment);
        EXPECT_EQ(outcome.status, 0);
        said = outcome.err;
        Environment texts;
        numbers.clear();
        std::istringstream lines(outcome.out);
        for (std::string key; std::getline(lines, key);) {
            std::getline(lines, texts[key]);
            std::getline(lines, numbers[key]);
        }
        return texts;
    }

    Environment read_config(const std::string &content) {
        sandbox.write("lapse.conf", content);
        return read({{"LAPSE_CONFIG", "lapse.conf"}});
    }

    Sandbox sandbox;
    std::string said;
    Environment numbers;
};

} // namespace

TEST_F(Options, DefaultsHoldInSilence) {
    Environment texts = read({});
    EXPECT_EQ(texts["LAPSE_OUTPUT_DIR"], "lapse-out");
    EXPECT_EQ(numbers["LAPSE_TRACE_LIMIT"], "4294967296");
    EXPECT_EQ(texts.count("LAPSE_PROFILING"), 0);
    EXPECT_EQ(said, "");
}

TEST_F(Options, FlagBeatsVariableBeatsFile) {
    Environment environment = {{"LAPSE_CONFIG", sandbox.write("c", "LAPSE_OUTPUT_DIR = file")}};
    EXPECT_EQ(read(environment)["LAPSE_OUTPUT_DIR"], "file");
    environment["LAPSE_OUTPUT_DIR"] = "";
    EXPECT_EQ(read(environment)["LAPSE_OUTPUT_DIR"], "file");
    environment["LAPSE_OUTPUT_DIR"] = "variable";
    EXPECT_EQ(read(environment)["LAPSE_OUTPUT_DIR"], "variable");
    EXPECT_EQ(read(environment, {"--output-dir=flag"})["LAPSE_OUTPUT_DIR"], "flag");
    EXPECT_EQ(said, "");
}

TEST_F(Options, ConfigFlagReplacesTheFileAndStillYieldsToVariables) {
    sandbox.write("old", "spool = map\ntable = no");
    sandbox.write("new", "spool = write\nclock = auto");
    Environment texts =
        read({{"LAPSE_CONFIG", "old"}, {"LAPSE_CLOCK", "monotonic"}}, {"--config=new"});
    EXPECT_EQ(texts["LAPSE_SPOOL"], "write");
    EXPECT_EQ(texts["LAPSE_TABLE"], "yes");
    EXPECT_EQ(texts["LAPSE_CLOCK"], "monotonic");
}

TEST_F(Options, OneGrammarInAllThreePlaces) {
    for (const auto &[variable, flag, text, number] : std::vector<std::array<std::string, 4>>{
             {"LAPSE_TABLE", "--table=", "False", "0"},
             {"LAPSE_SPOOL", "--spool=", " WRITE ", "2"},
             {"LAPSE_TRACE_LIMIT", "--trace-limit=", "1.5 kB", "1536"},
             {"CUPTI_PROFILER_MAX_RANGES", "--cupti-profiler-max-ranges=", "42", "42"}}) {
        read({{variable, text}});
        EXPECT_EQ(numbers[variable], number) << variable;
        read({}, {flag + text});
        EXPECT_EQ(numbers[variable], number) << flag;
        read_config(std::string(variable).append("=").append(text));
        EXPECT_EQ(numbers[variable], number) << variable << " in a file";
    }
}

TEST_F(Options, FilesAsPeopleTypeThemReadLikeACleanOne) {
    Environment clean = read_config("LAPSE_OUTPUT_DIR=my café\nLAPSE_TABLE=no\n");
    ASSERT_EQ(clean["LAPSE_OUTPUT_DIR"], "my café");
    ASSERT_EQ(clean["LAPSE_TABLE"], "no");
    for (const char *typed : {
             "LAPSE_OUTPUT_DIR=my café\r\nLAPSE_TABLE=no\r\n",
             "LAPSE_OUTPUT_DIR=my café\rLAPSE_TABLE=no",
             "\ufeff# note\n\n  ; note\nLAPSE_OUTPUT_DIR=my café\n \t\nLAPSE_TABLE=no",
             "\t LAPSE_OUTPUT_DIR  =\tmy café  \n LAPSE_TABLE = no \t",
             "LAPSE_OUTPUT_DIR\u00a0=\u00a0my café\u00a0\n\u00a0LAPSE_TABLE = no",
             "LAPSE_OUTPUT_DIR = my café # it's $here\nLAPSE_TABLE = no\t# quiet",
             "LAPSE_OUTPUT_DIR = \"my café\" # note\nLAPSE_TABLE = 'no'",
             "export LAPSE_OUTPUT_DIR=\"my café\"\nexport  LAPSE_TABLE=no",
             "output-dir = my café\nlapse_table = no",
             "LAPSE_TABLE=yes\nLAPSE_OUTPUT_DIR=my café\nLAPSE_TABLE=no\nLAPSE_SPOOL= # unset",
         }) {
        EXPECT_EQ(read_config(typed), clean) << typed;
        EXPECT_EQ(said, "") << typed;
    }
}

TEST_F(Options, ValuesKeepWhatOnlyLooksLikeSyntax) {
    Environment texts = read_config("KOKKOS_TOOLS_LIBS = timer;trace\n"
                                    "KOKKOS_TOOLS_ARGS = --table=no\n"
                                    "LAPSE_TRACE_INCLUDE = loop#1\n"
                                    "LAPSE_TRACE_EXCLUDE = \"loop #2\"\n"
                                    "LAPSE_OUTPUT_DIR = '$5 à'\n");
    EXPECT_EQ(texts["KOKKOS_TOOLS_LIBS"], "timer;trace");
    EXPECT_EQ(texts["KOKKOS_TOOLS_ARGS"], "--table=no");
    EXPECT_EQ(texts["LAPSE_TRACE_INCLUDE"], "loop#1");
    EXPECT_EQ(texts["LAPSE_TRACE_EXCLUDE"], "loop #2");
    EXPECT_EQ(texts["LAPSE_OUTPUT_DIR"], "$5 à");
}

TEST_F(Options, ABadLineIsNamedAndTheOthersCount) {
    for (const auto &[line, advice] : Environment{
             {"LAPSE_SPOOL = fast", "LAPSE_SPOOL = \"fast\" is ignored. Give auto|map|write"},
             {"LAPSE_TABLE = maybe", "LAPSE_TABLE = \"maybe\" is ignored. Give yes|no"},
             {"LAPSE_SPOL = map", "unknown key \"LAPSE_SPOL\" is ignored. Did you mean "
                                  "LAPSE_SPOOL? The keys are KOKKOS"},
             {"outptu-dir = x", "Did you mean output-dir? The keys are kokkos-tools-libs, "},
             {"COLOUR = red", "\"COLOUR\" is ignored. The keys are KOKKOS"},
             {"LAPSE_SPOOL: map", "Write KEY = value"},
             {"LAPSE_OUTPUT_DIR = \"out", "Close the quote"},
             {"LAPSE_OUTPUT_DIR = $SCRATCH/out", "not expanded"},
             {"LAPSE_OUTPUT_DIR = ~/out", "not expanded"},
             {"LAPSE_CONFIG = other", "Set it in the environment"}}) {
        Environment texts = read_config("# note\r\n\r\n" + line + "\r\nLAPSE_CLOCK = monotonic");
        EXPECT_THAT(said, AllOf(testing::StartsWith("lapse: "), HasSubstr("lapse.conf, line 3: "),
                                HasSubstr(advice)));
        EXPECT_EQ(occurrences(said, "\n"), 1) << said;
        EXPECT_EQ(texts["LAPSE_CLOCK"], "monotonic");
        EXPECT_EQ(texts["LAPSE_SPOOL"], "auto");
        EXPECT_EQ(texts["LAPSE_OUTPUT_DIR"], "lapse-out");
    }
}

TEST_F(Options, ABadValueYieldsToTheNextSource) {
    EXPECT_EQ(read({{"LAPSE_SPOOL", "write"}}, {"--spool=\x1b[2J"})["LAPSE_SPOOL"], "write");
    EXPECT_EQ(said, "lapse: tool arguments: LAPSE_SPOOL = \"\\x1b[2J\" is ignored. "
                    "Give auto|map|write\n");
}

TEST_F(Options, Flags) {
    EXPECT_EQ(read({{"LAPSE_TABLE", "no"}}, {"for-another-tool", "--table"})["LAPSE_TABLE"], "yes");
    EXPECT_EQ(said, "");
    EXPECT_EQ(read({}, {"--output-dir", "there"})["LAPSE_OUTPUT_DIR"], "lapse-out");
    EXPECT_THAT(said, HasSubstr("Write --output-dir=VALUE"));
    read({}, {"--colour=red"});
    EXPECT_THAT(said, HasSubstr("\"--colour\" is ignored. The flags are --config, --output-dir, "));
    for (const char *typed : {"--trace-windwo=a:1", "--window=a:1", "--TRACEWINDOW=a:1"}) {
        read({}, {typed});
        EXPECT_THAT(said, HasSubstr("Did you mean --trace-window? The flags are --config"));
    }
    read({}, {"--profiling=0"});
    EXPECT_THAT(said, HasSubstr("LAPSE_PROFILING is ignored"));
}

TEST_F(Options, MisspeltVariablesAreNamedAndStrangersAreNot) {
    for (const auto &[typed, meant] : Environment{{"LAPSE_OUTPUTDIR", "LAPSE_OUTPUT_DIR"},
                                                  {"KOKKOS_TOOLS_LIB", "KOKKOS_TOOLS_LIBS"},
                                                  {"LAPSE_PROFILLING", "LAPSE_PROFILING"},
                                                  {"LAPSE_TABEL", "LAPSE_TABLE"}}) {
        read({{typed, "1"}});
        EXPECT_THAT(said, AllOf(HasSubstr(typed + " is ignored"), HasSubstr("mean " + meant)));
    }
    read({{"LAPSE_RATE", "6.5"}, {"LAPSE_ROOT", "/opt"}, {std::string(100, 'L'), "1"}});
    EXPECT_EQ(said, "");
}

TEST_F(Options, WhatIsNoConfigFileIsRefusedByName) {
    sandbox.write("utf16", std::string("\xff\xfeL\0A\0", 6));
    sandbox.write("huge", std::string(2 << 20, '#'));
    sandbox.write("folder/file", "");
    ASSERT_EQ(mkfifo((sandbox.directory / "fifo").c_str(), 0600), 0);
    for (const auto &[name, cause] : Environment{{"missing", "No such file"},
                                                 {"folder", "Is a directory"},
                                                 {"utf16", "UTF-8"},
                                                 {"huge", "1 MiB"},
                                                 {"fifo", "it is a pipe"}}) {
        EXPECT_EQ(read({{"LAPSE_CONFIG", name}})["LAPSE_SPOOL"], "auto");
        EXPECT_THAT(said, AllOf(HasSubstr(name), HasSubstr(cause)));
    }
}

TEST_F(Options, HelpListsOnlyTheToolsOwn) {
    EXPECT_THAT(sandbox.run({test_program("show_options"), "help"}).out,
                AllOf(HasSubstr("LAPSE_TRACE_LIMIT, --trace-limit = a size such as 500M or 4G "
                                "(default: 4G)"),
                      testing::Not(HasSubstr("LAPSE_NVTX_DOMAIN"))));
}
