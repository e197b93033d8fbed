/* The content of the index's two files at one moment, read without gjc's lock. */
#ifndef GJC_SESSIONS_CAPTURE_H
#define GJC_SESSIONS_CAPTURE_H

#include "base/buffer.h"
#include "base/deadline.h"

#define GJC_INDEX_FILE_MAX ((size_t)256 * 1024 * 1024)
#define GJC_INDEX_DIRECTORY "sdk/sessions"
#define GJC_INDEX_LOG "index.jsonl"
#define GJC_INDEX_SNAPSHOT "index.snapshot.json"

/* The path of one of those two files, or NULL when memory runs out. */
char *gjc_index_path(const char *agent_directory, const char *name);

/* How far a file has been read. Its last bytes hold a checksum, which tells it from a later file that got the
 * same inode number. */
typedef struct gjc_file_position {
    bool exists;
    gjc_os_stat status;
    uint64_t length;
    size_t tail_length;
    char tail[96];
} gjc_file_position;

typedef struct gjc_index_position {
    gjc_file_position snapshot;
    gjc_file_position log;
} gjc_index_position;

typedef struct gjc_index_file {
    char *path;
    gjc_os_handle fd; /* -1 if the file is missing */
    gjc_os_stat status;
    uint64_t start; /* where in the file the content begins */
    gjc_buffer content;
} gjc_index_file;

typedef struct gjc_index_capture {
    gjc_index_file snapshot;
    gjc_index_file log; /* ends inside a line only if no writer will finish it, or as below */

    /* The caller sets these. */
    bool accepts_unfinished; /* at a timeout, an unfinished last line is not an error */
    bool is_locked;          /* the caller holds gjc's lock, so nobody will finish a line */
    /* An earlier read, or NULL. If the log has only grown since, each file's content starts with the tail
     * that the position has. Otherwise this becomes NULL, and the files are read whole. */
    const gjc_index_position *since;
} gjc_index_capture;

#define GJC_AUTO_CAPTURE __attribute__((cleanup(gjc_index_capture_clear))) gjc_index_capture
#define GJC_NO_CAPTURE                  \
    {                                   \
        .snapshot.fd = -1, .log.fd = -1 \
    }

gjc_status gjc_index_capture_read(gjc_index_capture *capture, const char *agent_directory,
                                  const gjc_deadline *deadline, gjc_error **error);
gjc_index_position gjc_index_capture_position(const gjc_index_capture *capture);
void gjc_index_capture_clear(gjc_index_capture *capture);

#endif
