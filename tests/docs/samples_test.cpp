// Compiles the code blocks of README.md and docs/. A block is a whole file, or statements. C and
// Fortran blocks may call functions that they leave to the reader's imagination.
#include "support/toolchain.hpp"

#include <regex>
#include <sstream>

namespace {

struct Sample {
    std::string place, code;
};

std::vector<Sample> samples_in(const Words &languages) {
    std::vector<Path> pages;
    for (const char *folder : {SOURCE_DIR, SOURCE_DIR "/docs"})
        for (const Path &page : std::filesystem::directory_iterator(folder))
            if (page.extension() == ".md")
                pages.push_back(page);
    const std::regex fence(R"(( *)```(\S*).*)");
    std::vector<Sample> samples;
    for (const Path &page : pages) {
        std::istringstream lines(read_file(page));
        bool wanted = false;
        size_t number = 0, indent = 0;
        for (std::string line; number++, std::getline(lines, line);) {
            if (std::smatch match; std::regex_match(line, match, fence)) {
                wanted = testing::Value(languages, testing::Contains(match.str(2)));
                indent = match.length(1);
                if (wanted)
                    samples.push_back({page.string() + ":" + std::to_string(number), ""});
            } else if (wanted) {
                samples.back().code += line.erase(0, indent) + "\n";
            }
        }
    }
    return samples;
}

// What the compiler says against the code, in each of its `settings`; empty if one of them suits.
std::string complaints(const std::string &code, const Words &settings, Words command,
                       const std::string &file_name) {
    Sandbox sandbox;
    command.push_back(file_name);
    const std::regex unknown_call("implicit declaration of function .(lapse|LAPSE)_");
    std::string said;
    for (std::string setting : settings) {
        sandbox.write(file_name, setting.replace(setting.find('@'), 1, code));
        Outcome outcome = sandbox.run(command, {{"LC_ALL", "C"}});
        if (outcome.status == 0 && !std::regex_search(outcome.err, unknown_call))
            return "";
        said += outcome.err + "\n";
    }
    return said;
}

std::string c_complaints(const std::string &code) {
    const std::string includes = "#include <lapse/lapse.h>\n#include <lapse/tool.h>\n"
                                 "#include <stdio.h>\n#include <stdlib.h>\n";
    bool has_includes = code.find("#include") != std::string::npos;
    return complaints(
        code,
        {has_includes ? "@" : includes + "@", includes + "int main(int argc, char **argv) {\n@}\n"},
        {C_COMPILER, "-fsyntax-only", "-I", INCLUDE_DIR, "-Werror=implicit-int",
         "-Werror=int-conversion", "-Werror=incompatible-pointer-types",
         "-Wno-error=implicit-function-declaration"},
        "sample.c");
}

std::string cxx_complaints(const std::string &code) {
    return complaints(
        code, {"@", "#include <lapse/lapse.hpp>\nint main(int argc, char **argv) {\n@}\n"},
        {CXX_COMPILER, "-fsyntax-only", "-I", INCLUDE_DIR, "-isystem", "/usr/include/trilinos"},
        "sample.cpp");
}

std::string fortran_complaints(const std::string &code) {
    return complaints(code, {"@", "program sample\nuse lapse\n@end program\n"},
                      {FORTRAN_COMPILER, "-fsyntax-only", FORTRAN_MODULE}, "sample.f90");
}

std::string python_complaints(const std::string &code) {
    return complaints(code, {"@"}, {PYTHON, "-m", "py_compile"}, "sample.py");
}

void expect_all_compile(const Words &languages, std::string (*check)(const std::string &)) {
    std::vector<Sample> samples = samples_in(languages);
    EXPECT_FALSE(samples.empty());
    for (const Sample &sample : samples) {
        std::string said = check(sample.code);
        EXPECT_TRUE(said.empty()) << sample.place << " does not compile:\n" << said;
    }
}

} // namespace

TEST(DocSamples, C) {
    expect_all_compile({"c"}, c_complaints);
    EXPECT_NE(c_complaints("lapse_region_pops();\n"), "");
    EXPECT_NE(c_complaints("lapse_region_push(1, 2);\n"), "");
}

TEST(DocSamples, Cxx) {
    expect_all_compile({"cpp", "c++"}, cxx_complaints);
    EXPECT_NE(cxx_complaints("lapse::Section bare;\n"), "");
}

TEST(DocSamples, Fortran) {
    REQUIRE_FORTRAN();
    expect_all_compile({"fortran"}, fortran_complaints);
    EXPECT_NE(fortran_complaints("call lapse_region_push(1)\n"), "");
}

TEST(DocSamples, Python) {
    REQUIRE_PYTHON();
    expect_all_compile({"python"}, python_complaints);
    EXPECT_NE(python_complaints("with:\n"), "");
}
