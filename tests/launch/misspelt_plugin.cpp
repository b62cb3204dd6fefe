// One sound hook, and the usual ways to get one wrong.
extern "C" void kokkosp_pop_profile_region() {}
extern "C" void kokkosp_push_region(const char *) {}
extern "C" void kokkos_init_library() {}
extern "C" __attribute__((visibility("hidden"), used)) void kokkosp_end_fence() {}
void kokkosp_finalize_library() {}

namespace tool {
void kokkosp_profile_event(const char *) {}
// Kokkos's own tools pair each hook with such a function.
void kokkosp_pop_profile_region() {}
} // namespace tool

extern "C" void unrelated_function() {}
