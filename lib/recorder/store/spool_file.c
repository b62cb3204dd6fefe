#include "recorder/store/spool_file.h"

#include "recorder/store/header.h"
#include "recorder/store/late_messages.h"
#include "support/files.h"
#include "support/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

static struct {
    struct file_name path;
    const char *directory;
    bool exists;
    int fd;
    int other_fd;    /* in the table of the thread that used it before, if that is another table */
    long private_to; /* the thread in whose own table the descriptor is, or 0 */
    struct stat status;
} file = {.fd = -1, .other_fd = -1};

/* Not Btrfs or ZFS: they copy on write, so no block is ever reserved for a mapped page. */
bool spool_folder_suits_mapping(const char *directory) {
    static const uint32_t local[] = {EXT4_SUPER_MAGIC, 0x58465342 /* XFS */, F2FS_SUPER_MAGIC,
                                     TMPFS_MAGIC,      RAMFS_MAGIC,          OVERLAYFS_SUPER_MAGIC};
    struct statfs system;
    if (statfs(directory, &system) != 0 &&
        (!make_directories(directory) || statfs(directory, &system) != 0))
        return true; /* no file can be made, so no thread is needed */
    for (size_t i = 0; i < COUNT_OF(local); i++)
        if ((uint32_t)system.f_type == local[i])
            return true;
    return false;
}

const char *spool_file_path(void) {
    return LOAD_ACQUIRE(file.exists) ? file.path.text : NULL;
}

static bool exists_beside(const char *ending) {
    return access(file_name_beside(file.path.text, ending).text, F_OK) == 0;
}

/* Pids repeat, in containers at every start, so an earlier run may have left this name. */
static bool has_results(void) {
    return (spool_has(SPOOL_TIMER) && exists_beside(profile_ending(SPOOL_TIMER))) ||
           (spool_has(SPOOL_TRACE) && exists_beside(trace_ending(SPOOL_TRACE))) ||
           (spool_has(SPOOL_GPU) && exists_beside(profile_ending(SPOOL_GPU)));
}

static void choose_name(unsigned attempt) {
    file.path = file_name_for(file.directory, &spool_head->process, attempt, SPOOL_ENDING);
}

static bool create(unsigned attempt) {
    choose_name(attempt);
    if ((file.fd = file_open(file.path.text, O_RDWR | O_CREAT | O_EXCL)) < 0) {
        errno = *file.path.text ? errno : ENAMETOOLONG;
        return false;
    }
    /* Only now, as another process makes its results before it removes its spool. */
    if (!has_results())
        return true;
    unlink(file.path.text);
    close(file.fd);
    file.fd = -1;
    errno = EEXIST;
    return false;
}

static void say(const char *what, const char *path, const char *outcome) {
    char text[1024];
    snprintf(text, sizeof text, "%s %.700s: %m. The program runs on, %s", what, path, outcome);
    say_later(text);
}

bool spool_file_create(const char *directory) {
    file.directory = directory;
    bool created = create(1) || (errno == ENOENT && make_directories(directory) && create(1));
    for (unsigned attempt = 2; !created && errno == EEXIST; attempt++)
        created = create(attempt);
    if (created)
        fstat(file.fd, &file.status);
    else
        say("cannot write to", directory,
            "but no file is recorded. Set LAPSE_OUTPUT_DIR to a writable folder");
    STORE_RELEASE(file.exists, created);
    return created;
}

void spool_file_complain(void) {
    say("cannot write more to", file.path.text,
        "what is there stays readable, and dropped events are counted. Make room, raise "
        "`ulimit -f` or set LAPSE_OUTPUT_DIR");
}

static bool is_the_spool(const struct stat *status) {
    return status->st_dev == file.status.st_dev && status->st_ino == file.status.st_ino;
}

static bool is_ours(int fd) {
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && is_the_spool(&status);
}

static bool is_at_its_path(void) {
    struct stat status;
    return stat(file.path.text, &status) == 0 && is_the_spool(&status);
}

static int open_if_ours(const char *path) {
    int fd = file_open(path, O_RDWR);
    if (fd < 0 || is_ours(fd))
        return fd;
    close(fd);
    errno = ESTALE;
    return -1;
}

/* Through the program's descriptor if it can, since the folder may have been moved. */
static int open_again(void) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file.fd);
    struct stat status;
    return open_if_ours(stat(path, &status) == 0 && is_the_spool(&status) ? path : file.path.text);
}

/* Lapse's thread, which has descriptors of its own, may add to a mapped spool too. */
int spool_file_descriptor(void) {
    if (file.exists && (file.fd < 0 || (!file.private_to && !is_ours(file.fd)))) {
        int fd = !file.private_to && is_ours(file.other_fd) ? file.other_fd : open_again();
        file.other_fd = file.fd;
        STORE(file.fd, fd);
    }
    return file.fd;
}

void spool_file_keep_private(bool is_private) {
    if (is_private || file.private_to)
        STORE(file.fd, -1);
    STORE(file.private_to, is_private ? own_tid() : 0);
}

int spool_file_borrow(void) {
    if (!spool_file_path() || !LOAD(file.private_to))
        return -1;
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%ld/fd/%d", LOAD(file.private_to), LOAD(file.fd));
    return open_if_ours(path);
}

void spool_file_adopt(int fd) {
    if (fd >= 0)
        file.fd = fd;
}

void spool_file_settle_name(void) {
    if (!file.exists || is_at_its_path())
        return;
    for (unsigned attempt = 1; exists_beside(SPOOL_ENDING) || has_results(); attempt++)
        choose_name(attempt);
}

void spool_file_close(bool remove) {
    if (remove && file.exists && is_at_its_path())
        unlink(file.path.text);
    if (!file.private_to && is_ours(file.fd))
        close(file.fd);
    if (is_ours(file.other_fd))
        close(file.other_fd);
    file.fd = file.other_fd = -1;
    file.private_to = 0;
    STORE(file.exists, false);
}
