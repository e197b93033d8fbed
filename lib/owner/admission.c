/* The variables only select the evidence; no directory is listed, and they admit nothing by themselves. */
#include "base/text.h"
#include "os/process.h"
#include "owner/lifecycle.h"
#include "owner/records.h"

#define REASON_MAX 256

enum evidence {
    NO_EVIDENCE,
    UNREADABLE,
    WRONG
};

struct gjc_admission {
    gjc_launch launch;
    int32_t kind;
    json_t *binding; /* each only once it is verified */
    json_t *receipt;
    /* The rest is set only if the admission is blocked. */
    char reason[REASON_MAX + 1];
    enum evidence evidence;
    char *message;
    gjc_error *cause;
    char *handoff;
    gjc_error *handoff_error;
};

GJC_DEFINE_AUTO(gjc_admission);

static gjc_status write_handoff(gjc_admission *admission, gjc_error **error)
{
    char uuid[GJC_UUID_SIZE];
    GJC_TRY(gjc_lifecycle_uuid(uuid, error));
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_integer(&writer, "schema_version", 2);
    gjc_json_text(&writer, "generation", admission->launch.values[GJC_LAUNCH_GENERATION]);
    gjc_json_text(&writer, "session_id", admission->launch.values[GJC_LAUNCH_SESSION]);
    gjc_json_text(&writer, "state", "fail_closed_handoff");
    gjc_json_text(&writer, "reason", admission->reason);
    if (admission->evidence == UNREADABLE) {
        gjc_json_text(&writer, "platform", gjc_os_process_terms.system);
        gjc_json_text(&writer, "evidence_reader", "read_failed");
    }
    GJC_TRY(gjc_lifecycle_finish(&writer, "created_at", error));
    GJC_AUTO_FREE char *path = gjc_lifecycle_path(&admission->launch, GJC_LIFECYCLE_HANDOFF, uuid);
    if (!path)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_lifecycle_write(&admission->launch, path, &writer.text, error));
    admission->handoff = GJC_TAKE(path);
    return GJC_OK;
}

/* Takes ownership of *cause. The admission is blocked even if its handoff cannot be written. */
static gjc_status block(gjc_admission *admission, const char *reason, enum evidence evidence,
                        gjc_error **cause, gjc_error **error)
{
    /* Running out of memory says nothing about the evidence. */
    if (gjc_error_status(*cause) == GJC_ERR_NO_MEMORY)
        return gjc_error_forward(error, cause);
    admission->message =
        evidence == UNREADABLE
            ? gjc_text_format("child admission blocked: %s (platform %s: exact binding evidence unreadable)",
                              reason, gjc_os_process_terms.system)
            : gjc_text_format("child admission blocked: %s", reason);
    if (!admission->message)
        return gjc_fail_memory(error);
    admission->kind = GJC_ADMISSION_BLOCKED;
    memcpy(admission->reason, reason, strlen(reason) + 1);
    admission->evidence = evidence;
    admission->cause = GJC_TAKE(*cause);
    write_handoff(admission, &admission->handoff_error);
    return GJC_OK;
}

static gjc_status block_for_variable(gjc_admission *admission, const char *reason,
                                     enum gjc_launch_variable variable, gjc_error **error)
{
    const bool is_set = admission->launch.values[variable] != NULL;
    GJC_AUTO(gjc_error) cause = NULL;
    gjc_error_make(&cause, GJC_ERR_INVALID, 0, NULL, "%s %s", gjc_launch_variable_name(variable),
                   is_set ? "cannot be part of a file's name" : "is not set");
    return block(admission, reason, is_set ? WRONG : NO_EVIDENCE, &cause, error);
}

