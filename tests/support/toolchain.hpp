// For tests that build or interpret code. The target test_toolchain defines CMAKE, GENERATOR,
// C_COMPILER, CXX_COMPILER, FORTRAN_COMPILER and PYTHON; the last two are empty where that binding
// is not built.
#ifndef LAPSE_TESTS_TOOLCHAIN_HPP
#define LAPSE_TESTS_TOOLCHAIN_HPP

#include "support/sandbox.hpp"

#define INCLUDE_DIR (SOURCE_DIR "/include")
#define FORTRAN_MODULE (SOURCE_DIR "/include/lapse/lapse.f90")
#define PYTHON_PATH (BUILD_DIR "/lib/python")

#define REQUIRE_FORTRAN()                                                                          \
    if (!*FORTRAN_COMPILER)                                                                        \
    GTEST_SKIP() << "this build has no Fortran compiler"
#define REQUIRE_PYTHON()                                                                           \
    if (!*PYTHON)                                                                                  \
    GTEST_SKIP() << "this build has no Python binding"

#endif
