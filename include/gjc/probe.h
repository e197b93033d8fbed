/* A cache of facts about executables, such as what `tool --version` says, that notices any change to one.
 *
 * Call gjc_probe_lookup(). After a miss, run the probe yourself and give its result to gjc_probe_store(),
 * which files it under the executable as the lookup found it. No call takes a lock or waits for another
 * process; of two that store at once, the last wins.
 */
#ifndef GJC_PROBE_H
#define GJC_PROBE_H

#include <gjc/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_probe gjc_probe;

#define GJC_PROBE_MISS 0    /* nothing is remembered; gjc_probe_reason() says why */
#define GJC_PROBE_SUCCESS 1 /* the probe succeeded */
#define GJC_PROBE_FAILURE 2 /* the probe failed */

/* Makes a handle for the facts that one `version` of one `prober` keeps in `directory`, and touches no file.
 * Both are any text of up to 4,096 bytes, else GJC_ERR_LIMIT. With a NULL or empty version every lookup
 * misses and nothing is stored. Free it with gjc_probe_free(). */
GJC_API gjc_status gjc_probe_open(const char *directory, const char *prober, const char *version,
                                  gjc_probe **probe, gjc_error **error);

/* Sets how long a success and a failure last: by default 6 hours and 5 minutes. 0 is not at all, and -1 for
 * as long as the executable is unchanged. An entry lasts for the shorter of its writer's and its reader's
 * lifetime. */
GJC_API gjc_status gjc_probe_set_lifetimes(gjc_probe *probe, int64_t success_ms, int64_t failure_ms,
                                           gjc_error **error);

/* Sets *state to a GJC_PROBE_ value for the file that the path `executable` leads to. A damaged or unreadable
 * cache is a miss. If the file has just been changed, it blocks for up to 50 ms, until a further change
 * would get another timestamp. Returns GJC_ERR_NOT_FOUND, GJC_ERR_WRONG_TYPE unless it is a regular file, or
 * GJC_ERR_CONFLICT if it keeps changing. */
GJC_API gjc_status gjc_probe_lookup(gjc_probe *probe, const char *executable, int32_t *state,
                                    gjc_error **error);

/* The JSON that the last lookup found, or that was given to a store since, even one that could not keep it;
 * else NULL. It is lent until the handle's next lookup or store. */
GJC_API const char *gjc_probe_fact(const gjc_probe *probe);

/* Why the last lookup missed, as a static code such as "changed" or "expired"; else NULL. */
GJC_API const char *gjc_probe_reason(const gjc_probe *probe);

/* A descriptor of the very file that the last lookup found, for fexecve(3); else -1. It is close-on-exec,
 * cannot be read, and is lent until the handle's next lookup. */
GJC_API int32_t gjc_probe_fd(const gjc_probe *probe);

/* Remembers `length` bytes of JSON about the executable of the last lookup. `state` is GJC_PROBE_SUCCESS or
 * GJC_PROBE_FAILURE. It creates the directory if need be. Returns GJC_ERR_MISMATCH if the executable has
 * changed since the lookup, so that the fact may be about another; GJC_ERR_UNCERTAIN if a change to it could
 * not be noticed; GJC_ERR_LIMIT past 1 MiB; or GJC_ERR_STATE unless the last lookup succeeded. Whatever else
 * it returns only means that the next lookup may miss. */
GJC_API gjc_status gjc_probe_store(gjc_probe *probe, int32_t state, const char *json, size_t length,
                                   gjc_error **error);

/* Frees a handle. */
GJC_API void gjc_probe_free(gjc_probe *probe);

#ifdef __cplusplus
}
#endif

#endif
