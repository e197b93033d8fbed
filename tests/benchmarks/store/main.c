/* The store beside the bare system calls and SQLite (WAL, synchronous FULL). Usage: store [KEYS] */
#include "support/bench.h"

#include <gjc/claim.h>
#include <gjc/store.h>

#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define FEW 100
#define MARK_SIZE 62

static const char small_value[] = "{\"tool\":\"bash\",\"updated\":\"2026-01-02T03:04:05Z\",\"count\":42,"
                                  "\"allow\":[\"read\",\"grep\",\"edit\"],\"deny\":[\"rm -rf\",\"curl\"]}";

static gjc_store *store;
static sqlite3 *database;
static sqlite3_stmt *selection;
static sqlite3_stmt *upsert;
static sqlite3_stmt *scan;
static char *here;
static unsigned many = 100000;
static const char *value = small_value;
static size_t value_size = sizeof small_value - 1;

/* Filling a store with real syncs would take minutes, so they are off while it is filled, and only then. */
static bool is_filling;

__attribute__((visibility("default"))) int fsync(int fd)
{
    return is_filling ? 0 : (int)syscall(SYS_fsync, fd);
}

__attribute__((visibility("default"))) int fdatasync(int fildes)
{
    return is_filling ? 0 : (int)syscall(SYS_fdatasync, fildes);
}

static const char *key_of(unsigned number)
{
    static char key[16];
    snprintf(key, sizeof key, "key-%u", number);
    return key;
}

static const char *any_key(unsigned among)
{
    static uint64_t state;
    state = state * UINT64_C(6364136223846793005) + 1;
    return key_of((unsigned)(state >> 33) % among);
}

static void put(const char *scope, const char *key)
{
    OK(gjc_store_put(store, scope, key, value, value_size, GJC_STORE_ANY, 0, -1, NULL, &err));
}

static void get(const char *scope, const char *key)
{
    gjc_record *record = NULL;
    OK(gjc_store_get(store, scope, key, &record, &err));
    gjc_record_free(record);
}

static void sqlite_put(const char *scope, const char *key)
{
    sqlite3_bind_text(upsert, 1, scope, -1, SQLITE_STATIC);
    sqlite3_bind_text(upsert, 2, key, -1, SQLITE_STATIC);
    sqlite3_bind_text(upsert, 3, value, (int)value_size, SQLITE_STATIC);
    MUST(sqlite3_step(upsert) == SQLITE_DONE && sqlite3_reset(upsert) == SQLITE_OK);
}

static void sqlite_get(const char *scope, const char *key)
{
    sqlite3_bind_text(selection, 1, scope, -1, SQLITE_STATIC);
    sqlite3_bind_text(selection, 2, key, -1, SQLITE_STATIC);
    MUST(sqlite3_step(selection) == SQLITE_ROW && sqlite3_column_text(selection, 1));
    sqlite3_reset(selection);
}

static void execute(const char *sql)
{
    MUST(sqlite3_exec(database, sql, NULL, NULL, NULL) == SQLITE_OK);
}

static void open_sqlite(void)
{
    MUST(sqlite3_open("sqlite.db", &database) == SQLITE_OK);
    execute("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
            "CREATE TABLE r(scope, key, rev, value, PRIMARY KEY(scope, key)) WITHOUT ROWID");
    sqlite3_prepare_v2(database, "SELECT rev, value FROM r WHERE scope=? AND key=?", -1, &selection, NULL);
    sqlite3_prepare_v2(database, "SELECT key, rev, value FROM r WHERE scope=? ORDER BY key", -1, &scan, NULL);
    sqlite3_prepare_v2(database,
                       "INSERT INTO r VALUES(?1, ?2, 1, ?3) ON CONFLICT DO UPDATE SET rev=rev+1, value=?3",
                       -1, &upsert, NULL);
    MUST(selection && scan && upsert);
}

static const char *bare_path(const char *key, const char *suffix)
{
    static char paths[2][PATH_MAX];
    static int turn;
    turn = !turn;
    snprintf(paths[turn], PATH_MAX, "%s/bare/few/%s%s", here, key, suffix);
    return paths[turn];
}

static void write_synced(const char *path, int flags, const char *data, size_t size, int (*sync_with)(int))
{
    const int fd = open(path, O_WRONLY | flags, 0600);
    MUST(fd >= 0 && write(fd, data, size) == (ssize_t)size && sync_with(fd) == 0 && close(fd) == 0);
}

