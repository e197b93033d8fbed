/* A second writer of the index, which follows gjc's locking protocol with plain system calls. */
#ifndef GJC_TESTS_SESSIONS_PEER_H
#define GJC_TESTS_SESSIONS_PEER_H

#include "index.h"

#define INDEX_DIRECTORY "agent/sdk/sessions"
#define INDEX_LOCK LOG ".lock"
#define REMOVING INDEX_LOCK ".removing"

/* The `info` of a lock that this process holds, as gjc writes it. */
char *peer_info(pid_t pid);

/* Waits for the lock, and takes it from a holder whose pid is gone. */
void peer_lock(void);
void peer_unlock(void);

/* Under the lock: checks the whole log as gjc does, and gives the last sequence number. */
long peer_check(void);

/* Under the lock: moves the log's events to the snapshot. */
void peer_rotate(void);

#endif
