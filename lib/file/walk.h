/* Visiting a directory tree in the order of its names. Open directories are kept on the heap, not the stack.
 */
#ifndef GJC_FILE_WALK_H
#define GJC_FILE_WALK_H

#include "base/map.h"
#include "file/facts.h"
#include "file/place.h"

/* A directory that the walk is inside. Entering another one may move it in memory. */
typedef struct gjc_file_level {
    gjc_os_handle parent, fd; /* `parent` holds it under `name`; both are borrowed */
    const char *name;
    gjc_file_facts facts;
    gjc_file_names names;
    size_t next_name, path_length;
    size_t index, next_child, kept_before, gone_before; /* from here on, for visitors that have a snapshot */
    uint32_t differences;
    gjc_map by_aside_name;
} gjc_file_level;

typedef struct gjc_file_walk {
    void *visitor;
    gjc_status (*visit)(void *visitor, gjc_file_level *level, const gjc_os_entry *entry); /* may enter it */
    gjc_status (*leave)(void *visitor, gjc_file_level *level); /* after the level's last entry */
    gjc_error **error;
    gjc_buffer path; /* of the current entry; the walk adds names with GJC_FORMAT_SLASH */
    gjc_file_hasher hasher;
    gjc_file_level *levels;
    size_t depth, capacity;
} gjc_file_walk;

/* Lists the directory at the current path as gjc_file_list() does. If that works, enters it and takes *fd. */
gjc_os_result gjc_file_walk_enter(gjc_file_walk *walk, gjc_file_level *level, gjc_os_handle *fd,
                                  size_t limit);

/* Cuts the current path to `length` bytes, and then adds `name` unless that is NULL. */
gjc_status gjc_file_walk_step(gjc_file_walk *walk, size_t length, const char *name);

/* Takes the status of visiting the root, and visits all that is entered, up to the first failure. */
gjc_status gjc_file_walk_run(gjc_file_walk *walk, gjc_status status);
void gjc_file_walk_clear(gjc_file_walk *walk);

#endif
