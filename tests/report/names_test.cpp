#include "report/made_spool.hpp"

#include <cstring>

extern "C" {
#include "analysis/spool/name_text.h"
}

namespace {

std::string shown_kernel(const std::string &label) {
    std::vector<uint64_t> room(sizeof(spool_name) + label.size());
    auto *name = reinterpret_cast<spool_name *>(room.data());
    name->kind = KIND_PARALLEL_FOR;
    std::memcpy(name->text, label.c_str(), label.size() + 1);
    return std::unique_ptr<char, void (*)(void *)>(text_of_name(name), free).get();
}

} // namespace

TEST(Names, AShortFunctorIsDemangledAndAShortLabelIsNot) {
    EXPECT_EQ(shown_kernel("2Fn"), "Fn");
    EXPECT_EQ(shown_kernel("2Fn/3Tag"), "Fn/Tag");
    for (const char *label : {"1D", "2D", "2D sweep", "2ndPass"})
        EXPECT_EQ(shown_kernel(label), label);
}
