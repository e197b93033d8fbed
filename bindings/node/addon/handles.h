/* The C objects that one JavaScript thread owns. JavaScript knows each only by a number that is never used
 * again, so no value that it passes can lead to freed memory or to an object of another type. */
#ifndef GJC_NODE_HANDLES_H
#define GJC_NODE_HANDLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int64_t handle_id; /* below 2^53; 0 is none */

typedef struct handle {
    void *object; /* NULL if the entry is free */
    handle_id id;
    handle_id lender; /* 0 if the object is ours to free */
    int32_t users;    /* how many running calls read it, or -1 if one has it for itself */
    uint32_t next_free;
    uint8_t type;
} handle;

/* Starts as all zeros. */
typedef struct handles {
    handle *entries;
    uint32_t count;
    uint32_t capacity;
    uint32_t first_free; /* an index plus 1, or 0 */
} handles;

/* Gives 0 if memory ran out. */
handle_id handles_add(handles *table, void *object, uint8_t type, handle_id lender);

/* NULL if the handle or its lender is gone. The entry moves at the next handles_add(). */
handle *handles_find(const handles *table, handle_id id);

/* Marks a handle that was found, and its lender, as used by a call. False if another call is in the way. */
bool handles_use(handles *table, handle_id id, bool is_alone);
void handles_end_use(handles *table, handle_id id);

/* Drops an entry that no call uses, and leaves its object alone. */
void handles_remove(handles *table, handle_id id);

/* Ends every wait, by triggering each cancel object. */
void handles_cancel_all(const handles *table);

/* Frees all objects, and the table. */
void handles_close(handles *table);

/* Frees an object that JavaScript can no longer reach. A held lock is left stale, because the work that it
 * guards was cut short. */
void handles_discard(void *object, uint8_t type);

#endif
