#include "os/fork.h"

#include "os/fs.h"
#include "os/seam.h"
#include "os/system.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

/* POSIX leaves descriptors 0 to 9 to shell scripts, which redirect them without asking what is there. */
#define SCRIPT_DESCRIPTORS 10

/* Opening and closing share the gate, so they do not wait for each other; fork takes it alone. */
static pthread_rwlock_t fork_gate = PTHREAD_RWLOCK_INITIALIZER;
/* A fork holds this while it waits for the gate. Readers come first there, and would keep it out for ever. */
static pthread_mutex_t turnstile = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t global_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_once_t registration = PTHREAD_ONCE_INIT;
static int registration_error;
static gjc_os_private_fd *open_files;
static uint32_t fork_depth;

/* errno's address is unique to a thread, and stays the same in the child that the thread forks. */
static const void *this_thread(void)
{
    return &errno;
}

static void forget(gjc_os_private_fd *file)
{
    if (file->previous)
        file->previous->next = file->next;
    else
        open_files = file->next;
    if (file->next)
        file->next->previous = file->previous;
    *file = (gjc_os_private_fd){.fd = -1};
}

static void before_fork(void)
{
    pthread_mutex_lock(&turnstile);
    pthread_rwlock_wrlock(&fork_gate);
    pthread_mutex_lock(&global_mutex);
}

static void in_parent(void)
{
    for (gjc_os_private_fd *file = open_files; file; file = file->next)
        if (file->heir_thread == this_thread())
            file->heir_thread = NULL;
    pthread_mutex_unlock(&global_mutex);
    pthread_rwlock_unlock(&fork_gate);
    pthread_mutex_unlock(&turnstile);
}

static void in_child(void)
{
    for (gjc_os_private_fd *file = open_files, *next; file; file = next) {
        next = file->next;
        if (file->heir_thread == this_thread()) {
            file->heir_thread = NULL;
        } else {
            close(file->fd);
            forget(file);
        }
    }
    fork_depth++;
    pthread_mutex_unlock(&global_mutex);
    /* A write lock remembers its owner's thread id, which the child does not share. */
    pthread_rwlock_init(&fork_gate, NULL);
    pthread_mutex_unlock(&turnstile);
}

static void register_handlers(void)
{
    registration_error = pthread_atfork(before_fork, in_parent, in_child);
}

static int enter_gate(void)
{
    pthread_once(&registration, register_handlers);
    if (registration_error)
        return -registration_error;
    pthread_mutex_lock(&turnstile);
    pthread_mutex_unlock(&turnstile);
    return -pthread_rwlock_rdlock(&fork_gate);
}

static int remember_and_leave_gate(gjc_os_private_fd *file, int fd)
{
    if (fd >= 0) {
        pthread_mutex_lock(&global_mutex);
        *file = (gjc_os_private_fd){.is_open = true, .fd = fd, .next = open_files};
        if (open_files)
            open_files->previous = file;
        open_files = file;
        pthread_mutex_unlock(&global_mutex);
    }
    pthread_rwlock_unlock(&fork_gate);
    return fd;
}

int gjc_os_private_open(gjc_os_private_fd *file, int directory, const char *path, unsigned flags,
                        uint32_t mode)
{
    const int entered = enter_gate();
    return entered < 0 ? entered : remember_and_leave_gate(file, gjc_os_open(directory, path, flags, mode));
}

int gjc_os_private_make(gjc_os_private_fd *file, int (*make)(void))
{
    const int entered = enter_gate();
    return entered < 0 ? entered : remember_and_leave_gate(file, make());
}

void gjc_os_private_bequeath(gjc_os_private_fd *file)
{
    pthread_mutex_lock(&global_mutex);
    file->heir_thread = this_thread();
    pthread_mutex_unlock(&global_mutex);
}

int gjc_os_private_keep_across_exec(gjc_os_private_fd *file)
{
    int moved = enter_gate();
    if (moved < 0)
        return moved;
    GJC_OS_CALL(moved, "duplicate", NULL, fcntl(file->fd, F_DUPFD_CLOEXEC, SCRIPT_DESCRIPTORS));
    if (moved >= 0) {
        gjc_os_close(file->fd);
        file->fd = moved;
    }
    pthread_rwlock_unlock(&fork_gate);
    /* EINVAL: the limit on descriptors allows no such number. */
    return moved < 0 && moved != -EINVAL ? moved : gjc_os_keep_across_exec(file->fd);
}

void gjc_os_private_close(gjc_os_private_fd *file)
{
    if (!file->is_open)
        return;
    (void)enter_gate();
    gjc_os_close(file->fd);
    pthread_mutex_lock(&global_mutex);
    forget(file);
    pthread_mutex_unlock(&global_mutex);
    pthread_rwlock_unlock(&fork_gate);
}

uint64_t gjc_os_fork_epoch(void)
{
    pthread_once(&registration, register_handlers);
    /* The depth tells a child with its parent's pid, in a new namespace. The pid tells a bare clone(). */
    return (uint64_t)fork_depth << 32 | (uint32_t)gjc_os_pid();
}

void gjc_os_global_lock(void)
{
    pthread_once(&registration, register_handlers);
    pthread_mutex_lock(&global_mutex);
}

void gjc_os_global_unlock(void)
{
    pthread_mutex_unlock(&global_mutex);
}
