#include "support/sandbox.hpp"

extern "C" {
#include "support/demangle.h"
}

namespace {

std::string shown(const std::string &label) {
    std::unique_ptr<char, void (*)(void *)> plain(demangle_kernel_name(label.c_str()), free);
    return plain ? plain.get() : label;
}

} // namespace

TEST(Names, WhatACompilerMangledIsDemangled) {
    EXPECT_EQ(shown("2Fn"), "Fn");
    EXPECT_EQ(shown("11hello_world"), "hello_world");
    EXPECT_EQ(shown("3sumIdE"), "sum<double>");
    EXPECT_EQ(shown("N4flow4MoveE"), "flow::Move");
    EXPECT_EQ(shown("*Z4mainEUliE_"), "main::{lambda(int)#1}");
    EXPECT_EQ(shown("3abc/3Tag"), "abc/Tag");
    EXPECT_EQ(shown("2Fn/St17integral_constantIbLb1EE"), "Fn/std::integral_constant<bool, true>");
    EXPECT_EQ(shown("_Z4axpyPd"), "axpy(double*)");
}

TEST(Names, ALabelStaysAsItWasTyped) {
    for (const char *label :
         {"", "f", "1D", "2D", "2D sweep", "2nd", "2ndPass", "3abc", "N2O5", "4Dvar", "5point",
          "6-point", "7 stencil", "10iterations", "4Move/west", "Step1", "3Tag/"})
        EXPECT_EQ(shown(label), label);
}
