/* Both kinds of lock, beside other programs and Gajae Code. */
#include "support.h"

#include "os/common/seam.h"
#include "os/fs.h"
#include "os/slots.h"
#include "os/system.h"

#define WORKERS 4
#define ROUNDS 40

/* PATH MODE. Holds the lock until it is killed. */
static int hold(char **arguments)
{
    CHECK_OK(gjc_lock_acquire(lock_at(arguments[0], (uint32_t)atoi(arguments[1])), PATIENCE_MS, &failure));
    write_text("held", "yes");
    Sleep(3 * PATIENCE_MS);
    return 1;
}

/* MODE. Counts in a file, under the lock, and abandons it now and then so that recoveries race too. */
static int count(char **arguments)
{
    gjc_lock *lock = lock_at("a.lock", (uint32_t)atoi(arguments[0]));
    const gjc_os_handle counter = gjc_os_open(GJC_OS_CWD, "counter", GJC_OS_WRITE, 0);
    for (int round = 0; round < ROUNDS; round++) {
        char text[16] = "";
        CHECK_OK(gjc_lock_acquire(lock, PATIENCE_MS, &failure));
        CHECK(gjc_os_read_at(counter, text, sizeof text - 1, 0) > 0);
        Sleep(round % 2);
        CHECK_OK(gjc_os_write_at(counter, text, (size_t)sprintf(text, "%d", atoi(text) + 1), 0));
        CHECK_OK((round % 3 ? gjc_lock_release : gjc_lock_abandon)(lock, &failure));
    }
    return 0;
}

const struct role lock_roles[] = {{"hold", hold}, {"count", count}, {0}};

static void kill_and_wait(gjc_process *process)
{
    CHECK_OK(gjc_process_signal(process, 9, NULL, &failure));
    CHECK_IS(finish(process), -9);
}

static gjc_status try_once(const char *path, uint32_t mode)
{
    gjc_lock *lock = lock_at(path, mode);
    const gjc_status status = gjc_lock_acquire(lock, 0, NULL);
    gjc_lock_free(lock);
    return status;
}

static void write_token(const char *path, int64_t pid)
{
    char host[GJC_OS_HOST_MAX];
    char token[200];
    CHECK_OK(gjc_os_host_name(host));
    snprintf(token, sizeof token, "%d-%s-0123456789abcdef", (int)pid, host);
    write_text(path, token);
}

/* How Gajae Code opens a lock file to evict it. */
static HANDLE open_to_evict(void)
{
    return open_sharing("a.lock", DELETE | GENERIC_READ, FILE_SHARE_READ);
}

static void exclusion_between_processes(void)
{
    for (const char *const *mode = (const char *const[]){"0", "1", NULL}; *mode; mode++) {
        gjc_process *workers[WORKERS];
        DeleteFileA("counter");
        write_text("counter", "0");
        for (int i = 0; i < WORKERS; i++)
            workers[i] = start(ROLE("count", *mode), 0);
        for (int i = 0; i < WORKERS; i++)
            CHECK_OK(finish(workers[i]));
        CHECK_IS(atoi(read_text("counter")), (int64_t)WORKERS * ROUNDS);
    }
}

/* Windows, unlike Wine, refuses to read a range that another handle has locked. */
static void content_is_never_locked(void)
{
    for (uint32_t mode = GJC_LOCK_MODE_FILE; mode <= GJC_LOCK_MODE_SHARED; mode++) {
        gjc_lock *lock = lock_at("a.lock", mode);
        CHECK_OK(gjc_lock_acquire(lock, 0, &failure));
        HANDLE file =
            open_sharing("a.lock", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE);
        CHECK(LockFile(file, 0, 0, 0, 1 << 28) && UnlockFile(file, 0, 0, 0, 1 << 28));
        CHECK(!LockFile(file, 0, 0, MAXDWORD, MAXLONG));
        CloseHandle(file);
        gjc_lock_free(lock);
    }
}

static void another_programs_lock(void)
{
    write_text("data", "some data");
    HANDLE file = open_sharing("data", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE);
    CHECK(LockFile(file, 0, 0, MAXDWORD, MAXLONG));
    inject("read", ERROR_LOCK_VIOLATION, 100);
    CHECK_IS(try_once("data", GJC_LOCK_MODE_KERNEL), GJC_ERR_TIMEOUT);
    inject("read", 0, 0);
    CHECK(UnlockFile(file, 0, 0, MAXDWORD, MAXLONG) && CloseHandle(file));
    CHECK_OK(try_once("data", GJC_LOCK_MODE_KERNEL));
}

