/* What the lock tests share. Unless they say otherwise, these work on LOCK. */
#ifndef GJC_TESTS_LOCKS_H
#define GJC_TESTS_LOCKS_H

#include "support/gjc_peer.h"
#include "support/test.h"

#include <gjc/lock.h>

#define DIRECTORY "d"
#define LOCK DIRECTORY "/a.lock"
#define FOREIGN_TOKEN "7-another-host-0123456789abcdef" /* unknown, and broken without force */
#define PATIENT 30000

/* A directory may show a hidden name for a moment after the last close, on FUSE and NFS. */
#define CHECK_FILES(names) EVENTUALLY(strcmp(list_directory(DIRECTORY), names) == 0)

gjc_lock *new_lock(void);
gjc_lock *held_lock(void);

/* A handle of one kind: a mode, or SLOTS(n). */
#define WRITER GJC_LOCK_MODE_KERNEL
#define READER GJC_LOCK_MODE_SHARED
#define SLOTS(count) (100 + (count))
gjc_lock *new_lock_of(uint32_t kind);
gjc_lock *held_lock_of(uint32_t kind);
pid_t start_holder_of(uint32_t kind);

/* A child that holds the lock, through libgjc or as gjc would, until it is killed. */
pid_t start_holder(void);
pid_t start_gjc_holder(void);

/* Leaves the lock of a killed holder, and gives the pid that it had. */
pid_t leave_stale_lock(void);

/* Makes DIRECTORY a large one. The second gives the private names in it. */
void make_directory_large(void);
char *leftovers(void);

/* In a container, a process's first lock lists the network adapters. This gets that done. */
void identify_machine(void);

pid_t unused_pid(void);
void write_marked(const void *content, size_t size);

/* The state and the reason, as in "held kernel_lock_held". */
char *verdict(void);

/* Checks that an acquire times out for this reason, and leaves the file as it is. */
void check_kept(const char *reason);

/* Checks that an acquire recovers at once from this pid, and that its release leaves nothing. */
void check_recovers(pid_t from);

gjc_status break_lock(uint32_t flags);
bool is_readable(int fd, int timeout_ms);

/* Waits until a process sleeps in the lock's queue. */
#define START_WAITER(pid) for ((pid) = start_waiter(); (pid) == 0; (pid) = (end_child(), 1))
pid_t start_waiter(void);

/* These skip the test off a local file system. The first also does in a container, where gjc's tokens are
 * unknown, and the second where there is no O_TMPFILE. */
void need_gjc_recovery(void);
void need_unnamed_files(void);

/* Counts under the lock from several processes, and checks that no two were ever inside. */
struct counter;
struct counter *new_counter(void);
void count_once(struct counter *counter, bool recovered);
long counted(const struct counter *counter);

#endif
