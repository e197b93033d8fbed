#include "skills/places.h"

#include "base/cancel.h"
#include "base/error.h"
#include "base/text.h"

#include <stdlib.h>

#define NESTED_MAX 100000 /* directories that a search for packages lists */

void gjc_places_clear(gjc_places *places)
{
    for (size_t i = 0; i < GJC_LAYOUT_COUNT; i++)
        gjc_agent_clear(&places->agents[i]);
    gjc_os_free(places->holders);
}

static uint32_t bit_of(gjc_places *places, const char *name)
{
    size_t index = 0;
    while (index < places->name_count && strcmp(places->names[index], name) != 0)
        index++;
    if (index == places->name_count)
        places->names[places->name_count++] = name;
    return 1U << index;
}

/* The project's places that the followed layouts look for from this base or farther, and with these flags. */
static uint32_t wanted(gjc_places *places, enum gjc_base base, unsigned search)
{
    uint32_t names = 0;
    for (const gjc_agent *agent = places->agents; agent < places->agents + GJC_LAYOUT_COUNT; agent++)
        for (size_t i = 0; agent->layout && i < GJC_LAYOUT_PLACES_MAX; i++) {
            const gjc_layout_place *place = &agent->layout->places[i];
            if (place->base >= base && gjc_place_is_projects(place) && (place->search & search) == search)
                names |= bit_of(places, place->path);
        }
    return names;
}

/* Only a name that is proven absent is left out. The scan reports any other failure. */
static gjc_status look_in(gjc_places *places, const char *directory, uint32_t names, unsigned reached_by,
                          uint32_t *present, gjc_error **error)
{
    gjc_plan *plan = places->plan;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, directory, GJC_OS_PIN | GJC_OS_DIRECTORY, 0);
    gjc_os_stat status;
    const gjc_os_result result = fd < 0 ? fd : gjc_os_stat_fd(fd, &status);
    *present = 0;
    if (result < 0 && !gjc_paths_is_unreachable(result))
        return gjc_fail_os(error, result, directory, "cannot examine %s", directory);
    if (result == 0 && plan->has_home && gjc_os_same_file(&status, &plan->home_status))
        return GJC_OK; /* home is not a project */

    GJC_AUTO_BUFFER path = {0};
    gjc_buffer_add_text(&path, directory);
    const size_t length = path.length;
    for (size_t i = 0; i < places->name_count; i++) {
        if (!(names >> i & 1))
            continue;
        if (fd < 0 || !gjc_os_is(gjc_os_stat_link(fd, places->names[i], &status), GJC_OS_ABSENT)) {
            *present |= 1U << i;
        } else if (reached_by != GJC_SEARCH_NESTED) {
            gjc_buffer_set_length(&path, length);
            gjc_path_add(&path, places->names[i]);
            GJC_TRY(path.failed ? gjc_fail_memory(error)
                                : gjc_plan_note(plan, GJC_ROOT_MISSING, path.data, error));
        }
    }
    if (!*present)
        return GJC_OK;
    if (!GJC_GROW(places->holders, places->holder_capacity, places->holder_count + 1))
        return gjc_fail_memory(error);
    struct gjc_holder *holder = &places->holders[places->holder_count++];
    *holder = (struct gjc_holder){.present = *present, .reached_by = reached_by};
    return gjc_plan_keep(plan, gjc_text_copy(directory), &holder->directory, error);
}

/* Adds to `queue` the directories in one that may be packages, and finds whether it has a hidden directory,
 * as every place starts with. Links and other repositories are not entered. */
static gjc_os_result list_package(const char *directory, bool is_first, gjc_buffer *queue, bool *has_hidden)
{
    const size_t length = queue->length;
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, directory, 0, &listing);
    for (gjc_os_entry entry; result >= 0 && (result = gjc_os_listing_next(listing, &entry)) > 0;) {
        gjc_os_stat status = {.type = entry.type};
        if (!is_first && strcmp(entry.name, ".git") == 0) {
            gjc_buffer_set_length(queue, length);
            *has_hidden = false;
            return 0;
        }
        if (entry.type == GJC_OS_TYPE_UNKNOWN)
            result = gjc_os_stat_link(gjc_os_listing_fd(listing), entry.name, &status);
        *has_hidden |= entry.name[0] == '.' && status.type != GJC_OS_TYPE_FILE;
        if (status.type != GJC_OS_TYPE_DIRECTORY || entry.name[0] == '.' ||
            strcmp(entry.name, "node_modules") == 0)
            continue;
        gjc_buffer_add_text(queue, directory);
        gjc_path_add(queue, entry.name);
        gjc_buffer_add_char(queue, '\0');
    }
    return queue->failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : result;
}

