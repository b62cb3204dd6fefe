#include <lapse/lapse.hpp>

#include <stdexcept>
#include <string>
#include <type_traits>

template <class Type> constexpr bool stays_put() {
    return !std::is_copy_constructible<Type>::value && !std::is_copy_assignable<Type>::value &&
           !std::is_move_constructible<Type>::value && !std::is_move_assignable<Type>::value;
}
template <class Type> constexpr bool needs_arguments() {
    return !std::is_default_constructible<Type>::value;
}
static_assert(stays_put<lapse::Section>() && needs_arguments<lapse::Section>(), "");
static_assert(stays_put<lapse::Region>() && needs_arguments<lapse::Region>(), "");
static_assert(stays_put<lapse::Interval>() && needs_arguments<lapse::Interval>(), "");
static_assert(stays_put<lapse::Lap>() && needs_arguments<lapse::Lap>(), "");
static_assert(stays_put<lapse::Pause>(), "");
static_assert(!std::is_constructible<lapse::Interval, lapse::Section>::value,
              "the section would be gone before the interval ends");

// As std::string_view, which C++11 lacks: no NUL at its end.
struct View {
    const char *start;
    size_t length;
    const char *data() const {
        return start;
    }
    size_t size() const {
        return length;
    }
};

int main() {
    lapse::Section solve("solve");
    solve.start();
    lapse_section_stop(solve.handle());
    try {
        lapse::Region step(std::string("step"));
        lapse::Lap lap(size_t{7});
        lapse::Section inner(View{"inner most", 5});
        lapse::Interval interval(inner);
        throw std::runtime_error("unwinds");
    } catch (const std::runtime_error &) {
        lapse_counter("depth", lapse_region_depth());
    }
    {
        lapse::Pause pause;
        lapse::Region hidden("hidden");
    }
#line 7 "tour.cpp"
    lapse::Region placed("placed", LAPSE_HERE(lapse_category("io", 0xff00ff00)));
    lapse::Region empty(View{nullptr, 0});
    lapse_counter("p99", lapse::query("solve").p99_s);
    lapse_counter("unknown", lapse::query("unknown").p99_s);
}
