/* Every private descriptor is on a list, from before its open until after its close, and a forked child
 * closes those on the list. An open or close can stall, or be interrupted by a signal handler that forks, so
 * a fork cannot simply wait for it:
 *
 * - A fork overtakes an open that does not finish soon. The child may then have a copy whose number nobody
 *   knows, so the opener discards that descriptor, before it carries any lock, and opens another.
 * - During a close, the number may already belong to someone else. The descriptor is tagged first, and the
 *   child closes the number only if it finds the tag. */
#include "os/fork.h"

#include "os/fs.h"
#include "os/posix/descriptors.h"
#include "os/posix/seam.h"
#include "os/system.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

/* POSIX leaves descriptors 0 to 9 to shell scripts, which redirect them without asking what is there. */
#define SCRIPT_DESCRIPTORS 10

#define PAUSE_NS 50000
#define FIRST_PAUSES 1000 /* about a tenth of a second */
#define MOST_PAUSES (64 * FIRST_PAUSES)

enum state {
    UNLISTED,
    OPENING,
    OVERTAKEN,
    OPEN,
    CLOSING,
    LEFT_TO_PARENT,
};

/* The global lock. Unlike a mutex, it tells a signal handler at every instruction whether its thread has it.
 */
static _Atomic(const void *) lock_holder;
static gjc_os_private_fd *files;
static volatile sig_atomic_t has_files_of_parent;
static bool fork_interrupted_holder;
static sigset_t mask_before_fork;

static pthread_once_t registration = PTHREAD_ONCE_INIT;
static int registration_error;
static uint32_t fork_depth;

/* Our pid, in a page that the kernel clears for every child; or NULL. */
static _Atomic uint32_t *cached_pid;

/* errno's address is unique to a thread, and stays the same in the child that the thread forks. */
static const void *this_thread(void)
{
    return &errno;
}

static void pause_briefly(void)
{
    const int saved = errno;
    GJC_POSIX_DEFER_CANCELLATION();
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    errno = saved;
}

static void take_lock(void)
{
    const void *nobody = NULL;
    for (unsigned tries = 1; !atomic_compare_exchange_weak(&lock_holder, &nobody, this_thread()); tries++) {
        nobody = NULL;
        if (tries > 100)
            pause_briefly();
    }
}

/* A signal handler may walk the list forwards between any two stores of these two functions. */
static void enlist(gjc_os_private_fd *file, gjc_os_private_fd content)
{
    *file = content;
    file->next = files;
    if (files)
        files->previous = file;
    atomic_signal_fence(memory_order_seq_cst);
    files = file;
}

static void unlist(gjc_os_private_fd *file)
{
    if (file->state == UNLISTED)
        return;
    *(file->previous ? &file->previous->next : &files) = file->next;
    if (file->next)
        file->next->previous = file->previous;
    atomic_signal_fence(memory_order_seq_cst);
    *file = (gjc_os_private_fd){.fd = -1};
}

void gjc_os_global_unlock(void)
{
    /* A child's list is changed here, since its fork may have interrupted another change. */
    for (gjc_os_private_fd *file = has_files_of_parent ? files : NULL, *next; file; file = next) {
        next = file->next;
        if (file->state == LEFT_TO_PARENT)
            unlist(file);
    }
    has_files_of_parent = false;
    atomic_store_explicit(&lock_holder, NULL, memory_order_release);
}

static void before_fork(void)
{
    const sigset_t mask = gjc_posix_block_signals();
    const bool is_holder = lock_holder == this_thread();
    if (!is_holder)
        take_lock();
    fork_interrupted_holder = is_holder;
    mask_before_fork = mask;

    int pauses = 0;
    for (gjc_os_private_fd *file = files; file; file = file->next) {
        for (; file->state == OPENING && file->opening_thread != this_thread() && pauses < file->most_pauses;
             pauses++)
            pause_briefly();
        atomic_compare_exchange_strong(&file->state, &(int){OPENING}, OVERTAKEN);
    }
}

static void after_fork(void)
{
    for (gjc_os_private_fd *file = files; file; file = file->next)
        if (file->passing_thread == this_thread())
            file->passing_thread = NULL;
    const sigset_t mask = mask_before_fork;
    if (!fork_interrupted_holder)
        gjc_os_global_unlock();
    gjc_posix_restore_signals(&mask);
}

static void in_child(void)
{
    const int saved = errno;
    for (gjc_os_private_fd *file = files; file; file = file->next) {
        const int state = file->state;
        if (state == OPEN && file->passing_thread == this_thread())
            continue;
        if (state == OPEN || (state == CLOSING && gjc_posix_is_tagged(file->fd)))
            gjc_posix_close(file->fd);
        /* An open that a signal handler interrupted goes on in the child too. */
        if (state == OVERTAKEN && file->opening_thread == this_thread())
            continue;
        file->is_open = false;
        file->fd = -1;
        file->state = LEFT_TO_PARENT;
    }
    has_files_of_parent = true;
    fork_depth++;
    if (cached_pid)
        *cached_pid = 0;
    after_fork();
    errno = saved;
}

static void register_handlers(void)
{
    cached_pid = gjc_posix_new_uninherited_word();
    GJC_POSIX_BLOCK_SIGNALS();
    registration_error = pthread_atfork(before_fork, after_fork, in_child);
}

/* A fork that is under way runs no handler that is registered later, so the first call would be too late. */
__attribute__((constructor(101))) static void register_on_load(void)
{
    pthread_once(&registration, register_handlers);
}

void gjc_os_global_lock(void)
{
    pthread_once(&registration, register_handlers);
    take_lock();
}

