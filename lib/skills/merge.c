/* Applies the rules and shadowing to the records that were found, and reports those that are left out. */
#include "base/cancel.h"
#include "base/path.h"
#include "base/report.h"
#include "base/text.h"
#include "paths/paths.h"
#include "skills/catalog.h"
#include "skills/conventions.h"
#include "skills/rules.h"

#include <stdlib.h>

#define DIAGNOSTICS_MAX 10000 /* of one code */

static const char *const gjc_names[] = {"autoresearch", "deep-interview", "ralplan", "ultragoal"};

struct candidate {
    const gjc_skill *skill;
    const gjc_stamp *stamp; /* NULL if it is bundled */
    uint32_t root;          /* 0 if it is bundled, else 1 more than the index of its root */
    uint16_t agents;        /* of an accepted one: the layouts that load it */
    uint16_t decided;       /* and those that have chosen a skill of its name */
    uint8_t passed_over;    /* the code of the reason why its agent does not load it, or 0 */
    bool is_deferred;       /* behind the user's skills */
    bool is_copy;           /* of the skill that has its name */
    bool is_accepted;
    bool is_excluded; /* by a rule about its name, which holds for its other names too */
};

struct merge {
    gjc_catalog *catalog;
    const gjc_plan *plan;
    const gjc_cancel *cancel;
    struct candidate *candidates; /* in the catalog's order */
    size_t count;
    gjc_map files; /* from a stamp to 1 more than an index of the candidates */
    gjc_map reserved;
    gjc_map reported;                   /* paths of skipped files, and identities of import candidates */
    size_t code_counts[GJC_CODE_COUNT]; /* with those past the limit */
    gjc_buffer message;
    gjc_buffer name;
    gjc_buffer scratch;
};

static void clear_merge(struct merge *merge)
{
    gjc_os_free(merge->candidates);
    gjc_map_clear(&merge->files);
    gjc_map_clear(&merge->reserved);
    gjc_map_clear(&merge->reported);
    gjc_buffer_clear(&merge->message);
    gjc_buffer_clear(&merge->name);
    gjc_buffer_clear(&merge->scratch);
}

/* Adds merge->message as a diagnostic. */
static gjc_status add_diagnostic(struct merge *merge, enum gjc_skill_code code, const gjc_skill *about)
{
    gjc_catalog *catalog = merge->catalog;
    if (merge->message.failed ||
        !GJC_GROW(catalog->subjects, catalog->subject_capacity, catalog->subject_count + 1))
        return GJC_ERR_NO_MEMORY;
    catalog->subjects[catalog->subject_count++] = (gjc_subject){.record = about};
    return gjc_report_add(catalog->diagnostics, code, about ? gjc_skill_path(about) : "", merge->message.data,
                          NULL);
}

__attribute__((format(printf, 4, 5))) static gjc_status
report(struct merge *merge, enum gjc_skill_code code, const gjc_skill *about, const char *format, ...)
{
    if (++merge->code_counts[code] > DIAGNOSTICS_MAX)
        return GJC_OK;
    gjc_buffer_set_length(&merge->message, 0);
    va_list arguments;
    va_start(arguments, format);
    gjc_buffer_vformat(&merge->message, format, arguments);
    va_end(arguments);
    return add_diagnostic(merge, code, about);
}

static gjc_status count_omitted(struct merge *merge)
{
    for (enum gjc_skill_code code = 0; code < GJC_CODE_COUNT; code++) {
        if (merge->code_counts[code] <= DIAGNOSTICS_MAX)
            continue;
        gjc_buffer_set_length(&merge->message, 0);
        gjc_buffer_format(&merge->message, GJC_OMITTED_FORMAT, merge->code_counts[code] - DIAGNOSTICS_MAX,
                          gjc_skill_code_names[code], DIAGNOSTICS_MAX);
        GJC_TRY(add_diagnostic(merge, code, NULL));
    }
    return GJC_OK;
}

/* Adds a key to a set, and finds whether it is new there. */
static gjc_status add_to_set(gjc_map *set, const void *key, bool *is_new)
{
    const size_t count = set->count;
    if (!gjc_map_put(set, key))
        return GJC_ERR_NO_MEMORY;
    *is_new = set->count > count;
    return GJC_OK;
}

