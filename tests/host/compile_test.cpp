// Proofs by compiling: what the headers must accept, and what they must refuse.
#include "host/script.hpp"
#include "support/toolchain.hpp"

namespace {

const std::vector<Words> languages = {{C_COMPILER, "-xc", "-std=c99"},
                                      {C_COMPILER, "-xc", "-std=c11"},
                                      {CXX_COMPILER, "-xc++", "-std=c++11"},
                                      {CXX_COMPILER, "-xc++", "-std=c++17"}};

Outcome compile(Words command, const std::string &source, const Words &options) {
    Sandbox box;
    command.insert(command.end(), {"-I", INCLUDE_DIR, box.write("source", source)});
    command.insert(command.end(), options.begin(), options.end());
    return box.run(command);
}

// The source compiles with `good` in place of '@', so it is `bad` that is refused.
void expect_refused(const std::string &source, const std::string &good, const Words &bad) {
    auto with = [&](const std::string &text) {
        return std::string(source).replace(source.find('@'), 1, text);
    };
    for (const Words &language : languages) {
        Outcome control = compile(language, with(good), {"-fsyntax-only"});
        EXPECT_EQ(control.status, 0) << control.err;
        for (const std::string &text : bad)
            EXPECT_NE(compile(language, with(text), {"-fsyntax-only"}).status, 0)
                << language[2] << " accepts " << text;
    }
}

const std::string every_macro = R"(#include <lapse/lapse.h>
#include <lapse/tool.h>
int main(int argc, char **argv) {
    const char *name = "only named in calls";
    int help = lapse_init(&argc, argv);
    unsigned long step = 3;
    int evaluated = 0;
    LAPSE_SECTION(one, name);
    LAPSE_SECTION(unused, "unused");
    LAPSE_SECTION_WITH(two, "two", LAPSE_HERE(lapse_category("c", 0xff00ff00)));
    LAPSE_REGION("a"); LAPSE_REGION("b");
    {
        LAPSE_REGION_WITH("c", LAPSE_HERE(0));
        LAPSE_LAP(step);
        { LAPSE_LAP(evaluated++); }
    }
    lapse_section_start(one);
    lapse_section_stop(two);
    lapse_region_push_with("d", LAPSE_HERE(1));
    lapse_region_pop();
    lapse_counter("n", evaluated++);
    lapse_range_end(lapse_range_begin_with("e", LAPSE_HERE(1)));
    lapse_kernel_end(lapse_kernel_begin(LAPSE_PARALLEL_FOR, "k", 0));
    void (*pop)(void) = lapse_region_pop;
    pop();
    return help + lapse_region_depth() + (evaluated != 2) + !one;
}
)";

const Words strict = {"-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Werror"};

} // namespace

TEST(HostHeader, AHandleCannotBeAssignedCopiedOrDeclaredBare) {
    expect_refused("#include <lapse/lapse.h>\n"
                   "void f(lapse_section *other) { LAPSE_SECTION(s, \"s\"); @ }",
                   "lapse_section_start(s); lapse_section_start(other);",
                   {"s = other;", "*s = *other;", "lapse_section copy = *s;", "lapse_section bare;",
                    "(void)sizeof *s;"});
}

TEST(HostHeader, AMisspeltOrMistypedHookDoesNotCompile) {
    expect_refused(
        "#include <lapse/tool.h>\n@ {}", "LAPSE_HOOK(start_profile_section)(uint32_t id)",
        {"LAPSE_HOOK(start_section)(uint32_t id)", "LAPSE_HOOK(start_profile_section)(uint64_t id)",
         "LAPSE_HOOK(start_profile_section)(void)"});
}

TEST(HostHeader, ItCompilesWithoutWarnings) {
    for (Words language : languages) {
        language.insert(language.end(), strict.begin(), strict.end());
        Outcome outcome = compile(language, every_macro, {"-O2", "-c"});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
    }
}

TEST(HostHeader, DisabledItNeedsNoLibraryAndStillEvaluatesArguments) {
    for (Words language : languages) {
        Sandbox box;
        std::string program = box.directory / "program";
        language.insert(language.end(), strict.begin(), strict.end());
        Outcome outcome = compile(language, every_macro, {"-DLAPSE_DISABLE", "-o", program});
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        if (!EMULATED) {
            EXPECT_EQ(box.run({program}, {{"LAPSE_PROFILING", "1"}}).status, 0);
        }
    }
}
