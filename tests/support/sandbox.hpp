// Runs real programs in a scratch folder, for tests that judge them by their output.
#ifndef LAPSE_TESTS_SANDBOX_HPP
#define LAPSE_TESTS_SANDBOX_HPP

#include <filesystem>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

using Json = nlohmann::json;
using Path = std::filesystem::path;
using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

// SANITIZED and EMULATED are 0 or 1.
#define SKIP_IF_SANITIZED(reason)                                                                  \
    if (SANITIZED)                                                                                 \
    GTEST_SKIP() << "not under a sanitizer: " reason
#define SKIP_IF_EMULATED(reason)                                                                   \
    if (EMULATED)                                                                                  \
    GTEST_SKIP() << "not under an emulator: " reason

struct Outcome {
    int status = 0; // the exit status, or 128 + the signal
    std::string out, err;
};

// A running program. It is killed, with its process group, if it is not waited for.
class Child {
  public:
    Child(const Words &command, const Environment &environment, const Path &directory);
    Child(const Child &) = delete;
    Child &operator=(const Child &) = delete;
    ~Child();

    int pid() const {
        return process;
    }
    void signal(int number) const;
    // Throws if the text does not come.
    void await_output(const std::string &text, int seconds = 60) const;
    // Throws if the program does not end.
    Outcome wait(int seconds = 300);

  private:
    int process = 0, out = -1, err = -1;
};

// A new folder, removed afterwards. Programs start in it, and inherit no setting of Lapse, Kokkos
// or a launcher.
class Sandbox {
  public:
    Sandbox();
    Sandbox(const Sandbox &) = delete;
    Sandbox &operator=(const Sandbox &) = delete;
    ~Sandbox();

    Outcome run(const Words &command, const Environment &environment = {}) const;
    Child start(const Words &command, const Environment &environment = {}) const;
    // Runs the built `lapse` command.
    Outcome lapse(Words arguments, const Environment &environment = {}) const;
    Path write(const Path &name, const std::string &content) const;
    // Every file below the folder whose name ends so, sorted.
    std::vector<Path> files(const std::string &ending = "") const;
    // Throws unless there is exactly one.
    Path file(const std::string &ending) const;

    Path directory;
};

std::string lapse_path();
std::string tool_path(const std::string &short_name);
std::string test_program(const std::string &name);
std::string read_file(const Path &path);
// Strict: throws on anything but valid JSON in valid UTF-8.
Json read_json(const Path &path);
// The one element of `rows` with this "name". Throws if there is none, or more.
Json named(const Json &rows, const std::string &name);
size_t occurrences(const std::string &text, const std::string &part);

#endif
