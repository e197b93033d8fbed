/* Examining the children of a scanned directory. */
#ifndef GJC_SKILLS_VISIT_H
#define GJC_SKILLS_VISIT_H

#include "base/map.h"
#include "skills/links.h"

/* The directory that is being read. Threads share it, and none changes it. */
typedef struct gjc_scan_context {
    const gjc_origin *origin;
    const gjc_scanned_directory *scanned;
    gjc_scanned_directory *old; /* or NULL */
    gjc_os_handle fd;
    gjc_os_handle boundary_fd;
    const gjc_target_directories *target_directories;
    bool links_are_unchanged; /* no link with a target directory has changed its target */
    size_t prefix_length;     /* of the scanned directory's path and a slash */
    size_t boundary_length;   /* the same for the boundary */
    int64_t started_ns;       /* on the wall clock, before anything was read */
} gjc_scan_context;

/* One thread's memory. All zeros is ready. */
typedef struct gjc_visitor {
    gjc_recorder recorder;
    gjc_buffer path;
    gjc_buffer content;
    gjc_arena records;
    bool found_change;
    gjc_map listed; /* from a directory that a link led to, to an offset in other_names */
    gjc_buffer other_names;
} gjc_visitor;

void gjc_visitor_clear(gjc_visitor *visitor);

/* Whether a file of this name, in a directory that is scanned, may be a skill. */
bool gjc_is_skill_file(const gjc_origin *origin, const char *name);

/* Brings a child up to date. If it is unchanged it keeps its old record. Otherwise it gets a new record in
 * the visitor's arena, and its `previous` is cleared. False if memory ran out. */
bool gjc_visit_child(gjc_visitor *visitor, const gjc_scan_context *context, gjc_child *child);

#endif
