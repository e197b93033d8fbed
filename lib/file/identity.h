/* Identities for the layers above. gjc_file_unlink() and the other public calls take them. */
#ifndef GJC_FILE_IDENTITY_H
#define GJC_FILE_IDENTITY_H

#include "file/facts.h"

struct gjc_file_identity {
    gjc_file_facts facts;
    gjc_os_handle pin; /* keeps the inode number from being reused; -1 in a stored identity */
};

GJC_DEFINE_AUTO(gjc_file_identity);

/* The identity of just what gjc_file_read_fd() read, so that a file can be judged by its content and then
 * removed. On success it has taken the descriptor. It has no parent. */
gjc_status gjc_file_identify_content(gjc_os_handle *fd, const char *path, const gjc_os_stat *status,
                                     const gjc_buffer *content, gjc_file_identity **identity,
                                     gjc_error **error);

/* Adds the parent to the facts of an entry of that directory. */
gjc_status gjc_file_add_parent(gjc_os_handle directory, const char *path, gjc_file_facts *facts,
                               gjc_error **error);

#endif
