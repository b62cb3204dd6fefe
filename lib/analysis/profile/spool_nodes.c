#include "analysis/profile/spool_nodes.h"

#include "analysis/spool/name_text.h"

#include <string.h>

static uint32_t number_of(const struct spool_nodes *nodes, uint32_t id) {
    bool is_in_place = id && id <= nodes->list.count && nodes->list.items[id - 1].id == id;
    return is_in_place ? id : (uint32_t)map_get(&nodes->numbers, id);
}

static struct tree_node *node_at(const struct spool_nodes *nodes, uint32_t number) {
    return nodes->list.items && number ? &nodes->list.items[number - 1] : NULL;
}

bool nodes_read(struct spool_nodes *nodes) {
    VECTOR_EACH (record, nodes->spool->records) {
        if ((*record)->type != RECORD_NODE)
            continue;
        const struct spool_node *node = (const struct spool_node *)*record;
        uint32_t parent = node->parent ? number_of(nodes, node->parent) : 0;
        if (!VECTOR_APPEND(nodes->list,
                           (struct tree_node){parent, node->id, node->name, NO_ROW, false}) ||
            (node->id != nodes->list.count &&
             !map_put(&nodes->numbers, node->id, nodes->list.count)))
            return false;
    }
    return true;
}

bool nodes_add_rows(struct spool_nodes *nodes, enum profile_table table) {
    struct rows *rows = &nodes->profile->tables[table];
    VECTOR_EACH (node, nodes->list) {
        if (!node->is_used)
            continue;
        const struct tree_node *parent = nodes_parent(nodes, node);
        const struct row *row =
            rows_get(rows, nodes_text(nodes, node->name),
                     spool_name_of(nodes->spool, node->name)->kind, parent ? parent->row : NO_ROW);
        if (!row)
            return false;
        node->row = (uint32_t)(row - rows->list.items);
    }
    return true;
}

void nodes_free(struct spool_nodes *nodes) {
    VECTOR_FREE(nodes->list);
    map_free(&nodes->numbers);
    map_free(&nodes->texts);
}

struct tree_node *nodes_find(const struct spool_nodes *nodes, uint32_t id) {
    return node_at(nodes, number_of(nodes, id));
}

struct tree_node *nodes_parent(const struct spool_nodes *nodes, const struct tree_node *node) {
    return node_at(nodes, node->parent);
}

void nodes_use(struct spool_nodes *nodes, struct tree_node *node) {
    for (; node && !node->is_used; node = nodes_parent(nodes, node))
        node->is_used = true;
}

uint32_t nodes_row(const struct spool_nodes *nodes, uint32_t id) {
    const struct tree_node *node = nodes_find(nodes, id);
    return node ? node->row : NO_ROW;
}

const char *nodes_text(struct spool_nodes *nodes, uint32_t name) {
    const char *text = (const char *)(uintptr_t)map_get(&nodes->texts, name);
    if (text)
        return text;
    const struct spool_name *stored = spool_name_of(nodes->spool, name);
    char *shown = text_of_name(stored);
    text = shown ? profile_text(nodes->profile, shown) : NULL;
    free(shown);
    return text && (!strcmp(text, stored->text) || map_put(&nodes->texts, name, (uintptr_t)text))
               ? text
               : NULL;
}
