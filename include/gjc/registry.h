/* Gajae Code's plugin registry: reading, migrating and changing registry.json beside a running Gajae Code.
 *
 * There are two scopes, the user's and the project's. Each has a root directory that holds registry.json, its
 * lock and one directory for each plugin's bundle. gjc_registry_read() gives a snapshot, which never changes.
 * A transaction is open from gjc_registry_begin(), takes any number of changes, and is finished by
 * gjc_registry_transaction_commit(). A change that is refused leaves it open and as it was; one that fails
 * halfway, for lack of memory for example, rolls it back and finishes it. So does freeing it. In a forked
 * child it can only be freed, which leaves the parent's alone.
 *
 * Every call that reads registry.json returns GJC_ERR_CORRUPT if the file is damaged or has a shape that
 * Gajae Code refuses, GJC_ERR_UNSUPPORTED if it is of a later version or cannot be held without loss,
 * GJC_ERR_LIMIT past 64 MiB or 256 levels, and GJC_ERR_WRONG_TYPE if it is no regular file. The details of
 * bad JSON give "line" and "column". Such a file is never overwritten. A missing file is an empty registry,
 * but a symlink to a missing file is GJC_ERR_WRONG_TYPE. Every call on a transaction that is finished returns
 * GJC_ERR_STATE.
 *
 * A registry.json that is a symlink is written through. If a project's .gjc, root or registry.json is a
 * symlink that leads out of the project, a read does not save, and a call that would lock returns
 * GJC_ERR_REFUSED.
 */
#ifndef GJC_REGISTRY_H
#define GJC_REGISTRY_H

#include <gjc/base.h>
#include <gjc/lock.h>
#include <gjc/watch.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_registry gjc_registry;
typedef struct gjc_registry_options gjc_registry_options;
typedef struct gjc_registry_transaction gjc_registry_transaction;

#define GJC_REGISTRY_USER 1    /* <agent directory>/gjc-plugins */
#define GJC_REGISTRY_PROJECT 2 /* <project>/.gjc/gjc-plugins */
#define GJC_REGISTRY_BOTH 3    /* for reading only */

#define GJC_REGISTRY_MIGRATING 0 /* the effective registry, which is also saved if it differs */
#define GJC_REGISTRY_EFFECTIVE 1 /* the file, with the bundles on disk discovered and checked */
#define GJC_REGISTRY_RAW 2       /* the file alone */

#define GJC_REGISTRY_ONE_LOCK 1 /* take only the scope's own lock */

/* Makes options with the defaults, which come from the environment and the working directory as in Gajae
 * Code. Free them with gjc_registry_options_free(); no handle needs them after the call that made it. */
GJC_API gjc_status gjc_registry_options_new(gjc_registry_options **options, gjc_error **error);

/* Sets the project's directory. A relative path is resolved now, and an empty one is GJC_ERR_INVALID. NULL
 * means the working directory of each later call. */
GJC_API gjc_status gjc_registry_options_set_project(gjc_registry_options *options, const char *directory,
                                                    gjc_error **error);

/* Sets Gajae Code's agent directory in the same way. NULL means GJC_CODING_AGENT_DIR or, failing that,
 * ~/.gjc/agent. As in Gajae Code, a variable is ignored if the project's .env files could have set it. */
GJC_API gjc_status gjc_registry_options_set_agent_directory(gjc_registry_options *options,
                                                            const char *directory, gjc_error **error);

/* Lets `cancel` end the wait for a lock; NULL detaches it. */
GJC_API void gjc_registry_options_set_cancel(gjc_registry_options *options, gjc_cancel *cancel);

/* Frees options. */
GJC_API void gjc_registry_options_free(gjc_registry_options *options);

/* The absolute path of a scope's root, which need not exist. Free *root with gjc_string_free(). Returns
 * GJC_ERR_NOT_FOUND for the user's scope if there is no home directory. */
GJC_API gjc_status gjc_registry_root(const gjc_registry_options *options, int32_t scope, char **root,
                                     gjc_error **error);

/* Reads one scope or both, the user's entries first and each scope's in Gajae Code's order. `mode` is
 * GJC_REGISTRY_MIGRATING, GJC_REGISTRY_EFFECTIVE or GJC_REGISTRY_RAW, and only the first ever writes. None
 * waits: a migrating read that cannot lock or write still succeeds, and gjc_registry_unsaved() says why. Free
 * *registry with gjc_registry_free(). Returns GJC_ERR_NOT_FOUND if the options or GJC_CODING_AGENT_DIR name
 * the project or agent directory of a scope that is read, and it does not exist. A root that has moved is not
 * saved. */
GJC_API gjc_status gjc_registry_read(const gjc_registry_options *options, int32_t scope, int32_t mode,
                                     gjc_registry **registry, gjc_error **error);