static const char *identity_of(const gjc_skill *skill)
{
    return gjc_skill_at(skill, skill->identity);
}

static const gjc_plan_root *root_of(const struct merge *merge, const struct candidate *candidate)
{
    return candidate->root > 0 ? &merge->plan->roots[candidate->root - 1] : NULL;
}

static uint16_t layout_of(const struct merge *merge, const struct candidate *candidate)
{
    return candidate->root > 0 ? (uint16_t)root_of(merge, candidate)->layout : 0;
}

static int compare_candidates(const void *left, const void *right)
{
    const gjc_skill *a = ((const struct candidate *)left)->skill;
    const gjc_skill *b = ((const struct candidate *)right)->skill;
    int order = gjc_text_compare_utf16(gjc_skill_at(a, a->order), gjc_skill_at(b, b->order));
    if (order == 0)
        order = gjc_text_compare_utf16(gjc_skill_name(a), gjc_skill_name(b));
    return order != 0 ? order : gjc_text_compare_utf16(gjc_skill_path(a), gjc_skill_path(b));
}

static gjc_status add_bundled(struct merge *merge)
{
    const gjc_catalog_options *options = merge->plan->options;
    GJC_AUTO_RECORDER recorder = {0};
    bool is_new = false;
    for (size_t i = 0; i < options->item_count; i++) {
        const gjc_option_item *item = &options->items[i];
        if (item->kind != GJC_ITEM_BUNDLED)
            continue;
        const gjc_skill *skill = gjc_recorder_bundled(&recorder, item->text, item->description, item->body);
        if (!skill || !(skill = gjc_arena_copy(&merge->catalog->copies, skill, skill->size)))
            return GJC_ERR_NO_MEMORY;
        GJC_TRY(add_to_set(&merge->reserved, identity_of(skill), &is_new));
        if (options->source == GJC_SOURCE_ALL)
            merge->candidates[merge->count++] = (struct candidate){.skill = skill};
    }
    for (size_t i = 0; i < GJC_COUNT(gjc_names) && (options->layouts & GJC_LAYOUT_GJC); i++)
        GJC_TRY(add_to_set(&merge->reserved, gjc_names[i], &is_new));
    return GJC_OK;
}

static int compare_record_paths(const void *a, const void *b)
{
    return strcmp(gjc_skill_path(*(const gjc_skill *const *)a), gjc_skill_path(*(const gjc_skill *const *)b));
}

static gjc_status report_skipped(struct merge *merge, const gjc_skill *record,
                                 const gjc_scanned_directory *scanned, const gjc_plan_root *root)
{
    gjc_catalog *catalog = merge->catalog;
    GJC_TRY(report(merge, record->code, record, "%s: skipped, as %s: %s", root->label,
                   gjc_skill_at(record, record->text), gjc_skill_path(record)));
    if (merge->code_counts[record->code] > DIAGNOSTICS_MAX)
        return GJC_OK;
    gjc_subject *subject = &catalog->subjects[catalog->subject_count - 1];
    if (record == scanned->problem)
        subject->record = NULL;
    if (root->plugin &&
        !(subject->plugin = gjc_arena_copy(&catalog->copies, root->plugin, strlen(root->plugin) + 1)))
        return GJC_ERR_NO_MEMORY;
    return GJC_OK;
}

/* The code of the reason why the root's agent does not load a child, or 0. */
static uint8_t why_passed_over(struct merge *merge, const gjc_placement *placement, const gjc_child *child,
                               const gjc_skill *record, const gjc_child *only)
{
    const gjc_plan_root *root = &merge->plan->roots[placement->root];
    if (placement->depth > root->depth || (only && child != only))
        return GJC_CODE_TOO_DEEP;
    if (child->is_loose && !(root->search & GJC_SEARCH_OWN_FILE))
        return GJC_CODE_MISPLACED;
    return record->kind == GJC_FOUND_SKILL && gjc_root_turns_off(merge->plan, root, record, &merge->scratch)
               ? GJC_CODE_DISABLED
               : 0;
}

