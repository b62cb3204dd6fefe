#include "support/option_table.h"
#include "support/sandbox.hpp"

#include <regex>

namespace {

std::string default_cell(const char *preset) {
    return preset ? std::string("`") + preset + "`" : "unset";
}

} // namespace

TEST(OptionDocs, ListEveryOptionWithItsDefault) {
#define DECLARED(id, variable, type, preset, ...) {variable, default_cell(preset)},
    Environment declared = {OPTION_TABLE(DECLARED)}, documented;
    std::string page = read_file(SOURCE_DIR "/docs/options.md");
    const std::regex row(R"(\n\| `([A-Z_]+)` \| ([^|]*) \|)");
    for (std::sregex_iterator match(page.begin(), page.end(), row), end; match != end; ++match)
        documented[match->str(1)] = match->str(2);
    EXPECT_EQ(documented, declared) << "docs/options.md and option_table.h differ";
}
