/* The content of the index's two files at one moment, read without gjc's lock. */
#ifndef GJC_SESSIONS_CAPTURE_H
#define GJC_SESSIONS_CAPTURE_H

#include "base/buffer.h"
#include "base/deadline.h"

typedef struct gjc_index_file {
    char *path;
    gjc_os_handle fd; /* -1 if the file is missing */
    gjc_os_stat status;
    gjc_buffer content;
} gjc_index_file;

typedef struct gjc_index_capture {
    gjc_index_file snapshot;
    gjc_index_file log; /* ends inside a line only if no writer will finish it, or as below */
    /* Set by the caller: at a timeout, an unfinished last line is not an error. */
    bool accepts_unfinished;
} gjc_index_capture;

#define GJC_AUTO_CAPTURE __attribute__((cleanup(gjc_index_capture_clear))) gjc_index_capture
#define GJC_NO_CAPTURE                  \
    {                                   \
        .snapshot.fd = -1, .log.fd = -1 \
    }

gjc_status gjc_index_capture_read(gjc_index_capture *capture, const char *agent_directory,
                                  const gjc_deadline *deadline, gjc_error **error);
void gjc_index_capture_clear(gjc_index_capture *capture);

#endif
