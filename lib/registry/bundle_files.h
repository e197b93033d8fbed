/* Reaching the files of a bundle under gjc's rules: inside its root, regular, and no symlink at the end. */
#ifndef GJC_REGISTRY_BUNDLE_FILES_H
#define GJC_REGISTRY_BUNDLE_FILES_H

#include "file/facts.h"
#include "registry/values.h"

#define GJC_BUNDLE_FILE_MAX ((size_t)16 << 20)

typedef struct gjc_bundle_files {
    const char *root;        /* absolute, normalised and borrowed */
    gjc_os_handle directory; /* -1 until the first file is opened */
    gjc_file_hasher hasher;
} gjc_bundle_files;

#define GJC_AUTO_BUNDLE_FILES __attribute__((cleanup(gjc_bundle_files_clear))) gjc_bundle_files
void gjc_bundle_files_clear(gjc_bundle_files *files);

typedef struct gjc_bundle_file {
    gjc_os_stat status;
    char sha256[GJC_SHA256_HEX_SIZE];
} gjc_bundle_file;

/* Hashes the file at a declared path, and fills `content` unless that is NULL. A broken rule is
 * GJC_ERR_REFUSED, with gjc's code and any system error. `declared` is NULL for a path that contained a NUL.
 */
gjc_status gjc_bundle_files_read(gjc_bundle_files *files, const char *declared, gjc_bundle_file *file,
                                 gjc_buffer *content, gjc_error **error);

/* Checks that a declared path is a real directory in the root. */
gjc_status gjc_bundle_files_check_directory(const gjc_bundle_files *files, const char *declared,
                                            gjc_error **error);

/* The end of `path` that lies beneath `root`: "." for the root itself, and NULL if it is outside. */
const char *gjc_bundle_relative(const char *root, const char *path);

#endif
