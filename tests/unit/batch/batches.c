#include "batches.h"

void prepare_example(void)
{
    remove_tree("d");
    write_file("d/a", "old a");
    write_file("d/gone", "old gone");
    write_file("d/sub/b", "old b");
}

gjc_status add_example(gjc_batch *batch, gjc_error **error)
{
    GJC_TRY(gjc_batch_put(batch, "sub/b", "new b", 5, 0, NULL, 0, error));
    GJC_TRY(gjc_batch_put(batch, "a", "new", 3, 0, NULL, 0, error));
    GJC_TRY(gjc_batch_append(batch, " a", 2, error));
    GJC_TRY(gjc_batch_remove(batch, "gone", NULL, 0, error));
    return gjc_batch_put(batch, "x/y/c", "new c", 5, 0, NULL, GJC_BATCH_ABSENT, error);
}

gjc_status commit_example(gjc_error **error)
{
    GJC_AUTO(gjc_batch) batch = NULL;
    GJC_TRY(gjc_batch_begin("d", 20000, NULL, &batch, NULL, error));
    GJC_TRY(add_example(batch, error));
    return gjc_batch_commit(batch, error);
}

/* A process that dies inside a lock call can leave the lock's own files. */
static char *list_without_lock(void)
{
    char *names = text("%s", "");
    char *rest = list_directory("d");
    for (const char *name; (name = strsep(&rest, " ")) != NULL;)
        if (!strstr(name, ".gjc-batch.lock") && !strstr(name, ".evict"))
            names = text("%s%s%s", names, *names ? " " : "", name);
    return names;
}

bool is_example_made(void)
{
    const bool is_made = !exists("d/gone");
    CHECK_STR(list_without_lock(), is_made ? "a sub x" : "a gone sub");
    CHECK_STR(list_directory("d/sub"), "b");
    CHECK_STR(read_file("d/a"), is_made ? "new a" : "old a");
    CHECK_STR(read_file("d/sub/b"), is_made ? "new b" : "old b");
    CHECK_STR(read_file(is_made ? "d/x/y/c" : "d/gone"), is_made ? "new c" : "old gone");
    CHECK(!is_made || strcmp(list_directory("d/x/y"), "c") == 0);
    return is_made;
}

gjc_batch *begun(void)
{
    gjc_batch *batch = NULL;
    OK(gjc_batch_begin("d", 20000, NULL, &batch, NULL, &err));
    return batch;
}

gjc_status put_text(gjc_batch *batch, const char *name, const char *content)
{
    return gjc_batch_put(batch, name, content, strlen(content), 0, NULL, 0, &err);
}

char *recovery(void)
{
    GJC_AUTO(gjc_batch) batch = NULL;
    gjc_value *recovered = NULL;
    char *json = NULL;
    OK(gjc_batch_begin("d", 20000, NULL, &batch, &recovered, &err));
    if (!recovered)
        return NULL;
    OK(gjc_value_to_json(recovered, &json, &err));
    gjc_value_free(recovered);
    return taken(json);
}

void interrupt_example(long renames)
{
    need_local_file_system();
    prepare_example();
    pid_t child;
    IN_CHILD (child) {
        gjc_batch *batch = begun();
        OK(add_example(batch, &err));
        fault_signal_at("rename", renames + 1, SIGKILL);
        OK(gjc_batch_commit(batch, &err));
    }
    CHECK_INT(finish_child(child), 128 + SIGKILL);
}

unsigned mode_of(const char *path)
{
    struct stat status;
    CHECK(lstat(path, &status) == 0);
    return status.st_mode & 07777;
}
