#include "lock/info.h"

#include "base/error.h"
#include "base/json_writer.h"
#include "base/path.h"
#include "base/text.h"
#include "lock/kernel_file.h"
#include "lock/place.h"
#include "os/pid_lookup.h"

#include <inttypes.h>
#include <stdio.h>

/* The first of PATH.broken-1, PATH.broken-2 and so on that is not taken. NULL when memory runs out. */
static char *choose_aside(const char *path)
{
    const char *name = gjc_path_name(path);
    for (uint32_t number = 1;; number++) {
        char suffix[24];
        const size_t room =
            GJC_OS_NAME_MAX - (size_t)snprintf(suffix, sizeof suffix, ".broken-%" PRIu32, number);
        size_t kept = strlen(name) < room ? strlen(name) : room;
        while (kept > 0 && ((unsigned char)name[kept] & 0xC0) == 0x80) /* not inside a UTF-8 character */
            kept--;
        GJC_AUTO_FREE char *aside = gjc_text_format("%.*s%s", (int)(name - path) + (int)kept, path, suffix);
        if (!aside || gjc_os_stat_link(GJC_OS_CWD, aside, &(gjc_os_stat){0}) < 0)
            return GJC_TAKE(aside);
    }
}

static bool lacks_directory(const char *path)
{
    GJC_AUTO_FREE char *directory = gjc_path_parent(path);
    return directory && gjc_os_is(gjc_os_stat_path(GJC_OS_CWD, directory, &(gjc_os_stat){0}), GJC_OS_ABSENT);
}

static void add_holder_and_reason(gjc_buffer *sentence, const gjc_lock_info *info)
{
    const gjc_token *token = &info->snapshot.token;
    const enum gjc_lock_reason reason = info->snapshot.reason;
    const int64_t pid = info->holder ? info->holder : token->pid;
    if (pid != 0)
        gjc_buffer_format(sentence, " (pid %" PRId64 "%s%s)", pid, token->host[0] ? " on " : "", token->host);
    gjc_buffer_add_text(sentence, ": ");
    if (info->holder)
        gjc_buffer_add_text(sentence, "that process inherited it from a holder that has exited");
    else if (info->names_exited_process)
        gjc_buffer_add_text(sentence,
                            "that process has exited, but one that inherited the lock still has it");
    else if (token->is_abandoned && gjc_lock_reason_state(reason) == GJC_LOCK_STALE)
        gjc_buffer_add_text(sentence, "its holder abandoned it");
    else if (reason == GJC_REASON_NO_FILE && lacks_directory(info->path))
        gjc_buffer_add_text(sentence, "its directory does not exist");
    else
        gjc_buffer_add_text(sentence, gjc_lock_reason_sentence(reason));
}

static char *describe(const gjc_lock_info *info)
{
    static const char *const states[] = {"is kept, since it cannot be proven stale", "is free", "is held",
                                         "is stale"};
    const int32_t state = gjc_lock_info_state(info);
    gjc_buffer sentence = {0};
    gjc_buffer_format(&sentence, "the lock %s %s", info->path, states[state]);
    add_holder_and_reason(&sentence, info);
    if (info->aside)
        gjc_buffer_format(
            &sentence,
            "; check the path, or break the lock with gjc-lock break --force, which renames this file to %s",
            info->aside);
    else if (state == GJC_LOCK_UNKNOWN && info->snapshot.reason < GJC_REASON_BEING_REMOVED)
        gjc_buffer_format(&sentence, "; break the lock if you know that nobody holds it (gjc-lock break%s)",
                          info->snapshot.may_live_unseen ? " --force" : "");

    gjc_buffer text = {.failed = sentence.failed};
    gjc_buffer_add_as_utf8(&text, sentence.data, sentence.length);
    gjc_buffer_clear(&sentence);
    return gjc_buffer_take(&text);
}