static void gjc_cannot_evict_a_holder(void)
{
    gjc_lock *lock = lock_at("a.lock", GJC_LOCK_MODE_FILE);
    CHECK_OK(gjc_lock_acquire(lock, 0, &failure));
    CHECK_IS(atoi(read_text("a.lock")), gjc_os_pid());
    CHECK(!open_to_evict());
    CHECK_IS(gjc_lock_offer(lock, &failure), GJC_ERR_UNSUPPORTED);
    gjc_lock_free(lock);
    CHECK_IS(count_entries("."), 0);
}

static int evictions_by_gjc;

static int evict_under_guard(const char *call, const char *path)
{
    (void)path;
    HANDLE file = strcmp(call, "lock_whole_file") == 0 ? open_to_evict() : NULL;
    evictions_by_gjc += file && CloseHandle(file);
    return 0;
}

static void gjcs_lock(void)
{
    gjc_process *owner = start(ROLE("idle"), 0);
    write_token("a.lock", gjc_process_pid(owner));
    CHECK_IS(try_once("a.lock", GJC_LOCK_MODE_FILE), GJC_ERR_TIMEOUT);
    CHECK_OK(gjc_process_signal(owner, 9, NULL, &failure));
    CHECK_OK(gjc_process_wait(owner, PATIENCE_MS, &failure));
    /* Being refused a process proves nothing. */
    inject("open_process", ERROR_ACCESS_DENIED, 100);
    CHECK_IS(try_once("a.lock", GJC_LOCK_MODE_FILE), GJC_ERR_TIMEOUT);
    gjc_os_seam.before = evict_under_guard;
    HANDLE evictor = open_to_evict();
    CHECK_IS(try_once("a.lock", GJC_LOCK_MODE_FILE), GJC_ERR_TIMEOUT);
    CHECK(CloseHandle(evictor));
    /* Our handle still keeps the dead process open. */
    CHECK_OK(try_once("a.lock", GJC_LOCK_MODE_FILE));
    CHECK_IS(evictions_by_gjc, 0);
    gjc_process_free(owner);
}

/* Windows reuses pids quickly. */
static void death_is_proven_without_the_pid(void)
{
    gjc_process *holder = start(ROLE("hold", "a.lock", "0"), 0);
    await_file("held");
    CHECK_IS(try_once("a.lock", GJC_LOCK_MODE_FILE), GJC_ERR_TIMEOUT);
    kill_and_wait(holder);
    gjc_lock *lock = lock_at("a.lock", GJC_LOCK_MODE_FILE);
    inject("open_process", ERROR_ACCESS_DENIED, 1000);
    CHECK_OK(gjc_lock_acquire(lock, PATIENCE_MS, &failure));
    CHECK_TEXT(gjc_lock_info_reason(gjc_lock_recovered(lock)), "kernel_lock_free");
    gjc_lock_free(lock);
}

static void scanner_on_a_stale_lock(void)
{
    gjc_lock *lock = lock_at("a.lock", GJC_LOCK_MODE_FILE);
    CHECK_OK(gjc_lock_acquire(lock, 0, &failure));
    CHECK_OK(gjc_lock_abandon(lock, &failure));
    HANDLE scanner = open_sharing("a.lock", GENERIC_READ, 0);
    CHECK_IS(gjc_lock_acquire(lock, 0, &failure), GJC_ERR_TIMEOUT);
    close_soon(scanner);
    CHECK_OK(gjc_lock_acquire(lock, PATIENCE_MS, &failure));
    close_soon(open_sharing("a.lock", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE));
    CHECK_OK(gjc_lock_release(lock, &failure));
    gjc_lock_free(lock);
}

