/* A mailbox beside the bare system calls and a queue in SQLite (WAL, synchronous FULL), whose insert, take
 * and delete are each committed. Usage: mailbox [MESSAGES] */
#include "support/bench.h"

#include <gjc/mailbox.h>

#include <fcntl.h>
#include <spawn.h>
#include <sqlite3.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define SIZE 200
#define SENDERS 8
#define EACH_SENDS 250
#define WAKINGS 200
#define BARE_SIZE 262144

static const char payload[SIZE] = "a message";
static gjc_mailbox *empty;
static gjc_mailbox *crowded;
static gjc_mailbox *with_lock_files;
static sqlite3 *database;
static sqlite3_stmt *insertion;
static sqlite3_stmt *taking;
static sqlite3_stmt *deletion;
static int bare_log;

/* Filling a mailbox with real syncs would take minutes, so they are off while it is filled, and only then. */
static bool is_filling;

__attribute__((visibility("default"))) int fsync(int fd)
{
    return is_filling ? 0 : (int)syscall(SYS_fsync, fd);
}

__attribute__((visibility("default"))) int fdatasync(int fildes)
{
    return is_filling ? 0 : (int)syscall(SYS_fdatasync, fildes);
}

static gjc_mailbox *open_mailbox(const char *name)
{
    gjc_mailbox *mailbox = NULL;
    OK(gjc_mailbox_open("mail", name, &mailbox, &err));
    return mailbox;
}

static void send_to(gjc_mailbox *mailbox, const char *key)
{
    OK(gjc_mailbox_send(mailbox, payload, SIZE, key, 0, -1, NULL, &err));
}

static gjc_message *receive_from(gjc_mailbox *mailbox)
{
    gjc_message *message = NULL;
    size_t size;
    OK(gjc_mailbox_receive(mailbox, -1, &message, &err));
    MUST(gjc_message_read(message, &size, NULL, NULL) && size == SIZE);
    return message;
}

static void finish(gjc_message *message)
{
    OK(gjc_message_acknowledge(message, &err));
    gjc_message_free(message);
}

static void cycle(gjc_mailbox *mailbox, const char *key)
{
    send_to(mailbox, key);
    finish(receive_from(mailbox));
}

static void keyed_cycle(void)
{
    static unsigned count;
    char key[16];
    snprintf(key, sizeof key, "%u", count++);
    cycle(empty, key);
}

static void cycle_on_new_handle(const char *name)
{
    gjc_mailbox *mailbox = open_mailbox(name);
    cycle(mailbox, NULL);
    gjc_mailbox_free(mailbox);
}

static void reap(int count)
{
    for (int status; count > 0; count--)
        MUST(wait(&status) > 0 && status == 0);
}

static void cycle_in_new_process(char *name)
{
    MUST(posix_spawn(&(pid_t){0}, "/proc/self/exe", NULL, NULL, (char *[]){"mailbox", "--cycle", name, NULL},
                     environ) == 0);
    reap(1);
}

static void prepare(const char *sql, sqlite3_stmt **statement)
{
    MUST(sqlite3_prepare_v2(database, sql, -1, statement, NULL) == SQLITE_OK);
}

static void open_sqlite(void)
{
    MUST(sqlite3_open("sqlite.db", &database) == SQLITE_OK);
    sqlite3_busy_timeout(database, 60000);
    MUST(sqlite3_exec(database,
                      "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; CREATE TABLE IF NOT EXISTS "
                      "q(id INTEGER PRIMARY KEY, taken, deliveries, body)",
                      NULL, NULL, NULL) == SQLITE_OK);
    prepare("INSERT INTO q(taken, deliveries, body) VALUES(0, 0, ?)", &insertion);
    prepare(
        "UPDATE q SET taken=1, deliveries=deliveries+1 WHERE id=(SELECT id FROM q WHERE taken=0 ORDER BY id "
        "LIMIT 1) RETURNING id, body",
        &taking);
    prepare("DELETE FROM q WHERE id=?", &deletion);
}

static void close_sqlite(void)
{
    for (sqlite3_stmt *statement; (statement = sqlite3_next_stmt(database, NULL));)
        sqlite3_finalize(statement);
    MUST(sqlite3_close(database) == SQLITE_OK);
}

static void run_statement(sqlite3_stmt *statement)
{
    MUST(sqlite3_step(statement) == SQLITE_DONE && sqlite3_reset(statement) == SQLITE_OK);
}

