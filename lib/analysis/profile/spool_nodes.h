/* A spool's call tree, and the rows that a profile makes of it. Every id is looked up, never
 * trusted. */
#ifndef LAPSE_ANALYSIS_PROFILE_SPOOL_NODES_H
#define LAPSE_ANALYSIS_PROFILE_SPOOL_NODES_H

#include "analysis/profile/profile.h"

struct tree_node {
    uint32_t parent; /* an index into the list, from 1; or 0 */
    uint32_t id, name, row;
    bool is_used; /* it has figures, or lies above a node that has */
};

struct spool_nodes {
    struct profile *profile;
    const struct spool *spool;
    VECTOR(struct tree_node) list;
    struct map numbers; /* by id: the index from 1, where that differs from the id */
    struct map texts;   /* by a name's id, those that were demangled */
};

/* These two return false without memory. The second gives each used node its row. */
bool nodes_read(struct spool_nodes *nodes);
bool nodes_add_rows(struct spool_nodes *nodes, enum profile_table table);
void nodes_free(struct spool_nodes *nodes);

/* NULL if there is none. */
struct tree_node *nodes_find(const struct spool_nodes *nodes, uint32_t id);
struct tree_node *nodes_parent(const struct spool_nodes *nodes, const struct tree_node *node);
/* `node` may be NULL. */
void nodes_use(struct spool_nodes *nodes, struct tree_node *node);
/* NO_ROW unless the node is used. */
uint32_t nodes_row(const struct spool_nodes *nodes, uint32_t id);
/* The profile's own copy of any name of the spool's, as outputs show it. NULL without memory. */
const char *nodes_text(struct spool_nodes *nodes, uint32_t name);

#endif
