#ifndef GJC_SKILLS_CATALOG_H
#define GJC_SKILLS_CATALOG_H

#include "skills/plan.h"
#include "skills/scanned_directory.h"

/* A scanned directory, with the root and depth at which the scan reached it. */
typedef struct gjc_placement {
    gjc_scanned_directory *scanned;
    size_t root;
    int32_t depth;       /* 1 for the root itself */
    uint32_t loaded_for; /* the layouts, and the caller, for which this or an earlier root loads it */
    bool is_repeat;      /* it adds nothing to those */
} gjc_placement;

/* The root's own SKILL.md, if the root takes that for its only skill; else NULL. */
const gjc_child *gjc_placement_only_child(const gjc_placement *placement, const gjc_plan_root *root);

/* What a diagnostic of the merge is about. */
typedef struct gjc_subject {
    const gjc_skill *record; /* NULL for a directory that was not read, or a count of diagnostics */
    const char *plugin;      /* the prefix that a skipped file's name would have had, or NULL */
} gjc_subject;

typedef struct gjc_search_text gjc_search_text;
typedef struct gjc_matches gjc_matches;

#define GJC_PAGED_QUERIES 8

struct gjc_catalog {
    atomic_size_t references;
    gjc_catalog *self; /* for what changes behind a const pointer: the references and what queries keep */
    gjc_catalog_options *options;
    gjc_buffer signature;
    gjc_placement *placements; /* in order of precedence */
    size_t placement_count;
    size_t placement_capacity;
    gjc_arena copies; /* bundled skills, skills with their agents or a prefix, and the plugins of subjects */
    const gjc_skill **skills;
    size_t count;
    gjc_map identities;       /* to 1 more than an index of the skills */
    gjc_map given_identities; /* the same for the earlier names of those that an agent renames */
    gjc_report *diagnostics;
    gjc_subject *subjects; /* of the last diagnostics; those before are the plan's */
    size_t subject_count;
    size_t subject_capacity;
    gjc_report *roots;
    _Atomic(gjc_search_text *) search_text; /* made by the first query */
    struct {
        atomic_uint hint; /* a hash of the query; another thread may store other matches here */
        _Atomic(gjc_matches *) matches;
    } paged[GJC_PAGED_QUERIES];
    atomic_uint slots_given;
};

GJC_DEFINE_AUTO(gjc_catalog);

gjc_catalog *gjc_catalog_share(const gjc_catalog *catalog);

/* Chooses the skills from the placed scanned directories, and adds the diagnostics. It fails only with
 * GJC_ERR_NO_MEMORY and GJC_ERR_CANCELLED. */
gjc_status gjc_catalog_merge(gjc_catalog *catalog, const gjc_plan *plan, const gjc_cancel *cancel);

#endif
