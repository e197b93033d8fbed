/* Files: identify one, remove or move exactly that one, publish and replace durably, read beneath a root,
 * remove a tree against a snapshot, and probe a program's image.
 *
 * The usual order is to identify, decide, and then act with the identity: the act is refused if the name has
 * come to mean anything else. Identities, trees and images convert to JSON and back, so another process may
 * act on them. Symlinks in a path's parent directories are followed; one at its last component is not, except
 * by the root and image functions. Only gjc_image_probe() waits for anything but the disk.
 *
 * A call that changes one name has three results. GJC_OK: it is committed and synced.
 * GJC_ERR_MAYBE_COMMITTED: it may have happened, or may not survive a power cut. Any other status: it did not
 * happen.
 */
#ifndef GJC_FILE_H
#define GJC_FILE_H

#include <gjc/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_file_identity gjc_file_identity;
typedef struct gjc_root gjc_root;
typedef struct gjc_tree gjc_tree;
typedef struct gjc_image gjc_image;

#define GJC_FILE_ANY_TYPE 1    /* also take a directory, a symlink itself or a special file */
#define GJC_FILE_NO_SYNC 2     /* stay atomic for other processes, but not across a power cut */
#define GJC_FILE_NO_SYMLINKS 4 /* refuse even a symlink that stays beneath the root */
#define GJC_FILE_ONE_LINK 8    /* refuse a file that has another hard link */
#define GJC_FILE_OWNED 16 /* refuse a file that is another user's, or that its group or others may write */
#define GJC_FILE_BY_CONTENT 32 /* compare type, mode and content only, so that a faithful copy matches */
#define GJC_FILE_DRY_RUN 64    /* report what would be removed, and change nothing */
#define GJC_FILE_NO_RESUME 128 /* what an interrupted call moved aside is not sought, and counts as gone */

#define GJC_FIELD_KIND 1         /* file, directory, symlink or special */
#define GJC_FIELD_DEVICE 2       /* "dev" */
#define GJC_FIELD_INODE 4        /* "ino" */
#define GJC_FIELD_LINKS 8        /* "nlink" */
#define GJC_FIELD_SIZE 16        /* "size" */
#define GJC_FIELD_MTIME 32       /* "mtimeNs" */
#define GJC_FIELD_SHA256 64      /* "sha256", of the content or of a symlink's text */
#define GJC_FIELD_PARENT 128     /* "parentDev" and "parentIno" */
#define GJC_FIELD_BIRTH 256      /* "birthNs" */
#define GJC_FIELD_GENERATION 512 /* "generation" */

#define GJC_IMAGE_UNKNOWN 0  /* none of the others can be proven */
#define GJC_IMAGE_PRESENT 1  /* the path leads to the program */
#define GJC_IMAGE_GONE 2     /* it is proven to lead to no regular file */
#define GJC_IMAGE_REPLACED 3 /* it leads to another file, or to one changed or no longer executable */

/* Identifies the regular file at `path`, hashing it in constant memory. The identity keeps the file open
 * (except on SMB), so that its inode number cannot be reused. `flags` is 0 or GJC_FILE_ANY_TYPE; a
 * directory's identity says nothing of its content. Returns GJC_ERR_NOT_FOUND, GJC_ERR_WRONG_TYPE, or
 * GJC_ERR_CONFLICT if the file keeps changing. Free it with gjc_file_identity_free(). */
GJC_API gjc_status gjc_file_identify(const char *path, uint32_t flags, gjc_file_identity **identity,
                                     gjc_error **error);

/* The fields that both identities have and that differ, as GJC_FIELD_ bits. 0 means that they are the same;
 * NULL differs in every bit. */
GJC_API uint32_t gjc_file_identity_compare(const gjc_file_identity *a, const gjc_file_identity *b);

/* The SHA-256 as 64 lowercase hex digits, or NULL for a directory or special file. */
GJC_API const char *gjc_file_identity_sha256(const gjc_file_identity *identity);