const gjc_child *gjc_placement_only_child(const gjc_placement *placement, const gjc_plan_root *root)
{
    const gjc_scanned_directory *scanned = placement->scanned;
    for (size_t i = 0; (root->search & GJC_SEARCH_OWN_FILE_ALONE) && i < scanned->count; i++)
        if (scanned->children[i].is_loose &&
            gjc_text_equals_any_case(scanned->names.data + scanned->children[i].name, GJC_SKILL_FILE))
            return &scanned->children[i];
    return NULL;
}

/* Takes a scanned directory's skills as candidates, and reports why its other files are skipped. */
static gjc_status gather(struct merge *merge, const gjc_placement *placement)
{
    const gjc_scanned_directory *scanned = placement->scanned;
    const gjc_plan_root *root = &merge->plan->roots[placement->root];
    GJC_AUTO_FREE const gjc_skill **skipped = NULL;
    size_t count = 0;
    size_t capacity = 0;
    const gjc_child *only = gjc_placement_only_child(placement, root);
    for (size_t i = 0; i <= scanned->count; i++) {
        const gjc_child *child = i < scanned->count ? &scanned->children[i] : NULL;
        const gjc_skill *record = child ? child->record : scanned->problem;
        /* Below the root, a directory's own SKILL.md was already taken from the level above. */
        if (!record || record->kind == GJC_FOUND_FOLDER || (child && child->is_loose && placement->depth > 1))
            continue;
        if (child && !(record = gjc_root_reading(root, scanned, child, &merge->catalog->copies)))
            return GJC_ERR_NO_MEMORY;
        const uint8_t passed_over = child ? why_passed_over(merge, placement, child, record, only) : 0;
        if (child && record->kind == GJC_FOUND_SKILL)
            merge->candidates[merge->count++] = (struct candidate){.skill = record,
                                                                   .stamp = &child->stamp,
                                                                   .root = (uint32_t)placement->root + 1,
                                                                   .passed_over = passed_over};
        if (record->kind != GJC_FOUND_SKIPPED || root->host || root->is_reported ||
            passed_over == GJC_CODE_TOO_DEEP)
            continue;
        if (!gjc_grow(&skipped, &capacity, count + 1, sizeof(const gjc_skill *)))
            return GJC_ERR_NO_MEMORY;
        skipped[count++] = record;
    }
    if (count > 1)
        qsort(skipped, count, sizeof(const gjc_skill *), compare_record_paths);
    for (size_t i = 0; i < count; i++) {
        bool is_new = false;
        GJC_TRY(add_to_set(&merge->reported, gjc_skill_path(skipped[i]), &is_new));
        if (is_new || gjc_root_needs_no_description(root, skipped[i]))
            GJC_TRY(report_skipped(merge, skipped[i], scanned, root));
    }
    return GJC_OK;
}

/* The code of the rule that drops a name, or GJC_CODE_COUNT. */
static enum gjc_skill_code dropping_rule(struct merge *merge, const gjc_skill *skill)
{
    return gjc_map_find(&merge->reserved, identity_of(skill))
               ? GJC_CODE_RESERVED_NAME
               : gjc_rules_judge(merge->plan, skill, &merge->name, &merge->scratch);
}

/* Finds whether an earlier call had the same name and layout. With `adds`, this one counts for later ones. */
static gjc_status check_name(gjc_map *names, const gjc_skill *skill, uint32_t layout, bool adds,
                             bool *is_taken)
{
    *is_taken = gjc_map_number(names, identity_of(skill)) & layout;
    gjc_map_entry *entry = adds ? gjc_map_put(names, identity_of(skill)) : NULL;
    if (entry)
        entry->number |= layout;
    return entry || !adds ? GJC_OK : GJC_ERR_NO_MEMORY;
}

/* Applies an agent's own rules for two skills of one name: a project's may yield to the user's, and a nested
 * package's may get a prefix. */
