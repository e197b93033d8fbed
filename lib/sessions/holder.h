/* The record by which gjc's index lock names its holder. */
#ifndef GJC_SESSIONS_HOLDER_H
#define GJC_SESSIONS_HOLDER_H

#include "base/json_writer.h"
#include "base/sha256.h"
#include "base/text.h"
#include "process/recorded_pid.h"

/* What is needed to write such a record and to judge one. */
typedef struct gjc_holder_context {
    char host_id[GJC_SHA256_HEX_SIZE]; /* gjc's name for this machine, or empty */
    enum gjc_pid_origin origin;        /* of a record with another host id, or none */
} gjc_holder_context;

/* Finds the host id. There is none unless a gjc that uses host ids has run with this agent directory. */
gjc_status gjc_holder_find_host(const char *agent_directory, gjc_holder_context *context, gjc_error **error);

/* Writes the caller's record, and gives its new token. */
gjc_status gjc_holder_write(const gjc_holder_context *context, char token[GJC_UUID_SIZE],
                            gjc_json_writer *writer, gjc_error **error);

/* The JSON in a small file, or NULL if that cannot be read. */
json_t *gjc_holder_read(gjc_os_handle directory, const char *name);

/* Judges the process that a record names. `record` may be NULL, or anything else that names none. */
gjc_judgement gjc_holder_judge(const gjc_holder_context *context, const json_t *record);

/* The same for a bare pid. */
gjc_judgement gjc_holder_judge_pid(enum gjc_pid_origin origin, int64_t pid, const char *incarnation);

#endif