static void two_spellings(void)
{
    gjc_lock *lock = lock_at("a.lock", GJC_LOCK_MODE_FILE);
    CHECK_OK(gjc_lock_acquire(lock, 0, &failure));
    CHECK_IS(try_once(".\\A.LOCK", GJC_LOCK_MODE_FILE), GJC_ERR_TIMEOUT);
    gjc_lock_free(lock);
    gjc_lock *locks[] = {lock_at("slots", 0), lock_at("SLOTS", 0), lock_at("Slots", 0)};
    for (int i = 0; i < 3; i++) {
        CHECK_OK(gjc_lock_set_slots(locks[i], 2, &failure));
        CHECK_IS(gjc_lock_acquire(locks[i], 0, &failure), i < 2 ? GJC_OK : GJC_ERR_TIMEOUT);
    }
    for (int i = 0; i < 3; i++)
        gjc_lock_free(locks[i]);
}

static void readers_of_a_file_and_a_directory(void)
{
    CHECK(CreateDirectoryA("directory", NULL));
    for (const char *const *path = (const char *const[]){"file", "directory", NULL}; *path; path++) {
        DeleteFileA("held");
        gjc_process *reader = start(ROLE("hold", *path, "2"), 0);
        await_file("held");
        CHECK_OK(try_once(*path, GJC_LOCK_MODE_SHARED));
        CHECK_IS(try_once(*path, GJC_LOCK_MODE_KERNEL), GJC_ERR_TIMEOUT);
        kill_and_wait(reader);
        gjc_lock *writer = lock_at(*path, GJC_LOCK_MODE_KERNEL);
        CHECK_OK(gjc_lock_acquire(writer, PATIENCE_MS, &failure));
        CHECK_IS(try_once(*path, GJC_LOCK_MODE_SHARED), GJC_ERR_TIMEOUT);
        CHECK_IS(try_once(*path, GJC_LOCK_MODE_KERNEL), GJC_ERR_TIMEOUT);
        gjc_lock_free(writer);
    }
}

static void slots(void)
{
    write_text("f", "");
    const gjc_os_handle first = gjc_os_open(GJC_OS_CWD, "f", GJC_OS_WRITE, 0);
    const gjc_os_handle second = gjc_os_open(GJC_OS_CWD, "f", GJC_OS_WRITE, 0);
    uint64_t end = 0;
    CHECK_IS(gjc_os_slot_take(first, 7, true), 1);
    CHECK_IS(gjc_os_slot_take(second, 7, false), 0);
    CHECK_IS(gjc_os_slot_is_taken(second, 7, &end), 1);
    CHECK_IS(end, 8);
    CHECK_IS(gjc_os_slot_is_taken(second, 8, &end), 0);
    CHECK_IS(gjc_os_slot_take(first, 8, false), 1);
    gjc_os_close(first);
    CHECK_IS(gjc_os_slot_take(second, 7, false), 1);
    gjc_os_close(second);
}

static void waiters_are_served_in_turn(void)
{
    gjc_lock *locks[3];
    int32_t handle = -1;
    for (int i = 0; i < 3; i++) {
        locks[i] = lock_at("a.lock", GJC_LOCK_MODE_FILE);
        CHECK_IS(gjc_lock_start(locks[i], PATIENCE_MS, &failure), i == 0 ? GJC_OK : GJC_ERR_PENDING);
    }
    CHECK_IS(gjc_lock_step(locks[1], &failure), GJC_ERR_PENDING);
    CHECK_OK(gjc_lock_release(locks[0], &failure));
    CHECK_IS(gjc_lock_step(locks[2], &failure), GJC_ERR_PENDING);
    for (int i = 1; i < 3; i++) {
        gjc_status status;
        CHECK_OK(gjc_lock_fd(locks[i], &handle, &failure));
        do
            CHECK(is_ready(handle, PATIENCE_MS));
        while ((status = gjc_lock_step(locks[i], &failure)) == GJC_ERR_PENDING);
        CHECK_OK(status);
        CHECK(!is_ready(handle, 0));
        gjc_lock_free(locks[i]);
    }
    gjc_lock_free(locks[0]);
}

const struct test lock_tests[] = {TEST(exclusion_between_processes),
                                  TEST(content_is_never_locked),
                                  TEST(another_programs_lock),
                                  TEST(gjc_cannot_evict_a_holder),
                                  TEST(gjcs_lock),
                                  TEST(death_is_proven_without_the_pid),
                                  TEST(scanner_on_a_stale_lock),
                                  TEST(two_spellings),
                                  TEST(readers_of_a_file_and_a_directory),
                                  TEST(slots),
                                  TEST(waiters_are_served_in_turn),
                                  {0}};
