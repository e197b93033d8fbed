/* Receipts beside the bare work: reading and hashing each file with libcrypto, and unlinking it. */
#include "support/bench.h"

#include <gjc/receipt.h>

#include <fcntl.h>
#include <openssl/evp.h>
#include <sys/stat.h>

#define ROUNDS 3

struct shape {
    const char *name;
    int files;
    int size;
    bool is_tree; /* or each file is recorded by itself */
};

static char content[1 << 20];

static const char *path_of(int index)
{
    static char path[32];
    snprintf(path, sizeof path, "app/file-%d", index);
    return path;
}

static void write_files(const struct shape *shape)
{
    (void)mkdir("app", 0755);
    for (int i = 0; i < shape->files; i++) {
        const int fd = open(path_of(i), O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
        MUST(fd >= 0 && write(fd, content, (size_t)shape->size) == shape->size && close(fd) == 0);
    }
    /* Otherwise the first sync that is timed would pay for these writes. */
    const int directory = open(".", O_RDONLY | O_CLOEXEC);
    MUST(directory >= 0 && syncfs(directory) == 0 && close(directory) == 0);
}

static double time_bare(const struct shape *shape, bool then_remove)
{
    static char chunk[65536];
    unsigned char digest[EVP_MAX_MD_SIZE];
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    EVP_MD *sha256 = EVP_MD_fetch(NULL, "SHA256", NULL);
    const double start = bench_now_ns();
    for (int i = 0; i < shape->files; i++) {
        const int fd = open(path_of(i), O_RDONLY | O_CLOEXEC);
        MUST(fd >= 0 && EVP_DigestInit_ex(context, sha256, NULL));
        for (ssize_t count; (count = read(fd, chunk, sizeof chunk)) > 0;)
            MUST(EVP_DigestUpdate(context, chunk, (size_t)count));
        MUST(EVP_DigestFinal_ex(context, digest, NULL) && close(fd) == 0);
        MUST(!then_remove || unlink(path_of(i)) == 0);
    }
    if (then_remove) {
        const int directory = open("app", O_RDONLY | O_CLOEXEC);
        MUST(directory >= 0 && fsync(directory) == 0 && close(directory) == 0 && rmdir("app") == 0);
    }
    const double time = bench_now_ns() - start;
    EVP_MD_free(sha256);
    EVP_MD_CTX_free(context);
    return time;
}

static double time_record(gjc_receipt *receipt, const struct shape *shape)
{
    const double start = bench_now_ns();
    OK(gjc_receipt_begin(receipt, 0, &err));
    for (int i = 0; i < (shape->is_tree ? 1 : shape->files); i++)
        OK(gjc_receipt_add(receipt, shape->is_tree ? "app" : path_of(i), NULL, GJC_RECEIPT_ADOPT, &err));
    OK(gjc_receipt_commit(receipt, &err));
    return bench_now_ns() - start;
}

static double time_report(gjc_receipt *receipt, const struct shape *shape, bool is_uninstall)
{
    gjc_report *report = NULL;
    const double start = bench_now_ns();
    OK(is_uninstall ? gjc_receipt_uninstall(receipt, 0, 0, &report, &err)
                    : gjc_receipt_verify(receipt, &report, &err));
    const double time = bench_now_ns() - start;
    MUST(gjc_report_count(report) == (size_t)shape->files + shape->is_tree);
    for (size_t i = 0; i < gjc_report_count(report); i++)
        MUST(strcmp(gjc_report_outcome(report, i), is_uninstall ? "removed" : "intact") == 0);
    gjc_report_free(report);
    return time;
}

static void time_shape(gjc_receipt *receipt, const struct shape *shape)
{
    static const char *const steps[] = {"record", "verify", "uninstall"};
    double ours[COUNT(steps)][ROUNDS];
    double bare[2][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        write_files(shape);
        bare[0][round] = time_bare(shape, false);
        ours[0][round] = time_record(receipt, shape);
        ours[1][round] = time_report(receipt, shape, false);
        ours[2][round] = time_report(receipt, shape, true);
        write_files(shape);
        bare[1][round] = time_bare(shape, true);
    }
    for (size_t step = 0; step < COUNT(steps); step++) {
        char what[80];
        snprintf(what, sizeof what, "%s %s", steps[step], shape->name);
        bench_row(what, bench_median(ours[step], ROUNDS), step == 2 ? "hash + unlink + sync" : "hash",
                  bench_median(bare[step == 2], ROUNDS), 0);
    }
}

static double time_opening_each(int count)
{
    char path[64];
    const double start = bench_now_ns();
    for (int i = 0; i < count; i++) {
        snprintf(path, sizeof path, "crowded/other-%d.receipt", i);
        const int fd = open(path, O_RDONLY | O_CLOEXEC);
        MUST(fd >= 0 && read(fd, content, 4096) > 0 && close(fd) == 0);
    }
    return bench_now_ns() - start;
}

static void time_among_others(void)
{
    enum {
        OTHERS = 1000
    };
    static const struct shape other = {NULL, 100, 0, true};
    static const struct shape one = {NULL, 1, 4096, true};
    gjc_receipt *receipt = NULL;
    write_files(&other);
    for (int i = 0; i < OTHERS; i++) {
        char name[32];
        snprintf(name, sizeof name, "other-%d", i);
        OK(gjc_receipt_open("crowded", name, &receipt, &err));
        OK(gjc_receipt_begin(receipt, 0, &err));
        MUST(rename("app", name) == 0);
        OK(gjc_receipt_add(receipt, name, NULL, GJC_RECEIPT_ADOPT, &err));
        OK(gjc_receipt_commit(receipt, &err));
        MUST(rename(name, "app") == 0);
        gjc_receipt_free(receipt);
    }
    (void)time_bare(&other, true);
    double ours[ROUNDS];
    double bare[ROUNDS];
    OK(gjc_receipt_open("crowded", "app", &receipt, &err));
    for (int round = 0; round < ROUNDS; round++) {
        write_files(&one);
        (void)time_record(receipt, &one);
        ours[round] = time_report(receipt, &one, true);
        write_files(&one);
        bare[round] = time_opening_each(OTHERS) + time_bare(&one, true);
    }
    gjc_receipt_free(receipt);
    bench_row("uninstall one file among 1,000 receipts of 100", bench_median(ours, ROUNDS),
              "the same + a read of each", bench_median(bare, ROUNDS), 0);
}

int main(void)
{
    static const struct shape shapes[] = {
        {"a tree of 50 x 1 MiB", 50, 1 << 20, true},     {"a tree of 1,000 x 4 KiB", 1000, 4096, true},
        {"a tree of 10,000 x 4 KiB", 10000, 4096, true}, {"1,000 files of 4 KiB", 1000, 4096, false},
        {"10,000 files of 4 KiB", 10000, 4096, false},
    };
    bench_table("Receipts on %s", bench_enter_scratch(NULL));
    gjc_receipt *receipt = NULL;
    OK(gjc_receipt_open("ledger", "app", &receipt, &err));
    for (size_t i = 0; i < COUNT(shapes); i++)
        time_shape(receipt, &shapes[i]);
    gjc_receipt_free(receipt);
    time_among_others();
    return 0;
}
