/* The store beside the bare system calls and SQLite (WAL, synchronous FULL). Usage: store [KEYS] */
#include "support/bench.h"

#include <gjc/claim.h>
#include <gjc/store.h>

#include <fcntl.h>
#include <jansson.h>
#include <limits.h>
#include <sqlite3.h>
#include <sys/mman.h>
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

static void open_sqlite(const char *path, bool creates)
{
    MUST(sqlite3_open(path, &database) == SQLITE_OK);
    sqlite3_busy_timeout(database, 60000);
    execute("PRAGMA synchronous=FULL");
    if (creates)
        execute("PRAGMA journal_mode=WAL; CREATE TABLE r(scope, key, rev, value, PRIMARY KEY(scope, key)) "
                "WITHOUT ROWID");
}

static void close_sqlite(void)
{
    for (sqlite3_stmt *statement; (statement = sqlite3_next_stmt(database, NULL));)
        sqlite3_finalize(statement);
    MUST(sqlite3_close(database) == SQLITE_OK);
}

static void prepare_selection(void)
{
    MUST(sqlite3_prepare_v2(database, "SELECT rev, value FROM r WHERE scope=? AND key=?", -1, &selection,
                            NULL) == SQLITE_OK);
}

static void prepare_upsert(void)
{
    MUST(sqlite3_prepare_v2(
             database, "INSERT INTO r VALUES(?1, ?2, 1, ?3) ON CONFLICT DO UPDATE SET rev=rev+1, value=?3",
             -1, &upsert, NULL) == SQLITE_OK);
}