/* The size in bytes, or 0 for a directory or special file. */
GJC_API uint64_t gjc_file_identity_size(const gjc_file_identity *identity);

/* The identity as {"version", "kind", "dev", "ino", "nlink"?, "size"?, "mtimeNs"?, "ctimeNs"?, "sha256"?,
 * "parentDev"?, "parentIno"?, "birthNs"?, "generation"?}. Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_file_identity_to_json(const gjc_file_identity *identity, char **json,
                                             gjc_error **error);

/* Reads `length` bytes that gjc_file_identity_to_json() wrote, or an identity in Gajae Code's shape. Returns
 * GJC_ERR_UNSUPPORTED for a later version, and GJC_ERR_LIMIT past 64 KiB. Free it with
 * gjc_file_identity_free(). */
GJC_API gjc_status gjc_file_identity_from_json(const char *json, size_t length, gjc_file_identity **identity,
                                               gjc_error **error);

/* Frees an identity, and closes its file. */
GJC_API void gjc_file_identity_free(gjc_file_identity *identity);

/* Checks that `path` is the identified file, and changes nothing. Returns GJC_ERR_NOT_FOUND;
 * GJC_ERR_MISMATCH, with the fields' JSON names in the details as {"differs": [...]}; GJC_ERR_CONFLICT if it
 * keeps changing; or GJC_ERR_UNCERTAIN if a stored identity has a birth time or generation and the system now
 * tells neither. */
GJC_API gjc_status gjc_file_verify(const char *path, const gjc_file_identity *identity, gjc_error **error);

/* Removes `path` only if it is the identified file; no other file is ever destroyed. One that takes the name
 * at the last moment is moved and put back; if that fails, "retainedPath" in the details says where it is.
 * With a stored identity it also finishes a removal that a crash interrupted. `flags` may have
 * GJC_FILE_NO_SYNC and GJC_FILE_NO_RESUME. Returns as gjc_file_verify(), GJC_ERR_WRONG_TYPE for a directory's
 * identity, or GJC_ERR_MAYBE_COMMITTED. */
GJC_API gjc_status gjc_file_unlink(const char *path, const gjc_file_identity *identity, uint32_t flags,
                                   gjc_error **error);

/* Renames `path` to `aside`, a name in the same directory, only if it is the identified file or directory.
 * Flags and statuses are those of gjc_file_unlink(), with GJC_ERR_EXISTS if `aside` is taken, and
 * GJC_ERR_UNSUPPORTED where the file system cannot do it without the risk of replacing a file. */
GJC_API gjc_status gjc_file_detach(const char *path, const gjc_file_identity *identity, const char *aside,
                                   uint32_t flags, gjc_error **error);

/* Undoes gjc_file_detach(), given the same arguments, and returns as it does: GJC_ERR_EXISTS if `path` has
 * been taken meanwhile. */
GJC_API gjc_status gjc_file_restore(const char *path, const gjc_file_identity *identity, const char *aside,
                                    uint32_t flags, gjc_error **error);

/* Creates `path` with all of its content at once, and never replaces anything. It gets exactly `mode`,
 * whatever the umask; 0 stands for 0600. If the caller is root, it gets its directory's owner and group,
 * unless that directory is sticky or everybody may write it. `flags` is 0 or GJC_FILE_NO_SYNC. Returns
 * GJC_ERR_EXISTS, GJC_ERR_NOT_FOUND if the directory is missing, GJC_ERR_MAYBE_COMMITTED, or
 * GJC_ERR_UNSUPPORTED on a file system with neither hard links nor a rename that refuses to replace. */
GJC_API gjc_status gjc_file_publish(const char *path, const void *data, size_t size, uint32_t mode,
                                    uint32_t flags, gjc_error **error);

/* As gjc_file_publish(), by renaming the caller's own finished file or directory `source`, on the same file
 * system. `source` itself is synced first, but not what a directory holds. */
