// For C++11 and later: objects that end what they began, also when an exception passes.
//
//     lapse::Section solve("solve");
//     lapse::Region step("step");
//     lapse::Interval solving(solve);
//
// A name is a C string, or anything with data() and size(), such as std::string_view. The rest of
// the API is that of <lapse/lapse.h>.
#ifndef LAPSE_LAPSE_HPP
#define LAPSE_LAPSE_HPP

#include <lapse/lapse.h>

// A warning for `lapse::Region("step");`, which ends at its semicolon.
#if __cplusplus >= 201703L && __has_cpp_attribute(nodiscard) >= 201907L
#define LAPSE_NODISCARD_ [[nodiscard]]
#else
#define LAPSE_NODISCARD_
#endif

namespace lapse {
// Keeps the linker from merging code that was compiled with and without LAPSE_DISABLE.
#ifdef LAPSE_DISABLE
inline namespace disabled {
#else
inline namespace enabled {
#endif

namespace detail {

struct Pinned {
    Pinned() = default;
    Pinned(const Pinned &) = delete;
    Pinned &operator=(const Pinned &) = delete;
};

template <class Text> using IfText = decltype(static_cast<const Text *>(nullptr)->size());

// An empty view may have no data, which the library would take for a missing name.
template <class Text> const char *data_of(const Text &text) {
    return text.size() ? text.data() : "";
}

class Scope : Pinned {
  protected:
    Scope() noexcept { // NOLINT(cppcoreguidelines-pro-type-member-init): a push fills in the rest
        frame.pushed = nullptr;
    }
    ~Scope() {
        lapse_scope_leave_(&frame);
    }

    lapse_frame_ frame;
};

} // namespace detail

// A named stopwatch. Threads may share one.
class Section : detail::Pinned {
  public:
    explicit Section(const char *name, const lapse_attributes *attributes = nullptr) noexcept
        : section(lapse_section_create_with(name, attributes)) {}
    template <class Text, class = detail::IfText<Text>>
    explicit Section(const Text &name, const lapse_attributes *attributes = nullptr)
        : section(lapse_section_create_n(detail::data_of(name), name.size(), attributes)) {}
    ~Section() {
        lapse_section_destroy(section);
    }

    void start() const noexcept {
        lapse_section_start(section);
    }
    void stop() const noexcept {
        lapse_section_stop(section);
    }
    // For C code. The object still owns it.
    lapse_section *handle() const noexcept {
        return section;
    }

  private:
    lapse_section *const section;
};

// Starts a section, and stops it when the scope is left.
class Interval : detail::Pinned {
  public:
    LAPSE_NODISCARD_ explicit Interval(const Section &of) noexcept : section(of.handle()) {
        lapse_section_start(section);
    }
    explicit Interval(const Section &&) = delete;
    ~Interval() {
        lapse_section_stop(section);
    }

  private:
    lapse_section *const section;
};

// Pushes a region, and pops it when the scope is left.
class Region : detail::Scope {
  public:
    LAPSE_NODISCARD_ explicit Region(const char *name) noexcept {
        lapse_scope_push_(&frame, name);
    }
    LAPSE_NODISCARD_ Region(const char *name, const lapse_attributes *attributes) noexcept {
        lapse_scope_push_with_(&frame, name, attributes);
    }
    template <class Text, class = detail::IfText<Text>>
    LAPSE_NODISCARD_ explicit Region(const Text &name,
                                     const lapse_attributes *attributes = nullptr) {
        (void)LAPSE_PUSH_IF_LISTENING_(
            &frame,
            lapse_scope_push_n(&frame.scope, detail::data_of(name), name.size(), attributes));
    }
};

// A region that is one iteration of its parent.
class Lap : detail::Scope {
  public:
    template <class Integer> LAPSE_NODISCARD_ explicit Lap(Integer iteration) noexcept {
        lapse_scope_push_lap_(&frame, static_cast<int64_t>(iteration));
    }
};

// Pauses all threads' profiling until the scope is left.
class Pause : detail::Pinned {
  public:
    LAPSE_NODISCARD_ Pause() noexcept {
        lapse_pause();
    }
    ~Pause() {
        lapse_resume();
    }
};

// All zero if no tool knows a section, region or kernel of this name.
inline lapse_figures query(const char *name) noexcept {
    lapse_figures figures = {};
    figures.size = sizeof figures;
    lapse_query(name, &figures);
    return figures;
}

} // inline namespace
} // namespace lapse

#endif
