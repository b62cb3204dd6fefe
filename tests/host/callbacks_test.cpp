#include "host/script.hpp"

namespace {

Outcome scopes(const std::string &name, const Environment &environment = {}) {
    Outcome outcome = Sandbox().run({test_program("host_scopes"), name}, environment);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.err, "");
    return outcome;
}

std::string echoed(const std::string &name) {
    return heard(scopes(name, {{"KOKKOS_TOOLS_LIBS", echo("safe")}}), "safe");
}

} // namespace

TEST(HostScopes, ReturnBreakContinueAndGotoEachEndAScopeOnce) {
    EXPECT_EQ(echoed("exits"), "create return; push return; pop; destroy 301; "
                               "create break; lap 5; pop; destroy 302; "
                               "create break; lap 6; pop; destroy 303; "
                               "create goto; push outer; push inner; pop; pop; destroy 304; "
                               "[depth 0]");
}

TEST(HostScopes, AJumpPastTheMacroEndsNothing) {
    EXPECT_EQ(echoed("jump_past"), "push once; pop");
}

TEST(HostScopes, LapseHereGivesThePlaceAndOlderAttributesAreFilledOut) {
    std::string text = echoed("places");
    int line = std::stoi(text.substr(text.find('[') + 1));
    std::string file = Path(__FILE__).replace_filename("scopes.c:");
    EXPECT_THAT(text, StartsWith("create section 1 " + file + std::to_string(line + 1) +
                                 "; push region 2 " + file + std::to_string(line + 2) +
                                 "; mark older 3 (null):0; "));
}

TEST(HostScopes, CountedTextIsCutAtItsLength) {
    const std::string text = "abcdefghijklmnopqrstuvwxyz0123456789ABCD";
    std::string marks;
    for (size_t length = 0; length <= text.size(); length++)
        marks += "mark " + text.substr(0, length) + "; ";
    EXPECT_EQ(echoed("counted"),
              marks + "mark " + std::string(5000, 'n') +
                  "; create a; destroy 301; push ab; pop; range abc; start 302; stop 302; "
                  "destroy 302; counter a 1; time ab 2; metadata a=ab; thread abc; "
                  "category 1 abcd 5; scan a 0 0; end_scan 3000000000000001; fence ab 0 0; "
                  "end_fence 3000000000000002; allocate a ab 0 3; deallocate a ab 0 3; "
                  "copy a ab 0 abc abcd 0 5; end_copy; [1]");
}

TEST(HostCallbacks, SectionCallsArriveAsTheyComeWithTheChosenIds) {
    // Starts, stops and destroys of "one", then of "two".
    for (const char *variant : {"sequence", "sequence_unshielded"})
        EXPECT_EQ(said(scopes(variant), "program"),
                  "000 000; 020 000; 320 000; 320 100; 320 101; 520 101; 521 101");
}

TEST(HostCallbacks, TheyCanBeSetReplacedAndClearedMidRun) {
    const std::string name = "a name that is too long to be kept in the slot itself";
    EXPECT_THAT(split(said(scopes("replace"), "program"), ';'),
                ElementsAre("first create " + name, " first start 1", " first push across",
                            " first pop", " second create " + name, " second start 2",
                            " first start 2", " depth 0", " listening 0"));
}

TEST(HostCallbacks, APluginBesideThemMissesNothing) {
    EXPECT_THAT(echoed("replace"), Not(HasSubstr("!")));
    Outcome outcome = scopes("replace", {{"KOKKOS_TOOLS_LIBS", echo("safe")}});
    EXPECT_EQ(occurrences(outcome.out, "safe: create"), 1);
    EXPECT_EQ(occurrences(outcome.out, "safe: start 301"), 5);
    EXPECT_EQ(occurrences(outcome.out, "safe: pop"), 2);
    EXPECT_EQ(occurrences(outcome.out, "safe: destroy 301"), 1);
}

TEST(HostCallbacks, ProfilingOffSilencesThem) {
    EXPECT_EQ(said(scopes("replace", {{"LAPSE_PROFILING", "0"}}), "program"),
              "depth 0; listening 0");
}

TEST(HostCallbacks, AHookMayCallLapseAndClearItself) {
    EXPECT_EQ(said(scopes("reenter"), "program"),
              "push outer at depth 1; push last at depth 2; first pop; first pop");
}
