#include "base/error.h"

#include "base/text.h"
#include "os/system.h"

#include <jansson.h>

struct gjc_error {
    gjc_status status;
    gjc_os_result failure;
    const char *message; /* in the same block, like the path */
    const char *path;
    const char *code;
    char *details;
    json_t *parsed_details;
};

#define STATUS(value, name, sentence) [value] = {name, {.status = (value), .message = (sentence)}}

/* Each status has a plain error that needs no memory, for when the full one cannot be made. Never written. */
static struct {
    const char *name;
    gjc_error plain;
} statuses[] = {
    STATUS(GJC_OK, "ok", "success"),
    STATUS(GJC_ERR_INVALID, "invalid", "an argument is not valid"),
    STATUS(GJC_ERR_NO_MEMORY, "no_memory", "out of memory"),
    STATUS(GJC_ERR_IO, "io", "a system call failed"),
    STATUS(GJC_ERR_PERMISSION, "permission", "permission was denied"),
    STATUS(GJC_ERR_NOT_FOUND, "not_found", "it does not exist"),
    STATUS(GJC_ERR_EXISTS, "exists", "the name is taken"),
    STATUS(GJC_ERR_WRONG_TYPE, "wrong_type", "it is the wrong kind of file"),
    STATUS(GJC_ERR_TIMEOUT, "timeout", "the deadline passed"),
    STATUS(GJC_ERR_CANCELLED, "cancelled", "the call was cancelled"),
    STATUS(GJC_ERR_PENDING, "pending", "it is not finished yet"),
    STATUS(GJC_ERR_STATE, "state", "the handle's state does not allow this call"),
    STATUS(GJC_ERR_LOCK_LOST, "lock_lost", "the lock is no longer ours"),
    STATUS(GJC_ERR_MISMATCH, "mismatch", "it is not the object that was identified"),
    STATUS(GJC_ERR_CONFLICT, "conflict", "someone else holds it or has changed it"),
    STATUS(GJC_ERR_UNCERTAIN, "uncertain", "what the call needs could not be proven"),
    STATUS(GJC_ERR_REFUSED, "refused", "a rule forbids it"),
    STATUS(GJC_ERR_CORRUPT, "corrupt", "stored data is damaged"),
    STATUS(GJC_ERR_UNSUPPORTED, "unsupported", "it is not supported"),
    STATUS(GJC_ERR_LIMIT, "limit", "the input is past a limit"),
    STATUS(GJC_ERR_INCOMPLETE, "incomplete", "only part of the work was done"),
    STATUS(GJC_ERR_MAYBE_COMMITTED, "maybe_committed", "the change may or may not have happened"),
};

static bool is_plain(const gjc_error *error)
{
    return error == &statuses[error->status].plain;
}

const char *gjc_status_name(gjc_status status)
{
    return status >= 0 && (size_t)status < GJC_COUNT(statuses) ? statuses[status].name : "unknown";
}

void gjc_error_make(gjc_error **error, gjc_status status, gjc_os_result failure, const char *path,
                    const char *format, ...)
{
    if (!error)
        return;
    GJC_AUTO_BUFFER sentence = {0};
    va_list arguments;
    va_start(arguments, format);
    gjc_buffer_vformat(&sentence, format, arguments);
    va_end(arguments);
    if (gjc_os_is(failure, GJC_OS_UNTRUSTED)) {
        gjc_buffer_add_text(&sentence, ": another user's symlink leads to a place that is not that user's");
    } else if (failure < 0) {
        char space[128];
        gjc_buffer_format(&sentence, ": %s",
                          gjc_os_error_text(gjc_os_native_code(failure), space, sizeof space));
    }
    GJC_AUTO_BUFFER message = {0};
    gjc_buffer_add_as_utf8(&message, sentence.data, sentence.length);

    const size_t path_size = path ? strlen(path) + 1 : 0;
    gjc_error *made = sentence.failed || message.failed
                          ? NULL
                          : gjc_os_alloc(sizeof *made + message.length + 1 + path_size);
    if (!made) {
        *error = &statuses[status].plain;
        return;
    }
    char *text = (char *)(made + 1);
    *made = (gjc_error){.status = status, .failure = failure};
    made->message = memcpy(text, message.data, message.length + 1);
    made->path = path ? memcpy(text + message.length + 1, path, path_size) : NULL;
    *error = made;
}

gjc_os_result gjc_error_failure(const gjc_error *error)
{
    return error ? error->failure : 0;
}

void gjc_error_set_code(gjc_error **error, const char *code)
{
    if (error && !is_plain(*error))
        (*error)->code = code;
}

void gjc_error_set_details(gjc_error **error, gjc_buffer *json)
{
    if (error && !is_plain(*error)) {
        gjc_os_free((*error)->details);
        json_decref(GJC_TAKE((*error)->parsed_details));
        (*error)->details = gjc_buffer_take(json);
    }
    gjc_buffer_clear(json);
}

gjc_status gjc_error_restate(gjc_error **error, gjc_status status)
{
    if (error && is_plain(*error))
        *error = &statuses[status].plain;
    else if (error)
        (*error)->status = status;
    return status;
}

gjc_status gjc_error_forward(gjc_error **error, gjc_error **caught)
{
    const gjc_status status = (*caught)->status;
    if (error)
        *error = *caught;
    else
        gjc_error_free(*caught);
    *caught = NULL;
    return status;
}

gjc_status gjc_error_status(const gjc_error *error)
{
    return error ? error->status : GJC_OK;
}

const char *gjc_error_message(const gjc_error *error)
{
    return error ? error->message : NULL;
}

const char *gjc_error_path(const gjc_error *error)
{
    return error ? error->path : NULL;
}

int32_t gjc_error_errno(const gjc_error *error)
{
    return error ? gjc_os_native_code(error->failure) : 0;
}

const char *gjc_error_code(const gjc_error *error)
{
    return error ? error->code : NULL;
}

const char *gjc_error_details(const gjc_error *error)
{
    return error ? error->details : NULL;
}

json_t **gjc_error_parsed_details(const gjc_error *error)
{
    const union {
        const gjc_error *given;
        gjc_error *writable;
    } view = {error};
    return &view.writable->parsed_details;
}

void gjc_error_free(gjc_error *error)
{
    if (!error || is_plain(error))
        return;
    gjc_os_free(error->details);
    json_decref(error->parsed_details);
    gjc_os_free(error);
}
