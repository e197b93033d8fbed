/* Committing a registry together with the bundles that come and go.
 *
 * Everything on its way lies in <root>/.transaction, where gjc does not look: copies in "new-N", and what has
 * left the root in "old-N". A commit writes the next registry.json there, then journal.json, which lists the
 * moves; then it makes the moves, and renames that registry into place. So if it is still there, nothing was
 * committed and the moves are undone; if it is not, what is left is disposed of. gjc may have run since the
 * crash, so a move is undone only if the present registry agrees.
 *
 * A registry.json that is a symlink is not renamed over. The commit replaces the link's target, and then
 * deletes the next registry. The journal then says "linked": the commit has also happened if both hold the
 * same entries.
 */
#ifndef GJC_REGISTRY_JOURNAL_H
#define GJC_REGISTRY_JOURNAL_H

#include "registry/document.h"

/* Both maps go from a directory's name in the root to {"slot", "files", "sources"?}. The last is what the
 * stored entries for that directory had as "source", which tells one installation from the next. */
typedef struct gjc_journal {
    const gjc_plugin_root *root;
    char *path;
    json_t *arriving;
    json_t *leaving;
    bool is_linked;
    unsigned slots; /* how many have been named */
} gjc_journal;

#define GJC_AUTO_JOURNAL __attribute__((cleanup(gjc_journal_clear))) gjc_journal

/* These two touch no file. */
gjc_status gjc_journal_start(gjc_journal *journal, const gjc_plugin_root *root, gjc_error **error);
void gjc_journal_clear(gjc_journal *journal);

/* The rest, but for the last, need the lock. This makes an empty directory to copy a bundle into. */
gjc_status gjc_journal_new_slot(gjc_journal *journal, char **path, gjc_error **error);

gjc_status gjc_journal_arrive(gjc_journal *journal, const char *name, const char *slot_path, json_t *files,
                              gjc_error **error);

/* Where the copy waits that will arrive under that name. Leaves *path NULL if there is none. */
gjc_status gjc_journal_find_copy(const gjc_journal *journal, const char *name, char **path,
                                 gjc_error **error);

/* `entry` is NULL for a directory that has none, of which nothing is then deleted. */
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
