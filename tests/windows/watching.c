/* Watches, as an event loop uses them. */
#include "support.h"

#include "os/fs.h"
#include "os/notifier.h"

static void await_tag(gjc_watch *watch, int64_t wanted)
{
    int64_t handle = -1;
    const ULONGLONG end = GetTickCount64() + PATIENCE_MS;
    CHECK_OK(gjc_watch_fd(watch, &handle, &failure));
    for (int64_t tag = -1; tag != wanted; (void)gjc_watch_next(watch, 0, &tag, NULL))
        CHECK(is_ready(handle, PATIENCE_MS) && GetTickCount64() < end);
}

static void note_entry(void *name, const gjc_os_event *event)
{
    if (event->kinds & GJC_OS_EVENT_ENTRY)
        strcpy(name, event->name);
}

static void notices(void)
{
    gjc_os_notifier notifier = {0};
    const gjc_os_handle handle = gjc_os_notifier_open(&notifier);
    const gjc_os_result id = gjc_os_notifier_add_path(&notifier, ".", GJC_OS_EVENT_ENTRY);
    CHECK(id > 0);
    CHECK_IS(gjc_os_notifier_add_path(&notifier, "a/..", GJC_OS_EVENT_SELF), id);
    CHECK(!is_ready(handle, 50));
    for (const char *const *name = (const char *const[]){"first", "\xED\x95\x9C", NULL}; *name; name++) {
        char seen[GJC_OS_NAME_MAX + 1] = "";
        write_text(*name, "");
        while (strcmp(seen, *name) != 0) {
            CHECK(is_ready(handle, PATIENCE_MS));
            CHECK_OK(gjc_os_notifier_take(&notifier, note_entry, seen));
        }
    }
    gjc_os_notifier_remove_path(&notifier, id);
    CHECK_OK(gjc_os_notifier_set_alarm(&notifier, 0));
    CHECK(is_ready(handle, 0));
    CHECK_OK(gjc_os_notifier_set_alarm(&notifier, INT64_MAX));
    CHECK(!is_ready(handle, 50));
    gjc_os_notifier_close(&notifier);
}

/* Windows tells of a write only once it reaches the disk, so the second round has no notices. */
static void store(void)
{
    for (int is_silent = 0; is_silent < 2; is_silent++) {
        gjc_watch *watch = NULL;
        gjc_store *opened = NULL;
        inject("watch", ERROR_NOT_SUPPORTED, is_silent * 1000);
        CHECK_OK(gjc_watch_new(&watch, &failure));
        CHECK_OK(gjc_store_open(is_silent ? "silent" : "store", &opened, &failure));
        CHECK_OK(gjc_store_watch(opened, "scope", "key", watch, 7, &failure));
        for (int round = 0; round < 3; round++) {
            CHECK_OK(gjc_store_put(opened, "scope", "key", "1", 1, GJC_STORE_ANY, 0, 0, NULL, &failure));
            await_tag(watch, 7);
        }
        gjc_store_free(opened);
        gjc_watch_free(watch);
    }
}

static void deaths(void)
{
    gjc_watch *watch = NULL;
    gjc_process *holder = start(ROLE("hold", "a.lock", "0"), 0);
    gjc_process *other = start(ROLE("idle"), 0);
    gjc_lock *lock = lock_at("a.lock", GJC_LOCK_MODE_FILE);
    await_file("held");
    CHECK_OK(gjc_watch_new(&watch, &failure));
    CHECK_OK(gjc_lock_watch(lock, watch, 1, &failure));
    CHECK_OK(gjc_process_watch(other, watch, 2, &failure));
    /* A file that has just been written is reported until its time can be trusted. */
    for (int tries = 0; gjc_watch_next(watch, 2500, &(int64_t){0}, NULL) == GJC_OK; tries++)
        CHECK(tries < 100);
    CHECK_OK(gjc_process_signal(holder, 9, NULL, &failure));
    await_tag(watch, 1);
    CHECK_OK(gjc_process_signal(other, 9, NULL, &failure));
    await_tag(watch, 2);
    gjc_process_free(holder);
    gjc_process_free(other);
    gjc_lock_free(lock);
    gjc_watch_free(watch);
}

const struct test watch_tests[] = {TEST(notices), TEST(store), TEST(deaths), {0}};