/* What the guarantee needs: the row on disk, the mark on disk, the new name, and that on disk. */
static void bare_put(const char *key)
{
    write_synced(bare_path(key, ".new"), O_CREAT | O_EXCL, value, value_size, fsync);
    write_synced(bare_path(key, ".mark"), O_CREAT, small_value, MARK_SIZE, fdatasync);
    MUST(rename(bare_path(key, ".new"), bare_path(key, ".row")) == 0);
    const int directory = open(bare_path("", ""), O_RDONLY);
    MUST(directory >= 0 && fsync(directory) == 0 && close(directory) == 0);
}

static void parse_value(void)
{
    json_t *parsed = json_loadb(value, value_size, 0, NULL);
    MUST(parsed);
    json_decref(parsed);
}

static void bare_get(const char *key, bool parses)
{
    struct stat status;
    const int fd = open(bare_path(key, ".row"), O_RDONLY);
    MUST(fd >= 0 && fstat(fd, &status) == 0);
    char *content = malloc((size_t)status.st_size);
    MUST(content && read(fd, content, (size_t)status.st_size) == status.st_size && close(fd) == 0);
    json_t *parsed = parses ? json_loadb(content, (size_t)status.st_size, 0, NULL) : json_null();
    MUST(parsed);
    json_decref(parsed);
    free(content);
}

static void fill(const char *scope, unsigned count)
{
    is_filling = true;
    execute("BEGIN");
    for (unsigned i = 0; i < count; i++) {
        put(scope, key_of(i));
        sqlite_put(scope, key_of(i));
        if (strcmp(scope, "few") == 0)
            bare_put(key_of(i));
    }
    execute("COMMIT; PRAGMA wal_checkpoint(TRUNCATE)");
    is_filling = false;
    const int fd = open(".", O_RDONLY);
    MUST(fd >= 0 && syncfs(fd) == 0 && close(fd) == 0);
}

static void list(const char *scope, size_t expected)
{
    gjc_store_listing *listing = NULL;
    OK(gjc_store_list(store, scope, &listing, &err));
    for (int64_t offset = 0; offset >= 0;) {
        gjc_store_page *page = NULL;
        OK(gjc_store_listing_page(listing, offset, 0, &page, &err));
        expected -= gjc_store_page_count(page);
        offset = gjc_store_page_next_offset(page);
        gjc_store_page_free(page);
    }
    MUST(expected == 0);
    gjc_store_listing_free(listing);
}

static void sqlite_list(const char *scope)
{
    sqlite3_bind_text(scan, 1, scope, -1, SQLITE_STATIC);
    while (sqlite3_step(scan) == SQLITE_ROW)
        MUST(sqlite3_column_text(scan, 2));
    sqlite3_reset(scan);
}

static void list_alone(void)
{
    gjc_store *crowded = store;
    OK(gjc_store_open("alone", &store, &err));
    list("few", FEW);
    gjc_store_free(store);
    store = crowded;
}

#define OPERATION(name, call)      \
    static void name(void *unused) \
    {                              \
        (void)unused;              \
        call;                      \
    }
OPERATION(get_few, get("few", any_key(FEW)))
OPERATION(get_many, get("many", any_key(many)))
OPERATION(get_few_of_many, get("many", any_key(FEW)))
OPERATION(get_bare, bare_get(any_key(FEW), true))
OPERATION(read_bare, bare_get(any_key(FEW), false))
OPERATION(get_sqlite, sqlite_get("few", any_key(FEW)))
OPERATION(get_sqlite_many, sqlite_get("many", any_key(many)))
OPERATION(put_few, put("few", any_key(FEW)))
OPERATION(put_many, put("many", any_key(many)))
OPERATION(put_bare, bare_put(any_key(FEW)))
OPERATION(put_parsed, (parse_value(), bare_put(any_key(FEW))))
OPERATION(put_sqlite, sqlite_put("few", any_key(FEW)))
OPERATION(list_few, list("few", FEW))
OPERATION(list_few_alone, list_alone())
OPERATION(list_sqlite, sqlite_list("few"))

#define TIME(times, ...)                                                                                  \
    bench_time(COUNT(((bench_operation *const[]){__VA_ARGS__})), (bench_operation *const[]){__VA_ARGS__}, \
               NULL, times)

