/* An NVTX push and pop, of the form that the argument names. */
#include "sampler.h"

#include <nvtx3/nvToolsExt.h>
#include <string.h>

static nvtxDomainHandle_t domain;
static nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                      .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};

static void plain(long pairs) {
    while (pairs--) {
        nvtxRangePushA("step");
        nvtxRangePop();
    }
}

static void in_domain(long pairs) {
    while (pairs--) {
        nvtxDomainRangePushEx(domain, &event);
        nvtxDomainRangePop(domain);
    }
}

int main(int argc, char **argv) {
    const char *form = argc > 1 ? argv[1] : "plain";
    domain = nvtxDomainCreateA("library");
    if (strcmp(form, "registered") == 0) {
        event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
        event.message.registered = nvtxDomainRegisterStringA(domain, "step");
    } else {
        event.messageType = NVTX_MESSAGE_TYPE_ASCII;
        event.message.ascii = "step";
    }
    bench_measure(strcmp(form, "plain") == 0 ? plain : in_domain);
}