static int compare_holders(const void *a, const void *b)
{
    return gjc_path_compare(((const struct gjc_holder *)a)->directory,
                            ((const struct gjc_holder *)b)->directory);
}

static gjc_status find_packages(gjc_places *places, uint32_t names, gjc_error **error)
{
    gjc_plan *plan = places->plan;
    const size_t first = places->holder_count;
    GJC_AUTO_BUFFER queue = {0};
    (void)gjc_buffer_add_string(&queue, plan->directory, strlen(plan->directory));
    for (size_t at = 0, count = 0; at < queue.length && !gjc_cancel_is_triggered(plan->cancel); count++) {
        if (count == NESTED_MAX) {
            places->holder_count = first;
            return gjc_plan_report(plan, error, GJC_CODE_LIMIT, plan->directory,
                                   "nested packages are skipped, past the limit of %d directories in %s",
                                   NESTED_MAX, plan->directory);
        }
        GJC_AUTO_FREE char *directory = gjc_text_copy(queue.data + at);
        if (!directory)
            return gjc_fail_memory(error);
        at += strlen(directory) + 1;
        bool has_hidden = false;
        uint32_t present = 0;
        const gjc_os_result result = list_package(directory, count == 0, &queue, &has_hidden);
        if (result < 0 && !gjc_paths_is_unreachable(result))
            return gjc_fail_os(error, result, directory, "cannot list %s", directory);
        if (result < 0)
            GJC_TRY(gjc_plan_report(plan, error, GJC_CODE_UNREADABLE, directory,
                                    "a directory cannot be searched for nested packages: %s", directory));
        if (has_hidden && count > 0)
            GJC_TRY(look_in(places, directory, names, GJC_SEARCH_NESTED, &present, error));
    }
    if (places->holder_count > first)
        qsort(places->holders + first, places->holder_count - first, sizeof *places->holders,
              compare_holders);
    return queue.failed ? gjc_fail_memory(error) : GJC_OK;
}

static gjc_status find_in_project(gjc_places *places, gjc_error **error)
{
    const gjc_plan *plan = places->plan;
    GJC_AUTO_FREE char *directory = gjc_text_copy(plan->directory);
    if (!directory)
        return gjc_fail_memory(error);
    uint32_t present = 0;
    GJC_TRY(look_in(places, directory, wanted(places, GJC_IN_DIRECTORY, 0), 0, &present, error));
    const uint32_t above = wanted(places, GJC_IN_ANCESTORS, 0);
    while (above && strcmp(directory, plan->project) != 0 && gjc_path_ascend(directory))
        GJC_TRY(look_in(places, directory, above, 0, &present, error));
    const uint32_t lacking =
        plan->main_checkout ? wanted(places, GJC_IN_ANCESTORS, GJC_SEARCH_MAIN_CHECKOUT) & ~present : 0;
    if (lacking)
        GJC_TRY(look_in(places, plan->main_checkout, lacking, GJC_SEARCH_MAIN_CHECKOUT, &present, error));
    const uint32_t nested =
        plan->options->layouts & GJC_LAYOUT_NESTED ? wanted(places, GJC_IN_DIRECTORY, GJC_SEARCH_NESTED) : 0;
    return nested ? find_packages(places, nested, error) : GJC_OK;
}

gjc_status gjc_places_find(gjc_places *places, gjc_plan *plan, gjc_error **error)
{
    places->plan = plan;
    if (!(plan->options->layouts & GJC_LAYOUT_ALL))
        return GJC_OK;
    for (size_t i = 0; i < GJC_LAYOUT_COUNT; i++)
        if (plan->options->layouts >> i & 1)
            GJC_TRY(gjc_agent_start(&places->agents[i], plan, &gjc_layouts[i], 1U << i, error));
    return gjc_plan_is_open(plan, GJC_SOURCE_PROJECT) ? find_in_project(places, error) : GJC_OK;
}