struct request {
    int (*make)(void); /* or NULL, to open the path */
    int directory;
    const char *path;
    unsigned flags;
    uint32_t mode;
    int *reader; /* to make a pipe instead */
};

/* Frees the name for the next try, unless it has come to mean another file. */
static int undo_create(const struct request *request, int fd)
{
    gjc_os_stat made;
    gjc_os_stat named;
    int result = gjc_os_stat_fd(fd, &made);
    if (result == 0)
        result = gjc_os_stat_link(request->directory, request->path, &named);
    if (result == 0 && gjc_os_same_file(&made, &named))
        result = gjc_os_unlink(request->directory, request->path);
    return result == -ENOENT ? 0 : result;
}

/* Gives the writing end. The reader of an earlier try is closed. */
static int open_pipe(int *reader)
{
    int ends[2] = {-1, -1};
    gjc_os_close(*reader);
    const int result = gjc_posix_pipe(ends);
    *reader = result < 0 ? -1 : gjc_os_above_stdio(ends[0]);
    if (result < 0 || *reader >= 0)
        return result < 0 ? result : gjc_os_above_stdio(ends[1]);
    gjc_os_close(ends[1]);
    return *reader;
}

static int open_listed(gjc_os_private_fd *file, const struct request *request)
{
    pthread_once(&registration, register_handlers);
    if (registration_error)
        return -registration_error;
    /* The wait grows, or frequent forks could overtake a slow open every time. */
    for (int most_pauses = FIRST_PAUSES;; most_pauses *= most_pauses < MOST_PAUSES ? 2 : 1) {
        take_lock();
        enlist(file,
               (gjc_os_private_fd){
                   .fd = -1, .state = OPENING, .most_pauses = most_pauses, .opening_thread = this_thread()});
        gjc_os_global_unlock();
        const int fd = request->reader ? open_pipe(request->reader)
                       : request->make
                           ? gjc_os_above_stdio(request->make())
                           : gjc_os_open(request->directory, request->path, request->flags, request->mode);
        file->fd = fd;
        file->is_open = fd >= 0;
        /* This takes no lock, since a fork holds it while it waits for us. */
        if (atomic_compare_exchange_strong(&file->state, &(int){OPENING}, fd >= 0 ? OPEN : OVERTAKEN) &&
            fd >= 0)
            return fd;
        take_lock();
        unlist(file);
        gjc_os_global_unlock();
        const int result = fd >= 0 && (request->flags & GJC_OS_CREATE) ? undo_create(request, fd) : fd;
        gjc_os_close(fd);
        if (result < 0)
            return result;
    }
}

gjc_os_result gjc_os_private_open(gjc_os_private_fd *file, gjc_os_handle directory, const char *path,
                                  unsigned flags, uint32_t mode)
{
    return open_listed(file, &(struct request){NULL, directory, path, flags, mode, NULL});
}

gjc_os_result gjc_os_private_make(gjc_os_private_fd *file, int (*make)(void))
{
    return open_listed(file, &(struct request){.make = make});
}

gjc_os_result gjc_os_private_pipe(gjc_os_private_fd *writer, int *reader)
{
    int made = -1;
    const int result = open_listed(writer, &(struct request){.reader = &made});
    if (result < 0)
        gjc_os_close(made);
    *reader = result < 0 ? -1 : made;
    return result;
}

void gjc_os_private_pass_to_child(gjc_os_private_fd *file)
{
    take_lock();
    file->passing_thread = this_thread();
    gjc_os_global_unlock();
}

gjc_os_result gjc_os_private_keep_across_exec(gjc_os_private_fd *file)
{
    gjc_os_private_fd old = {0};
    int moved = -gjc_os_injected("duplicate", NULL);
    /* The duplicate carries the lock at once, so no fork may come before it is listed. */
    const sigset_t mask = gjc_posix_block_signals();
    take_lock();
    if ((moved == 0 || moved == -EINTR) && (moved = fcntl(file->fd, F_DUPFD_CLOEXEC, SCRIPT_DESCRIPTORS)) < 0)
        moved = -errno;
    if (moved >= 0) {
        enlist(&old, (gjc_os_private_fd){.is_open = true, .fd = file->fd, .state = OPEN});
        file->fd = moved;
    }
    gjc_os_global_unlock();
    gjc_posix_restore_signals(&mask);
    gjc_os_private_close(&old);
    /* EINVAL: the limit on descriptors allows no such number. */
    return moved < 0 && moved != -EINVAL ? moved : gjc_os_keep_across_exec(file->fd);
}

void gjc_os_private_close(gjc_os_private_fd *file)
{
    if (!file->is_open)
        return;
    const bool is_tagged = gjc_posix_tag(file->fd);
    if (is_tagged) {
        take_lock();
        file->state = CLOSING;
        gjc_os_global_unlock();
        gjc_os_close(file->fd);
    } else {
        (void)gjc_os_injected("close", NULL);
    }
    take_lock();
    /* Without a tag, a fork has to wait for the close. */
    if (!is_tagged)
        gjc_posix_close(file->fd);
    unlist(file);
    gjc_os_global_unlock();
}

uint64_t gjc_os_fork_epoch(void)
{
    pthread_once(&registration, register_handlers);
    uint32_t pid = cached_pid ? *cached_pid : 0;
    if (pid == 0) {
        pid = (uint32_t)gjc_os_pid();
        if (cached_pid)
            *cached_pid = pid;
    }
    /* The depth tells a child with its parent's pid, in a new namespace. The pid tells a bare clone(). */
    return (uint64_t)fork_depth << 32 | pid;
}
