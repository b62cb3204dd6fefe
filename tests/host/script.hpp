// Runs script.c under the tools of echo_tool.c, and reads what they print.
#ifndef LAPSE_TESTS_HOST_SCRIPT_HPP
#define LAPSE_TESTS_HOST_SCRIPT_HPP

#include "support/sandbox.hpp"

#include <sstream>

using testing::AllOf, testing::ContainerEq, testing::Contains, testing::Each, testing::ElementsAre,
    testing::EndsWith, testing::HasSubstr, testing::IsEmpty, testing::Not, testing::StartsWith,
    testing::Value;

inline Words split(const std::string &text, char separator) {
    Words parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);)
        parts.push_back(part);
    return parts;
}

inline std::string echo(const std::string &name) {
    return test_program("echo_" + name + ".so");
}

inline Words script(const std::string &words) {
    Words command = split(words, ' ');
    command.insert(command.begin(), test_program("host_script"));
    return command;
}

// Fails the test unless the program ends well.
inline Outcome play(const std::string &words, const std::string &tools,
                    Environment environment = {}) {
    environment["KOKKOS_TOOLS_LIBS"] = tools;
    Outcome outcome = Sandbox().run(script(words), environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("changed errno")));
    EXPECT_THAT(outcome.out, Not(HasSubstr("unknown verb")));
    return outcome;
}

// The lines of one speaker, and those of the program in brackets, joined by "; ".
inline std::string said(const Outcome &outcome, const std::string &speaker,
                        const Words &leave_out = {}) {
    std::string joined;
    for (const std::string &line : split(outcome.out, '\n')) {
        std::string who = line.substr(0, line.find(": "));
        if (who != speaker && who != "program")
            continue;
        std::string text = line.substr(who.size() + 2);
        if (who == speaker &&
            std::count(leave_out.begin(), leave_out.end(), text.substr(0, text.find(' '))))
            continue;
        joined += joined.empty() ? "" : "; ";
        joined += who == speaker ? text : "[" + text + "]";
    }
    return joined;
}

// The same without the handshake.
inline std::string heard(const Outcome &outcome, const std::string &tool) {
    return said(outcome, tool, {"attach", "init", "settings", "interface", "args", "finalize"});
}

// Fails the test unless stderr is one message, with this in it.
inline void expect_one_message(const Outcome &outcome, const std::string &part) {
    EXPECT_THAT(split(outcome.err, '\n'),
                ElementsAre(AllOf(StartsWith("lapse: "), HasSubstr(part))));
}

#endif
