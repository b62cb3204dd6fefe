/* The documented limits. */
#ifndef LAPSE_SUPPORT_BOUNDS_H
#define LAPSE_SUPPORT_BOUNDS_H

enum {
    MAX_NAME_BYTES = 64 * 1024,
    MAX_NAMES = 1000000,
    MAX_TREE_NODES = 1000000,
    MAX_NESTING = 4096,
    MAX_JSON_SPANS = 5000000,
};

#endif
