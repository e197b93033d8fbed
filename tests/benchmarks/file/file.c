/* The file area beside openssl, coreutils and the bare system calls. */
#include "support/bench.h"

#include <gjc/file.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define SMALL_SIZE 4096
#define ROUNDS 3

static char small[SMALL_SIZE];

static double time_command(const char *command)
{
    const double start = bench_now_ns();
    MUST(system(command) == 0); // NOLINT(cert-env33-c): the peers are programs, and the commands are constant
    return bench_now_ns() - start;
}

static void make_file(const char *path, size_t blocks)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0755);
    for (size_t i = 0; i < blocks; i++)
        MUST(write(fd, small, sizeof small) == sizeof small);
    MUST(close(fd) == 0);
}

static double peak_kib(void)
{
    struct rusage usage;
    MUST(getrusage(RUSAGE_SELF, &usage) == 0);
    return (double)usage.ru_maxrss;
}

static double time_identity(const char *path)
{
    gjc_file_identity *identity = NULL;
    const double start = bench_now_ns();
    OK(gjc_file_identify(path, 0, &identity, &err));
    gjc_file_identity_free(identity);
    return bench_now_ns() - start;
}

static void large_identity(void)
{
    if (system("command -v openssl >/dev/null") != 0) { // NOLINT(cert-env33-c)
        puts("SKIPPED the identity of 1 GiB: the openssl program is not installed");
        return;
    }
    make_file("large", ((size_t)1 << 30) / SMALL_SIZE);
    time_command("sync large");
    time_identity("small");
    const double before = peak_kib();
    double ours[ROUNDS];
    double theirs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        theirs[round] = time_command("openssl dgst -sha256 large >/dev/null");
        ours[round] = time_identity("large");
    }
    bench_row("identity of 1 GiB", bench_median(ours, ROUNDS), "openssl dgst -sha256",
              bench_median(theirs, ROUNDS), 1.1);
    const double growth = peak_kib() - before;
    bench_figure("peak memory, 1 GiB over 4 KiB", growth, "KiB", "under 1024", growth < 1024);
    MUST(unlink("large") == 0);
}

static void confined_read(void *root)
{
    char *data = NULL;
    size_t size = 0;
    OK(gjc_root_read(root, "small", SMALL_SIZE, 0, &data, &size, NULL, &err));
    gjc_string_free(data);
}

static void bare_read(__attribute__((unused)) void *unused)
{
    char data[SMALL_SIZE];
    const int fd = open("small", O_RDONLY);
    MUST(read(fd, data, sizeof data) == sizeof data && close(fd) == 0);
}

static void replace(__attribute__((unused)) void *unused)
{
    OK(gjc_file_replace("replaced", small, sizeof small, 0, 0, &err));
}

static void bare_replace(__attribute__((unused)) void *unused)
{
    const int fd = open("staged", O_WRONLY | O_CREAT | O_EXCL, 0600);
    MUST(write(fd, small, sizeof small) == sizeof small && fsync(fd) == 0 && close(fd) == 0);
    MUST(rename("staged", "replaced") == 0);
    const int directory = open(".", O_RDONLY);
    MUST(fsync(directory) == 0 && close(directory) == 0);
}

static void exact_unlink(__attribute__((unused)) void *unused)
{
    gjc_file_identity *identity = NULL;
    make_file("victim", 1);
    OK(gjc_file_identify("victim", 0, &identity, &err));
    OK(gjc_file_unlink("victim", identity, GJC_FILE_NO_SYNC, &err));
    gjc_file_identity_free(identity);
}

static void bare_unlink(__attribute__((unused)) void *unused)
{
    make_file("victim", 1);
    MUST(unlink("victim") == 0);
}

static void probe(void *image)
{
    int32_t state = GJC_IMAGE_UNKNOWN;
    OK(gjc_image_probe(image, 10000, &state, NULL, &err));
    MUST(state == GJC_IMAGE_PRESENT);
}

static void bare_stat(__attribute__((unused)) void *unused)
{
    MUST(stat("small", &(struct stat){0}) == 0);
}

static void compare(const char *what, bench_operation *ours, const char *peer, bench_operation *theirs,
                    void *context)
{
    double times[2];
    bench_time(2, (bench_operation *const[]){ours, theirs}, context, times);
    bench_row(what, times[0], peer, times[1], 0);
}

static void make_tree(int files)
{
    MUST(mkdir("tree", 0755) == 0);
    for (int i = 0; i < files; i++) {
        char path[64];
        snprintf(path, sizeof path, "tree/%d", i / 100);
        MUST(i % 100 != 0 || mkdir(path, 0755) == 0);
        snprintf(path, sizeof path, "tree/%d/%d", i / 100, i);
        make_file(path, 1);
    }
}

static void trees(int files)
{
    enum {
        SNAPSHOT,
        REMOVE,
        HASH,
        ERASE,
        KINDS
    };
    double times[KINDS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        make_tree(files);
        times[HASH][round] = time_command("find tree -type f -exec sha256sum {} + >/dev/null");
        times[ERASE][round] = times[HASH][round] + time_command("rm -r tree");
        make_tree(files);
        gjc_tree *tree = NULL;
        gjc_report *report = NULL;
        const double start = bench_now_ns();
        OK(gjc_tree_snapshot("tree", 0, &tree, &err));
        times[SNAPSHOT][round] = bench_now_ns() - start;
        OK(gjc_tree_remove("tree", tree, GJC_FILE_NO_SYNC, &report, &err));
        times[REMOVE][round] = bench_now_ns() - start - times[SNAPSHOT][round];
        MUST(access("tree", F_OK) != 0);
        gjc_report_free(report);
        gjc_tree_free(tree);
    }
    char what[64];
    snprintf(what, sizeof what, "snapshot of %d files", files);
    bench_row(what, bench_median(times[SNAPSHOT], ROUNDS), "find, sha256sum",
              bench_median(times[HASH], ROUNDS), 0);
    snprintf(what, sizeof what, "exact removal of %d files", files);
    bench_row(what, bench_median(times[REMOVE], ROUNDS), "find, sha256sum, rm -r",
              bench_median(times[ERASE], ROUNDS), 0);
}

int main(void)
{
    bench_table("Files, on %s", bench_enter_scratch(NULL));
    memset(small, 'x', sizeof small);
    make_file("small", 1);
    large_identity();

    gjc_root *root = NULL;
    gjc_image *image = NULL;
    OK(gjc_root_open(".", &root, &err));
    OK(gjc_image_identify("small", &image, &err));
    compare("confined, stable read of 4 KiB", confined_read, "open, read, close", bare_read, root);
    compare("durable replace of 4 KiB", replace, "write, rename, 2 fsyncs", bare_replace, NULL);
    compare("create, identify, exact unlink", exact_unlink, "create, unlink", bare_unlink, NULL);
    compare("image probe, on its thread", probe, "stat", bare_stat, image);
    gjc_image_free(image);
    gjc_root_free(root);
    trees(1000);
    trees(20000);
    return 0;
}
