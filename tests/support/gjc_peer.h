/* A peer that follows gjc's lock protocol with plain system calls and no code of the library: no kernel lock,
 * a poll, and eviction on ESRCH of a file with one link. */
#ifndef GJC_TESTS_GJC_PEER_H
#define GJC_TESTS_GJC_PEER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A new token, as gjc would write it for this pid on this host. */
char *peer_token(pid_t pid);

/* Gives the token that holds the lock, or NULL after the timeout. It polls faster than gjc, to race harder.
 */
char *peer_acquire(const char *path, int64_t timeout_ms);

/* The same without eviction, which in gjc can rob a live holder when it races with another evictor. */
char *peer_acquire_patiently(const char *path, int64_t timeout_ms);

/* Gives whether the lock was still the token's. */
bool peer_release(const char *path, const char *token);

#endif