static gjc_status admit_child(gjc_admission *admission, gjc_error **error)
{
    const char *const reason = "exact_child_binding_unavailable";
    char *const *values = admission->launch.values;
    const gjc_owner_ids ids = {values[GJC_LAUNCH_GENERATION], values[GJC_LAUNCH_SESSION],
                               values[GJC_LAUNCH_RUN], values[GJC_LAUNCH_INCARNATION],
                               values[GJC_LAUNCH_TOKEN]};
    if (!gjc_launch_is_safe(ids.token))
        return block_for_variable(admission, reason, GJC_LAUNCH_TOKEN, error);
    GJC_AUTO_FREE char *path = gjc_lifecycle_path(&admission->launch, GJC_LIFECYCLE_BINDING, ids.token);
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO_JSON binding = NULL;
    GJC_AUTO(gjc_error) cause = NULL;
    if (gjc_lifecycle_read(&admission->launch, path, &binding, &cause) != GJC_OK)
        return block(admission, reason, UNREADABLE, &cause, error);
    if (gjc_binding_check(binding, &ids, path, &cause) != GJC_OK)
        return block(admission, reason, WRONG, &cause, error);
    admission->binding = GJC_TAKE(binding);
    admission->kind = GJC_ADMISSION_SUPERVISED;
    return GJC_OK;
}

static gjc_status admit_replacement(gjc_admission *admission, gjc_error **error)
{
    const char *const untrusted = "replacement_predecessor_binding_untrusted";
    const gjc_launch *launch = &admission->launch;
    for (enum gjc_launch_variable i = GJC_LAUNCH_PREDECESSOR_GENERATION; i < GJC_LAUNCH_PREDECESSOR_TOKEN;
         i++)
        if (!launch->values[i])
            return block_for_variable(admission, "replacement_predecessor_identity_missing", i, error);
    const gjc_owner_ids ids = {launch->values[GJC_LAUNCH_PREDECESSOR_GENERATION],
                               launch->values[GJC_LAUNCH_SESSION], launch->values[GJC_LAUNCH_PREDECESSOR_RUN],
                               launch->values[GJC_LAUNCH_PREDECESSOR_INCARNATION],
                               launch->values[GJC_LAUNCH_PREDECESSOR_TOKEN]};
    if (!ids.token || !gjc_launch_is_safe(ids.token))
        return block_for_variable(admission,
                                  ids.token ? untrusted : "replacement_predecessor_binding_missing",
                                  GJC_LAUNCH_PREDECESSOR_TOKEN, error);

    GJC_AUTO_FREE char *binding_path = gjc_lifecycle_path(launch, GJC_LIFECYCLE_BINDING, ids.token);
    GJC_AUTO_FREE char *receipt_path = gjc_lifecycle_path(launch, GJC_LIFECYCLE_RECEIPT, ids.token);
    if (!binding_path || !receipt_path)
        return gjc_fail_memory(error);
    GJC_AUTO_JSON binding = NULL;
    GJC_AUTO_JSON receipt = NULL;
    GJC_AUTO(gjc_error) cause = NULL;
    if (gjc_lifecycle_read(launch, binding_path, &binding, &cause) != GJC_OK ||
        gjc_lifecycle_read(launch, receipt_path, &receipt, &cause) != GJC_OK)
        return block(admission, untrusted, UNREADABLE, &cause, error);
    if (gjc_binding_check(binding, &ids, binding_path, &cause) == GJC_OK && gjc_binding_is_opaque(binding))
        gjc_error_make(&cause, GJC_ERR_MISMATCH, 0, binding_path, "%s is opaque, and so cannot be recovered",
                       binding_path);
    if (cause)
        return block(admission, untrusted, WRONG, &cause, error);
    admission->binding = GJC_TAKE(binding);
    if (gjc_abort_receipt_check(receipt, admission->binding, receipt_path, &cause) != GJC_OK)
        return block(admission, "exact_sigabrt_receipt_untrusted", WRONG, &cause, error);
    admission->receipt = GJC_TAKE(receipt);
    admission->kind = GJC_ADMISSION_RECOVERY;
    return GJC_OK;
}

static gjc_status judge(gjc_admission *admission, gjc_error **error)
{
    char *const *values = admission->launch.values;
    /* A session id alone is also what gjc's coordinator gives to children that it does not manage. */
    if (!values[GJC_LAUNCH_STATE_DIRECTORY] && !values[GJC_LAUNCH_GENERATION] && !values[GJC_LAUNCH_RUN] &&
        !values[GJC_LAUNCH_INCARNATION]) {
        admission->kind = GJC_ADMISSION_FRESH;
        return GJC_OK;
    }
    GJC_TRY(gjc_launch_check(&admission->launch, false, error));
    return values[GJC_LAUNCH_TOKEN] && !values[GJC_LAUNCH_PREDECESSOR_TOKEN]
               ? admit_child(admission, error)
               : admit_replacement(admission, error);
}

