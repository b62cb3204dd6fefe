// How a tool writes a result.
#include "support/sandbox.hpp"

extern "C" {
#include "support/publish.h"
}

namespace {

bool write_mine(FILE *out, void *) {
    return fputs("mine", out) >= 0;
}

} // namespace

TEST(Publish, NeverReplacesAnotherProcesssResult) {
    Sandbox box;
    Path path = box.directory / "new/folder/result";
    auto race = [](FILE *out, void *context) {
        const char *same = static_cast<Path *>(context)->c_str();
        return fputs("late", out) >= 0 && publish(same, write_mine, nullptr);
    };
    EXPECT_FALSE(publish(path.c_str(), race, &path));
    EXPECT_EQ(errno, EEXIST);
    EXPECT_EQ(box.files(), std::vector<Path>{path});
    EXPECT_EQ(read_file(path), "mine");
}
