/* A batch beside as many separate replaces, which a crash can tear, and streaming beside one replace. */
#include "support/bench.h"

#include <gjc/batch.h>

static char content[4096];

static const char *name_of(int index)
{
    static char name[16];
    snprintf(name, sizeof name, "%d", index);
    return name;
}

static void commit_batch(void *count)
{
    gjc_batch *batch = NULL;
    OK(gjc_batch_begin(".", 0, NULL, &batch, NULL, &err));
    for (int i = 0; i < *(int *)count; i++)
        OK(gjc_batch_put(batch, name_of(i), content, sizeof content, 0, NULL, 0, &err));
    OK(gjc_batch_commit(batch, &err));
    gjc_batch_free(batch);
}

static void stream_each(void *count)
{
    for (int i = 0; i < *(int *)count; i++) {
        gjc_batch *batch = NULL;
        OK(gjc_batch_begin_file(name_of(i), 0, 0, &batch, &err));
        OK(gjc_batch_append(batch, content, sizeof content, &err));
        OK(gjc_batch_commit(batch, &err));
        gjc_batch_free(batch);
    }
}

static void replace_each(void *count)
{
    for (int i = 0; i < *(int *)count; i++)
        OK(gjc_file_replace(name_of(i), content, sizeof content, 0, 0, &err));
}

static void compare(const char *what, bench_operation *ours, int count)
{
    double times[2];
    bench_time(2, (bench_operation *const[]){ours, replace_each}, &count, times);
    bench_row(what, times[0], "a gjc_file_replace for each", times[1], 0);
}

int main(void)
{
    bench_table("Batches of 4 KiB files, on %s", bench_enter_scratch(NULL));
    compare("a batch of 3 files", commit_batch, 3);
    compare("a batch of 30 files", commit_batch, 30);
    compare("one file, streamed", stream_each, 1);
    return 0;
}
