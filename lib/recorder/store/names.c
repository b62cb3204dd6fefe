#include "recorder/store/names.h"

#include "recorder/store/arena.h"
#include "recorder/store/spool_writer.h"
#include "recorder/store/table.h"
#include "support/bounds.h"
#include "support/hash.h"
#include "support/message.h"

static struct table names;
static uint32_t last_id;

uint64_t name_hash(const struct name_key *key) {
    uint64_t seed = key->tag + ((uint64_t)key->category << 12) + ((uint64_t)key->line << 40);
    return hash_text(key->text, key->file ? seed ^ key->file->hash : seed);
}

bool name_matches(const struct name *name, const struct name_key *key, uint64_t hash) {
    return name->hash == hash && name->key.tag == key->tag && name->key.category == key->category &&
           name->key.line == key->line && name->key.file == key->file &&
           strcmp(name->key.text, key->text) == 0;
}

static struct name *create(const struct name_key *key, uint64_t hash) {
    size_t size = strlen(key->text) + 1;
    struct name *name = arena_allocate(sizeof *name + size);
    if (!name)
        return NULL;
    *name = (struct name){.hash = hash, .key = *key, .id = ++last_id};
    name->key.text = memcpy(name + 1, key->text, size);
    return name;
}

struct name *name_other(enum name_kind kind) {
    static struct name *others[KIND_END];
    const struct name_key key = {.text = "(other)", .tag = kind};
    record_lock();
    if (!others[kind] && (others[kind] = create(&key, name_hash(&key))))
        others[kind]->is_other = true;
    struct name *other = others[kind];
    record_unlock();
    return other;
}

static bool is_past_limit(const char *text) {
    if (strnlen(text, MAX_NAME_BYTES + 1) > MAX_NAME_BYTES)
        message_once("a name is longer than 64 KiB; such names are counted as \"(other)\". Shorten "
                     "the one that starts \"%.40s\"",
                     text);
    else if (names.count >= MAX_NAMES)
        message_once("there are more than 1,000,000 distinct names; the rest are counted as "
                     "\"(other)\". Keep changing values out of names such as \"%.40s\"",
                     text);
    else
        return false;
    spool_count_folded();
    return true;
}

struct name *name_intern(const struct name_key *key, uint64_t hash) {
    record_lock();
    if (!names.slots)
        names = table_empty();
    struct name *name = NULL;
    TABLE_FIND(name, names, hash, name_matches(name, key, hash));
    if (!name && is_past_limit(key->text))
        name = name_other((enum name_kind)(key->tag & TAG_KIND_MASK));
    else if (!name && (name = create(key, hash)) && !table_add(&names, name))
        name = NULL;
    record_unlock();
    return name;
}

static bool write_alone(struct name *name) {
    if (name->generation == spool_generation)
        return true;
    struct spool_name record = {
        .id = name->id,
        .kind = name_kind(name),
        .category = name->key.category,
        .file = name->key.file ? name->key.file->id : 0,
        .line = name->key.line,
    };
    if (!spool_add_text(RECORD_NAME, &record, offsetof(struct spool_name, text), name->key.text,
                        strlen(name->key.text) + 1))
        return false;
    name->generation = spool_generation;
    name->section_rows = NULL;
    return true;
}

bool name_write(struct name *name) {
    record_lock();
    bool written = (!name->key.file || write_alone(name->key.file)) && write_alone(name);
    record_unlock();
    return written;
}