/* Adds the registry.json of one scope or both to a watch. `tag` is reported when the file is created,
 * changed or removed, by libgjc, Gajae Code or an editor. Files inside a bundle are not watched. The root
 * need not exist yet. Returns GJC_ERR_NOT_FOUND as gjc_registry_read() does. */
GJC_API gjc_status gjc_registry_watch(const gjc_registry_options *options, int32_t scope, gjc_watch *watch,
                                      int64_t tag, gjc_error **error);

/* Why the snapshot differs from what registry.json holds, as a sentence, or NULL if it does not. */
GJC_API const char *gjc_registry_unsaved(const gjc_registry *registry);

/* The bundles that the read left for Gajae Code to compile, each with the outcome "deferred" and the reason.
 * It is lent for as long as the snapshot lives. */
GJC_API const gjc_report *gjc_registry_deferred(const gjc_registry *registry);

/* How many entries there are. */
GJC_API size_t gjc_registry_count(const gjc_registry *registry);

/* An entry's name. One name may be in both scopes. */
GJC_API const char *gjc_registry_name(const gjc_registry *registry, size_t index);

/* An entry's version, or NULL if it has none. */
GJC_API const char *gjc_registry_version(const gjc_registry *registry, size_t index);

/* GJC_REGISTRY_USER or GJC_REGISTRY_PROJECT. */
GJC_API int32_t gjc_registry_scope(const gjc_registry *registry, size_t index);

/* 1 if the entry is enabled, else 0. */
GJC_API int32_t gjc_registry_is_enabled(const gjc_registry *registry, size_t index);

/* The directory of the entry's bundle. */
GJC_API const char *gjc_registry_directory(const gjc_registry *registry, size_t index);

/* Gajae Code's code for why the entry's migration failed, such as "hash_mismatch", or NULL if it did not. */
GJC_API const char *gjc_registry_failure_code(const gjc_registry *registry, size_t index);

/* The sentence that goes with that code, or NULL. */
GJC_API const char *gjc_registry_failure_message(const gjc_registry *registry, size_t index);

/* Gajae Code's fingerprint of an entry's name, manifest and files, as 64 hex digits. Free *fingerprint with
 * gjc_string_free(). Returns GJC_ERR_CORRUPT if the entry's list of files is malformed. */
GJC_API gjc_status gjc_registry_fingerprint(const gjc_registry *registry, size_t index, char **fingerprint,
                                            gjc_error **error);

/* Hashes the files that an entry records, and reports each as "intact", "changed", "missing" or "unreadable".
 * An entry that records none is checked by its manifest alone. In a root that was moved or copied, they are
 * the files of that root. A difference is no failure of the call. Free *report with gjc_report_free().
 * Returns GJC_ERR_CORRUPT if the entry's list of files is malformed. */
GJC_API gjc_status gjc_registry_verify(const gjc_registry *registry, size_t index, gjc_report **report,
                                       gjc_error **error);

/* The snapshot as {"plugins", "saved", "unsaved"?, "deferred", "reasons"}, where "plugins" has the entries as
 * in the file. Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_registry_to_json(const gjc_registry *registry, char **json, gjc_error **error);

/* Frees what gjc_registry_read() gave. */
GJC_API void gjc_registry_free(gjc_registry *registry);

/* Compiles the bundle in `directory` from its gajae-plugin.json, and only reads. Gives {"name", "version",
 * "root", "manifestPath", "manifestHash", "surfaces", "files"}. Where only Gajae Code can compile it exactly,
 * the last two are left out and "deferred" says why. Free *json with gjc_string_free(). Returns
 * GJC_ERR_REFUSED, with Gajae Code's code, for a bundle that Gajae Code refuses, and GJC_ERR_UNSUPPORTED or
 * GJC_ERR_LIMIT for one that this library cannot read at all. */
GJC_API gjc_status gjc_registry_compile(const char *directory, char **json, gjc_error **error);

/* Locks one scope, creating its root, and reads its file afresh. It first undoes or finishes what a dead
 * transaction left. Collisions span both scopes, so a project's transaction also takes the user's lock, as
 * Gajae Code's installer does; with the flag GJC_REGISTRY_ONE_LOCK that is put off until a bundle is added,
 * and then tried only once. Blocks for up to `timeout_ms`. Free *transaction with
 * gjc_registry_transaction_free(). Returns GJC_ERR_TIMEOUT, with Gajae Code's code "install_conflict", or
 * GJC_ERR_CANCELLED. */
GJC_API gjc_status gjc_registry_begin(const gjc_registry_options *options, int32_t scope, uint32_t flags,
                                      int64_t timeout_ms, gjc_registry_transaction **transaction,
                                      gjc_error **error);

/* Makes an idle handle for a scope's lock, for an event loop to acquire. Free it with gjc_lock_free(). */
GJC_API gjc_status gjc_registry_open_lock(const gjc_registry_options *options, int32_t scope, gjc_lock **lock,
                                          gjc_error **error);