static void time_one_size(void)
{
    double times[4];
    TIME(times, get_few, get_bare, read_bare, get_sqlite);
    bench_row("get", times[0], "bare read and parse", times[1], 1.3);
    bench_row("the same", times[0], "bare read alone", times[2], 0);
    bench_row("the same", times[0], "SQLite", times[3], 0);
    TIME(times, put_few, put_bare, put_sqlite, put_parsed);
    bench_row("durable put", times[0], "bare writes and syncs", times[1], 1.2);
    bench_row("the same", times[0], "those and a parse", times[3], 0);
    bench_row("the same", times[0], "SQLite", times[2], 0);
}

/* Each unlink can wait for the disk, so one process would take longer over this than over all the timing. */
static void remove_many(void)
{
    enum {
        REMOVERS = 8
    };
    for (unsigned first = 0; first < REMOVERS; first++) {
        if (fork() != 0)
            continue;
        for (unsigned i = first; i < 2 * many; i += REMOVERS) {
            char path[64];
            snprintf(path, sizeof path, "db/many/%s.%s", key_of(i / 2), i % 2 ? "row" : "mark");
            unlink(path);
        }
        _exit(0);
    }
    while (wait(NULL) > 0)
        continue;
}

static void time_growth(void)
{
    fill("many", many);
    list("many", many); /* the first read of a file also writes its access time */
    const double start = bench_now_ns();
    list("many", many);
    const double listing = bench_now_ns() - start;
    double times[4];
    TIME(times, get_few, get_few_of_many, get_many, get_sqlite_many);
    bench_row("get, 100 of the keys", times[1], "in a scope of 100", times[0], 1.2);
    bench_row("get, any key", times[2], "in a scope of 100", times[0], 0);
    bench_row("the same", times[2], "SQLite", times[3], 0);
    TIME(times, put_few, put_many);
    bench_row("durable put, any key", times[1], "in a scope of 100", times[0], 1.2);
    TIME(times, list_few, list_few_alone, list_sqlite);
    bench_row("list and read another scope of 100", times[0], "in a store of its own", times[1], 1.2);
    bench_row("the same", times[0], "SQLite", times[2], 0);
    bench_row("list and read them all, per key", listing / many, "in a scope of 100", times[0] / FEW, 0);
}

static gjc_claims *claims;

static void take_and_release(void)
{
    gjc_claim *claim = NULL;
    OK(gjc_claims_take(claims, "brief", NULL, value, value_size, 0, -1, &claim, &err));
    OK(gjc_claims_release(claims, "brief", gjc_claim_generation(claim), NULL, 0, -1, &err));
    gjc_claim_free(claim);
}

OPERATION(claim_check, OK(gjc_claims_check(claims, "held", 1, NULL, &err)))
OPERATION(claim_cycle, take_and_release())

static void time_claims(void)
{
    gjc_claim *claim = NULL;
    OK(gjc_claims_open("claims", &claims, &err));
    OK(gjc_claims_take(claims, "held", NULL, value, value_size, 0, -1, &claim, &err));
    double times[4];
    TIME(times, claim_check, get_bare, claim_cycle, put_bare);
    bench_row("check, with the owner's verdict", times[0], "bare read and parse", times[1], 0);
    bench_row("take + release", times[2], "bare writes and syncs, twice", 2 * times[3], 0);
    gjc_claim_free(claim);
    gjc_claims_free(claims);
}

static char *large_value(size_t copies)
{
    char *text = malloc(copies * sizeof small_value + 2);
    MUST(text);
    char *end = text;
    for (size_t i = 0; i < copies; i++)
        end = stpcpy(stpcpy(end, i ? "," : "["), small_value);
    value_size = (size_t)(stpcpy(end, "]") - text);
    return text;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        MUST((many = (unsigned)strtoul(argv[1], NULL, 10)) >= FEW);
    const char *file_system = bench_enter_scratch(NULL);
    MUST((here = getcwd(NULL, 0)) && mkdir("bare", 0700) == 0 && mkdir("bare/few", 0700) == 0);
    open_sqlite();
    OK(gjc_store_open("alone", &store, &err));
    fill("few", FEW);
    gjc_store_free(store);
    OK(gjc_store_open("db", &store, &err));
    fill("few", FEW);

    bench_table("Store on %s: 100 records of %zu bytes", file_system, value_size);
    time_one_size();
    bench_table("Claims on %s", file_system);
    time_claims();
    bench_table("Store on %s: a scope of %u records", file_system, many);
    time_growth();

    char *large = large_value(128);
    value = large;
    fill("few", FEW);
    bench_table("Store on %s: 100 records of %zu bytes", file_system, value_size);
    time_one_size();
    free(large);
    remove_many();
    gjc_store_free(store);
    return 0;
}
