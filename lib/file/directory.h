/* Reading a directory that the first write creates, such as a store or a ledger.
 *
 * It counts as empty only if it is proven never to have been made. A dangling symlink on the way to it is
 * GJC_ERR_IO, since its content may be on a disk that is not mounted. */
#ifndef GJC_FILE_DIRECTORY_H
#define GJC_FILE_DIRECTORY_H

#include "file/place.h"

/* Tells whether the directory was ever made. `may_exist` may be NULL. */
gjc_status gjc_file_find_directory(const char *path, bool *may_exist, gjc_error **error);

/* Gives all of its names, sorted. */
gjc_status gjc_file_list_directory(const char *path, gjc_file_names *names, gjc_error **error);

#endif
