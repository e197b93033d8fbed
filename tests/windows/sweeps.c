/* Kill sweeps: a process is killed before each of its system calls in turn, and the next must find all in
 * order.
 *
 * With GJC_SWEEP_STEP=N only every Nth call is tried. */
#include "support.h"

#include "os/common/seam.h"
#include "os/fs.h"

#define KILLED 99

/* These change nothing that outlasts the process, so a kill before one is a kill before the next call. */
#define ONLY_LOOKS \
    " alloc stat_fd read_security is_local read list random host_name real_path working_directory "

struct sweep {
    const char *name;
    void (*prepare)(void);
    void (*act)(void);
    void (*check)(bool has_finished);
};

static int calls_left;

static int count_down(const char *call, const char *path)
{
    char word[64];
    (void)path;
    snprintf(word, sizeof word, " %s ", call);
    if (!strstr(ONLY_LOOKS, word) && calls_left-- == 0)
        TerminateProcess(GetCurrentProcess(), KILLED);
    return 0;
}

static void leave_stale_lock(void)
{
    gjc_lock *lock = lock_at("a.lock", GJC_LOCK_MODE_FILE);
    CHECK_OK(gjc_lock_acquire(lock, 0, &failure));
    write_text("damaged", "yes");
    CHECK_OK(gjc_lock_abandon(lock, &failure));
    gjc_lock_free(lock);
}

/* The file "damaged" stands for work that is half done. It is used twice, since a handle then keeps its file.
 */
static void use_lock(uint32_t mode, int rounds)
{
    gjc_lock *lock = lock_at("a.lock", mode);
    for (int round = 0; round < rounds; round++) {
        CHECK_OK(gjc_lock_acquire(lock, 0, &failure));
        CloseHandle(CreateFileA("damaged", GENERIC_WRITE, 0, NULL, OPEN_ALWAYS, 0, NULL));
        CHECK_OK(gjc_lock_verify(lock, &failure));
        CHECK(DeleteFileA("damaged"));
        CHECK_OK(gjc_lock_release(lock, &failure));
    }
    gjc_lock_free(lock);
}

static void use_lock_file(void)
{
    use_lock(GJC_LOCK_MODE_FILE, 2);
}

static void use_lock_file_once(void)
{
    use_lock(GJC_LOCK_MODE_FILE, 1);
}

static void use_kernel_lock(void)
{
    use_lock(GJC_LOCK_MODE_KERNEL, 1);
}

static void check_lock(uint32_t mode, bool has_finished)
{
    gjc_lock *lock = lock_at("a.lock", mode);
    gjc_lock *rival = lock_at("a.lock", mode);
    CHECK_OK(gjc_lock_acquire(lock, PATIENCE_MS, &failure));
    CHECK(!DeleteFileA("damaged") || gjc_lock_recovered(lock));
    CHECK(!has_finished || !gjc_lock_recovered(lock));
    CHECK_IS(gjc_lock_acquire(rival, 0, &failure), GJC_ERR_TIMEOUT);
    CHECK_OK(gjc_lock_release(lock, &failure));
    gjc_lock_free(rival);
    gjc_lock_free(lock);
}

static void check_lock_file(bool has_finished)
{
    check_lock(GJC_LOCK_MODE_FILE, has_finished);
    CHECK_IS(count_entries("."), 0);
}

static void check_kernel_lock(bool has_finished)
{
    check_lock(GJC_LOCK_MODE_KERNEL, has_finished);
}

static void commit(const char *changes)
{
    gjc_store *store = NULL;
    CHECK_OK(gjc_store_open("store", &store, &failure));
    CHECK_OK(gjc_store_commit(store, "scope", changes, strlen(changes), 0, PATIENCE_MS, NULL, &failure));
    gjc_store_free(store);
}

