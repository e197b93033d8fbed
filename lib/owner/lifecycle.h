/* The files in <state directory>/<session>/owner-lifecycle, each one line of JSON. The launch is checked. */
#ifndef GJC_OWNER_LIFECYCLE_H
#define GJC_OWNER_LIFECYCLE_H

#include "base/json_reader.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "owner/launch.h"

enum gjc_lifecycle_file {
    GJC_LIFECYCLE_BINDING,
    GJC_LIFECYCLE_RECEIPT,
    GJC_LIFECYCLE_HANDOFF,
};

gjc_status gjc_lifecycle_uuid(char uuid[GJC_UUID_SIZE], gjc_error **error);

/* The path for a token or UUID, or NULL when memory runs out. */
char *gjc_lifecycle_path(const gjc_launch *launch, enum gjc_lifecycle_file file, const char *token);

/* These take such a path. Neither follows a symlink beneath the state directory. */
gjc_status gjc_lifecycle_read(const gjc_launch *launch, const char *path, json_t **record, gjc_error **error);

/* Makes the directory and the file durable, and reads the file back. It may be repeated with the same text.
 */
gjc_status gjc_lifecycle_write(const gjc_launch *launch, const char *path, const gjc_buffer *text,
                               gjc_error **error);

/* Ends a record with the time under `key`, the brace and the line feed. Returns GJC_ERR_LIMIT if it has
 * become too long for a reader. */
gjc_status gjc_lifecycle_finish(gjc_json_writer *writer, const char *key, gjc_error **error);

#endif