static gjc_status settle_clashes(struct merge *merge)
{
    GJC_AUTO_MAP names = {0};
    GJC_AUTO_MAP users = {0};
    GJC_AUTO_RECORDER recorder = {0};
    uint32_t layouts = 0;
    for (size_t i = 0; i < merge->plan->root_count; i++)
        if (merge->plan->roots[i].search & (GJC_SEARCH_AFTER_USER | GJC_SEARCH_QUALIFY))
            layouts |= merge->plan->roots[i].layout;
    for (int32_t source = GJC_SOURCE_USER; layouts && source >= GJC_SOURCE_PROJECT; source--)
        for (struct candidate *each = merge->candidates; each < merge->candidates + merge->count; each++) {
            const gjc_plan_root *root = root_of(merge, each);
            bool is_taken = false;
            bool is_users = false;
            if (!root || !(root->layout & layouts) || root->source != source || each->passed_over)
                continue;
            GJC_TRY(check_name(&names, each->skill, root->layout, true, &is_taken));
            GJC_TRY(check_name(&users, each->skill, root->layout, source == GJC_SOURCE_USER, &is_users));
            each->is_deferred = is_users && (root->search & GJC_SEARCH_AFTER_USER);
            if (!is_taken || !root->package || dropping_rule(merge, each->skill) != GJC_CODE_COUNT)
                continue;
            const gjc_skill *prefixed =
                gjc_recorder_renamed(&recorder, each->skill, root->package, gjc_skill_name(each->skill));
            if (!prefixed ||
                !(each->skill = gjc_arena_copy(&merge->catalog->copies, prefixed, prefixed->size)))
                return GJC_ERR_NO_MEMORY;
            if (gjc_root_turns_off(merge->plan, root, each->skill, &merge->scratch))
                each->passed_over = GJC_CODE_DISABLED;
        }
    return merge->name.failed || merge->scratch.failed ? GJC_ERR_NO_MEMORY : GJC_OK;
}

/* A file that one agent loads with no description is not reported as skipped by the others. */
static gjc_status reserve_undescribed(struct merge *merge, const gjc_placement *placement)
{
    const gjc_plan_root *root = &merge->plan->roots[placement->root];
    for (size_t i = 0; (root->search & GJC_SEARCH_UNDESCRIBED) && i < placement->scanned->count; i++) {
        const gjc_child *child = &placement->scanned->children[i];
        if (placement->depth <= root->depth && gjc_root_needs_no_description(root, child->record) &&
            !gjc_map_put(&merge->reported, gjc_skill_path(child->record)))
            return GJC_ERR_NO_MEMORY;
    }
    return GJC_OK;
}

static gjc_status gather_all(struct merge *merge)
{
    const gjc_catalog *catalog = merge->catalog;
    size_t most = merge->plan->options->item_count;
    for (size_t i = 0; i < catalog->placement_count; i++)
        most += catalog->placements[i].is_repeat ? 0 : catalog->placements[i].scanned->count;
    if (!(merge->candidates = gjc_os_realloc(NULL, most * sizeof *merge->candidates)))
        return GJC_ERR_NO_MEMORY;
    GJC_TRY(add_bundled(merge));
    for (size_t i = 0; i < catalog->placement_count; i++)
        GJC_TRY(reserve_undescribed(merge, &catalog->placements[i]));
    /* gjc reports on plugins last. */
    for (int plugins = 0; plugins < 2; plugins++)
        for (size_t i = 0; i < catalog->placement_count; i++)
            if (!catalog->placements[i].is_repeat &&
                (merge->plan->roots[catalog->placements[i].root].plugin != NULL) == plugins)
                GJC_TRY(gather(merge, &catalog->placements[i]));
    gjc_map_clear(&merge->reported);
    GJC_TRY(settle_clashes(merge));
    qsort(merge->candidates, merge->count, sizeof *merge->candidates, compare_candidates);
    return GJC_OK;
}

static gjc_status report_dropped(struct merge *merge, const gjc_skill *skill, enum gjc_skill_code code)
{
    const char *cause = code == GJC_CODE_RESERVED_NAME ? "its name is reserved for a bundled skill"
                        : code == GJC_CODE_DISABLED    ? "disabledExtensions lists it"
                        : code == GJC_CODE_IGNORED     ? "it matches skills.ignoredSkills"
                                                       : "it misses skills.includeSkills";
    return report(merge, code, skill, "skill \"%s\" is dropped, as %s: %s", gjc_skill_name(skill), cause,
                  gjc_skill_path(skill));
}

