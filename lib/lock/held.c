#include "lock/held.h"

#include "lock/handle.h"

gjc_status gjc_lock_stage_and_commit(const gjc_lock *lock, gjc_lock_stager *stager, void *context,
                                     gjc_error **error)
{
    GJC_AUTO_STAGE stage = {0};
    GJC_TRY(gjc_lock_verify(lock, error));
    GJC_TRY(stager(context, &stage, error));
    GJC_TRY(gjc_lock_verify(lock, error));
    return gjc_file_stage_commit(&stage, error);
}

struct content {
    const char *path;
    const void *data;
    size_t size;
    uint32_t mode;
    uint32_t flags;
};

static gjc_status stage_content(void *context, gjc_file_stage *stage, gjc_error **error)
{
    const struct content *file = context;
    return gjc_file_stage_write(stage, GJC_OS_CWD, file->path, file->path, file->data, file->size, file->mode,
                                file->flags | GJC_FILE_LOCKED, error);
}

gjc_status gjc_lock_write_file(const gjc_lock *lock, const char *path, const void *data, size_t size,
                               uint32_t mode, uint32_t flags, gjc_error **error)
{
    return gjc_lock_stage_and_commit(lock, stage_content, &(struct content){path, data, size, mode, flags},
                                     error);
}

bool gjc_lock_file_is_gone(const gjc_lock *lock)
{
    gjc_os_stat status;
    return !lock->own.file.is_open || (gjc_os_stat_fd(lock->own.file.fd, &status) == 0 && status.links == 0);
}

bool gjc_lock_file_is_at_path(const gjc_lock *lock)
{
    return gjc_file_is_at(GJC_OS_CWD, lock->place.path, &lock->own.identity);
}
