// Lapse as an outside project meets it. Most tests install the present build, which costs little.
#include "support/toolchain.hpp"

using testing::HasSubstr;
namespace fs = std::filesystem;

namespace {

class Package : public testing::Test {
  protected:
    void SetUp() override {
        SKIP_IF_SANITIZED("outside programs are built without it");
        fs::copy(SOURCE_DIR "/tests/package/consumer", sandbox.directory / "consumer");
    }

    Outcome must(const Words &command, const Environment &environment = {}) {
        Outcome outcome = sandbox.run(command, environment);
        if (outcome.status != 0)
            throw std::runtime_error(testing::PrintToString(command) + " fails:\n" + outcome.out +
                                     outcome.err);
        return outcome;
    }

    void build(const Path &source, const Path &folder, Words flags,
               const Environment &environment = {}) {
        flags.insert(flags.begin(), {CMAKE, "-S", source, "-B", folder, "-G", GENERATOR});
        must(flags, environment);
        must({CMAKE, "--build", folder, "--parallel", "2"});
    }

    void install_and_move(const Path &build_folder = BUILD_DIR) {
        must({CMAKE, "--install", build_folder, "--prefix", sandbox.directory / "first"});
        fs::rename(sandbox.directory / "first", prefix);
    }

    // The working tree, committed or not, as a repository.
    std::string git_url() {
        Path repository = sandbox.directory / "lapse.git";
        must({"git", "init", "--quiet", "--bare", "--initial-branch=main", repository});
        must({"sh", "-ec",
              "cd \"$GIT_WORK_TREE\"; git add CMakeLists.txt LICENSE README.md pyproject.toml "
              "cmake examples include lib runtime tests tools; "
              "git -c user.name=test -c user.email= commit -qm snapshot"},
             {{"GIT_DIR", repository},
              {"GIT_WORK_TREE", SOURCE_DIR},
              {"GIT_INDEX_FILE", repository / "index"},
              {"GIT_CONFIG_GLOBAL", "/dev/null"}});
        return "file://" + repository.string();
    }

    // Not one of the fixtures in a fetched source tree.
    Path result(const std::string &ending) const {
        for (const Path &path : sandbox.files(ending))
            if (path.parent_path() == sandbox.directory / "lapse-out")
                return path;
        throw std::runtime_error("no result ends with " + ending);
    }

    void expect_main_job(const Words &command, Environment environment = {}) {
        fs::remove_all(sandbox.directory / "lapse-out");
        environment.insert({{"KOKKOS_TOOLS_LIBS", "timer;trace"}, {"LD_LIBRARY_PATH", ""}});
        EXPECT_THAT(must(command, environment).err, HasSubstr("solve"));
        Json profile = read_json(result(".profile.json"));
        EXPECT_EQ(named(profile["sections"], "solve")["calls"], 3);
        EXPECT_EQ(named(profile["nodes"], "step")["calls"], 3);
        EXPECT_THAT(read_json(result(".trace.json")).dump(), HasSubstr("\"solve\""));
    }

    void expect_find_package_works() {
        build("consumer", "out", {"-DLANGUAGES=C", prefix_flag});
        expect_main_job({"out/c_app"});
        expect_main_job({"out/static_app"});
        EXPECT_EQ(must({"out/disabled_app"}, {{"KOKKOS_TOOLS_LIBS", "timer"}}).err, "");
    }

    void expect_pkg_config_works(const std::string &compiler, const std::string &sources) {
        must({"sh", "-c", compiler + " -o app " + sources + " $(pkg-config --cflags --libs lapse)"},
             {{"PKG_CONFIG_PATH", prefix / "lib/pkgconfig"}});
        expect_main_job({"./app"});
    }

    Sandbox sandbox;
    const Path prefix = sandbox.directory / "moved";
    const std::string prefix_flag = "-DCMAKE_PREFIX_PATH=" + prefix.string();
};

} // namespace