/* For a kernel lock whose file does not name a live holder. */
static void find_holder(gjc_lock_info *info)
{
    gjc_token *token = &info->snapshot.token;
    const enum gjc_lock_reason reason = info->snapshot.reason;
    if (reason == GJC_REASON_KERNEL_LOCK_HELD && gjc_token_names_exited_process(token)) {
        info->names_exited_process = true;
        info->holder = gjc_os_find_lock_holder(&info->snapshot.status, 0);
    }
    /* Readers and other programs write no token, and may hold the lock after a writer that died. */
    if ((reason == GJC_REASON_FILE_LOCKED || reason == GJC_REASON_SLOTS_TAKEN) &&
        (token->pid == 0 || token->is_abandoned || gjc_token_names_exited_process(token)))
        *token = (gjc_token){.pid = gjc_os_find_lock_holder(&info->snapshot.status, 0)};
}

gjc_lock_info *gjc_lock_info_new(const char *path, const gjc_lock_snapshot *snapshot)
{
    GJC_AUTO(gjc_lock_info) info = gjc_os_alloc(sizeof *info);
    if (!info)
        return NULL;
    *info = (gjc_lock_info){.snapshot = *snapshot, .path = gjc_text_copy(path), .pin = -1};
    const bool may_be_data = gjc_lock_info_state(info) == GJC_LOCK_UNKNOWN &&
                             snapshot->reason < GJC_REASON_BEING_REMOVED && !gjc_lock_is_lock_file(snapshot);
    if (!info->path || (may_be_data && !(info->aside = choose_aside(path))))
        return NULL;
    find_holder(info);
    info->message = describe(info);
    return info->message ? GJC_TAKE(info) : NULL;
}

gjc_status gjc_lock_inspect(const char *path, gjc_lock_info **info, gjc_error **error)
{
    GJC_REQUIRE(path && info, error);
    GJC_AUTO_FREE char *absolute = NULL;
    GJC_TRY(gjc_lock_absolute_path(path, &absolute, error));
    GJC_AUTO_VIEW view = {0};
    GJC_TRY(gjc_lock_judge_path(&view, absolute, error));
    gjc_lock_judge_kernel_mode(&view);
    gjc_kernel_file_judge_special(&view.snapshot, absolute);

    GJC_AUTO(gjc_lock_info) made = gjc_lock_info_new(absolute, &view.snapshot);
    if (!made)
        return gjc_fail_memory(error);
    if (view.file.is_open && (made->pin = gjc_os_duplicate(view.file.fd)) < 0)
        return gjc_fail_os(error, made->pin, absolute, "cannot keep the lock %s open", absolute);
    *info = GJC_TAKE(made);
    return GJC_OK;
}

int32_t gjc_lock_info_state(const gjc_lock_info *info)
{
    return info ? gjc_lock_reason_state(info->snapshot.reason) : GJC_LOCK_UNKNOWN;
}

const char *gjc_lock_info_reason(const gjc_lock_info *info)
{
    return info ? gjc_lock_reason_code(info->snapshot.reason) : NULL;
}

const char *gjc_lock_info_message(const gjc_lock_info *info)
{
    return info ? info->message : NULL;
}

int64_t gjc_lock_info_pid(const gjc_lock_info *info)
{
    return info ? info->snapshot.token.pid : 0;
}

const char *gjc_lock_info_host(const gjc_lock_info *info)
{
    return info && info->snapshot.token.host[0] ? info->snapshot.token.host : NULL;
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
    if (info->holder)
        gjc_json_integer(&writer, "holderPid", info->holder);
    if (info->aside)
        gjc_json_path(&writer, "aside", info->aside);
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
                                      const char *path, const gjc_lock_snapshot *snapshot)
{
    GJC_AUTO(gjc_lock_info) info = error ? gjc_lock_info_new(path, snapshot) : NULL;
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
    gjc_os_free(info->aside);
    gjc_os_free(info);
}
