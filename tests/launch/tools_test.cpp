#include "support/sandbox.hpp"

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Tools, ListsTheInstalledOnesWithTheirOptions) {
    Outcome outcome = Sandbox().lapse({"tools"});
    EXPECT_EQ(outcome.status, 0);
    size_t trace = outcome.out.find("\ntrace: ");
    EXPECT_THAT(
        outcome.out.substr(0, trace),
        AllOf(HasSubstr("\ntimer: "), HasSubstr("LAPSE_TABLE"), Not(HasSubstr("LAPSE_TRACE"))));
    EXPECT_THAT(outcome.out.substr(trace),
                AllOf(HasSubstr("LAPSE_TRACE_WINDOW"), HasSubstr("\nmulti: ")));
}

TEST(Tools, FindsNoFaultInOurOwn) {
    Outcome outcome = Sandbox().lapse({"tools", "timer", "multi", tool_path("trace")});
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_EQ(occurrences(outcome.out, "  kokkosp_start_profile_section\n"), 3);
}

TEST(Tools, FlagsNearMisses) {
    Outcome outcome = Sandbox().lapse({"tools", test_program("plugin_misspelt.so")});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(
        outcome.out,
        AllOf(
            HasSubstr("exports 1 hook:\n  kokkosp_pop_profile_region\n"),
            HasSubstr("kokkosp_push_region is no hook. Did you mean kokkosp_push_profile_region?"),
            HasSubstr("kokkos_init_library is no hook. Did you mean kokkosp_init_library?"),
            HasSubstr("kokkosp_finalize_library has C++ linkage"),
            HasSubstr("kokkosp_profile_event has C++ linkage"),
            HasSubstr("kokkosp_end_fence is not exported")));
    EXPECT_EQ(occurrences(outcome.out, "\n  "), 6) << outcome.out;
}

TEST(Tools, ShowsTheHooksOfAPluginThatDoesNotLoad) {
    for (const char *plugin : {"plugin_crash.so", "plugin_undefined.so"}) {
        Outcome outcome = Sandbox().lapse({"tools", test_program(plugin)});
        EXPECT_EQ(outcome.status, 1);
        EXPECT_THAT(outcome.out, AllOf(HasSubstr("  kokkosp_push_profile_region\n"),
                                       HasSubstr("does not load"), Not(HasSubstr("constructed"))));
    }
}

TEST(Tools, NamesWhatIsNoPlugin) {
    Sandbox box;
    std::string library = read_file(test_program("plugin_none.so"));
    box.write("text.so", "text");
    box.write("cut.so", library.substr(0, 2000));
    for (const char *name : {"./text.so", "cut.so", "./absent.so", "timr", "./"}) {
        Outcome outcome = box.lapse({"tools", name});
        EXPECT_EQ(outcome.status, 2) << name;
        EXPECT_THAT(outcome.err, HasSubstr(std::string("cannot load the tool ") + name));
    }
}
