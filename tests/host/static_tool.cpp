// A tool whose finalize needs its static objects, as those of kokkos-tools do.
#include <cstdio>
#include <lapse/tool.h>

namespace {

struct Announcer {
    ~Announcer() {
        dprintf(1, "static: destructor\n");
    }
} announcer;

} // namespace

LAPSE_HOOK(finalize_library)() {
    dprintf(1, "static: finalize\n");
}
