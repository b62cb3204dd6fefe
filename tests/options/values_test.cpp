#include "support/sandbox.hpp"

#include <optional>

extern "C" {
#include "support/option_values.h"
}

namespace {

std::optional<uint64_t> parsed(value_type type, const char *text) {
    uint64_t number = 0;
    return value_parse(type, "auto|map|write", text, &number) ? std::optional(number)
                                                              : std::nullopt;
}

void expect_refused(value_type type, std::initializer_list<const char *> texts) {
    for (const char *text : texts)
        EXPECT_EQ(parsed(type, text), std::nullopt) << text;
}

std::string window_of(const char *text) {
    window found{};
    if (!value_parse_window(text, &found))
        return "refused";
    return std::string(text, found.name_length) + "|" + std::to_string(found.first) + "|" +
           (found.last == UINT64_MAX ? "end" : std::to_string(found.last));
}

} // namespace

TEST(OptionValues, BooleansInAnyUsualSpelling) {
    for (const char *text : {"1", "yes", "Y", "True", "TRUE", "t", "on"})
        EXPECT_EQ(parsed(VALUE_BOOLEAN, text), 1) << text;
    for (const char *text : {"0", "No", "n", "False", "F", "OFF"})
        EXPECT_EQ(parsed(VALUE_BOOLEAN, text), 0) << text;
    expect_refused(VALUE_BOOLEAN, {"2", "ye", "yess", "yes|no", "-1", ""});
}

TEST(OptionValues, ChoicesAreWholeWordsInAnyCase) {
    EXPECT_EQ(parsed(VALUE_CHOICE, "auto"), 0);
    EXPECT_EQ(parsed(VALUE_CHOICE, "Write"), 2);
    expect_refused(VALUE_CHOICE, {"ma", "mapped", "map|write", ""});
}

TEST(OptionValues, CountsAreDecimalAndNeverWrap) {
    EXPECT_EQ(parsed(VALUE_COUNT, "42"), 42);
    EXPECT_EQ(parsed(VALUE_COUNT, "010"), 10);
    EXPECT_EQ(parsed(VALUE_COUNT, "18446744073709551615"), UINT64_MAX);
    expect_refused(VALUE_COUNT,
                   {"-1", "18446744073709551616", "1,000", "1 000", "1.5", "0x10", "1e3", "ten"});
}

TEST(OptionValues, SizesTakeBinaryUnits) {
    EXPECT_EQ(parsed(VALUE_BYTES, "123"), 123);
    EXPECT_EQ(parsed(VALUE_BYTES, "123B"), 123);
    EXPECT_EQ(parsed(VALUE_BYTES, "2k"), 2048);
    EXPECT_EQ(parsed(VALUE_BYTES, "500 MB"), UINT64_C(500) << 20);
    EXPECT_EQ(parsed(VALUE_BYTES, "1.5GiB"), UINT64_C(3) << 29);
    EXPECT_EQ(parsed(VALUE_BYTES, "3T"), UINT64_C(3) << 40);
    expect_refused(VALUE_BYTES, {"G", "-1G", "1,5G", "4X", "16777216T", "1G 2M"});
}

TEST(OptionValues, WindowsSplitAtTheLastColon) {
    EXPECT_EQ(window_of("step:10-20"), "step|10|20");
    EXPECT_EQ(window_of("time step : 10 - 20"), "time step|10|20");
    EXPECT_EQ(window_of("Belos::solve:3"), "Belos::solve|3|3");
    EXPECT_EQ(window_of("step:5-"), "step|5|end");
    for (const char *text : {"step", "step:", ":1-2", "step:0-2", "step:3-2", "step:1-2x"})
        EXPECT_EQ(window_of(text), "refused") << text;
}
