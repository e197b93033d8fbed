/* The kernel mode. A writer locks the lock's file exclusively, and a reader shares it. The holder of a slot
 * shares it too, and locks that slot's own file exclusively. Like exclusion.h, this knows nothing of queues.
 */
#ifndef GJC_LOCK_KERNEL_H
#define GJC_LOCK_KERNEL_H

#include "lock/exclusion.h"
#include "lock/kernel_file.h"

enum gjc_lock_kind {
    GJC_KIND_FILE, /* not the kernel mode */
    GJC_KIND_WRITER,
    GJC_KIND_READER,
    GJC_KIND_SLOT,
};

typedef struct gjc_kernel_lock {
    enum gjc_lock_kind kind;
    uint32_t slots;
    gjc_kernel_file main;
    gjc_kernel_file slot;
    char *slot_path; /* of the slot that was tried last */
} gjc_kernel_lock;

static inline bool gjc_kernel_admits_several(const gjc_kernel_lock *kernel)
{
    return kernel->kind == GJC_KIND_READER || kernel->kind == GJC_KIND_SLOT;
}

/* The file that has the holder's record. */
static inline gjc_kernel_file *gjc_kernel_record_file(gjc_kernel_lock *kernel)
{
    return kernel->kind == GJC_KIND_SLOT ? &kernel->slot : &kernel->main;
}

/* As gjc_lock_look_once(). `own` is only the means to make a file, and has none afterwards. */
gjc_status gjc_kernel_look_once(gjc_lock_look *look, gjc_kernel_lock *kernel, gjc_own_file *own,
                                gjc_lock_place *place, bool may_take, gjc_error **error);

/* Whether an acquire could succeed now. It makes and writes nothing, and gives true if it cannot tell. */
bool gjc_kernel_may_be_free(gjc_kernel_lock *kernel, const gjc_lock_place *place);

/* Gives 1 if the paths still lead to the files that are locked, 0 if they do not, or a failure. */
gjc_os_result gjc_kernel_is_at_path(const gjc_kernel_lock *kernel, const gjc_lock_place *place);

/* Leaves the record as it is. Unlocking keeps the lock's file open for the next use. */
void gjc_kernel_unlock(gjc_kernel_lock *kernel);
void gjc_kernel_close(gjc_kernel_lock *kernel);

/* For a lock that another process shares: closes our files, and clears the record if that ended the lock. */
void gjc_kernel_leave_share(gjc_kernel_lock *kernel, const gjc_lock_place *place);

#endif
