#include "lock/info.h"

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "lock/place.h"

#include <inttypes.h>

static char *describe(const char *path, const gjc_lock_sight *sight)
{
    static const char *const states[] = {"is kept, since it cannot be proven stale", "is free", "is held",
                                         "is stale"};
    gjc_buffer sentence = {0};
    gjc_buffer_format(&sentence, "the lock %s %s", path, states[gjc_lock_reason_state(sight->reason)]);
    if (sight->token.pid != 0)
        gjc_buffer_format(&sentence, " (pid %" PRId64 "%s%s)", sight->token.pid,
                          sight->token.host[0] ? " on " : "", sight->token.host);
    gjc_buffer_format(&sentence, ": %s", gjc_lock_reason_sentence(sight->reason));
    if (gjc_lock_reason_state(sight->reason) == GJC_LOCK_UNKNOWN && sight->reason < GJC_REASON_BEING_REMOVED)
        gjc_buffer_add_text(&sentence, "; break the lock if you know that nobody holds it");

    gjc_buffer text = {.failed = sentence.failed};
    gjc_buffer_add_as_utf8(&text, sentence.data, sentence.length);
    gjc_buffer_clear(&sentence);
    return gjc_buffer_take(&text);
}

gjc_lock_info *gjc_lock_info_new(const char *path, const gjc_lock_sight *sight)
{
    GJC_AUTO(gjc_lock_info) info = gjc_os_alloc(sizeof *info);
    if (!info)
        return NULL;
    *info = (gjc_lock_info){*sight, gjc_text_copy(path), describe(path, sight), -1};
    return info->path && info->message ? GJC_TAKE(info) : NULL;
}

gjc_status gjc_lock_inspect(const char *path, gjc_lock_info **info, gjc_error **error)
{
    GJC_REQUIRE(path && info, error);
    GJC_AUTO_FREE char *absolute = NULL;
    GJC_TRY(gjc_lock_absolute_path(path, &absolute, error));
    GJC_AUTO_VIEW view = {0};
    const int result = gjc_lock_judge(&view, GJC_OS_CWD, absolute);
    if (result < 0)
        return gjc_fail_os(error, result, absolute, "cannot inspect the lock %s", absolute);

    GJC_AUTO(gjc_lock_info) made = gjc_lock_info_new(absolute, &view.sight);
    if (!made)
        return gjc_fail_memory(error);
    if (view.file.is_open && (made->pin = gjc_os_duplicate(view.file.fd)) < 0)
        return gjc_fail_os(error, made->pin, absolute, "cannot keep the lock %s open", absolute);
    *info = GJC_TAKE(made);
    return GJC_OK;
}

int32_t gjc_lock_info_state(const gjc_lock_info *info)
{
    return info ? gjc_lock_reason_state(info->sight.reason) : GJC_LOCK_UNKNOWN;
}

const char *gjc_lock_info_reason(const gjc_lock_info *info)
{
    return info ? gjc_lock_reason_code(info->sight.reason) : NULL;
}

const char *gjc_lock_info_message(const gjc_lock_info *info)
{
    return info ? info->message : NULL;
}

int64_t gjc_lock_info_pid(const gjc_lock_info *info)
{
    return info ? info->sight.token.pid : 0;
}

const char *gjc_lock_info_host(const gjc_lock_info *info)
{
    return info && info->sight.token.host[0] ? info->sight.token.host : NULL;
}

static gjc_buffer as_json(const gjc_lock_info *info)
{
    static const char *const states[] = {"unknown", "free", "held", "stale"};
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_path(&writer, "path", info->path);
    gjc_json_text(&writer, "state", states[gjc_lock_info_state(info)]);
    gjc_json_text(&writer, "reason", gjc_lock_info_reason(info));
    gjc_json_text(&writer, "message", info->message);
    if (gjc_lock_info_pid(info))
        gjc_json_integer(&writer, "pid", gjc_lock_info_pid(info));
    if (gjc_lock_info_host(info))
        gjc_json_text(&writer, "host", gjc_lock_info_host(info));
    gjc_json_end_object(&writer);
    return writer.text;
}

gjc_status gjc_lock_info_to_json(const gjc_lock_info *info, char **json, gjc_error **error)
{
    GJC_REQUIRE(info && json, error);
    gjc_buffer text = as_json(info);
    return gjc_buffer_give(&text, json, error);
}

gjc_status gjc_lock_fail_with_verdict(gjc_error **error, gjc_status status, const char *what,
                                      const char *path, const gjc_lock_sight *sight)
{
    GJC_AUTO(gjc_lock_info) info = error ? gjc_lock_info_new(path, sight) : NULL;
    if (!info)
        return gjc_fail(error, status, path, "%s: the lock %s", what, path);
    gjc_error_make(error, status, 0, path, "%s: %s", what, info->message);
    gjc_buffer details = as_json(info);
    gjc_error_set_details(error, &details);
    return status;
}

void gjc_lock_info_free(gjc_lock_info *info)
{
    if (!info)
        return;
    gjc_os_close(info->pin);
    gjc_os_free(info->path);
    gjc_os_free(info->message);
    gjc_os_free(info);
}