static void sqlite_send(void)
{
    sqlite3_bind_blob(insertion, 1, payload, SIZE, SQLITE_STATIC);
    run_statement(insertion);
}

/* SQLite cannot wake a receiver, so it polls. */
static void sqlite_receive(void)
{
    for (int result; (result = sqlite3_step(taking)) != SQLITE_ROW; usleep(100))
        MUST(result == SQLITE_DONE && sqlite3_reset(taking) == SQLITE_OK);
    MUST(sqlite3_column_blob(taking, 1) && sqlite3_column_bytes(taking, 1) == SIZE);
    sqlite3_bind_int64(deletion, 1, sqlite3_column_int64(taking, 0));
    run_statement(taking);
    run_statement(deletion);
}

static void open_bare(void)
{
    static const char zeros[4096];
    MUST((bare_log = open("bare", O_RDWR | O_CREAT, 0600)) >= 0);
    for (size_t size = 0; size < BARE_SIZE; size += sizeof zeros)
        MUST(write(bare_log, zeros, sizeof zeros) == sizeof zeros);
    MUST(fsync(bare_log) == 0);
}

/* No lock and no checksum: a durable write, a read, and a durable mark. */
static void bare_cycle(void)
{
    static off_t offset;
    char copy[SIZE];
    offset = (offset + 256) % BARE_SIZE;
    MUST(pwrite(bare_log, payload, SIZE, offset) == SIZE && fdatasync(bare_log) == 0);
    MUST(pread(bare_log, copy, SIZE, offset) == SIZE);
    MUST(pwrite(bare_log, "x", 1, offset) == 1 && fdatasync(bare_log) == 0);
}

#define OPERATION(name, call)      \
    static void name(void *unused) \
    {                              \
        (void)unused;              \
        call;                      \
    }
OPERATION(ours, cycle(empty, NULL))
OPERATION(ours_keyed, keyed_cycle())
OPERATION(ours_with_lock_files, cycle(with_lock_files, NULL))
OPERATION(ours_crowded, cycle(crowded, NULL))
OPERATION(new_handle, cycle_on_new_handle("empty"))
OPERATION(new_handle_crowded, cycle_on_new_handle("crowded"))
OPERATION(new_process, cycle_in_new_process("empty"))
OPERATION(new_process_crowded, cycle_in_new_process("crowded"))
OPERATION(sqlite, (sqlite_send(), sqlite_receive()))
OPERATION(bare, bare_cycle())

static void time_cycle(void)
{
    bench_operation *const operations[] = {ours, sqlite, bare, ours_keyed, ours_with_lock_files};
    double times[COUNT(operations)];
    open_sqlite();
    bench_time(COUNT(operations), operations, NULL, times);
    close_sqlite();
    bench_row("send, receive and acknowledge", times[0], "SQLite", times[1], 1 / 1.6);
    bench_row("the same", times[0], "bare writes and syncs", times[2], 0);
    bench_row("the same with a key", times[3], "SQLite, with no key", times[1], 0);
    bench_row("the same with lock files", times[4], "SQLite", times[1], 0);
}

