/* Install receipts: a record of what an installer wrote, so that an uninstall removes that and nothing else.
 *
 * A ledger is a directory with one receipt for each name. An install is gjc_receipt_begin(), then
 * gjc_receipt_add() for each path, gjc_receipt_declare(), the caller's own writing, and gjc_receipt_commit().
 * Adding and declaring may be repeated. The handle is installing, and holds the name's lock, from the begin
 * to the commit. If the process dies or frees the handle in between, what was declared stays on record as
 * unfinished, and the rest is dropped. Installing again adds to the receipt.
 *
 * Each call that reads a receipt may return GJC_ERR_CORRUPT, GJC_ERR_UNSUPPORTED for a later version,
 * GJC_ERR_LIMIT or GJC_ERR_WRONG_TYPE, and leaves such a receipt as it is. An uninstall also reads the
 * paths of the ledger's other receipts, and so does adding a directory that exists.
 */
#ifndef GJC_RECEIPT_H
#define GJC_RECEIPT_H

#include <gjc/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_receipt gjc_receipt;

#define GJC_RECEIPT_ADOPT 1     /* the path is written already, and all that is there is ours */
#define GJC_RECEIPT_SHARED 2    /* others write to it too: it is reported, and never removed */
#define GJC_RECEIPT_DIRECTORY 4 /* a directory without its content: it is removed only when empty */
#define GJC_RECEIPT_DRY_RUN 8   /* report what would be removed, and change nothing */
#define GJC_RECEIPT_FORCE 16    /* overrule an unfinished path, a missing mount or an edited block */

/* Makes a handle for the receipt `name` in the directory `ledger`, and touches no file. The name is any text
 * of 1 to 4,096 bytes. Free it with gjc_receipt_free(). */
GJC_API gjc_status gjc_receipt_open(const char *ledger, const char *name, gjc_receipt **receipt,
                                    gjc_error **error);

/* Lets `cancel` end this handle's waits; NULL detaches it. */
GJC_API void gjc_receipt_set_cancel(gjc_receipt *receipt, gjc_cancel *cancel);

/* Starts an install. It creates the ledger if need be, and blocks for up to `timeout_ms` while another
 * process installs or uninstalls this name. Returns GJC_ERR_TIMEOUT; GJC_ERR_CANCELLED; GJC_ERR_CONFLICT if
 * an uninstall must be finished first; or GJC_ERR_STATE if the handle is installing. */
GJC_API gjc_status gjc_receipt_begin(gjc_receipt *receipt, int64_t timeout_ms, gjc_error **error);

/* Adds a file, symlink or whole tree that the caller is going to write, and the directories that are missing
 * above it. Unless `model` is NULL it is the path of something with the same content, such as the source of
 * a copy, by which what was written can be proven ours after a crash or in an upgrade. `flags` is 0,
 * GJC_RECEIPT_SHARED, GJC_RECEIPT_DIRECTORY, or GJC_RECEIPT_ADOPT with or without the last; only 0 takes a
 * model. Returns GJC_ERR_EXISTS if something is there that is not ours; GJC_ERR_NOT_FOUND for a missing model
 * or adopted path; GJC_ERR_REFUSED if the path holds the ledger, or lies in a tree that cannot stand for it;
 * GJC_ERR_STATE unless the handle is installing; or as gjc_tree_snapshot(). */
GJC_API gjc_status gjc_receipt_add(gjc_receipt *receipt, const char *path, const char *model, uint32_t flags,
                                   gjc_error **error);

/* Makes `length` bytes of `text` this receipt's block in a file that others write too, between the lines
 * "# >>> NAME >>>" and "# <<< NAME <<<". A new block goes at the end. It follows a symlink, creates a missing
 * file, and uses the file's line ends. `comment` is NULL for "#", or another start of a comment, or a start
 * and an end such as "<!-- -->". The call declares all that was added, and writes the file at once; commit
 * afterwards. It waits up to `timeout_ms` for another receipt that is changing the file. `flags` is 0 or
 * GJC_RECEIPT_FORCE, without which it returns GJC_ERR_MISMATCH for a block that was edited, and
 * GJC_ERR_EXISTS for one that is not on record. It also returns GJC_ERR_CORRUPT if the markers are not one
 * pair; GJC_ERR_UNSUPPORTED for UTF-16; GJC_ERR_REFUSED for a file with hard links; GJC_ERR_INVALID for empty
 * text; GJC_ERR_LIMIT past 1 MiB; GJC_ERR_CONFLICT if the file keeps changing; GJC_ERR_TIMEOUT; or as
 * gjc_receipt_declare(). */
