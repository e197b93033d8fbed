/* Examining the children of a shelf. */
#ifndef GJC_SKILLS_VISIT_H
#define GJC_SKILLS_VISIT_H

#include "base/map.h"
#include "skills/fence.h"
#include "skills/links.h"

/* The directory that is being read. Threads share it, and none changes it. */
typedef struct gjc_shelf_site {
    const gjc_origin *origin;
    const gjc_shelf *shelf;
    gjc_shelf *old; /* or NULL */
    gjc_os_handle fd;
    gjc_os_handle boundary_fd;
    const gjc_depots *depots;
    bool links_stand;       /* each link with a depot leads where it led for the old shelf */
    size_t prefix_length;   /* of the shelf's path and a slash */
    size_t boundary_length; /* the same for the boundary */
    int64_t started_ns;     /* on the wall clock, before anything was read */
} gjc_shelf_site;

#define GJC_VISIT_BATCH 8

/* One child's examination. */
typedef struct gjc_visit {
    struct gjc_visitor *visitor;
    const gjc_shelf_site *site;
    gjc_child *child;
    gjc_buffer path;
    gjc_buffer content;
    gjc_stamp stamp;
    gjc_fence fence;
    uint8_t route;
    bool is_passing; /* the record tells of a failure that may not recur */
    bool awaits_parsing;
} gjc_visit;

/* One thread's memory. All zeros is ready. */
typedef struct gjc_visitor {
    gjc_recorder recorder;
    gjc_visit visits[GJC_VISIT_BATCH];
    gjc_arena records;
    bool found_change;
    gjc_map listed; /* from the path of a directory that a link led to, to 1 more than an index of these: */
    struct gjc_other_names *other_names;
    size_t other_names_capacity;
    gjc_arena listed_paths;
} gjc_visitor;

void gjc_visitor_clear(gjc_visitor *visitor);

/* Brings up to GJC_VISIT_BATCH children up to date. One that is as it was keeps the old shelf's record; any
 * other gets one of the visitor's and loses its `previous`. Gives false when memory runs out. */
bool gjc_visit_children(gjc_visitor *visitor, const gjc_shelf_site *site, gjc_child *children, size_t count);

/* The record for a path that the system refused with this result, or NULL when memory ran out. */
const gjc_skill *gjc_recorder_refusal(gjc_recorder *recorder, const char *path, gjc_os_result result);

/* The record for a path that resolves to a place beyond the boundary. */
const gjc_skill *gjc_recorder_outside(gjc_recorder *recorder, const char *path, const char *boundary);

gjc_stamp gjc_stamp_of(const gjc_os_stat *status);
bool gjc_stamp_is_settled(const gjc_stamp *stamp, int64_t started_ns);

static inline bool gjc_stamp_equals(const gjc_stamp *a, const gjc_stamp *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static inline bool gjc_skill_equals(const gjc_skill *a, const gjc_skill *b)
{
    return a == b || (a && b && a->size == b->size && memcmp((const char *)a, (const char *)b, a->size) == 0);
}

#endif
