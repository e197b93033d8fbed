#include "base/report.h"

#include "base/error.h"
#include "base/text.h"

struct entry {
    size_t outcome;
    char *path;
    char *reason;
};

struct gjc_report {
    const char *const *outcomes;
    struct entry *entries;
    size_t count;
    size_t capacity;
};

gjc_status gjc_report_new(const char *const *outcomes, gjc_report **report, gjc_error **error)
{
    gjc_report *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    made->outcomes = outcomes;
    *report = made;
    return GJC_OK;
}

gjc_status gjc_report_add(gjc_report *report, size_t outcome, const char *path, const char *reason,
                          gjc_error **error)
{
    GJC_AUTO_FREE char *path_copy = NULL;
    GJC_AUTO_FREE char *reason_copy = NULL;
    GJC_TRY(gjc_text_set(&path_copy, path, error));
    GJC_TRY(gjc_text_set(&reason_copy, reason, error));
    if (!GJC_GROW(report->entries, report->capacity, report->count + 1))
        return gjc_fail_memory(error);
    report->entries[report->count++] = (struct entry){outcome, GJC_TAKE(path_copy), GJC_TAKE(reason_copy)};
    return GJC_OK;
}

size_t gjc_report_count(const gjc_report *report)
{
    return report ? report->count : 0;
}

size_t gjc_report_count_of(const gjc_report *report, size_t outcome)
{
    size_t count = 0;
    for (size_t i = 0; i < report->count; i++)
        count += report->entries[i].outcome == outcome;
    return count;
}

const char *gjc_report_outcome(const gjc_report *report, size_t index)
{
    return index < gjc_report_count(report) ? report->outcomes[report->entries[index].outcome] : NULL;
}

const char *gjc_report_path(const gjc_report *report, size_t index)
{
    return index < gjc_report_count(report) ? report->entries[index].path : NULL;
}

const char *gjc_report_reason(const gjc_report *report, size_t index)
{
    return index < gjc_report_count(report) ? report->entries[index].reason : NULL;
}

void gjc_report_write(const gjc_report *report, gjc_json_writer *writer)
{
    for (size_t outcome = 0; report->outcomes[outcome]; outcome++) {
        gjc_json_begin_array(writer, report->outcomes[outcome]);
        for (size_t i = 0; i < report->count; i++)
            if (report->entries[i].outcome == outcome)
                gjc_json_path(writer, NULL, report->entries[i].path);
        gjc_json_end_array(writer);
    }
    gjc_json_begin_array(writer, "reasons");
    for (size_t i = 0; i < report->count; i++) {
        if (!report->entries[i].reason)
            continue;
        gjc_json_begin_object(writer, NULL);
        gjc_json_path(writer, "path", report->entries[i].path);
        gjc_json_text(writer, "reason", report->entries[i].reason);
        gjc_json_end_object(writer);
    }
    gjc_json_end_array(writer);
}

static gjc_buffer as_json(const gjc_report *report)
{
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_report_write(report, &writer);
    gjc_json_end_object(&writer);
    return writer.text;
}

gjc_status gjc_report_to_json(const gjc_report *report, char **json, gjc_error **error)
{
    GJC_REQUIRE(report && json, error);
    gjc_buffer text = as_json(report);
    return gjc_buffer_give(&text, json, error);
}

void gjc_error_set_report(gjc_error **error, const gjc_report *report)
{
    gjc_buffer text = as_json(report);
    gjc_error_set_details(error, &text);
}

void gjc_report_free(gjc_report *report)
{
    if (!report)
        return;
    for (size_t i = 0; i < report->count; i++) {
        gjc_os_free(report->entries[i].path);
        gjc_os_free(report->entries[i].reason);
    }
    gjc_os_free(report->entries);
    gjc_os_free(report);
}
