#include "support/sandbox.hpp"

#include <chrono>
#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <mutex>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

std::vector<char *> pointers_to(const Words &words) {
    std::vector<char *> pointers;
    for (const std::string &word : words)
        pointers.push_back(const_cast<char *>(word.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

Words variables_with(const Environment &environment) {
    Words variables;
    for (char **entry = environ; *entry; entry++) {
        std::string variable = *entry;
        bool dropped = environment.count(variable.substr(0, variable.find('='))) > 0;
        for (const char *prefix :
             {"LAPSE_", "KOKKOS_", "CUPTI_", "NVTX_", "OMPI_", "PMI", "SLURM_", "PALS_", "FLUX_",
              "JSM_", "TORCHELASTIC_", "MPI_LOCAL", "I_MPI_HYDRA_UUID"})
            dropped |= variable.rfind(prefix, 0) == 0;
        if (!dropped)
            variables.push_back(variable);
    }
    // The sanitizers of clang 14 misjudge the bounds of a loaded library's thread-local
    // variables, and crash on them.
    if (SANITIZED)
        for (const char *name : {"ASAN_OPTIONS", "TSAN_OPTIONS"})
            variables.push_back(name + std::string("=intercept_tls_get_addr=0"));
    for (const auto &[name, value] : environment)
        variables.push_back(std::string(name).append("=").append(value));
    return variables;
}

int new_capture() {
    int fd = memfd_create("capture", MFD_CLOEXEC);
    fcntl(fd, F_SETFL, O_APPEND);
    return fd;
}

std::string captured(int fd) {
    return read_file("/proc/self/fd/" + std::to_string(fd));
}

// See lapse_emulate in tests/CMakeLists.txt.
std::string runnable(const std::string &program) {
    return std::filesystem::exists(program + ".emulated") ? program + ".emulated" : program;
}

template <class Condition> bool eventually(int seconds, Condition holds) {
    auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
    while (!holds()) {
        if (std::chrono::steady_clock::now() > deadline)
            return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
}

} // namespace

Child::Child(const Words &command, const Environment &environment, const Path &directory)
    : out(new_capture()), err(new_capture()) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    Words variables = variables_with(environment);
    // glibc 2.28 has no action that changes the directory.
    static std::mutex one_directory;
    const std::lock_guard<std::mutex> lock(one_directory);
    const Path own_directory = std::filesystem::current_path();
    std::filesystem::current_path(directory);
    int error = posix_spawnp(&process, command.at(0).c_str(), &actions, &attributes,
                             pointers_to(command).data(), pointers_to(variables).data());
    std::filesystem::current_path(own_directory);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error)
        throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
}

Child::~Child() {
    if (process) {
        kill(-process, SIGKILL);
        waitpid(process, nullptr, 0);
    }
    close(out);
    close(err);
}

void Child::signal(int number) const {
    ASSERT_GT(process, 0);
    kill(process, number);
}

void Child::await_output(const std::string &text, int seconds) const {
    if (!eventually(seconds, [&] { return captured(out).find(text) != std::string::npos; }))
        throw std::runtime_error("no \"" + text + "\" on stdout; stderr: " + captured(err));
}

Outcome Child::wait(int seconds) {
    int status = 0;
    if (!eventually(seconds, [&] { return waitpid(process, &status, WNOHANG) != 0; }))
        throw std::runtime_error("the program hangs; stderr: " + captured(err));
    process = 0;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), captured(out),
            captured(err)};
}

Sandbox::Sandbox() {
    std::string pattern = std::filesystem::temp_directory_path() / "lapse-test-XXXXXX";
    if (!mkdtemp(pattern.data()))
        throw std::system_error(errno, std::generic_category(), pattern);
    directory = pattern;
}

Sandbox::~Sandbox() {
    std::error_code ignored;
    std::filesystem::remove_all(directory, ignored);
}

Child Sandbox::start(const Words &command, const Environment &environment) const {
    return {command, environment, directory};
}

Outcome Sandbox::run(const Words &command, const Environment &environment) const {
    return start(command, environment).wait();
}

Outcome Sandbox::lapse(Words arguments, const Environment &environment) const {
    arguments.insert(arguments.begin(), lapse_path());
    return run(arguments, environment);
}

Path Sandbox::write(const Path &name, const std::string &content) const {
    Path path = directory / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << content;
    return path;
}

std::vector<Path> Sandbox::files(const std::string &ending) const {
    std::vector<Path> found;
    for (const auto &entry : std::filesystem::recursive_directory_iterator(directory))
        if (entry.is_regular_file() &&
            testing::Value(entry.path().string(), testing::EndsWith(ending)))
            found.push_back(entry.path());
    std::sort(found.begin(), found.end());
    return found;
}

Path Sandbox::file(const std::string &ending) const {
    std::vector<Path> found = files(ending);
    if (found.size() != 1)
        throw std::runtime_error(std::to_string(found.size()) + " files end with " + ending);
    return found[0];
}

std::string lapse_path() {
    return runnable(BUILD_DIR "/bin/lapse");
}

std::string tool_path(const std::string &short_name) {
    return BUILD_DIR "/lib/lapse/" + short_name + "_tool.so";
}

std::string test_program(const std::string &name) {
    return runnable(BUILD_DIR "/tests/programs/" + name);
}

std::string read_file(const Path &path) {
    std::ifstream file(path, std::ios::binary);
    if (!file)
        throw std::runtime_error("cannot read " + path.string());
    std::ostringstream content;
    content << file.rdbuf();
    return content.str();
}

Json read_json(const Path &path) {
    return Json::parse(read_file(path));
}

Json named(const Json &rows, const std::string &name) {
    std::vector<Json> found;
    for (const Json &row : rows)
        if (row.value("name", "") == name)
            found.push_back(row);
    if (found.size() != 1)
        throw std::runtime_error(std::to_string(found.size()) + " rows are named " + name + " in " +
                                 rows.dump().substr(0, 2000));
    return found[0];
}

size_t occurrences(const std::string &text, const std::string &part) {
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
        count++;
    return count;
}