GJC_API gjc_status gjc_receipt_set_block(gjc_receipt *receipt, const char *path, const char *text,
                                         size_t length, const char *comment, uint32_t flags,
                                         int64_t timeout_ms, gjc_error **error);

/* Sets the receipt's note, such as a version or the user's consent, to `length` bytes of JSON; NULL removes
 * it. The next declare or commit stores it, and it lasts until it is set again. Returns GJC_ERR_LIMIT past 1
 * MiB, or GJC_ERR_STATE unless the handle is installing. */
GJC_API gjc_status gjc_receipt_set_note(gjc_receipt *receipt, const char *json, size_t length,
                                        gjc_error **error);

/* Puts what was added on record, durably. Only then may the caller write it. Returns GJC_ERR_REFUSED for a
 * path inside a tree that cannot stand for it, GJC_ERR_LIMIT, GJC_ERR_LOCK_LOST, GJC_ERR_MAYBE_COMMITTED, or
 * GJC_ERR_STATE unless the handle is installing. */
GJC_API gjc_status gjc_receipt_declare(gjc_receipt *receipt, gjc_error **error);

/* Lets the child of the calling thread's next fork(), and all that it starts, share the install's lock. If
 * the caller dies, the lock then lasts while any of them has its descriptor. The end of the install releases
 * it for all. Returns GJC_ERR_UNSUPPORTED on Windows, or GJC_ERR_STATE unless the handle is installing.
 * Since 1.1. */
GJC_API gjc_status gjc_receipt_share_lock(gjc_receipt *receipt, gjc_error **error);

/* Hashes and syncs what is at the added paths, records it as installed and ends the install. A file that was
 * added or edited since the last install stays the user's, however it changes, unless the model has its new
 * content. After a failure the handle is still installing. Returns as gjc_receipt_declare() and
 * gjc_tree_snapshot(); GJC_ERR_STATE also if a path that was added without flags was not declared. */
GJC_API gjc_status gjc_receipt_commit(gjc_receipt *receipt, gjc_error **error);

/* Compares the disk with the stored receipt, hashing every file, and changes nothing. The report has the
 * outcomes "intact", "changed", "added", "missing", "unknown" for what could not be read, "unfinished" and
 * "shared". Returns GJC_ERR_NOT_FOUND if there is no receipt. Free *report with gjc_report_free(). */
GJC_API gjc_status gjc_receipt_verify(const gjc_receipt *receipt, gjc_report **report, gjc_error **error);

/* Removes what is still exactly as installed, then the directories that were created and are empty, and the
 * receipt last. Of a file with a block, only the block is removed, and an edited one is kept even with force.
 * What another receipt of the ledger has too, by any path, is kept. The report has the outcomes "removed",
 * "kept", "missing" and "shared", and is empty if there is no receipt. `flags` may have GJC_RECEIPT_DRY_RUN
 * and GJC_RECEIPT_FORCE. Blocks as gjc_receipt_begin(), and returns GJC_ERR_TIMEOUT, GJC_ERR_CANCELLED and
 * GJC_ERR_STATE as it does. If something cannot be removed, or remains at an unfinished path, it goes on,
 * keeps the receipt and returns GJC_ERR_INCOMPLETE with the report as the details; a dry run only reports.
 * After that, a crash or any other failure, the same call finishes the job. Free *report with
 * gjc_report_free(). */
GJC_API gjc_status gjc_receipt_uninstall(gjc_receipt *receipt, uint32_t flags, int64_t timeout_ms,
                                         gjc_report **report, gjc_error **error);

/* The stored note, or "null" if there is none. Returns GJC_ERR_NOT_FOUND if there is no receipt. Free *json
 * with gjc_string_free(). */
GJC_API gjc_status gjc_receipt_read_note(const gjc_receipt *receipt, char **json, gjc_error **error);

/* The stored receipt as {"name", "state", "note", "paths"}, where each of the paths is
 * {"path", "kind", "unfinished"}. Returns GJC_ERR_NOT_FOUND if there is none. Free *json with
 * gjc_string_free(). */
GJC_API gjc_status gjc_receipt_to_json(const gjc_receipt *receipt, char **json, gjc_error **error);

/* Lists a ledger's receipts by name; an absent ledger has none. The report has the outcomes "installed",
 * "unfinished", "uninstalling" and, with the file's path for a name, "unreadable". Free *report with
 * gjc_report_free(). */
GJC_API gjc_status gjc_receipt_list(const char *ledger, gjc_report **report, gjc_error **error);

/* Frees a handle, and abandons an install that was not committed. */
GJC_API void gjc_receipt_free(gjc_receipt *receipt);

#ifdef __cplusplus
}
#endif

#endif