static double *shared_numbers(size_t count)
{
    double *numbers =
        mmap(NULL, count * sizeof *numbers, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    MUST(numbers != MAP_FAILED && fflush(NULL) == 0);
    return numbers;
}

static void run_receiver(bool uses_sqlite)
{
    for (unsigned i = 0; i < SENDERS * EACH_SENDS; i++) {
        if (uses_sqlite)
            sqlite_receive();
        else
            finish(receive_from(empty));
    }
}

static void run_sender(bool uses_sqlite, double *longest)
{
    for (unsigned i = 0; i < EACH_SENDS; i++) {
        const double before = bench_now_ns();
        if (uses_sqlite)
            sqlite_send();
        else
            send_to(empty, NULL);
        const double taken = bench_now_ns() - before;
        *longest = taken > *longest ? taken : *longest;
    }
}

/* Gives the time for each message, until the last is acknowledged. */
static double time_one_crowd(bool uses_sqlite, double longest[SENDERS])
{
    const double start = bench_now_ns();
    for (unsigned party = 0; party <= SENDERS; party++) {
        if (fork() != 0)
            continue;
        if (uses_sqlite)
            open_sqlite();
        if (party == SENDERS)
            run_receiver(uses_sqlite);
        else
            run_sender(uses_sqlite, &longest[party]);
        _exit(0);
    }
    reap(SENDERS + 1);
    return (bench_now_ns() - start) / (SENDERS * EACH_SENDS);
}

static double largest(const double *numbers, size_t count)
{
    double most = 0;
    for (size_t i = 0; i < count; i++)
        most = numbers[i] > most ? numbers[i] : most;
    return most;
}

static void time_senders(void)
{
    double rounds[2][3];
    double *const longest[2] = {shared_numbers(SENDERS), shared_numbers(SENDERS)};
    for (size_t i = 0; i < 2 * COUNT(rounds[0]); i++)
        rounds[i % 2][i / 2] = time_one_crowd(i % 2, longest[i % 2]);
    bench_row("8 senders and a receiver, per message", bench_median(rounds[0], COUNT(rounds[0])), "SQLite",
              bench_median(rounds[1], COUNT(rounds[1])), 0.5);
    const double ours_ms = largest(longest[0], SENDERS) / 1e6;
    bench_figure("their longest send", ours_ms, "ms", "at most 50", ours_ms <= 50);
    bench_figure("SQLite's longest insert", largest(longest[1], SENDERS) / 1e6, "ms", NULL, true);
}

/* A waiter that returns before the sender counts as no delay. A pipe's write takes no time to speak of, so
 * its wake-up is counted from the call. */
static void time_waking(void)
{
    double *woken = shared_numbers(1);
    int bell[2];
    int ready[2];
    char byte;
    MUST(pipe(bell) == 0 && pipe(ready) == 0);
    if (fork() == 0) {
        for (size_t i = 0; i < 2 * (size_t)WAKINGS; i++) {
            gjc_message *message = i % 2 ? NULL : receive_from(empty);
            MUST(message || read(bell[0], &byte, 1) == 1);
            *woken = bench_now_ns();
            if (message)
                finish(message);
            MUST(write(ready[1], "", 1) == 1);
        }
        _exit(0);
    }
    double delays[2][WAKINGS];
    for (size_t i = 0; i < 2 * (size_t)WAKINGS; i++) {
        usleep(2000);
        if (i % 2 == 0)
            send_to(empty, NULL);
        const double sent = bench_now_ns();
        MUST(i % 2 == 0 || write(bell[1], "", 1) == 1);
        MUST(read(ready[0], &byte, 1) == 1);
        delays[i % 2][i / 2] = *woken > sent ? *woken - sent : 0;
    }
    reap(1);
    bench_row("from a send's return to the waiter's", bench_median(delays[0], WAKINGS), "a pipe's wake-up",
              bench_median(delays[1], WAKINGS), 5);
}

static void time_against_empty(void)
{
    const int fd = open(".", O_RDONLY);
    MUST(fd >= 0 && syncfs(fd) == 0 && close(fd) == 0);
    bench_operation *const operations[] = {ours_crowded,        ours,       new_handle_crowded, new_handle,
                                           new_process_crowded, new_process};
    double times[COUNT(operations)];
    bench_time(COUNT(operations), operations, NULL, times);
    bench_row("send, receive and acknowledge", times[0], "an empty mailbox", times[1], 1.2);
    bench_row("the same on a new handle", times[2], "an empty mailbox", times[3], 1.2);
    bench_row("the same in a new process", times[4], "an empty mailbox", times[5], 1.2);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--cycle") == 0) {
        cycle_on_new_handle(argv[2]);
        return 0;
    }
    const unsigned many = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 1000000;
    const char *file_system = bench_enter_scratch(NULL);
    empty = open_mailbox("empty");
    crowded = open_mailbox("crowded");
    with_lock_files = open_mailbox("lock-files");
    OK(gjc_mailbox_configure(with_lock_files, 0, 0, GJC_MAILBOX_LOCK_FILES, -1, &err));
    open_bare();

    bench_table("Mailbox on %s: messages of %d bytes", file_system, SIZE);
    time_cycle();
    time_senders();
    time_waking();

    bench_table("Mailbox on %s: %u messages waiting", file_system, many);
    is_filling = true;
    for (unsigned i = 0; i < many; i++)
        send_to(crowded, NULL);
    is_filling = false;
    time_against_empty();

    bench_table("Mailbox on %s: after %u messages", file_system, many);
    is_filling = true;
    for (unsigned i = 0; i < many; i++)
        finish(receive_from(crowded));
    is_filling = false;
    time_against_empty();
    gjc_mailbox_free(with_lock_files);
    gjc_mailbox_free(crowded);
    gjc_mailbox_free(empty);
    return 0;
}
