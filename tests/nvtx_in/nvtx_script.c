/* Makes the NVTX calls that its arguments name, through NVIDIA's headers, and knows nothing of
 * Lapse. An argument is VERB or VERB:TEXT. "domain:NAME" applies to the calls after it. */
#include <errno.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static nvtxDomainHandle_t domain;
static nvtxRangeId_t range;
static uint32_t category;
static pthread_barrier_t barrier;
static uint32_t worker_tid;

static nvtxEventAttributes_t event(nvtxMessageType_t type, nvtxMessageValue_t message) {
    return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .category = category,
                                   .messageType = type,
                                   .message = message};
}

static void *end_range(void *unused) {
    nvtxDomainRangeEnd(domain, range);
    return unused;
}

static void *work_once_named(void *unused) {
    worker_tid = (uint32_t)syscall(SYS_gettid);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    nvtxRangePushA("work");
    nvtxRangePop();
    return unused;
}

static void name_worker(const char *name) {
    pthread_t worker;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&worker, NULL, work_once_named, NULL);
    pthread_barrier_wait(&barrier);
    nvtxNameOsThreadA(worker_tid, name);
    pthread_barrier_wait(&barrier);
    pthread_join(worker, NULL);
}

static void play(const char *verb, const char *text) {
#define IS(word) (strcmp(verb, word) == 0)
    nvtxEventAttributes_t named =
        event(NVTX_MESSAGE_TYPE_ASCII, (nvtxMessageValue_t){.ascii = text});
    pthread_t other;
    if (IS("domain")) {
        domain = text ? nvtxDomainCreateA(text) : NULL;
    } else if (IS("category")) {
        nvtxDomainNameCategoryA(domain, ++category, text);
    } else if (IS("push") && !domain && !category) {
        nvtxRangePushA(text);
    } else if (IS("push")) {
        nvtxDomainRangePushEx(domain, &named);
    } else if (IS("registered")) {
        named = event(NVTX_MESSAGE_TYPE_REGISTERED,
                      (nvtxMessageValue_t){.registered = nvtxDomainRegisterStringA(domain, text)});
        nvtxDomainRangePushEx(domain, &named);
    } else if (IS("wide")) {
        nvtxRangePushW(L"aé日\U0001F600");
    } else if (IS("pop") && !domain) {
        nvtxRangePop();
    } else if (IS("pop")) {
        nvtxDomainRangePop(domain);
    } else if (IS("mark")) {
        nvtxDomainMarkEx(domain, &named);
    } else if (IS("start")) {
        range = domain ? nvtxDomainRangeStartEx(domain, &named) : nvtxRangeStartA(text);
    } else if (IS("end")) {
        nvtxRangeEnd(range);
    } else if (IS("end_elsewhere")) {
        pthread_create(&other, NULL, end_range, NULL);
        pthread_join(other, NULL);
    } else if (IS("thread")) {
        nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), text);
    } else if (IS("worker")) {
        name_worker(text);
    } else if (IS("sleep")) {
        usleep(20000);
    } else {
        abort();
    }
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        char *colon = strchr(argv[i], ':');
        if (colon)
            *colon = '\0';
        errno = EDOM;
        play(argv[i], colon ? colon + 1 : NULL);
        /* NVTX's own first call loads a library. */
        if (errno != EDOM && i > 1)
            fprintf(stderr, "%s changed errno\n", argv[i]);
    }
}
