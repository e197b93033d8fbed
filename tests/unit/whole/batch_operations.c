#include "batch_operations.h"

#include "base/scope.h"

#include <gjc/batch.h>

GJC_DEFINE_AUTO(gjc_batch);

#define SIZE 9000 /* several blocks, so that a torn write would show */

static const char *content(const char *word)
{
    return text("%*s", SIZE, word);
}

static const char *in_directory(const char *in, const char *name)
{
    return text("%s/%s", in, name);
}

static bool is_new(const char *in, const char *name, const char *before, const char *after)
{
    const char *found = read_file(in_directory(in, name));
    if (after ? found && strcmp(found, content(after)) == 0 : !found)
        return true;
    CHECK_MSG(before ? found && strcmp(found, content(before)) == 0 : !found, "%s is torn or lost", name);
    return false;
}

void prepare_batch(const char *in)
{
    write_file(in_directory(in, "first"), content("old"));
    write_file(in_directory(in, "sub/second"), content("old"));
    write_file(in_directory(in, "removed"), content("old"));
}

gjc_status commit_batch(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_batch) batch = NULL;
    GJC_TRY(gjc_batch_begin(in, PATIENT, NULL, &batch, NULL, error));
    GJC_TRY(gjc_batch_put(batch, "first", content("new"), SIZE, 0, NULL, 0, error));
    GJC_TRY(gjc_batch_put(batch, "sub/second", content("new"), SIZE, 0, NULL, 0, error));
    GJC_TRY(gjc_batch_put(batch, "made/third", content("new"), SIZE, 0, NULL, GJC_BATCH_ABSENT, error));
    GJC_TRY(gjc_batch_remove(batch, "removed", NULL, 0, error));
    return gjc_batch_commit(batch, error);
}

enum progress look_committed(const char *in)
{
    GJC_AUTO(gjc_batch) batch = NULL;
    if (exists(in_directory(in, ".gjc-batch.pending")))
        MUST(gjc_batch_begin(in, PATIENT, NULL, &batch, NULL, NULL));
    const bool is_made = is_new(in, "first", "old", "new");
    CHECK_INT(is_new(in, "sub/second", "old", "new"), is_made);
    CHECK_INT(is_new(in, "made/third", NULL, "new"), is_made);
    CHECK_INT(is_new(in, "removed", "old", NULL), is_made);
    CHECK_INT(exists(in_directory(in, "made")), is_made);
    CHECK_STR(list_directory(in_directory(in, "sub")), "second");
    CHECK(!strstr(list_directory(in), ".gjc-batch-") && !strstr(list_directory(in), ".intent"));
    return is_made ? NEW : OLD;
}

static gjc_status stream(const char *path, uint32_t flags, gjc_error **error)
{
    GJC_AUTO(gjc_batch) batch = NULL;
    GJC_TRY(gjc_batch_begin_file(path, 0, flags, &batch, error));
    GJC_TRY(gjc_batch_append(batch, content("new"), SIZE / 2, error));
    GJC_TRY(gjc_batch_append(batch, content("new") + SIZE / 2, SIZE / 2, error));
    return gjc_batch_commit(batch, error);
}

gjc_status stream_file(const char *in, gjc_error **error)
{
    return stream(in_directory(in, "first"), 0, error);
}

gjc_status move_file_over(const char *in, gjc_error **error)
{
    GJC_TRY(stream(in_directory(in, "sub/second"), GJC_FILE_NO_SYNC, error));
    return gjc_file_replace_from(in_directory(in, "first"), in_directory(in, "sub/second"), 0, error);
}

enum progress look_first_file(const char *in)
{
    return is_new(in, "first", "old", "new") ? NEW : OLD;
}
