#include "nvtx_in/names.h"

#include "support/compiler.h"
#include "support/hash.h"
#include "support/map.h"

#include <errno.h>
#include <lapse/lapse.h>
#include <pthread.h>
#include <stdlib.h>
#include <wchar.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* From the hash of a text, or the next free key after it, to the text. */
static struct map texts;
static struct map categories, thread_names;
static bool has_categories;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void release_lock(void) {
    pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(take_lock, release_lock, release_lock);
}

static uint64_t get(const struct map *map, uint64_t key) {
    take_lock();
    uint64_t value = map_get(map, key);
    release_lock();
    return value;
}

static void put(struct map *map, uint64_t key, uint64_t value) {
    int saved_errno = errno;
    take_lock();
    if (value)
        map_put(map, key, value);
    release_lock();
    errno = saved_errno;
}

/* Not wcstombs, which goes by the program's locale. */
static void encode_utf8(char *out, const wchar_t *text) {
    for (; *text; text++) {
        uint32_t point = (uint32_t)*text <= 0x10ffff ? (uint32_t)*text : 0xfffd;
        unsigned more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
        *out++ = (char)(more ? 0xff80U >> more | point >> 6 * more : point);
        while (more--)
            *out++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    *out = '\0';
}

/* The text with `suffix_room` spare bytes after its NUL. */
static char *compose(struct label *label, const char *prefix, int type, const void *message,
                     size_t suffix_room) {
    size_t prefix_length = strlen(prefix);
    size_t length = type == NVTX_MESSAGE_WIDE ? 4 * wcslen(message) : strlen(message);
    size_t size = prefix_length + length + 1 + suffix_room;
    char *text = label->buffer;
    if (size > sizeof label->buffer) {
        int saved_errno = errno;
        text = label->allocated = malloc(size);
        errno = saved_errno;
    }
    if (!text)
        return NULL;
    char *rest = mempcpy(text, prefix, prefix_length);
    if (type == NVTX_MESSAGE_WIDE)
        encode_utf8(rest, message);
    else
        memcpy(rest, message, length + 1);
    return text;
}

static uint64_t category_key(const char *domain, uint32_t number) {
    return hash_word((uintptr_t)domain) + number;
}

void label_make(struct label *label, const char *domain, const struct nvtx_event *event) {
    label->text = label->allocated = NULL;
    label->attributes = (lapse_attributes){.size = sizeof label->attributes};
    if (!event || event->size < sizeof *event)
        return;
    if (event->category && LOAD(has_categories))
        label->attributes.category =
            (uint32_t)get(&categories, category_key(domain, event->category));
    int type = event->message ? event->message_type : 0;
    if (type == NVTX_MESSAGE_REGISTERED || (type == NVTX_MESSAGE_ASCII && !domain))
        label->text = event->message;
    else if (type == NVTX_MESSAGE_ASCII || type == NVTX_MESSAGE_WIDE)
        label->text = compose(label, domain ? domain : "", type, event->message, 0);
}

void label_free(struct label *label) {
    if (UNLIKELY(label->allocated))
        free(label->allocated);
}

/* One copy of each text, as some programs register a name before every use. */
static const char *intern(const char *text) {
    uint64_t key = hash_text(text, 0);
    take_lock();
    char *kept;
    while ((kept = (char *)(uintptr_t)map_get(&texts, key)) && strcmp(kept, text) != 0)
        key++;
    if (!kept && (kept = strdup(text)))
        map_put(&texts, key, (uintptr_t)kept);
    release_lock();
    return kept;
}

static const char *keep(const char *prefix, int type, const void *message, char suffix) {
    int saved_errno = errno;
    struct label label = {0};
    char *text = message ? compose(&label, prefix ? prefix : "", type, message, 1) : NULL;
    if (text)
        memcpy(text + strlen(text), (char[]){suffix, '\0'}, 2);
    const char *kept = text ? intern(text) : NULL;
    label_free(&label);
    errno = saved_errno;
    return kept;
}

const char *names_domain(int message_type, const void *name) {
    const char *prefix = keep(NULL, message_type, name, ':');
    return prefix && prefix[1] ? prefix : NULL;
}

const char *names_register(const char *domain, int message_type, const void *text) {
    return keep(domain, message_type, text, '\0');
}

void names_define_category(const char *domain, uint32_t number, int message_type,
                           const void *name) {
    put(&categories, category_key(domain, number),
        lapse_category(names_register(domain, message_type, name), 0));
    STORE(has_categories, true);
}

void names_keep_for_thread(uint32_t tid, int message_type, const void *name) {
    put(&thread_names, tid, (uintptr_t)names_register(NULL, message_type, name));
}

const char *names_take_for_thread(uint32_t tid) {
    take_lock();
    const char *name = (const char *)(uintptr_t)map_remove(&thread_names, tid);
    release_lock();
    return name;
}