GJC_API gjc_status gjc_file_publish_from(const char *path, const char *source, uint32_t flags,
                                         gjc_error **error);

/* Creates or replaces the regular file `path`: a reader, or a crash, finds all of the old content or all of
 * the new. With `mode` 0 an existing file's mode and access list are kept, and a new one gets 0600. Owner,
 * group and extended attributes are kept where the caller may set them; set-id bits and capabilities never
 * are. A new file gets its owner as with gjc_file_publish(). `flags` is 0 or GJC_FILE_NO_SYNC. Returns
 * GJC_ERR_WRONG_TYPE for a symlink, directory or special file, GJC_ERR_NOT_FOUND if the directory is missing,
 * GJC_ERR_IO with EBUSY for a mount point, GJC_ERR_REFUSED for another user's file in a shared sticky
 * directory, GJC_ERR_CONFLICT if another user's file goes or changes hands meanwhile, or
 * GJC_ERR_MAYBE_COMMITTED. */
GJC_API gjc_status gjc_file_replace(const char *path, const void *data, size_t size, uint32_t mode,
                                    uint32_t flags, gjc_error **error);

/* Removes from one directory the empty files and directories that Gajae Code's exact unlink leaves behind,
 * and the staged files of writers that are proven dead. The report has the outcomes "removed" and "kept", and
 * lists only what is named like a leftover of Gajae Code or of this library. `flags` is 0 or
 * GJC_FILE_DRY_RUN. Returns GJC_ERR_NOT_FOUND or GJC_ERR_WRONG_TYPE. Free *report with gjc_report_free(). */
GJC_API gjc_status gjc_file_sweep(const char *directory, uint32_t flags, gjc_report **report,
                                  gjc_error **error);

/* Opens a directory to read beneath. It stays the same directory even if it is renamed. Several threads may
 * read through one root at once. Returns GJC_ERR_NOT_FOUND or GJC_ERR_WRONG_TYPE. Free it with
 * gjc_root_free(). */
GJC_API gjc_status gjc_root_open(const char *path, gjc_root **root, gjc_error **error);

/* Reads the whole regular file at `relative`, as it was at one moment. A NUL follows the content; free *data
 * with gjc_string_free(). Unless `identity` is NULL it gets the identity of what was read, without a parent.
 * `flags` may have GJC_FILE_NO_SYMLINKS, GJC_FILE_ONE_LINK and GJC_FILE_OWNED. Returns GJC_ERR_REFUSED for a
 * path or symlink that is absolute or leaves the root, and for what a flag forbids; GJC_ERR_NOT_FOUND;
 * GJC_ERR_WRONG_TYPE, without blocking on a special file; GJC_ERR_LIMIT past `limit` bytes; or
 * GJC_ERR_CONFLICT if the file keeps changing. */
GJC_API gjc_status gjc_root_read(const gjc_root *root, const char *relative, size_t limit, uint32_t flags,
                                 char **data, size_t *size, gjc_file_identity **identity, gjc_error **error);

/* Frees a root. */
GJC_API void gjc_root_free(gjc_root *root);

/* Records the directory at `path` and all beneath it, with modes, symlinks and empty directories, and hashes
 * every file. With GJC_FILE_ANY_TYPE, `path` need not be a directory. Returns as gjc_file_identify();
 * GJC_ERR_REFUSED if something is mounted inside; or GJC_ERR_LIMIT past 1,000,000 entries, 128 levels or a
 * relative path of 4,095 bytes. Free it with gjc_tree_free(). */
GJC_API gjc_status gjc_tree_snapshot(const char *path, uint32_t flags, gjc_tree **tree, gjc_error **error);

/* The snapshot as {"version", "entries"}, each entry an identity with "relativePath" and "mode". Free *json
 * with gjc_string_free(). */
GJC_API gjc_status gjc_tree_to_json(const gjc_tree *tree, char **json, gjc_error **error);

