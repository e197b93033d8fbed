#include "base/error.h"
#include "base/json_writer.h"

gjc_status gjc_error_to_json(const gjc_error *source, char **json, gjc_error **error)
{
    GJC_REQUIRE(source && json, error);
    const char *path = gjc_error_path(source);
    const char *code = gjc_error_code(source);
    const char *details = gjc_error_details(source);
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_text(&writer, "status", gjc_status_name(gjc_error_status(source)));
    gjc_json_text(&writer, "message", gjc_error_message(source));
    if (path)
        gjc_json_path(&writer, "path", path);
    if (gjc_error_failure(source) < 0)
        gjc_json_integer(&writer, "errno", gjc_error_errno(source));
    if (code)
        gjc_json_text(&writer, "code", code);
    if (details)
        gjc_json_raw(&writer, "details", details, strlen(details));
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}