static void keep_sqlite_open(bool creates)
{
    open_sqlite("sqlite.db", creates);
    prepare_selection();
    prepare_upsert();
    MUST(sqlite3_prepare_v2(database, "SELECT key, rev, value FROM r WHERE scope=? ORDER BY key", -1, &scan,
                            NULL) == SQLITE_OK);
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

/* A put by rename: the row on disk, the mark on disk, the new name, and that on disk. */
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

/* One call on a handle of its own, as a hook makes it. */
static void with_own_store(void (*call)(const char *scope, const char *key))
{
    gjc_store *kept = store;
    OK(gjc_store_open("db", &store, &err));
    call("few", any_key(FEW));
    gjc_store_free(store);
    store = kept;
}

static void with_own_sqlite(void (*prepare)(void), void (*call)(const char *scope, const char *key))
{
    open_sqlite("sqlite.db", false);
    prepare();
    call("few", any_key(FEW));
    close_sqlite();
}

static void commit_ten(void)
{
    static const char *const keys[] = {"key-0", "key-1", "key-2", "key-3", "key-4",
                                       "key-5", "key-6", "key-7", "key-8", "key-9"};
    static const char *const scopes[] = {"few", "few", "few", "few", "few",
                                         "few", "few", "few", "few", "few"};
    gjc_store_transaction *transaction = NULL;
    OK(gjc_store_begin_all(store, scopes, keys, COUNT(keys), -1, &transaction, &err));
    for (size_t i = 0; i < COUNT(keys); i++) {
        OK(gjc_store_transaction_select(transaction, i, &err));
        OK(gjc_store_transaction_put(transaction, value, value_size, &err));
    }
    OK(gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
}

enum {
    WRITERS = 8
};

/* Gives the time for each put, and the longest one. No connection to SQLite may be open. */
static double time_writers(bool uses_sqlite, double *longest)
{
    const unsigned puts = value_size > 100000 ? 5 : 250;
    double *slowest =
        mmap(NULL, WRITERS * sizeof *slowest, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    MUST(slowest != MAP_FAILED && fflush(NULL) == 0);
    const double start = bench_now_ns();
    for (unsigned writer = 0; writer < WRITERS; writer++) {
        if (fork() != 0)
            continue;
        if (uses_sqlite)
            keep_sqlite_open(false);
        for (unsigned i = 0; i < puts; i++) {
            const double before = bench_now_ns();
            (uses_sqlite ? sqlite_put : put)("few", key_of(writer));
            const double taken = bench_now_ns() - before;
            slowest[writer] = taken > slowest[writer] ? taken : slowest[writer];
        }
        _exit(0);
    }
    for (int status, left = WRITERS; left > 0; left--)
        MUST(wait(&status) > 0 && status == 0);
    const double each = (bench_now_ns() - start) / (WRITERS * puts);
    for (unsigned writer = 0; writer < WRITERS; writer++)
        *longest = slowest[writer] > *longest ? slowest[writer] : *longest;
    munmap(slowest, WRITERS * sizeof *slowest);
    return each;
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
OPERATION(put_once, with_own_store(put))
OPERATION(get_once, with_own_store(get))
OPERATION(put_once_sqlite, with_own_sqlite(prepare_upsert, sqlite_put))
OPERATION(get_once_sqlite, with_own_sqlite(prepare_selection, sqlite_get))
OPERATION(put_together, commit_ten())
OPERATION(list_in_turn, list("in-turn", FEW))
OPERATION(list_emptied, list("many", FEW))
OPERATION(list_few, list("few", FEW))
OPERATION(list_few_alone, list_alone())
OPERATION(list_sqlite, sqlite_list("few"))

#define TIME(times, ...)                                                                                  \
    bench_time(COUNT(((bench_operation *const[]){__VA_ARGS__})), (bench_operation *const[]){__VA_ARGS__}, \
               NULL, times)

static void time_one_size(void)
{
    const bool has_targets = value == small_value;
    double times[4];
    TIME(times, get_few, get_bare, read_bare, get_sqlite);
    bench_row("get", times[0], "bare read and parse", times[1], 1.3);
    bench_row("the same", times[0], "bare read alone", times[2], 0);
    bench_row("the same", times[0], "SQLite", times[3], has_targets ? 1.6 : 0);
    TIME(times, put_few, put_bare, put_sqlite, put_parsed);
    bench_row("durable put", times[0], "bare writes and syncs", times[1], 1.2);
    bench_row("the same", times[0], "those and a parse", times[3], 0);
    bench_row("the same", times[0], "SQLite", times[2], has_targets ? 2.2 : 0);
    TIME(times, put_together, put_few);
    bench_row("a commit of 10 keys", times[0], "10 puts", 10 * times[1], has_targets ? 1 : 0);

    close_sqlite();
    TIME(times, put_once, put_once_sqlite, get_once, get_once_sqlite);
    bench_row("open, put, close", times[0], "SQLite", times[1], has_targets ? 0.22 : 0);
    bench_row("open, get, close", times[2], "SQLite", times[3], has_targets ? 0.03 : 0);
    double rounds[2][3];
    double longest[2] = {0};
    for (size_t i = 0; i < 2 * COUNT(rounds[0]); i++)
        rounds[i % 2][i / 2] = time_writers(i % 2, &longest[i % 2]);
    bench_row("8 writers on different keys, per put", bench_median(rounds[0], COUNT(rounds[0])), "SQLite",
              bench_median(rounds[1], COUNT(rounds[1])), has_targets ? 0.6 : 0);
    bench_figure("their longest put", longest[0] / 1e6, "ms", has_targets ? "at most 50" : NULL,
                 longest[0] <= 50e6);
    bench_figure("SQLite's longest put", longest[1] / 1e6, "ms", NULL, true);
    keep_sqlite_open(false);
}

/* Each unlink can wait for the disk, so one process would take longer over this than over all the timing. */
static void erase_most(const char *scope, bool puts_first)
{
    MUST(fflush(NULL) == 0);
    for (unsigned first = 0; first < WRITERS; first++) {
        if (fork() != 0)
            continue;
        is_filling = true;
        for (unsigned i = FEW + first; i < many; i += WRITERS) {
            if (puts_first)
                put(scope, key_of(i));
            OK(gjc_store_erase(store, scope, key_of(i), GJC_STORE_ANY, 0, -1, NULL, &err));
        }
        _exit(0);
    }
    for (int status, left = WRITERS; left > 0; left--)
        MUST(wait(&status) > 0 && status == 0);
}

static void time_erased(void)
{
    fill("in-turn", FEW);
    erase_most("in-turn", true);
    erase_most("many", false);
    double times[3];
    TIME(times, list_few, list_in_turn, list_emptied);
    bench_row("list 100, the rest put and erased in turn", times[1], "with none erased", times[0], 1.2);
    bench_row("list 100, the rest put and then erased", times[2], "with none erased", times[0], 1.2);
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
    keep_sqlite_open(true);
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
    time_erased();

    const size_t copies[] = {128, 8700};
    for (size_t i = 0; i < COUNT(copies); i++) {
        char *large = large_value(copies[i]);
        value = large;
        fill("few", FEW);
        bench_table("Store on %s: 100 records of %zu bytes", file_system, value_size);
        time_one_size();
        free(large);
    }
    gjc_store_free(store);
    return 0;
}
