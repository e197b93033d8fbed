#include "support/test.h"

#include "base/error.h"
#include "base/report.h"

TEST(every_status_has_a_name)
{
    CHECK_STR(gjc_status_name(GJC_OK), "ok");
    CHECK_STR(gjc_status_name(GJC_ERR_LOCK_LOST), "lock_lost");
    for (gjc_status status = 0; status <= GJC_ERR_MAYBE_COMMITTED; status++)
        CHECK(strcmp(gjc_status_name(status), "unknown") != 0);
    CHECK_STR(gjc_status_name(GJC_ERR_MAYBE_COMMITTED + 1), "unknown");
    CHECK_STR(gjc_status_name(-1), "unknown");
}

TEST(an_error_keeps_the_path_as_bytes_and_the_message_as_text)
{
    FAILS(GJC_ERR_PERMISSION, gjc_fail_os(&err, -EACCES, "a\xFF", "cannot open %s", "a\xFF"));
    gjc_error_set_code(&err, "some_code");
    char *json = NULL;
    CHECK_INT(gjc_error_to_json(err, &json, NULL), GJC_OK);
    CHECK_STR(taken(json),
              "{\"status\":\"permission\",\"message\":\"cannot open a\uFFFD: Permission denied\","
              "\"path\":\"a\\u0000ff\",\"errno\":13,\"code\":\"some_code\"}");
    CHECK_STR(gjc_error_path(err), "a\xFF");
}

TEST(without_memory_an_error_keeps_its_status)
{
    fault_deny("alloc", NULL, ENOMEM);
    FAILS(GJC_ERR_MAYBE_COMMITTED, gjc_fail(&err, GJC_ERR_MAYBE_COMMITTED, "a", "cannot tell"));
    gjc_error_set_code(&err, "some_code");
    CHECK_STR(gjc_error_code(err), NULL);
    CHECK_HAS(gjc_error_message(err), "may or may not");
}

TEST(a_report_groups_paths_by_outcome)
{
    static const char *const outcomes[] = {"removed", "kept", "missing", NULL};
    GJC_AUTO(gjc_report) report = NULL;
    OK(gjc_report_new(outcomes, &report, &err));
    OK(gjc_report_add(report, 1, "b", "edited", &err));
    OK(gjc_report_add(report, 0, "a", NULL, &err));
    char *json = NULL;
    OK(gjc_report_to_json(report, &json, &err));
    CHECK_STR(taken(json), "{\"removed\":[\"a\"],\"kept\":[\"b\"],\"missing\":[],"
                           "\"reasons\":[{\"path\":\"b\",\"reason\":\"edited\"}]}");
    CHECK_STR(gjc_report_outcome(report, 0), "kept");
    CHECK_STR(gjc_report_path(report, 2), NULL);
}

TEST(failing_each_call_of_writing_an_error_as_json_gives_another)
{
    gjc_error *source = NULL;
    gjc_error_make(&source, GJC_ERR_IO, EIO, "a", "%300s", "cannot read");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *json = NULL;
        const gjc_status status = FAULTED(&sweep, gjc_error_to_json(source, &json, &err));
        CHECK(status == GJC_OK || (status == GJC_ERR_NO_MEMORY && !json));
        if (status == GJC_OK)
            CHECK_STR(json_at(taken(json), "message"), gjc_error_message(source));
    }
    gjc_error_free(source);
}