/* Gives 0 for an absent record. */
static int value_of(const char *key, int64_t *revision)
{
    gjc_store *store = NULL;
    gjc_record *record = NULL;
    CHECK_OK(gjc_store_open("store", &store, &failure));
    const gjc_status status = gjc_store_get(store, "scope", key, &record, &failure);
    CHECK_OK(status == GJC_ERR_NOT_FOUND ? GJC_OK : status);
    const int value = record ? atoi(gjc_record_value(record)) : 0;
    *revision = gjc_record_revision(record);
    gjc_record_free(record);
    gjc_store_free(store);
    return value;
}

static void fill_store(void)
{
    commit("[{\"key\":\"a\",\"value\":1},{\"key\":\"c\",\"value\":1}]");
}

static void put_one(void)
{
    commit("[{\"key\":\"a\",\"value\":2}]");
}

static void change_three(void)
{
    commit("[{\"key\":\"a\",\"value\":2},{\"key\":\"b\",\"value\":2},{\"key\":\"c\",\"erase\":true}]");
}

static void check_one(bool has_finished)
{
    int64_t before;
    int64_t after;
    const int value = value_of("a", &before);
    CHECK(value == 2 || (value == 1 && !has_finished));
    commit("[{\"key\":\"a\",\"value\":3}]");
    CHECK_IS(value_of("a", &after), 3);
    CHECK(after > before);
}

static void check_three(bool has_finished)
{
    int64_t revision;
    const bool is_made = value_of("a", &revision) == 2;
    for (int round = 0; round < 2; round++) {
        CHECK_IS(value_of("b", &revision), is_made ? 2 : 0);
        CHECK_IS(value_of("c", &revision), is_made ? 0 : 1);
        if (round == 0)
            check_one(has_finished);
    }
}

static const struct sweep sweeps[] = {
    {"lock", NULL, use_lock_file, check_lock_file},
    {"recovery", leave_stale_lock, use_lock_file_once, check_lock_file},
    {"kernel", NULL, use_kernel_lock, check_kernel_lock},
    {"conversion", leave_stale_lock, use_kernel_lock, check_kernel_lock},
    {"put", fill_store, put_one, check_one},
    {"transaction", fill_store, change_three, check_three},
};

static const struct sweep *find(const char *name)
{
    const struct sweep *sweep = sweeps;
    while (strcmp(sweep->name, name) != 0)
        sweep++;
    return sweep;
}

/* SWEEP CALLS */
static int die_after(char **arguments)
{
    calls_left = atoi(arguments[1]);
    gjc_os_seam.before = count_down;
    find(arguments[0])->act();
    return 0;
}

const struct role sweep_roles[] = {{"die_after", die_after}, {0}};

static void run(const char *name)
{
    const struct sweep *sweep = find(name);
    const int step = getenv("GJC_SWEEP_STEP") ? atoi(getenv("GJC_SWEEP_STEP")) : 1;
    int kills = 0;
    for (int code = KILLED; code == KILLED; kills += code == KILLED) {
        char calls[16];
        snprintf(calls, sizeof calls, "%d", kills * step);
        CHECK(CreateDirectoryA(calls, NULL) && SetCurrentDirectoryA(calls));
        if (sweep->prepare)
            sweep->prepare();
        code = finish(start(ROLE("die_after", name, calls), 0));
        CHECK(code == KILLED || code == 0);
        sweep->check(code == 0);
        CHECK(SetCurrentDirectoryA(".."));
    }
    printf("%d kills\n", kills);
    CHECK(kills > 1);
}

#define SWEEP(name)        \
    static void name(void) \
    {                      \
        run(#name);        \
    }

SWEEP(lock)
SWEEP(recovery)
SWEEP(kernel)
SWEEP(conversion)
SWEEP(put)
SWEEP(transaction)

const struct test sweep_tests[] = {TEST(lock), TEST(recovery),    TEST(kernel), TEST(conversion),
                                   TEST(put),  TEST(transaction), {0}};
