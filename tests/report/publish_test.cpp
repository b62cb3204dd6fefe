// How a tool writes a result.
#include "support/sandbox.hpp"

#include <sys/stat.h>
#include <sys/statvfs.h>

extern "C" {
#include "support/publish.h"
}

namespace {

bool write_mine(FILE *out, void *) {
    return fputs("mine", out) >= 0;
}

// The size of a disk that holds nothing but the file being written, or 0 for the real disk.
uint64_t disk_bytes;

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" int __real_fstatvfs(int fd, struct statvfs *disk);
extern "C" int __wrap_fstatvfs(int fd, struct statvfs *disk) {
    struct stat file {};
    if (!disk_bytes || fstat(fd, &file) != 0)
        return __real_fstatvfs(fd, disk);
    *disk = {};
    disk->f_frsize = 1;
    disk->f_blocks = disk_bytes;
    disk->f_bavail = disk_bytes - static_cast<uint64_t>(file.st_size);
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier)

TEST(Publish, StopsBeforeTheLastTwentiethOfTheDisk) {
    Sandbox box;
    auto write = [](FILE *out, void *bytes) {
        const std::string line(1000, 'x');
        for (size_t done = 0; done < *static_cast<size_t *>(bytes); done += line.size())
            fputs(line.c_str(), out);
        return true;
    };
    size_t fits = 9000000;
    size_t eats_the_reserve = 9600000;
    disk_bytes = 10000000;
    EXPECT_TRUE(publish((box.directory / "small").c_str(), write, &fits));
    EXPECT_FALSE(publish((box.directory / "large").c_str(), write, &eats_the_reserve));
    EXPECT_EQ(errno, ENOSPC);
    disk_bytes = 0;
    EXPECT_EQ(box.files(), std::vector<Path>{box.directory / "small"});
}

TEST(Publish, NeverReplacesAnEarlierResult) {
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