/* As gjc_registry_begin() with GJC_REGISTRY_ONE_LOCK, under the scope's lock, which the caller holds. It
 * never waits. On success the transaction owns the handle, and releases and frees it; on failure it is still
 * the caller's. Returns GJC_ERR_STATE or GJC_ERR_LOCK_LOST unless the lock is held, and GJC_ERR_INVALID if it
 * is another lock. */
GJC_API gjc_status gjc_registry_begin_with_lock(const gjc_registry_options *options, int32_t scope,
                                                gjc_lock *lock, gjc_registry_transaction **transaction,
                                                gjc_error **error);

/* A snapshot of the scope's entries with the changes so far. Free *registry with gjc_registry_free(). */
GJC_API gjc_status gjc_registry_transaction_read(const gjc_registry_transaction *transaction,
                                                 gjc_registry **registry, gjc_error **error);

/* Registers the bundle in `directory`. One that lies directly in the root stays there; of any other, the
 * files that its manifest declares are copied, and appear at the commit. Returns as gjc_registry_compile();
 * GJC_ERR_REFUSED for an MCP server that Gajae Code's installer forbids; GJC_ERR_UNSUPPORTED for a subskill
 * whose binding cannot be read; GJC_ERR_EXISTS if its name or its place in the root is taken;
 * GJC_ERR_CONFLICT, with a code such as "duplicate_tool", if it collides with another plugin of either scope;
 * GJC_ERR_TIMEOUT if the user's lock had to be tried and is busy; and GJC_ERR_LOCK_LOST. */
GJC_API gjc_status gjc_registry_transaction_add(gjc_registry_transaction *transaction, const char *directory,
                                                gjc_error **error);

/* As gjc_registry_transaction_add(), in place of the plugin of the same name, whose files go as in
 * gjc_registry_transaction_remove(). What was disabled stays so. Returns GJC_ERR_NOT_FOUND if there is no
 * such plugin. */
GJC_API gjc_status gjc_registry_transaction_replace(gjc_registry_transaction *transaction,
                                                    const char *directory, gjc_error **error);

/* Unregisters a plugin. The commit deletes those of its files that are still as recorded, and moves the rest
 * beneath <root>/.kept, where they are no plugin. Nothing outside the root is touched. Returns
 * GJC_ERR_NOT_FOUND, with Gajae Code's code "not_installed". */
GJC_API gjc_status gjc_registry_transaction_remove(gjc_registry_transaction *transaction, const char *name,
                                                   gjc_error **error);

/* Enables a plugin or, unless `surface` is NULL, the one surface of it that has this id, such as
 * "tool:depth". Returns GJC_ERR_NOT_FOUND, and GJC_ERR_REFUSED if Gajae Code has quarantined it. */
GJC_API gjc_status gjc_registry_transaction_enable(gjc_registry_transaction *transaction, const char *name,
                                                   const char *surface, gjc_error **error);

/* Disables a plugin, or one surface of it. Like replacing, removing and enabling, it acts on every bundle of
 * that name, registered or not. Returns GJC_ERR_NOT_FOUND. */
GJC_API gjc_status gjc_registry_transaction_disable(gjc_registry_transaction *transaction, const char *name,
                                                    const char *surface, gjc_error **error);

/* Stores an entry, given as `length` bytes of JSON, in place of any of its name: for a host that installs
 * files by itself. Only its shape is checked. Returns GJC_ERR_INVALID for one that would make Gajae Code
 * refuse the registry, and GJC_ERR_UNSUPPORTED or GJC_ERR_LIMIT for JSON that could not be read back. */
GJC_API gjc_status gjc_registry_transaction_put(gjc_registry_transaction *transaction, const char *json,
                                                size_t length, gjc_error **error);

/* Makes all of the changes durable, or none, and releases the locks. With no change it writes nothing. The
 * transaction is finished, whatever is returned. `report` may be NULL; it gets the bundles that were "added",
 * or added but "deferred" for Gajae Code to compile, and the files that were "removed", "kept" or "missing"
 * already. Free it with gjc_report_free(). Returns GJC_ERR_LOCK_LOST; GJC_ERR_CONFLICT if the file was
 * changed without the lock; GJC_ERR_EXISTS if a bundle's place was taken meanwhile; GJC_ERR_LIMIT;
 * GJC_ERR_MAYBE_COMMITTED; and GJC_ERR_INCOMPLETE if the changes are made but old files remain, which the
 * next transaction clears. Its details are {"remaining", "cause"}: the directories that are left, and the
 * name of the status that stopped their removal. */
GJC_API gjc_status gjc_registry_transaction_commit(gjc_registry_transaction *transaction, gjc_report **report,
                                                   gjc_error **error);

/* Rolls the transaction back if it is open, and frees it. */
GJC_API void gjc_registry_transaction_free(gjc_registry_transaction *transaction);

#ifdef __cplusplus
}
#endif

#endif
