#include "store/batch.h"

#include "base/text.h"
#include "os/sync_data.h"

/* Each takes two of the host's descriptors. */
#define MOST_PENDING 32

struct gjc_store_pending {
    char *path;
    gjc_os_result overwritten; /* -1 for a file that is staged */
    gjc_file_stage stage;
};

static void drop_files(gjc_store_batch *batch)
{
    while (batch->count > 0) {
        struct gjc_store_pending *file = &batch->files[--batch->count];
        gjc_file_stage_clear(&file->stage);
        gjc_os_close(file->overwritten);
        gjc_os_free(file->path);
    }
}

static gjc_os_result descriptor_of(const struct gjc_store_pending *file)
{
    return file->stage.is_open ? file->stage.fd : file->overwritten;
}

gjc_status gjc_store_batch_add(gjc_store_batch *batch, const char *path, const gjc_buffer *content,
                               bool in_place, gjc_error **error)
{
    if (!batch->files && !(batch->files = gjc_os_alloc(MOST_PENDING * sizeof *batch->files)))
        return gjc_fail_memory(error);
    struct gjc_store_pending *file = &batch->files[batch->count++];
    *file = (struct gjc_store_pending){.path = gjc_text_copy(path), .overwritten = -1};
    if (!file->path || content->failed)
        return gjc_fail_memory(error);
    if (in_place)
        file->overwritten = gjc_os_open(GJC_OS_CWD, path, GJC_OS_WRITE | GJC_OS_NOFOLLOW, 0);
    else
        GJC_TRY(gjc_file_stage_begin(&file->stage, GJC_OS_CWD, path, file->path, GJC_STORE_FILE_MODE,
                                     GJC_STORE_WRITING | GJC_FILE_NO_SYNC, error));
    const gjc_os_handle fd = descriptor_of(file);
    const gjc_os_result result = fd < 0 ? fd : gjc_os_write_at(fd, content->data, content->length, 0);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot write %s", path);
    return batch->count == MOST_PENDING ? gjc_store_batch_finish(batch, error) : GJC_OK;
}

gjc_status gjc_store_batch_finish(gjc_store_batch *batch, gjc_error **error)
{
    for (size_t i = 0; i < batch->count; i++)
        gjc_os_start_sync(descriptor_of(&batch->files[i]));
    for (size_t i = 0; i < batch->count; i++) {
        const struct gjc_store_pending *file = &batch->files[i];
        const gjc_os_result result =
            (file->stage.is_open ? gjc_os_sync : gjc_os_sync_data)(descriptor_of(file));
        if (result < 0)
            return gjc_fail_os(error, result, file->path, "cannot sync %s", file->path);
    }
    for (size_t i = 0; i < batch->count; i++)
        if (batch->files[i].stage.is_open)
            GJC_TRY(gjc_file_stage_commit(&batch->files[i].stage, error));
    drop_files(batch);
    return GJC_OK;
}

void gjc_store_batch_clear(gjc_store_batch *batch)
{
    drop_files(batch);
    gjc_os_free(GJC_TAKE(batch->files));
}