/* Reads `length` bytes that gjc_tree_to_json() wrote, or a snapshot in Gajae Code's shape. Returns
 * GJC_ERR_UNSUPPORTED for a later version, or GJC_ERR_LIMIT. Free it with gjc_tree_free(). */
GJC_API gjc_status gjc_tree_from_json(const char *json, size_t length, gjc_tree **tree, gjc_error **error);

/* Compares what is at `path` with a snapshot, and changes nothing. The report has the outcomes "intact",
 * "changed", "added", "missing" and "unknown", for what could not be read. `flags` is 0 or
 * GJC_FILE_BY_CONTENT. Free *report with gjc_report_free(). */
GJC_API gjc_status gjc_tree_compare(const char *path, const gjc_tree *tree, uint32_t flags,
                                    gjc_report **report, gjc_error **error);

/* Removes what is still as in the snapshot, and keeps what was added or changed. The report has the outcomes
 * "removed", "kept" and "missing". After a crash the same call finishes the job. `flags` may have
 * GJC_FILE_BY_CONTENT, GJC_FILE_DRY_RUN, GJC_FILE_NO_SYNC and GJC_FILE_NO_RESUME. If an entry cannot be read
 * or removed it goes on, and returns GJC_ERR_INCOMPLETE with the report as the details. Free *report with
 * gjc_report_free(). */
GJC_API gjc_status gjc_tree_remove(const char *path, const gjc_tree *tree, uint32_t flags,
                                   gjc_report **report, gjc_error **error);

/* Frees a snapshot. */
GJC_API void gjc_tree_free(gjc_tree *tree);

/* Records the image that the calling process runs, and the path that it had even if it has been deleted.
 * Returns GJC_ERR_UNSUPPORTED without procfs. Free it with gjc_image_free(). */
GJC_API gjc_status gjc_image_self(gjc_image **image, gjc_error **error);

/* Records the program that `path` leads to now, without reading it. Returns GJC_ERR_NOT_FOUND, or
 * GJC_ERR_WRONG_TYPE unless it is an executable regular file. Free it with gjc_image_free(). */
GJC_API gjc_status gjc_image_identify(const char *path, gjc_image **image, gjc_error **error);

/* Makes an image that is only a path, as Gajae Code publishes one, and touches no file. A probe of it finds
 * any executable file present. Free it with gjc_image_free(). */
GJC_API gjc_status gjc_image_open(const char *path, gjc_image **image, gjc_error **error);

/* The image's absolute path. */
GJC_API const char *gjc_image_path(const gjc_image *image);

/* The image as {"version", "path", "file"?, "view"?}. Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_image_to_json(const gjc_image *image, char **json, gjc_error **error);

/* Reads `length` bytes that gjc_image_to_json() wrote. Returns GJC_ERR_UNSUPPORTED for a later version, and
 * GJC_ERR_LIMIT past 64 KiB. Free it with gjc_image_free(). */
GJC_API gjc_status gjc_image_from_json(const char *json, size_t length, gjc_image **image, gjc_error **error);

/* Lets `cancel` end this handle's probes; NULL detaches it. */
GJC_API void gjc_image_set_cancel(gjc_image *image, gjc_cancel *cancel);

/* Sets *state to a GJC_IMAGE_ value and, unless `reason` is NULL, *reason to a static code such as
 * "timeout". It looks from a thread of its own, so it blocks for no longer than `timeout_ms` even on a hung
 * mount; 0 allows that one look 100 ms. Returns GJC_ERR_CANCELLED. */
GJC_API gjc_status gjc_image_probe(gjc_image *image, int64_t timeout_ms, int32_t *state, const char **reason,
                                   gjc_error **error);

/* Frees an image. It does not wait for a look that still hangs. */
GJC_API void gjc_image_free(gjc_image *image);

#ifdef __cplusplus
}
#endif

#endif