TEST_F(Package, MovedTreeHasTheLayoutAndNoWayBack) {
    install_and_move();
    for (const char *name :
         {"bin/lapse", "include/lapse/lapse.h", "include/lapse/lapse.hpp", "include/lapse/tool.h",
          "include/lapse/lapse.f90", "lib/liblapse.so", "lib/lapse/timer_tool.so",
          "lib/lapse/trace_tool.so", "lib/lapse/multi_tool.so", "lib/pkgconfig/lapse.pc"})
        EXPECT_TRUE(fs::exists(prefix / name)) << name;
    for (const Path &file : fs::recursive_directory_iterator(prefix)) {
        if (!fs::is_regular_file(file))
            continue;
        // Debug information may name the build folder; what the loader reads may not.
        std::string text = read_file(file);
        if (text.compare(0, 4, "\177ELF") == 0)
            text = must({"readelf", "--dynamic", file}).out;
        for (const Path &old : {Path(BUILD_DIR), Path(INCLUDE_DIR), sandbox.directory / "first"})
            EXPECT_EQ(occurrences(text, old), 0) << file << " names " << old;
    }
}

TEST_F(Package, FindPackage) {
    install_and_move();
    expect_find_package_works();
    EXPECT_THAT(must({prefix / "bin/lapse", "report"}).out, HasSubstr("solve"));
    expect_main_job({"out/c_app"}, {{"KOKKOS_TOOLS_LIBS", "multi;timer;trace"}});
}

TEST_F(Package, PkgConfig) {
    install_and_move();
    expect_pkg_config_works(C_COMPILER, "consumer/app.c");
}

TEST_F(Package, StaticLibraryNeedsNoSharedOne) {
    install_and_move();
    must({"sh", "-c",
          C_COMPILER " -o app consumer/app.c $(pkg-config --cflags --libs lapse-static)"},
         {{"PKG_CONFIG_PATH", prefix / "lib/pkgconfig"}});
    EXPECT_THAT(must({"readelf", "--dynamic", "app"}).out, Not(HasSubstr("liblapse.so")));
    expect_main_job({"./app"});
    // multi_tool brings liblapse.so into the process, beside the program's copy.
    expect_main_job({prefix / "bin/lapse", "run", "-t", "timer,trace", "./app"});
    std::string report = must({prefix / "bin/lapse", "run", "-o", "default", "./app"}).err;
    EXPECT_THAT(report, AllOf(testing::ContainsRegex("\nsolve +3 "), Not(HasSubstr("lapse: "))));
    EXPECT_THAT(must({"nm", "--dynamic", "--defined-only", "app"}).out, HasSubstr(" lapse_mark\n"));
    fs::remove_all(prefix);
    EXPECT_EQ(must({"./app"}).err, "");
}

TEST_F(Package, StaticLibraryDefinesOnlyTheNamesOfTheSharedOne) {
    auto names = [&](const std::string &arguments) {
        return must({"sh", "-c",
                     "nm --defined-only " + arguments + " | grep -o ' [B-Z] [^@]*' | sort"})
            .out;
    };
    std::string shared = names("--dynamic '" BUILD_DIR "/lib/liblapse.so'");
    EXPECT_THAT(shared, HasSubstr(" lapse_mark\n"));
    EXPECT_EQ(names("--extern-only '" BUILD_DIR "/lib/liblapse.a'"), shared);
}

TEST_F(Package, ModulefileWorksThroughALink) {
    if (!*MODULECMD)
        GTEST_SKIP() << "there is neither Environment Modules nor Lmod";
    install_and_move();
    fs::create_directories(sandbox.directory / "site/lapse");
    fs::create_symlink(fs::directory_iterator(prefix / "share/modulefiles/lapse")->path(),
                       sandbox.directory / "site/lapse/1");
    const char *script = "eval \"$(" MODULECMD " sh load lapse)\"; " C_COMPILER
                         " -o app consumer/app.c -llapse; pkg-config --exists lapse; "
                         "lapse run -t timer,trace ./app";
    expect_main_job({"sh", "-ec", script}, {{"MODULEPATH", sandbox.directory / "site"}});
}

TEST_F(Package, PipInstallsThePackageTheToolsAndTheCommandFromGit) {
    REQUIRE_PYTHON();
    if (!*WHEEL_BUILDER)
        GTEST_SKIP() << "there is no scikit-build-core";
    must({PYTHON, "-m", "venv", prefix});
    must({prefix / "bin/pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir",
          "--disable-pip-version-check", "git+" + git_url()},
         {{"PYTHONPATH", WHEEL_BUILDER}, {"CMAKE_BUILD_PARALLEL_LEVEL", "2"}});
    expect_main_job({prefix / "bin/python", "consumer/app.py"});
    expect_main_job({prefix / "bin/lapse", "run", prefix / "bin/python", "consumer/app.py"});
    const char *load = "import lapse; print(lapse.load('lapse-out').sections[0]['calls'])";
    EXPECT_EQ(must({prefix / "bin/python", "-c", load}).out, "3\n");
    expect_find_package_works();
}

