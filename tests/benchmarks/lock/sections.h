#ifndef GJC_BENCH_LOCK_SECTIONS_H
#define GJC_BENCH_LOCK_SECTIONS_H

#include "support/bench.h"

#include <gjc/lock.h>

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/wait.h>

#define TARGET(ratio) (has_targets ? (ratio) : 0)

extern char *lock_path;
extern bool has_targets;

gjc_lock *open_lock(void);
void *shared(size_t size);
void reap(pid_t child);
double time_liblockfile(void);

void time_uncontended(void);
void time_waking(void);
void time_idle_waiter(void);
void time_contended(void);
void time_kernel_mode(void);
void time_many_waiters(void);

#endif
