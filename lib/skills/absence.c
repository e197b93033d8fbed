/* Why a catalog has no skill of some name. */
#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "skills/catalog.h"
#include "skills/fold.h"

/* The message has this many diagnostics, and the details all that the catalog has. */
#define MOST_SPOKEN 3

struct inquiry {
    const gjc_catalog *catalog;
    const char *identity;
    gjc_buffer spelled;
    gjc_buffer folded;
    size_t count;
    gjc_buffer sentence;
    gjc_json_writer details;
};

static void clear_inquiry(struct inquiry *inquiry)
{
    gjc_buffer_clear(&inquiry->spelled);
    gjc_buffer_clear(&inquiry->folded);
    gjc_buffer_clear(&inquiry->sentence);
    gjc_json_writer_clear(&inquiry->details);
}

/* With or without the plugin's prefix. */
static bool is_sought(struct inquiry *inquiry, const char *plugin, const char *name, size_t length)
{
    gjc_buffer *spelled = &inquiry->spelled;
    gjc_buffer *folded = &inquiry->folded;
    gjc_buffer_set_length(spelled, 0);
    gjc_buffer_set_length(folded, 0);
    if (plugin)
        gjc_buffer_format(spelled, "%s:", plugin);
    gjc_buffer_add_as_utf8(spelled, name, length);
    gjc_fold_identity(folded, spelled->data, spelled->length);
    return (folded->length > 0 && strcmp(folded->data, inquiry->identity) == 0) ||
           (plugin && is_sought(inquiry, NULL, name, length));
}

/* A record's path is that of a SKILL.md, or of the directory or link that should have led to one. */
static bool has_sought_directory(struct inquiry *inquiry, const gjc_subject *subject)
{
    const char *path = gjc_skill_path(subject->record);
    const char *last = gjc_path_name(path);
    const char *end =
        last > path && gjc_fold_equals_ascii(last, GJC_SKILL_FILE) ? last - 1 : strchr(last, '\0');
    const char *start = path + gjc_path_name_start(path, (size_t)(end - path));
    return is_sought(inquiry, subject->plugin, start, (size_t)(end - start));
}

static bool is_about_the_name(struct inquiry *inquiry, const gjc_subject *subject)
{
    const char *name = subject->record->name ? gjc_skill_name(subject->record) : NULL;
    return (name && is_sought(inquiry, subject->plugin, name, strlen(name))) ||
           has_sought_directory(inquiry, subject);
}

/* But for a slip in the settings, each of the plan's diagnostics tells of a place that is not read. */
static bool may_hide_the_name(const struct inquiry *inquiry, size_t index)
{
    const char *code = gjc_report_outcome(inquiry->catalog->diagnostics, index);
    if (code == gjc_skill_code_names[GJC_CODE_BAD_PLUGIN])
        return strchr(inquiry->identity, ':') != NULL;
    return code != gjc_skill_code_names[GJC_CODE_BAD_SETTING];
}

static void cite(struct inquiry *inquiry, size_t index)
{
    const gjc_report *report = inquiry->catalog->diagnostics;
    if (inquiry->count++ < MOST_SPOKEN)
        gjc_buffer_format(&inquiry->sentence, "; %s", gjc_report_reason(report, index));
    gjc_json_begin_object(&inquiry->details, NULL);
    gjc_json_text(&inquiry->details, "code", gjc_report_outcome(report, index));
    gjc_json_path(&inquiry->details, "path", gjc_report_path(report, index));
    gjc_json_text(&inquiry->details, "reason", gjc_report_reason(report, index));
    gjc_json_end_object(&inquiry->details);
}

/* First the files of that name, and then the places that could hold any. */
static void cite_all(struct inquiry *inquiry)
{
    const gjc_catalog *catalog = inquiry->catalog;
    const size_t planned = gjc_report_count(catalog->diagnostics) - catalog->subject_count;
    for (size_t i = 0; i < catalog->subject_count; i++)
        if (catalog->subjects[i].record && is_about_the_name(inquiry, &catalog->subjects[i]))
            cite(inquiry, planned + i);
    for (size_t i = 0; i < planned; i++)
        if (may_hide_the_name(inquiry, i))
            cite(inquiry, i);
    for (size_t i = 0; i < catalog->subject_count; i++)
        if (!catalog->subjects[i].record && (!catalog->subjects[i].plugin || strchr(inquiry->identity, ':')))
            cite(inquiry, planned + i);
}

gjc_status gjc_catalog_fail_absent(const gjc_catalog *catalog, const char *name, const char *identity,
                                   gjc_error **error)
{
    if (!error)
        return GJC_ERR_NOT_FOUND;
    __attribute__((cleanup(clear_inquiry))) struct inquiry inquiry = {.catalog = catalog,
                                                                      .identity = identity};
    gjc_buffer_format(&inquiry.sentence, "no skill is named \"%s\"", name);
    gjc_json_begin_object(&inquiry.details, NULL);
    gjc_json_begin_array(&inquiry.details, "diagnostics");
    cite_all(&inquiry);
    gjc_json_end_array(&inquiry.details);
    gjc_json_end_object(&inquiry.details);
    if (inquiry.count > MOST_SPOKEN)
        gjc_buffer_format(&inquiry.sentence, "; and %zu more", inquiry.count - MOST_SPOKEN);
    if (inquiry.spelled.failed || inquiry.folded.failed || inquiry.sentence.failed ||
        inquiry.details.text.failed)
        return gjc_fail_memory(error);
    gjc_error_make(error, GJC_ERR_NOT_FOUND, 0, NULL, "%s", inquiry.sentence.data);
    gjc_error_set_details(error, &inquiry.details.text);
    return GJC_ERR_NOT_FOUND;
}
