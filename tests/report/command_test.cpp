// The frame of the `lapse` command.
#include "report/busy_spool.hpp"

using testing::AllOf;
using testing::Each;
using testing::HasSubstr;
using testing::Le;
using testing::SizeIs;
using testing::StartsWith;

TEST(Command, HasHelpForEverySubcommand) {
    Sandbox box;
    EXPECT_THAT(output_of(box, {"--version"}), testing::MatchesRegex("lapse [0-9.]+\n"));
    size_t commands = 0;
    for (const std::string &line : lines_of(output_of(box, {"--help"}))) {
        if (line.rfind("  ", 0) != 0)
            continue;
        std::string name = line.substr(2, line.find(' ', 2) - 2);
        std::string help = output_of(box, {name, "--help"});
        EXPECT_THAT(help, StartsWith("Usage: lapse " + name));
        EXPECT_THAT(lines_of(help), Each(SizeIs(Le(100U))));
        EXPECT_EQ(output_of(box, {"help", name}), help);
        commands++;
    }
    EXPECT_GE(commands, 3U);
}

TEST(Command, NamesWhatIsWrongAndExitsWithTwo) {
    Sandbox box;
    std::filesystem::create_directory(box.directory / "empty");
    const std::map<Words, std::string> cases = {
        {{}, "Usage"},
        {{"raport"}, "no command \"raport\""},
        {{"report"}, "cannot read lapse-out"},
        {{"report", "empty"}, "empty holds no profile"},
        {{"report", "--colour"}, "unknown option --colour"},
        {{"report", "-ax"}, "unknown option -x"},
        {{"report", "--tree=yes"}, "no value may be given in --tree=yes"},
        {{"report", "--rank"}, "a value must follow --rank"},
        {{"report", "--rank", "-1"}, "whole number from 0"},
        {{"report", "--format", "xml"}, "table|json|csv"},
        {{"report", "a", "b"}, "too many: b"},
        {{"diff", "a"}, "OLD NEW"},
    };
    for (const auto &[arguments, words] : cases) {
        Outcome outcome = box.lapse(arguments);
        EXPECT_EQ(outcome.status, 2) << words;
        EXPECT_EQ(outcome.out, "");
        EXPECT_THAT(outcome.err, HasSubstr(words));
    }
}

TEST(Command, ReadsTheFolderThatTheRecorderWouldWrite) {
    Sandbox box;
    busy_spool().write(box, "elsewhere");
    EXPECT_THAT(box.lapse({"report"}, {{"LAPSE_OUTPUT_DIR", "elsewhere"}}).out, HasSubstr("solve"));
}

TEST(Command, FailsWhenItsOutputCannotBeWritten) {
    Sandbox box;
    busy_spool().write(box);
    Outcome outcome = box.run({"sh", "-c", lapse_path() + " report >/dev/full"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("cannot write"), HasSubstr("No space")));
}
