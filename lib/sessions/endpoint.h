/* A session's endpoint file, for the rest of this area. */
#ifndef GJC_SESSIONS_ENDPOINT_H
#define GJC_SESSIONS_ENDPOINT_H

#include "base/json_writer.h"
#include "file/stage.h"
#include "sessions/rows.h"

#define GJC_ENDPOINT_ID_SIZE 48

/* Whether gjc accepts the id, which can then name a file. */
bool gjc_session_id_is_safe(const char *id);

/* Gives a new, normalised path, or NULL when memory runs out. */
char *gjc_session_endpoint_path(const char *state_root, const char *session_id);

/* Whether the event records this file's device and inode as its endpoint's. */
bool gjc_session_has_endpoint_id(const gjc_event *event, const gjc_os_stat *status);

/* Makes the file's content from the caller's JSON object. */
gjc_status gjc_endpoint_compose(const gjc_event *event, const char *members, gjc_json_writer *writer,
                                gjc_error **error);

/* Writes the file under a private name, and records it in the event, which borrows `file_id`. Committing the
 * stage, which borrows `path`, keeps the recorded time and inode. */
gjc_status gjc_endpoint_stage(gjc_event *event, const char *path, const gjc_buffer *content,
                              gjc_file_stage *stage, char file_id[GJC_ENDPOINT_ID_SIZE], gjc_error **error);

/* Removes the file that the event records, if that is still there. */
gjc_status gjc_endpoint_withdraw(const gjc_event *event, gjc_error **error);

/* Removes what a registration that died has staged in that file's place. It needs the index's lock. */
void gjc_endpoint_discard_staged(const gjc_event *event);

#endif
