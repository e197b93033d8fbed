/* Namespaces of a test's own, for mounting, renaming the host and steering pids. They end with the test. */
#ifndef GJC_TESTS_NAMESPACES_H
#define GJC_TESTS_NAMESPACES_H

#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

#ifndef CLONE_NEWTIME
#define CLONE_NEWTIME 0x80
#endif

/* Skips the test unless a child could enter these CLONE_NEW* namespaces and mount in them. */
void need_namespaces(int flags);

/* Moves the caller, a child, into new namespaces, always with private mounts, and with a user namespace if it
 * lacks the privilege. CLONE_NEWPID and CLONE_NEWTIME apply to its children. */
void enter_namespaces(int flags);

/* `IN_CONTAINER(pid, "name") { ... }` runs the block as pid 1 of new pid, mount and host-name namespaces,
 * with its own /proc. A NULL name keeps the host's. `pid` is a child that exits as the block does; if it is
 * killed, the container dies a moment later. It skips the test where that cannot be done. */
#define IN_CONTAINER(pid, host_name) \
    for ((pid) = start_container(host_name); (pid) == 0; (pid) = (end_child(), 1))
pid_t start_container(const char *host_name);

/* Whether this is root outside any user namespace. */
bool is_the_systems_root(void);

/* Skips the test under qemu-user, whose own threads use up pids, and which has no true vfork or clone. */
void need_real_processor(void);
bool is_emulated(void);

/* Inside a container, gives the next process this pid. Gives false if the kernel cannot. */
bool steer_next_pid(pid_t pid);

#endif