static gjc_status add_project_root(const gjc_agent *agent, const gjc_layout_place *place,
                                   const struct gjc_holder *holder, gjc_error **error)
{
    gjc_plan *plan = agent->plan;
    gjc_plan_root root = gjc_agent_root(agent, NULL, GJC_SOURCE_PROJECT, place->search);
    if (holder->reached_by == GJC_SEARCH_NESTED && (place->search & GJC_SEARCH_QUALIFY))
        root.package = holder->directory + strlen(plan->directory) + !gjc_path_is_root(plan->directory);
    GJC_TRY(gjc_plan_keep(plan, gjc_path_join(holder->directory, place->path), &root.path, error));
    GJC_TRY(gjc_plan_keep(plan, gjc_text_format("project %s", place->path), &root.label, error));
    return gjc_plan_add_root(plan, root, error);
}

/* A nearer directory wins over a farther one, and within one directory the layout's first place. */
static gjc_status add_project_roots(gjc_places *places, const gjc_agent *agent, gjc_error **error)
{
    for (size_t at = 0; at < places->holder_count; at++) {
        const struct gjc_holder *holder = &places->holders[at];
        for (const gjc_layout_place *place = agent->layout->places; place->path; place++)
            if (gjc_place_is_projects(place) && (holder->present & bit_of(places, place->path)) &&
                (place->search & holder->reached_by) == holder->reached_by && !gjc_place_is_off(place) &&
                (place->base == GJC_IN_ANCESTORS || strcmp(holder->directory, places->plan->directory) == 0))
                GJC_TRY(add_project_root(agent, place, holder, error));
    }
    return GJC_OK;
}

/* Takes over `path`, which is NULL if memory ran out. */
static gjc_status add_user_root(gjc_places *places, const gjc_agent *agent, const gjc_layout_place *place,
                                char *path, gjc_error **error)
{
    gjc_plan *plan = places->plan;
    gjc_plan_root root = gjc_agent_root(agent, NULL, GJC_SOURCE_USER, place->search);
    GJC_TRY(gjc_plan_keep(plan, path, &root.path, error));
    return gjc_plan_add_user_root(plan, root, error);
}

static gjc_status add_variable_roots(gjc_places *places, const gjc_agent *agent,
                                     const gjc_layout_place *place, gjc_error **error)
{
    const char *rest = NULL;
    GJC_TRY(gjc_agent_variable(agent, place->variable, &rest, error));
    while (rest && *(rest += strspn(rest, ", "))) {
        GJC_AUTO_FREE char *named = gjc_text_copy_n(rest, strcspn(rest, ","));
        const char *directory = NULL;
        GJC_TRY(named ? gjc_agent_resolve(agent, places->plan->directory, named, &directory, error)
                      : gjc_fail_memory(error));
        GJC_TRY(
            gjc_plan_report_if_missing(places->plan, directory, "directory that a variable names", error));
        GJC_TRY(add_user_root(places, agent, place, gjc_path_resolve(directory, place->path), error));
        rest += strlen(named);
    }
    return GJC_OK;
}

static gjc_status add_user_roots(gjc_places *places, const gjc_agent *agent, gjc_error **error)
{
    for (const gjc_layout_place *place = agent->layout->places; place->path; place++) {
        if (gjc_place_is_projects(place) || gjc_place_is_off(place))
            continue;
        const char *base = gjc_agent_base(agent, place->base);
        GJC_TRY(place->base == GJC_IN_VARIABLE
                    ? add_variable_roots(places, agent, place, error)
                    : add_user_root(places, agent, place, gjc_path_join(base, place->path), error));
    }
    return GJC_OK;
}

gjc_status gjc_places_add(gjc_places *places, size_t index, int32_t source, gjc_error **error)
{
    const gjc_agent *agent = &places->agents[index];
    if (!agent->layout || !gjc_plan_is_open(places->plan, source) ||
        (source == GJC_SOURCE_PROJECT && agent->distrusts_project))
        return GJC_OK;
    GJC_TRY(source == GJC_SOURCE_PROJECT ? add_project_roots(places, agent, error)
                                         : add_user_roots(places, agent, error));
    for (size_t i = 0; i < agent->named.count; i++)
        if (agent->named.roots[i].source == source)
            GJC_TRY(gjc_plan_add_root(places->plan, agent->named.roots[i], error));
    return GJC_OK;
}
