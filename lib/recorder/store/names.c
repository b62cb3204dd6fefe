#include "recorder/store/names.h"

#include "recorder/store/lock.h"
#include "recorder/store/records.h"
#include "recorder/store/table.h"
#include "support/bounds.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/message.h"

static struct table names, nodes;
static const struct spool_name *others[KIND_END];
static uint32_t name_count, node_count;

static uint64_t hash_of_key(const struct name_key *key) {
    return hash_text(key->text,
                     map_pair(key->line ^ key->file << 12, key->kind ^ key->category << 8));
}

static uint64_t hash_of_name(const void *entry) {
    const struct spool_name *name = entry;
    return hash_of_key(
        &(struct name_key){name->text, name->kind, name->category, name->file, name->line});
}

static const struct spool_name *find_name(const struct name_key *key, uint64_t hash) {
    const struct spool_name *name = NULL;
    TABLE_FIND(name, names, hash,
               name->kind == key->kind && name->category == key->category &&
                   name->file == key->file && name->line == key->line &&
                   strcmp(name->text, key->text) == 0);
    return name;
}

static const struct spool_name *define_name(const struct name_key *key) {
    struct spool_name head = {{0}, name_count + 1, key->kind, key->category, key->file, key->line};
    const struct spool_name *name = records_define(
        RECORD_NAME, &head, offsetof(struct spool_name, text), key->text, strlen(key->text) + 1);
    name_count += name != NULL;
    return name;
}

/* It is in no table, so a program's own "(other)" is a name like any other. */
static const struct spool_name *name_other(enum name_kind kind) {
    if (!LOAD_ACQUIRE(others[kind])) {
        record_lock();
        if (!others[kind])
            STORE_RELEASE(others[kind], define_name(&(struct name_key){"(other)", .kind = kind}));
        record_unlock();
    }
    return LOAD(others[kind]);
}

bool name_is_other(const struct spool_name *name) {
    return name == LOAD(others[name->kind]);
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

const struct spool_name *name_intern(const struct name_key *key) {
    uint64_t hash = hash_of_key(key);
    const struct spool_name *name = find_name(key, hash);
    if (LIKELY(name))
        return name;
    record_lock();
    name = find_name(key, hash);
    if (!name && is_past_limit(key->text))
        name = name_other(key->kind);
    else if (!name && name_count < 2 * MAX_NAMES - KIND_END && (name = define_name(key)))
        table_add(&names, name, hash_of_name);
    record_unlock();
    return name;
}

static uint64_t hash_of_node(const void *entry) {
    const struct spool_node *node = entry;
    return hash_word(map_pair(node->parent, node->name));
}

static uint32_t find_node(const struct spool_node *wanted) {
    const struct spool_node *node = NULL;
    TABLE_FIND(node, nodes, hash_of_node(wanted),
               node->parent == wanted->parent && node->name == wanted->name);
    return node ? node->id : 0;
}

static uint32_t node_within(uint32_t limit, uint32_t parent, const struct spool_name *name) {
    struct spool_node wanted = {.parent = parent, .name = name->id};
    uint32_t id = find_node(&wanted);
    if (id)
        return id;
    record_lock();
    if (!(id = find_node(&wanted)) && node_count < limit) {
        wanted.id = node_count + 1;
        const struct spool_node *node =
            records_define(RECORD_NODE, &wanted, sizeof wanted, NULL, 0);
        if (node) {
            STORE(node_count, id = node->id);
            table_add(&nodes, node, hash_of_node);
        }
    }
    record_unlock();
    return id;
}

uint32_t node_intern(uint32_t parent, const struct spool_name **name) {
    uint32_t id = name_is_other(*name) ? 0 : node_within(MAX_TREE_NODES, parent, *name);
    if (id || (!name_is_other(*name) && LOAD(node_count) < MAX_TREE_NODES))
        return id;
    if (!name_is_other(*name)) {
        message_once("the call tree has more than 1,000,000 nodes; the rest are counted as "
                     "\"(other)\". Keep changing values out of names such as \"%.40s\"",
                     (*name)->text);
        spool_count_folded();
    }
    /* The limit leaves room for "(other)" under any node. */
    const struct spool_name *other = name_other((*name)->kind);
    *name = other ? other : *name;
    return other ? node_within(2 * MAX_TREE_NODES, parent, other) : 0;
}

void names_release(void) {
    table_release(&names);
    table_release(&nodes);
}