/* Some file systems give many files one inode number, so the frontmatter must agree too. */
static bool is_same_file(const gjc_skill *a, const gjc_skill *b)
{
    return strcmp(gjc_skill_at(a, a->text), gjc_skill_at(b, b->text)) == 0 &&
           strcmp(gjc_skill_description(a), gjc_skill_description(b)) == 0;
}

/* Whether this file was reached before, so that there is nothing new to report. */
static bool is_repeat(const struct merge *merge, const gjc_skill *skill, size_t earlier)
{
    const struct candidate *first = earlier ? &merge->candidates[earlier - 1] : NULL;
    return first && is_same_file(first->skill, skill) &&
           (first->is_accepted || first->is_excluded ||
            strcmp(gjc_skill_name(first->skill), gjc_skill_name(skill)) == 0);
}

/* Only the SKILL.md is compared. One that cannot be read is no copy. */
static gjc_status is_copy(const struct candidate *a, const struct candidate *b, bool *is_same)
{
    *is_same = false;
    if (!a->stamp || !b->stamp || a->stamp->size != b->stamp->size || !is_same_file(a->skill, b->skill))
        return GJC_OK;
    GJC_AUTO_FREE char *first = NULL;
    GJC_AUTO_FREE char *second = NULL;
    size_t sizes[2];
    gjc_status status = gjc_skill_read_body(a->skill, &first, &sizes[0], NULL);
    if (status == GJC_OK)
        status = gjc_skill_read_body(b->skill, &second, &sizes[1], NULL);
    *is_same = status == GJC_OK && sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0;
    return status == GJC_ERR_NO_MEMORY ? status : GJC_OK;
}

/* An agent loads only the first skill of a name that it reaches. */
static void decide(struct candidate *holder, uint16_t layout, bool is_same)
{
    if (is_same)
        holder->agents |= layout & ~holder->decided;
    holder->decided |= layout;
}

static gjc_status consider_repeat(struct merge *merge, const struct candidate *candidate,
                                  struct candidate *first)
{
    const size_t holder = first->is_accepted || first->is_excluded
                              ? 0
                              : gjc_map_number(&merge->catalog->identities, identity_of(first->skill));
    if (first->is_accepted || holder)
        decide(holder ? &merge->candidates[holder - 1] : first, layout_of(merge, candidate),
               first->is_accepted || first->is_copy);
    return GJC_OK;
}

static gjc_status consider_shadowed(struct merge *merge, struct candidate *candidate,
                                    struct candidate *holder)
{
    const uint16_t layout = layout_of(merge, candidate);
    /* gjc itself reports a copy as shadowed. */
    if ((uint32_t)(layout | holder->agents) & ~(uint32_t)GJC_LAYOUT_GJC)
        GJC_TRY(is_copy(holder, candidate, &candidate->is_copy));
    decide(holder, layout, candidate->is_copy);
    return candidate->is_copy ? GJC_OK
                              : report(merge, GJC_CODE_SHADOWED, candidate->skill,
                                       "skill \"%s\" is dropped, as it is shadowed by %s: %s",
                                       gjc_skill_name(candidate->skill), gjc_skill_path(holder->skill),
                                       gjc_skill_path(candidate->skill));
}

static gjc_status consider(struct merge *merge, uint32_t index)
{
    struct candidate *candidate = &merge->candidates[index];
    const gjc_skill *skill = candidate->skill;
    if (candidate->stamp) {
        gjc_map_entry *reached = gjc_map_put(&merge->files, candidate->stamp);
        if (!reached)
            return GJC_ERR_NO_MEMORY;
        if (is_repeat(merge, skill, reached->number))
            return consider_repeat(merge, candidate, &merge->candidates[reached->number - 1]);
        reached->number = index + 1;
        const enum gjc_skill_code code = dropping_rule(merge, skill);
        if (merge->name.failed || merge->scratch.failed)
            return GJC_ERR_NO_MEMORY;
        candidate->is_excluded =
            (code == GJC_CODE_DISABLED || code == GJC_CODE_IGNORED) && !root_of(merge, candidate)->plugin;
        if (code != GJC_CODE_COUNT)
            return report_dropped(merge, skill, code);
    }
    gjc_map_entry *holder = gjc_map_put(&merge->catalog->identities, identity_of(skill));
    if (!holder)
        return GJC_ERR_NO_MEMORY;
    if (holder->number)
        return consider_shadowed(merge, candidate, &merge->candidates[holder->number - 1]);
    holder->number = index + 1;
    candidate->is_accepted = true;
    decide(candidate, layout_of(merge, candidate), true);
    return GJC_OK;
}

