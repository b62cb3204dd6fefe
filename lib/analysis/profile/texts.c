#include "analysis/profile/texts.h"

#include "support/hash.h"
#include "support/utf8.h"

enum {
    BLOCK_BYTES = 4000
};

/* The text's slot, or the free one where it belongs. */
static const char **slot_of(const struct texts *texts, const char *text) {
    for (size_t at = hash_text(text, 0);; at++) {
        const char **slot = &texts->slots[at & (texts->slot_count - 1)];
        if (!*slot || strcmp(*slot, text) == 0)
            return slot;
    }
}

static bool grow_slots(struct texts *texts) {
    struct texts grown = {.slot_count = texts->slot_count ? 2 * texts->slot_count : 512};
    if (!(grown.slots = calloc(grown.slot_count, sizeof *grown.slots)))
        return false;
    for (size_t at = 0; at < texts->slot_count; at++)
        if (texts->slots[at])
            *slot_of(&grown, texts->slots[at]) = texts->slots[at];
    free(texts->slots);
    texts->slots = grown.slots;
    texts->slot_count = grown.slot_count;
    return true;
}

static const char *store(struct texts *texts, const char *text) {
    size_t size = strlen(text) + 1;
    if (size > texts->room) {
        size_t room = size > BLOCK_BYTES ? size : BLOCK_BYTES;
        char **block = VECTOR_PUSH(texts->blocks);
        texts->room = block && (*block = malloc(room)) ? room : 0;
        if (!texts->room)
            return NULL;
    }
    texts->count++;
    texts->room -= size;
    return memcpy(texts->blocks.items[texts->blocks.count - 1] + texts->room, text, size);
}

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

const char *texts_get(struct texts *texts, const char *bytes) {
    if (2 * texts->count >= texts->slot_count && !grow_slots(texts))
        return NULL;
    const char **slot = slot_of(texts, bytes);
    if (*slot || is_ascii(bytes))
        return *slot ? *slot : (*slot = store(texts, bytes));
    char *valid = text_valid_utf8(bytes);
    if (valid && !*(slot = slot_of(texts, valid)))
        *slot = store(texts, valid);
    free(valid);
    return *slot;
}

const char *texts_find(const struct texts *texts, const char *text) {
    return texts->slots ? *slot_of(texts, text) : NULL;
}

void texts_free(struct texts *texts) {
    VECTOR_EACH (block, texts->blocks)
        free(*block);
    VECTOR_FREE(texts->blocks);
    free(texts->slots);
    *texts = (struct texts){0};
}
