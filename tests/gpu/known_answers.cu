// CUDA work whose time and flops are known beforehand. The argument names a scenario.
#include "check.hpp"

#include <lapse/lapse.h>
#include <map>
#include <string>
#include <unistd.h>

constexpr unsigned long long millisecond = 1000000;
constexpr int elements = 1 << 20;

__device__ unsigned long long nanoseconds() {
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void spin(unsigned long long length) {
    for (unsigned long long start = nanoseconds(); nanoseconds() - start < length;)
        continue;
}

// One fused multiply-add for each element.
__global__ void saxpy(int n, float a, const float *x, float *y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = fmaf(a, x[i], y[i]);
}

static void launch_spin(unsigned milliseconds, cudaStream_t stream = nullptr) {
    spin<<<1, 1, 0, stream>>>(milliseconds * millisecond);
    CHECK(cudaGetLastError());
}

static cudaStream_t new_stream() {
    cudaStream_t stream;
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void launch_in_a_and_wait_in_b() {
    {
        LAPSE_REGION("A");
        launch_spin(200);
    }
    LAPSE_REGION("B");
    std::puts(cudaStreamQuery(nullptr) == cudaErrorNotReady ? "still running" : "fenced");
    CHECK(cudaDeviceSynchronize());
}

static void two_streams() {
    cudaStream_t streams[] = {new_stream(), new_stream()};
    for (int side = 0; side < 2; side++) {
        LAPSE_SECTION(section, side ? "right" : "left");
        lapse_section_start(section);
        launch_spin(200, streams[side]);
        lapse_section_stop(section);
    }
    CHECK(cudaDeviceSynchronize());
}

static void graph_of_three_ten_times() {
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    LAPSE_SECTION(section, "graph");
    lapse_section_start(section);
    {
        LAPSE_REGION("capture");
        CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        for (int node = 0; node < 3; node++)
            launch_spin(1, stream);
        CHECK(cudaStreamEndCapture(stream, &graph));
        CHECK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    }
    {
        LAPSE_REGION("replay");
        for (int launch = 0; launch < 10; launch++)
            CHECK(cudaGraphLaunch(runnable, stream));
    }
    lapse_section_stop(section);
    CHECK(cudaStreamSynchronize(stream));
}

// Once in "once", then twice in "twice", all inside "both".
static void saxpy_three_times() {
    static float host[elements];
    float *x;
    float *y;
    CHECK(cudaMalloc(&x, sizeof host));
    CHECK(cudaMalloc(&y, sizeof host));
    {
        LAPSE_REGION("upload");
        CHECK(cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice));
        CHECK(cudaMemset(y, 0, sizeof host));
    }
    LAPSE_SECTION(both, "both");
    lapse_section_start(both);
    for (int call = 0; call < 3; call++) {
        LAPSE_SECTION(section, call ? "twice" : "once");
        lapse_section_start(section);
        saxpy<<<elements / 256, 256>>>(elements, 2, x, y);
        lapse_section_stop(section);
    }
    lapse_section_stop(both);
    CHECK(cudaDeviceSynchronize());
}

static void exit_without_waiting() {
    lapse_region_push("A");
    launch_spin(200);
}

static void reset_the_device() {
    LAPSE_REGION("A");
    launch_spin(100);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaDeviceReset());
    launch_spin(100);
}

static void hang() {
    launch_in_a_and_wait_in_b();
    std::puts("hanging");
    std::fflush(stdout);
    for (;;)
        pause();
}

int main(int argc, char **argv) {
    const std::map<std::string, void (*)()> scenarios{
        {"probe", [] {}},
        {"late", launch_in_a_and_wait_in_b},
        {"streams", two_streams},
        {"graph", graph_of_three_ten_times},
        {"saxpy", saxpy_three_times},
        {"exit", exit_without_waiting},
        {"reset", reset_the_device},
        {"hang", hang},
    };
    // The context is older than the tool, as under Kokkos.
    CHECK(cudaFree(nullptr));
    lapse_init(&argc, argv);
    scenarios.at(argc > 1 ? argv[1] : "late")();
}
