#include "report/made_spool.hpp"

#include <set>

extern "C" {
#include "support/demangle.h"
#include "support/fold.h"
}

namespace {

std::string shown(const std::string &label) {
    std::unique_ptr<char, void (*)(void *)> plain(demangle_kernel_name(label.c_str()), free);
    return plain ? plain.get() : label;
}

// The names in the table with this title, which are as wide as the title's column.
Words names_under(const std::string &title, const std::string &report) {
    Words lines = lines_of(report.substr(report.find("\n" + title) + 1));
    size_t width = lines[0].find("  c");
    width = lines[0].find_first_not_of(' ', width) - 2;
    Words names;
    for (size_t at = 1; at < lines.size() && !lines[at].empty(); at++)
        names.push_back(lines[at].substr(0, lines[at].find_last_not_of(' ', width) + 1));
    return names;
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

TEST(Names, AFunctionLosesItsReturnTypeAndNothingElse) {
    for (std::string type : {"", "void ", "unsigned long const& ", "decltype ({parm#1}->x) ",
                             "std::enable_if<!(is_same_v<A<B<int> >, C>), void>::type ",
                             "std::enable_if<(3)<(4), (anonymous namespace)::T>::type "})
        for (const char *name :
             {"md::For<A<int>, unsigned int>::run<B>(int, char) const [clone ._omp_fn.0]",
              "(anonymous namespace)::step<int>(int)", "operator<< <int>(A const&, int)",
              "A::operator unsigned int() const", "operator new(unsigned long)",
              "A::run(int) const::{lambda(auto:1)#1}::operator()<int>(int) const"})
            EXPECT_STREQ(fold_return_type((type + name).c_str()), name) << type;
    for (const char *name : {"TLS init function for x", "void (*pick<int>(int))(int)", "pdv::run"})
        EXPECT_STREQ(fold_return_type(name), name);
}

TEST(Names, ALabelStaysAsItWasTyped) {
    for (const char *label :
         {"", "f", "1D", "2D", "2D sweep", "2nd", "2ndPass", "3abc", "N2O5", "4Dvar", "5point",
          "6-point", "7 stencil", "10iterations", "4Move/west", "Step1", "3Tag/"})
        EXPECT_EQ(shown(label), label);
}

TEST(Names, ALongNameKeepsThePartThatTellsItApart) {
    Sandbox box;
    MadeSpool spool;
    for (const char *neighbours : {"1", "4"})
        spool.region("md::PairComputeFunctor<md::PairMorse<Kokkos::OpenMP>, " +
                         std::string(neighbours) +
                         ", Kokkos::View<double* [3], Kokkos::LayoutRight> >",
                     {MS}, 0, KIND_PARALLEL_FOR);
    spool.write(box);
    using testing::HasSubstr;
    EXPECT_THAT(
        names_under("Call tree", output_of(box, {"report"})),
        testing::ElementsAre(HasSubstr("MP>, 1, Kokkos::View"), HasSubstr("MP>, 4, Kokkos::View")));
}

TEST(Names, DifferentRowsNeverReadAlike) {
    Sandbox box;
    MadeSpool spool;
    Words names = {"solve", "solve ", "a\nb", "a\\nb"};
    for (const std::string &gap : {std::string(90, 'x'), std::string(90, '\t')})
        for (int bits = 0; bits < 8; bits++) {
            names.push_back(gap);
            for (int bit : {1, 2, 4})
                names.back().append(std::to_string(bits & bit)).append(gap);
        }
    for (const std::string &name : names)
        for (name_kind kind : {KIND_PARALLEL_FOR, KIND_PARALLEL_REDUCE})
            spool.region(name, {MS}, 0, kind);
    spool.write(box);
    for (size_t width : {60, 100, 300}) {
        std::string report = output_of(box, {"report", "--all", "-w", std::to_string(width)});
        Words shown = names_under("Call tree", report);
        EXPECT_EQ(std::set(shown.begin(), shown.end()).size(), 2 * names.size()) << report;
        std::string table = report.substr(report.find("Call tree"));
        EXPECT_THAT(lines_of(table.substr(0, table.find("\n\n"))),
                    testing::Each(testing::SizeIs(testing::Le(width))));
    }
}

TEST(Names, TheLapsOfTwoStepsWithOneNameGoByTheirPaths) {
    Sandbox box;
    MadeSpool spool;
    for (const char *phase : {"warm-up", "run"})
        spool.laps(spool.region("step", {9 * MS}, spool.region(phase, {9 * MS})), {MS, MS});
    spool.write(box);
    EXPECT_THAT(names_under("Laps of", output_of(box, {"report"})),
                testing::UnorderedElementsAre("warm-up/step", "run/step"));
}

TEST(Names, ALongCxxNameLosesWhatIsInItsBracketsFirst) {
    Sandbox box;
    MadeSpool spool;
    std::string filler(70, 'T');
    for (const std::string &name : {"a_kernel_with_a_long_name(" + filler + ", float (*) [3])",
                                    "md::Force<md::List<" + filler + ">, 3>::compute(int)",
                                    "(anonymous namespace)::operator<<(" + filler + ")",
                                    "md::broken<" + filler + "_end", "solve (" + filler + " grid)"})
        spool.region(name, {MS});
    spool.write(box);
    EXPECT_THAT(names_under("Call tree", output_of(box, {"report"})),
                testing::UnorderedElementsAre(
                    "a_kernel_with_a_long_name(...)", "md::Force<md::List<...>, 3>::compute(int)",
                    "(anonymous namespace)::operator<<(...)", testing::EndsWith("T_end"),
                    testing::EndsWith("T grid)")));
}