TEST_F(Package, AnOldCjsonIsRefusedAndThenLookedForAgain) {
    sandbox.write("old/include/cjson/cJSON.h", "#define CJSON_VERSION_MAJOR 1\n"
                                               "#define CJSON_VERSION_MINOR 7\n"
                                               "#define CJSON_VERSION_PATCH 7\n");
    Words configure = {CMAKE, "-S", SOURCE_DIR, "-B",
                       "out", "-G", GENERATOR,  "-DBUILD_TESTING=OFF"};
    Outcome outcome = sandbox.run(configure, {{"CMAKE_PREFIX_PATH", sandbox.directory / "old"}});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err,
                AllOf(HasSubstr("1.7.13"), HasSubstr("'1.7.7'"), HasSubstr("Without root")));
    EXPECT_EQ(sandbox.run(configure).status, 0);
}

TEST_F(Package, FortranOnlyProject) {
    REQUIRE_FORTRAN();
    install_and_move();
    build("consumer", "out", {"-DLANGUAGES=Fortran", prefix_flag});
    expect_main_job({"out/fortran_app"});
    expect_pkg_config_works(FORTRAN_COMPILER,
                            "$(pkg-config --variable=fortran_source lapse) consumer/app.f90");
}

TEST_F(Package, Python) {
    REQUIRE_PYTHON();
    install_and_move();
    expect_main_job({PYTHON, "consumer/app.py"}, {{"PYTHONPATH", prefix / "lib/python"}});
    for (const char *name : {"py.typed", "_native.pyi"})
        EXPECT_TRUE(fs::exists(prefix / "lib/python/lapse" / name)) << name;
}

TEST_F(Package, ExamplePluginBuildsOnItsOwn) {
    install_and_move();
    fs::copy(SOURCE_DIR "/examples/plugin", sandbox.directory / "plugin");
    build("plugin", "plugin-out", {prefix_flag});
    build("consumer", "out", {"-DLANGUAGES=C", prefix_flag});
    std::vector<Path> built;
    for (const Path &file : fs::directory_iterator(sandbox.directory / "plugin-out"))
        if (file.extension() == ".so")
            built.push_back(file);
    ASSERT_EQ(built.size(), 1);
    std::string said = must({"out/c_app"}, {{"KOKKOS_TOOLS_LIBS", built[0]}}).err;
    EXPECT_THAT(said, testing::AllOf(HasSubstr("step"), testing::Not(HasSubstr("lapse:"))));
}

TEST_F(Package, FromGitWithOnlyACCompiler) {
    must({"git", "clone", "--quiet", git_url(), "source"});
    build("source", "source/build",
          {"-DBUILD_TESTING=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_Python3=ON"},
          {{"CXX", "/bin/false"}, {"FC", "/bin/false"}});
    install_and_move("source/build");
    fs::remove_all(sandbox.directory / "source");
    expect_find_package_works();
    expect_pkg_config_works(C_COMPILER, "consumer/app.c");
}

TEST_F(Package, FetchContent) {
    const std::string languages = *FORTRAN_COMPILER ? "C;Fortran" : "C";
    build("consumer", "out", {"-DLANGUAGES=" + languages, "-DLAPSE_URL=" + git_url()});
    expect_main_job({"out/c_app"});
    expect_main_job({"out/static_app"});
    if (*FORTRAN_COMPILER)
        expect_main_job({"out/fortran_app"});
    EXPECT_FALSE(fs::exists(sandbox.directory / "out/_deps/lapse-build/tests"));
}

TEST_F(Package, WithoutGoogleTestTheTestsAreLeftOut) {
    Outcome outcome = must({CMAKE, "-S", SOURCE_DIR, "-B", "out", "-G", GENERATOR,
                            "-DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON"});
    EXPECT_THAT(outcome.out, HasSubstr("Leaving out the tests"));
}
