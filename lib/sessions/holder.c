#include "sessions/holder.h"

#include "base/error.h"
#include "base/json_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "file/flags.h"
#include "file/read.h"
#include "os/machine_id.h"
#include "os/system.h"

#define RECORD_MAX 65536
#define SECRET_SIZE 32
#define HOST_ID_PURPOSE "gajae-code:machine-identity:v2"

/* Our own member, which gjc ignores. Unlike a pid, it proves an exit inside a container too. */
#define IDENTITY_KEY "libgjc_identity"

/* One of the two passes of HMAC. libcrypto's own needs the providers, which this library never starts. */
static void hash_with_key(const uint8_t key[SECRET_SIZE], uint8_t pad, const void *data, size_t size,
                          char hex[GJC_SHA256_HEX_SIZE])
{
    uint8_t block[SHA256_CBLOCK];
    for (size_t i = 0; i < sizeof block; i++)
        block[i] = (uint8_t)(pad ^ (i < SECRET_SIZE ? key[i] : 0));
    gjc_sha256 hash;
    gjc_sha256_begin(&hash);
    gjc_sha256_add(&hash, block, sizeof block);
    gjc_sha256_add(&hash, data, size);
    gjc_sha256_finish(&hash, hex);
}

/* A gjc that uses host ids recovers only a lock with its own, and an older gjc only one with none. The secret
 * shows which kind uses this directory. */
gjc_status gjc_holder_find_host(const char *agent_directory, gjc_holder_context *context, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(agent_directory, "sdk/machine-identity.secret");
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO_BUFFER content = {0};
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status =
        gjc_file_read(GJC_OS_CWD, path, path, RECORD_MAX, GJC_FILE_NO_SYMLINKS, &content, NULL, &caught);
    if (status != GJC_OK)
        return status == GJC_ERR_NOT_FOUND ? GJC_OK : gjc_error_forward(error, &caught);
    const char *digits = content.data;
    size_t length = content.length;
    gjc_text_trim(&digits, &length);
    uint8_t secret[SECRET_SIZE];
    if (length != 2 * sizeof secret || !gjc_hex_decode(digits, sizeof secret, secret))
        return GJC_OK;

    char message[sizeof HOST_ID_PURPOSE + GJC_OS_MACHINE_ID_SIZE] = HOST_ID_PURPOSE;
    const gjc_os_result found = gjc_os_machine_id(message + sizeof HOST_ID_PURPOSE);
    if (found <= 0)
        return found < 0 ? gjc_fail_os(error, found, NULL, "cannot read this machine's id") : GJC_OK;
    uint8_t inner[SHA256_DIGEST_LENGTH];
    hash_with_key(secret, 0x36, message, sizeof HOST_ID_PURPOSE + (size_t)found, context->host_id);
    gjc_hex_decode(context->host_id, sizeof inner, inner);
    hash_with_key(secret, 0x5c, inner, sizeof inner, context->host_id);
    return GJC_OK;
}

gjc_status gjc_holder_write(const gjc_holder_context *context, char token[GJC_UUID_SIZE],
                            gjc_json_writer *writer, gjc_error **error)
{
    const gjc_os_result result = gjc_uuid_random(token);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot make a token for the session index's lock");
    gjc_process_id self;
    GJC_TRY(gjc_process_id_self(&self, error));
    char incarnation[GJC_INCARNATION_SIZE];
    char identity[GJC_PROCESS_ID_SIZE];
    gjc_process_id_incarnation(&self, incarnation);
    gjc_process_id_format(&self, identity);

    gjc_json_begin_object(writer, NULL);
    gjc_json_integer(writer, "pid", self.pid);
    /* gjc compares this with what ps prints, and would take our lock if the two differed. */
    gjc_json_text(writer, "start_time", "unknown");
    /* The same goes for an incarnation that was read by a shifted clock. */
    if (*incarnation && self.context.clock == 0)
        gjc_json_text(writer, "process_incarnation", incarnation);
    gjc_json_integer(writer, "timestamp", gjc_os_wall_clock_ms());
    gjc_json_text(writer, "owner_token", token);
    if (*context->host_id)
        gjc_json_text(writer, "owner_host_id", context->host_id);
    gjc_json_text(writer, IDENTITY_KEY, identity);
    gjc_json_end_object(writer);
    return writer->text.failed ? gjc_fail_memory(error) : GJC_OK;
}

json_t *gjc_holder_read(gjc_os_handle directory, const char *name)
{
    GJC_AUTO_BUFFER content = {0};
    json_t *value = NULL;
    if (gjc_file_read(directory, name, name, RECORD_MAX, GJC_FILE_NO_SYMLINKS, &content, NULL, NULL) ==
        GJC_OK)
        (void)gjc_json_parse(content.data, content.length, name, &value, NULL);
    return value;
}

gjc_judgement gjc_holder_judge_pid(enum gjc_pid_origin origin, int64_t pid, const char *incarnation)
{
    GJC_AUTO_PID_INDEX pids = {0};
    gjc_judgement judgement;
    return gjc_recorded_pid_judge(pid, incarnation, origin, &pids, &judgement, NULL) == GJC_OK
               ? judgement
               : gjc_judgement_failed(GJC_OS_FAILURE(GJC_OS_FAILED));
}

gjc_judgement gjc_holder_judge(const gjc_holder_context *context, const json_t *record)
{
    int64_t pid;
    if (!gjc_json_as_integer(json_object_get(record, "pid"), &pid) || !gjc_os_pid_is_valid(pid))
        return (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN};
    const char *identity = gjc_member_text(record, IDENTITY_KEY);
    gjc_process_id id;
    if (identity && gjc_process_id_parse(identity, &id, NULL) == GJC_OK) {
        const gjc_judgement judgement = gjc_process_id_judge(&id);
        if (judgement.verdict != GJC_PROCESS_UNCERTAIN || judgement.failure)
            return judgement;
    }
    enum gjc_pid_origin origin = context->origin;
    if (origin == GJC_PID_FROM_ANY_MACHINE && *context->host_id &&
        gjc_member_is(record, "owner_host_id", context->host_id))
        origin = GJC_PID_FROM_THIS_MACHINE;
    return gjc_holder_judge_pid(origin, pid, gjc_member_text(record, "process_incarnation"));
}