/* A file that another root loads, or that has a diagnostic already, gets none here. */
static gjc_status report_passed_over(struct merge *merge, const struct candidate *candidate)
{
    const gjc_plan_root *root = root_of(merge, candidate);
    bool is_new = false;
    GJC_TRY(add_to_set(&merge->files, candidate->stamp, &is_new));
    if (!is_new || root->host)
        return GJC_OK;
    const char *cause = candidate->passed_over == GJC_CODE_TOO_DEEP
                            ? "it lies deeper than the agent looks; move its directory up"
                        : candidate->passed_over == GJC_CODE_MISPLACED
                            ? "it lies in the root itself, and a skill needs a directory of its own there"
                            : "the agent's settings turn it off";
    return report(merge, candidate->passed_over, candidate->skill, "%s: skipped, as %s: %s", root->label,
                  cause, gjc_skill_path(candidate->skill));
}

/* Adds `before`, and then the path that has these parts, quoted for a POSIX shell. */
static void add_quoted(gjc_buffer *command, const char *before, const char *const *parts)
{
    gjc_buffer_format(command, "%s'", before);
    for (; *parts; parts++) {
        for (const char *at = *parts; *at; at++)
            gjc_buffer_add(command, *at == '\'' ? "'\\''" : at, *at == '\'' ? 4 : 1);
        if (parts[1])
            gjc_buffer_add_char(command, GJC_FORMAT_SLASH);
    }
    gjc_buffer_add_char(command, '\'');
}

/* The copy is named after the directory, since a name could hold "../". The second mkdir stops the command
 * before it overwrites another skill. */
static gjc_status offer_import(struct merge *merge, const gjc_skill *skill, const gjc_plan_root *root)
{
    bool is_new = false;
    GJC_TRY(add_to_set(&merge->reported, identity_of(skill), &is_new));
    if (!is_new || gjc_map_find(&merge->catalog->identities, identity_of(skill)))
        return GJC_OK;
    const bool is_users = root->source == GJC_SOURCE_USER;
    if (!is_users && merge->plan->imports_leave)
        return report(merge, GJC_CODE_IMPORT_CANDIDATE, skill,
                      "skill \"%s\" at %s belongs to %s and is not loaded; it cannot be imported "
                      "while " GJC_PATHS_PROJECT_NAME "/skills leads outside the project",
                      gjc_skill_name(skill), gjc_skill_path(skill), root->host);
    const char *base = is_users ? merge->plan->agent : merge->plan->directory;
    const char *skills = is_users ? "skills" : GJC_PATHS_PROJECT_NAME "/skills";
    const char *from = gjc_skill_directory(skill);
    const char *const target[] = {base, skills, gjc_path_name(from), NULL};
    GJC_AUTO_BUFFER command = {0};
    add_quoted(&command, "mkdir -p ", (const char *const[]){base, skills, "", NULL});
    add_quoted(&command, " && mkdir ", target);
    add_quoted(&command, " && cp -R ", (const char *const[]){from, ".", NULL});
    add_quoted(&command, " ", target);
    return command.failed ? GJC_ERR_NO_MEMORY
                          : report(merge, GJC_CODE_IMPORT_CANDIDATE, skill,
                                   "skill \"%s\" at %s belongs to %s and is not loaded; import it with: %s",
                                   gjc_skill_name(skill), gjc_skill_path(skill), root->host, command.data);
}

/* After the bundled skills and the roots come the roots again for what is deferred, and last what is passed
 * over. */
static size_t rank_of(const struct merge *merge, const struct candidate *candidate)
{
    const size_t roots = merge->plan->root_count;
    return candidate->passed_over ? 2 * roots + 1 : candidate->root + (candidate->is_deferred ? roots : 0);
}

