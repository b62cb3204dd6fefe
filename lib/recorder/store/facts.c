#include "recorder/store/facts.h"

#include "recorder/store/lock.h"
#include "recorder/store/records.h"
#include "recorder/store/table.h"
#include "support/arena.h"
#include "support/bounds.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/message.h"

struct fact {
    uint64_t hash;
    struct fact *newer;
    enum spool_record_type type;
    uint32_t id, value;
    char *texts; /* as in the record */
    size_t room;
    struct spool_text *record; /* NULL if the current spool lacks one with this much room */
};

static struct table facts;
static struct fact *oldest, **end = &oldest;

static uint64_t hash_of_fact(const void *fact) {
    return ((const struct fact *)fact)->hash;
}

static struct fact *fact_for(enum spool_record_type type, uint32_t id, const char *key) {
    uint64_t hash = hash_text(key ? key : "", map_pair(type, id));
    struct fact *fact = NULL;
    TABLE_FIND(fact, facts, hash,
               fact->hash == hash && fact->type == type && fact->id == id &&
                   (!key || !fact->texts || strncmp(fact->texts, key, MAX_NAME_BYTES) == 0));
    if (fact)
        return fact;
    if (facts.count >= MAX_NAMES) {
        message_once("there are more than 1,000,000 metadata keys and thread names; the rest are "
                     "counted and dropped. Keep changing values out of keys");
        return NULL;
    }
    if (!(fact = arena_allocate(sizeof *fact)))
        return NULL;
    *fact = (struct fact){.hash = hash, .type = type, .id = id};
    if (!table_add(&facts, fact, hash_of_fact))
        return NULL;
    *end = fact;
    end = &fact->newer;
    return fact;
}

static void write_fact(struct fact *fact) {
    struct spool_text head = {.id = fact->id, .value = fact->value};
    if (fact->record)
        record_mirror(spool_mirror, memcpy(fact->record->text, fact->texts, fact->room),
                      fact->room);
    else if (!(fact->record =
                   records_add_text(fact->type, &head, sizeof head, fact->texts, fact->room)))
        spool_count_dropped(1);
}

void fact_set(enum spool_record_type type, uint32_t id, const char *key, uint32_t value,
              const char *text) {
    size_t key_size = key ? strnlen(key, MAX_NAME_BYTES) + 1 : 0;
    size_t length = strnlen(text, MAX_NAME_BYTES);
    size_t size = key_size + length + 1;
    record_lock();
    struct fact *fact = fact_for(type, id, key);
    /* Room to grow, as far as a chunk has it. */
    size_t room =
        fact && size + fact->room <= 3 * (size_t)MAX_NAME_BYTES ? size + fact->room : size;
    char *larger = fact && size > fact->room ? arena_allocate(room) : NULL;
    if (larger) {
        fact->texts = memcpy(larger, key ? key : "", key_size ? key_size - 1 : 0);
        fact->room = room;
        fact->record = NULL;
    }
    if (fact && size <= fact->room) {
        fact->value = value;
        memset(mempcpy(fact->texts + key_size, text, length), 0, fact->room - key_size - length);
        write_fact(fact);
    } else {
        spool_count_dropped(1);
    }
    record_unlock();
}

void facts_inherit(void) {
    for (struct fact *fact = oldest; fact; fact = fact->newer) {
        fact->record = NULL;
        if (fact->texts && fact->type != RECORD_THREAD_NAME)
            write_fact(fact);
    }
}
