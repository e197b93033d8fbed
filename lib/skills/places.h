/* Turning the places of the layouts that are followed into roots. */
#ifndef GJC_SKILLS_PLACES_H
#define GJC_SKILLS_PLACES_H

#include "skills/agent.h"

#define GJC_PROJECT_PLACES_MAX 32 /* different ones, in all layouts together */

/* All zeros is empty. */
typedef struct gjc_places {
    gjc_plan *plan;
    gjc_agent agents[GJC_LAYOUT_COUNT];
    /* Layouts share most of a project's places, so each is looked for once. A set of them is a bit mask. */
    const char *names[GJC_PROJECT_PLACES_MAX];
    size_t name_count;
    struct gjc_holder {
        const char *directory;
        uint32_t present;
        unsigned
            reached_by; /* GJC_SEARCH_MAIN_CHECKOUT, GJC_SEARCH_NESTED, or 0 for the directory's ancestors */
    } * holders;        /* the directories that have any, in order of precedence */
    size_t holder_count;
    size_t holder_capacity;
} gjc_places;

#define GJC_AUTO_PLACES __attribute__((cleanup(gjc_places_clear))) gjc_places
void gjc_places_clear(gjc_places *places);

/* Reads the agents' settings, and looks for the project's places. */
gjc_status gjc_places_find(gjc_places *places, gjc_plan *plan, gjc_error **error);

/* Adds the roots that the layout with this index has at one level, if it is followed. */
gjc_status gjc_places_add(gjc_places *places, size_t index, int32_t source, gjc_error **error);

#endif
