// Calls Lapse from static constructors and destructors, and from an exit handler.
#include <cstdlib>
#include <lapse/lapse.h>

namespace {

struct BeforeFirstCall {
    ~BeforeFirstCall() {
        LAPSE_REGION("static destructor");
    }
} before_first_call;

struct FirstCaller {
    FirstCaller() noexcept {
        lapse_mark("static constructor");
    }
} first_caller;

} // namespace

int main() {
    return std::atexit([] { lapse_mark("exit handler"); });
}
