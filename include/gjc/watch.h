/* Waiting until something changes, by blocking or from an event loop.
 *
 * Each area has one call that adds its thing to a watch under a tag, such as gjc_registry_watch(). A tag is
 * any number that the caller chooses, and several things may share one. gjc_watch_next() gives the tag of a
 * thing that may have changed. The caller then reads it again, or tries its operation with a timeout of 0.
 *
 * Add first and read afterwards. Every change after the add is then reported, also in a directory that did
 * not exist yet or was replaced. Several changes may be reported as one, and a tag may be reported although
 * nothing changed. Where the system gives no notice, as on a network file system, the watch polls.
 *
 * A forked child may go on using a watch, without disturbing its parent's. There every tag is reported once,
 * and gjc_watch_fd() must be asked again.
 */
#ifndef GJC_WATCH_H
#define GJC_WATCH_H

#include <gjc/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gjc_watch gjc_watch;

/* Makes a watch with nothing in it. Free it with gjc_watch_free(). */
GJC_API gjc_status gjc_watch_new(gjc_watch **watch, gjc_error **error);

/* Lets `cancel` end gjc_watch_next() and make the watch's descriptor readable; NULL detaches it. */
GJC_API void gjc_watch_set_cancel(gjc_watch *watch, gjc_cancel *cancel);

/* Removes everything that was added under `tag`, with its changes that were not reported yet. An unknown tag
 * is ignored. */
GJC_API void gjc_watch_remove(gjc_watch *watch, int64_t tag);

/* Gives a descriptor for an event loop, the same for as long as the watch lives. Never read or close it. When
 * it is readable, call gjc_watch_next() with a timeout of 0 until that returns GJC_ERR_TIMEOUT, which the
 * first call may do. */
GJC_API gjc_status gjc_watch_fd(gjc_watch *watch, int64_t *handle, gjc_error **error);

/* Waits until a thing may have changed, and gives its tag. Tags come in the order of their first unreported
 * change, so a busy thing cannot hide another. Returns GJC_ERR_TIMEOUT or GJC_ERR_CANCELLED. No failure loses
 * a change. */
GJC_API gjc_status gjc_watch_next(gjc_watch *watch, int64_t timeout_ms, int64_t *tag, gjc_error **error);

/* Frees a watch, and closes its descriptor. */
GJC_API void gjc_watch_free(gjc_watch *watch);

#ifdef __cplusplus
}
#endif

#endif
