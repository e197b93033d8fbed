/* Identities for the layers above. gjc_file_unlink() and the other public calls take them. */
#ifndef GJC_FILE_IDENTITY_H
#define GJC_FILE_IDENTITY_H

#include "file/facts.h"

GJC_DEFINE_AUTO(gjc_file_identity);

const gjc_file_facts *gjc_file_identity_facts(const gjc_file_identity *identity);

/* Whether the identity keeps its file open, so that no other file can get the inode number. */
bool gjc_file_identity_is_pinned(const gjc_file_identity *identity);

/* The identity of exactly what gjc_file_read_fd() read, so that a file can be judged by its content and then
 * removed. On success it has taken the descriptor. It has no parent. */
gjc_status gjc_file_identify_content(gjc_os_handle *fd, const char *path, const gjc_os_stat *status,
                                     const gjc_buffer *content, gjc_file_identity **identity,
                                     gjc_error **error);

/* Adds the parent to the facts of an entry of that directory. */
gjc_status gjc_file_add_parent(gjc_os_handle directory, const char *path, gjc_file_facts *facts,
                               gjc_error **error);

#endif
