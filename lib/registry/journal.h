/* Committing a registry together with the bundles that it adds and removes.
 *
 * The work directory is <root>/.transaction, which gjc ignores. It holds new copies as "new-N", and bundles
 * taken out of the root as "old-N". A commit:
 *   1. writes the next registry.json there, and then journal.json, which lists the moves;
 *   2. makes the moves;
 *   3. renames the next registry into place.
 * If recovery finds the next registry still there, nothing was committed, and it undoes the moves. Otherwise
 * it deletes the old bundles. gjc may have run since the crash, so a move is undone only if the current
 * registry still agrees.
 *
 * If registry.json is a symlink, step 3 replaces its target and then deletes the next registry. The journal
 * then says "linked", and the commit has also happened if both files hold the same entries.
 *
 * A sandbox may forbid renames between directories. The slots are then in the root itself, as
 * ".transaction-new-<digits>" and ".transaction-old-<digits>", and step 3 is done as for a symlink.
 */
#ifndef GJC_REGISTRY_JOURNAL_H
#define GJC_REGISTRY_JOURNAL_H

#include "registry/document.h"

/* Both maps go from a directory's name in the root to {"slot", "files", "sources"?}. A slot is a name in the
 * work directory or, if it starts with a dot, in the root. "sources" has the "source" of each stored entry
 * for that directory, which tells one installation from the next. */
typedef struct gjc_journal {
    const gjc_plugin_root *root;
    char *path;
    json_t *arriving;
    json_t *leaving;
    bool is_linked;
    bool has_slots_in_root;
    unsigned slots; /* the number for the next slot's name */
} gjc_journal;

#define GJC_AUTO_JOURNAL __attribute__((cleanup(gjc_journal_clear))) gjc_journal

/* These two touch no file. */
gjc_status gjc_journal_start(gjc_journal *journal, const gjc_plugin_root *root, gjc_error **error);
void gjc_journal_clear(gjc_journal *journal);

/* Makes an empty directory to copy a bundle into. From here on, all but gjc_journal_peek() need the lock. */
gjc_status gjc_journal_new_slot(gjc_journal *journal, char **path, gjc_error **error);

gjc_status gjc_journal_arrive(gjc_journal *journal, const char *name, const char *copy, json_t *files,
                              gjc_error **error);

/* Finds the copy that will be moved to that name. Leaves *path NULL if there is none. */
gjc_status gjc_journal_find_copy(const gjc_journal *journal, const char *name, char **path,
                                 gjc_error **error);

/* `entry` is NULL for an unregistered directory, whose files are then all kept. */
gjc_status gjc_journal_leave(gjc_journal *journal, const char *name, const json_t *entry, gjc_error **error);

/* `stored` are the entries that the file has now. After any failure but GJC_ERR_MAYBE_COMMITTED and
 * GJC_ERR_INCOMPLETE, recovery restores the old state. */
gjc_status gjc_journal_commit(gjc_journal *journal, const json_t *stored, const gjc_document *document,
                              const gjc_lock *lock, gjc_report *report, gjc_error **error);

/* Undoes or finishes whatever a transaction has left. `plugins` are the entries that the file has now. */
gjc_status gjc_journal_recover(const gjc_plugin_root *root, const json_t *plugins, gjc_error **error);

/* Sets *moving to an object whose keys are the directories of an unfinished commit, if there is one. */
gjc_status gjc_journal_peek(const gjc_plugin_root *root, json_t **moving, gjc_error **error);

#endif
