/* Finding a skill by name, and explaining why there is none. */
#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "skills/catalog.h"
#include "skills/fold.h"

/* The message has this many diagnostics, and the details all that the catalog has. */
#define MOST_IN_MESSAGE 3

struct explanation {
    const gjc_catalog *catalog;
    const char *identity;
    gjc_buffer spelled;
    gjc_buffer folded;
    size_t count;
    gjc_buffer sentence;
    gjc_json_writer details;
};

static void clear_explanation(struct explanation *explanation)
{
    gjc_buffer_clear(&explanation->spelled);
    gjc_buffer_clear(&explanation->folded);
    gjc_buffer_clear(&explanation->sentence);
    gjc_json_writer_clear(&explanation->details);
}

/* With or without the plugin's prefix. */
static bool is_sought(struct explanation *explanation, const char *plugin, const char *name, size_t length)
{
    gjc_buffer *spelled = &explanation->spelled;
    gjc_buffer *folded = &explanation->folded;
    gjc_buffer_set_length(spelled, 0);
    gjc_buffer_set_length(folded, 0);
    if (plugin)
        gjc_buffer_format(spelled, "%s:", plugin);
    gjc_buffer_add_as_utf8(spelled, name, length);
    gjc_fold_identity(folded, spelled->data, spelled->length);
    return (folded->length > 0 && strcmp(folded->data, explanation->identity) == 0) ||
           (plugin && is_sought(explanation, NULL, name, length));
}

/* A record's path is that of a SKILL.md, or of the directory or link that should have led to one. */
static bool has_sought_directory(struct explanation *explanation, const gjc_subject *subject)
{
    const char *path = gjc_skill_path(subject->record);
    const char *last = gjc_path_name(path);
    const char *end =
        last > path && gjc_text_equals_any_case(last, GJC_SKILL_FILE) ? last - 1 : strchr(last, '\0');
    const char *start = path + gjc_path_name_start(path, (size_t)(end - path));
    return is_sought(explanation, subject->plugin, start, (size_t)(end - start));
}

static bool is_about_the_name(struct explanation *explanation, const gjc_subject *subject)
{
    const char *name = subject->record->name ? gjc_skill_name(subject->record) : NULL;
    return (name && is_sought(explanation, subject->plugin, name, strlen(name))) ||
           has_sought_directory(explanation, subject);
}

/* Except for bad_setting, each of the plan's diagnostics is about a place that was not read. */
static bool may_hide_the_name(const struct explanation *explanation, size_t index)
{
    const char *code = gjc_report_outcome(explanation->catalog->diagnostics, index);
    if (code == gjc_skill_code_names[GJC_CODE_BAD_PLUGIN])
        return strchr(explanation->identity, ':') != NULL;
    return code != gjc_skill_code_names[GJC_CODE_BAD_SETTING];
}

static void add_cause(struct explanation *explanation, size_t index)
{
    const gjc_report *report = explanation->catalog->diagnostics;
    if (explanation->count++ < MOST_IN_MESSAGE)
        gjc_buffer_format(&explanation->sentence, "; %s", gjc_report_reason(report, index));
    gjc_json_begin_object(&explanation->details, NULL);
    gjc_json_text(&explanation->details, "code", gjc_report_outcome(report, index));
    gjc_json_path(&explanation->details, "path", gjc_report_path(report, index));
    gjc_json_text(&explanation->details, "reason", gjc_report_reason(report, index));
    gjc_json_end_object(&explanation->details);
}

/* First the files of that name, and then the places that could hold any. */
static void add_causes(struct explanation *explanation)
{
    const gjc_catalog *catalog = explanation->catalog;
    const size_t planned = gjc_report_count(catalog->diagnostics) - catalog->subject_count;
    for (size_t i = 0; i < catalog->subject_count; i++)
        if (catalog->subjects[i].record && is_about_the_name(explanation, &catalog->subjects[i]))
            add_cause(explanation, planned + i);
    for (size_t i = 0; i < planned; i++)
        if (may_hide_the_name(explanation, i))
            add_cause(explanation, i);
    for (size_t i = 0; i < catalog->subject_count; i++)
        if (!catalog->subjects[i].record &&
            (!catalog->subjects[i].plugin || strchr(explanation->identity, ':')))
            add_cause(explanation, planned + i);
}

static gjc_status fail_not_found(const gjc_catalog *catalog, const char *name, const char *identity,
                                 gjc_error **error)
{
    if (!error)
        return GJC_ERR_NOT_FOUND;
    __attribute__((cleanup(clear_explanation))) struct explanation explanation = {.catalog = catalog,
                                                                                  .identity = identity};
    gjc_buffer_format(&explanation.sentence, "no skill is named \"%s\"", name);
    gjc_json_begin_object(&explanation.details, NULL);
    gjc_json_begin_array(&explanation.details, "diagnostics");
    add_causes(&explanation);
    gjc_json_end_array(&explanation.details);
    gjc_json_end_object(&explanation.details);
    if (explanation.count > MOST_IN_MESSAGE)
        gjc_buffer_format(&explanation.sentence, "; and %zu more", explanation.count - MOST_IN_MESSAGE);
    if (explanation.spelled.failed || explanation.folded.failed || explanation.sentence.failed ||
        explanation.details.text.failed)
        return gjc_fail_memory(error);
    gjc_error_make(error, GJC_ERR_NOT_FOUND, 0, NULL, "%s", explanation.sentence.data);
    gjc_error_set_details(error, &explanation.details.text);
    return GJC_ERR_NOT_FOUND;
}

gjc_status gjc_catalog_find(const gjc_catalog *catalog, const char *name, const gjc_skill **skill,
                            gjc_error **error)
{
    GJC_REQUIRE(catalog && name && skill, error);
    if (!gjc_utf8_is_valid(name, strlen(name)))
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the name of the skill is not valid UTF-8");
    GJC_AUTO_BUFFER identity = {0};
    gjc_fold_identity(&identity, name, strlen(name));
    if (!gjc_buffer_reserve(&identity, 0))
        return gjc_fail_memory(error);
    size_t found = gjc_map_number(&catalog->identities, identity.data);
    if (!found)
        found = gjc_map_number(&catalog->given_identities, identity.data);
    if (!found)
        return fail_not_found(catalog, name, identity.data, error);
    *skill = catalog->skills[found - 1];
    return GJC_OK;
}
