/* The inside of a tree snapshot, for this area only. */
#ifndef GJC_FILE_TREE_BODY_H
#define GJC_FILE_TREE_BODY_H

#include "file/tree.h"

struct gjc_tree {
    gjc_tree_entry *entries;
    size_t count;
    size_t capacity;
};

#endif
