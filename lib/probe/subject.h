/* The executable that a fact is about, seen so that every later change to it will show.
 *
 * No user can set a ctime, so it normally stands for the content. It cannot while the clock is still in the
 * ctime's tick, or where the file system makes it up from the mtime. There the content is hashed.
 */
#ifndef GJC_PROBE_SUBJECT_H
#define GJC_PROBE_SUBJECT_H

#include "file/facts.h"

typedef struct gjc_probe_subject {
    char *path;        /* absolute; a program may go by the name that it is called by */
    char *target;      /* without symlinks; a script may go by the files beside it */
    gjc_os_handle pin; /* or -1 */
    gjc_file_facts facts;
    int64_t seen_ms;
    bool ctime_tells;
} gjc_probe_subject;

#define GJC_PROBE_NO_SUBJECT ((gjc_probe_subject){.pin = -1})
#define GJC_AUTO_SUBJECT __attribute__((cleanup(gjc_probe_subject_clear))) gjc_probe_subject
void gjc_probe_subject_clear(gjc_probe_subject *subject);

/* Fills an empty subject. If the ctime does not tell it adds the hash, unless the file is unreadable. */
gjc_status gjc_probe_subject_see(gjc_probe_subject *subject, const char *path, gjc_error **error);

/* Whether it is proven to be the file that was seen earlier with that target and those facts. It is hashed if
 * they have a hash. */
gjc_status gjc_probe_subject_is(gjc_probe_subject *subject, const char *target, const gjc_file_facts *earlier,
                                bool *is_same, gjc_error **error);

#endif