gjc_status gjc_owner_admit(const gjc_owner_options *options, gjc_admission **admission, gjc_error **error)
{
    GJC_REQUIRE(admission, error);
    GJC_AUTO(gjc_admission) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_launch_read(&made->launch, options, error));
    GJC_TRY(judge(made, error));
    *admission = GJC_TAKE(made);
    return GJC_OK;
}

static bool is_reason(const char *reason)
{
    size_t length = 0;
    while (reason[length] >= ' ' && reason[length] <= '~')
        length++;
    return reason[length] == '\0' && length >= 1 && length <= REASON_MAX;
}

gjc_status gjc_admission_block(gjc_admission *admission, const char *reason, gjc_error **error)
{
    GJC_REQUIRE(admission && reason, error);
    if (!is_reason(reason))
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "a reason must have 1 to %d bytes of printable ASCII",
                        REASON_MAX);
    if (admission->kind != GJC_ADMISSION_SUPERVISED && admission->kind != GJC_ADMISSION_RECOVERY)
        return gjc_fail(error, GJC_ERR_STATE, NULL, "only a managed launch that was admitted can be blocked");
    GJC_AUTO(gjc_error) cause = NULL;
    gjc_error_make(&cause, GJC_ERR_REFUSED, 0, NULL, "the host decided against this launch");
    return block(admission, reason, NO_EVIDENCE, &cause, error);
}

int32_t gjc_admission_kind(const gjc_admission *admission)
{
    return admission ? admission->kind : GJC_ADMISSION_BLOCKED;
}

const char *gjc_admission_reason(const gjc_admission *admission)
{
    return admission && admission->reason[0] ? admission->reason : NULL;
}

const char *gjc_admission_message(const gjc_admission *admission)
{
    return admission ? admission->message : NULL;
}

const char *gjc_admission_cause(const gjc_admission *admission)
{
    return admission ? gjc_error_message(admission->cause) : NULL;
}

const gjc_error *gjc_admission_handoff_error(const gjc_admission *admission)
{
    return admission ? admission->handoff_error : NULL;
}

gjc_status gjc_admission_to_json(const gjc_admission *admission, char **json, gjc_error **error)
{
    GJC_REQUIRE(admission && json, error);
    static const char *const kinds[] = {[GJC_ADMISSION_BLOCKED] = "blocked",
                                        [GJC_ADMISSION_FRESH] = "fresh",
                                        [GJC_ADMISSION_SUPERVISED] = "supervised",
                                        [GJC_ADMISSION_RECOVERY] = "recovery"};
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_text(&writer, "kind", kinds[admission->kind]);
    if (admission->kind == GJC_ADMISSION_BLOCKED) {
        gjc_json_text(&writer, "reason", admission->reason);
        if (admission->evidence != NO_EVIDENCE)
            gjc_json_text(&writer, "evidence", admission->evidence == WRONG ? "wrong" : "unreadable");
        gjc_json_text(&writer, "cause", gjc_admission_cause(admission));
        if (admission->handoff)
            gjc_json_path(&writer, "handoff", admission->handoff);
        else
            gjc_json_text(&writer, "handoffError", gjc_error_message(admission->handoff_error));
    }
    if (admission->binding)
        gjc_json_value(&writer, "binding", admission->binding);
    if (admission->receipt)
        gjc_json_value(&writer, "receipt", admission->receipt);
    if (admission->receipt && admission->launch.values[GJC_LAUNCH_TRANSCRIPT])
        gjc_json_path(&writer, "transcriptPath", admission->launch.values[GJC_LAUNCH_TRANSCRIPT]);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_admission_free(gjc_admission *admission)
{
    if (!admission)
        return;
    gjc_launch_clear(&admission->launch);
    json_decref(admission->binding);
    json_decref(admission->receipt);
    gjc_os_free(admission->message);
    gjc_error_free(admission->cause);
    gjc_os_free(admission->handoff);
    gjc_error_free(admission->handoff_error);
    gjc_os_free(admission);
}