/* Takes the candidates rank by rank, and within a rank in the catalog's order. */
static gjc_status choose(struct merge *merge)
{
    const size_t ranks = 2 * merge->plan->root_count + 2;
    GJC_AUTO_FREE uint32_t *firsts = gjc_os_alloc((ranks + merge->count) * sizeof *firsts);
    if (!firsts || !gjc_map_reserve(&merge->files, merge->count) ||
        !gjc_map_reserve(&merge->catalog->identities, merge->count))
        return GJC_ERR_NO_MEMORY;
    uint32_t *nexts = firsts + ranks;
    for (uint32_t i = (uint32_t)merge->count; i > 0; i--) {
        const size_t rank = rank_of(merge, &merge->candidates[i - 1]);
        nexts[i - 1] = firsts[rank];
        firsts[rank] = i;
    }
    for (size_t rank = 0; rank < ranks; rank++) {
        for (uint32_t at = firsts[rank]; at > 0; at = nexts[at - 1]) {
            if (gjc_cancel_is_triggered(merge->cancel))
                return GJC_ERR_CANCELLED;
            const struct candidate *candidate = &merge->candidates[at - 1];
            const gjc_plan_root *root = root_of(merge, candidate);
            GJC_TRY(root && candidate->passed_over ? report_passed_over(merge, candidate)
                    : root && root->host           ? offer_import(merge, candidate->skill, root)
                                                   : consider(merge, at - 1));
        }
    }
    return GJC_OK;
}

static gjc_status report_warnings(struct merge *merge, const gjc_skill *skill)
{
    for (const char *warning = gjc_skill_at(skill, skill->warnings); *warning; warning += strlen(warning) + 1)
        GJC_TRY(report(merge, (uint8_t)warning[0], skill, "skill \"%s\" is loaded, but %s: %s",
                       gjc_skill_name(skill), warning + 1, gjc_skill_path(skill)));
    return GJC_OK;
}

/* Catalogs share records, so the agents go into a copy. NULL when memory runs out. */
static const gjc_skill *with_agents(struct merge *merge, const struct candidate *candidate)
{
    if (!candidate->agents || !(merge->plan->options->layouts & GJC_LAYOUT_ALL & ~(uint32_t)GJC_LAYOUT_GJC))
        return candidate->skill;
    gjc_buffer *copy = &merge->scratch;
    gjc_buffer_set_length(copy, 0);
    gjc_buffer_add(copy, candidate->skill, candidate->skill->size);
    if (copy->failed)
        return NULL;
    memcpy(copy->data + offsetof(gjc_skill, agents), &candidate->agents, sizeof candidate->agents);
    return gjc_arena_copy(&merge->catalog->copies, copy->data, copy->length);
}

/* For the catalog's last skill. */
static gjc_status add_given_identity(gjc_catalog *catalog, const gjc_skill *skill)
{
    if (!skill->given_identity)
        return GJC_OK;
    gjc_map_entry *entry =
        gjc_map_put(&catalog->given_identities, gjc_skill_at(skill, skill->given_identity));
    if (entry && !entry->number)
        entry->number = catalog->count;
    return entry ? GJC_OK : GJC_ERR_NO_MEMORY;
}

gjc_status gjc_catalog_merge(gjc_catalog *catalog, const gjc_plan *plan, const gjc_cancel *cancel)
{
    __attribute__((cleanup(clear_merge))) struct merge merge = {
        .catalog = catalog, .plan = plan, .cancel = cancel, .files = {.key_size = sizeof(gjc_stamp)}};
    GJC_TRY(gather_all(&merge));
    GJC_TRY(choose(&merge));
    if (!(catalog->skills = gjc_os_realloc(NULL, catalog->identities.count * sizeof(const gjc_skill *))))
        return GJC_ERR_NO_MEMORY;
    for (size_t i = 0; i < merge.count; i++) {
        const gjc_skill *skill = merge.candidates[i].skill;
        if (!merge.candidates[i].is_accepted)
            continue;
        if (!(catalog->skills[catalog->count++] = with_agents(&merge, &merge.candidates[i])))
            return GJC_ERR_NO_MEMORY;
        if (catalog->count != i + 1)
            gjc_map_put(&catalog->identities, identity_of(skill))->number = catalog->count;
        GJC_TRY(add_given_identity(catalog, skill));
        if (skill->warnings)
            GJC_TRY(report_warnings(&merge, skill));
    }
    return count_omitted(&merge);
}
