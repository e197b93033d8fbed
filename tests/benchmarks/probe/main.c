/* The probe cache beside hashing the executable, and beside running the cheapest probe there is. */
#include "support/bench.h"

#include <gjc/probe.h>

#include <fcntl.h>
#include <openssl/evp.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define FACT "{\"version\":\"2.4.1\",\"modes\":[\"live\",\"queued\"]}"
#define MEGABYTE 1000000
#define CROWD 5000

static char chunk[65536];

static void write_tool(const char *path, size_t size)
{
    FILE *file = fopen(path, "we");
    MUST(file);
    for (size_t done = 0; done < size; done += sizeof chunk)
        MUST(fwrite(chunk, size - done < sizeof chunk ? size - done : sizeof chunk, 1, file) == 1);
    MUST(fclose(file) == 0 && chmod(path, 0755) == 0);
}

static void look_up(const char *path, bool then_store)
{
    gjc_probe *probe = NULL;
    int32_t state = GJC_PROBE_MISS;
    OK(gjc_probe_open("cache", "features", "1.0", &probe, &err));
    OK(gjc_probe_lookup(probe, path, &state, &err));
    if (then_store)
        OK(gjc_probe_store(probe, GJC_PROBE_SUCCESS, FACT, strlen(FACT), &err));
    else
        MUST(state == GJC_PROBE_SUCCESS);
    gjc_probe_free(probe);
}

static void hit(void *path)
{
    look_up(path, false);
}

static void store(void *path)
{
    look_up(path, true);
}

static void hash(void *path)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    MUST(fd >= 0 && context && EVP_DigestInit(context, EVP_sha256()));
    for (ssize_t count; (count = read(fd, chunk, sizeof chunk)) > 0;)
        MUST(EVP_DigestUpdate(context, chunk, (size_t)count));
    MUST(EVP_DigestFinal(context, digest, NULL));
    EVP_MD_CTX_free(context);
    close(fd);
}

static void run_true(void *unused)
{
    (void)unused;
    pid_t child;
    int status = 1;
    MUST(posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){(char[]){"true"}, NULL}, environ) == 0);
    MUST(waitpid(child, &status, 0) == child && status == 0);
}

static void bare_calls(void *path)
{
    struct stat status;
    const int fd = open("small", O_RDONLY | O_CLOEXEC);
    MUST(stat(path, &status) == 0 && fd >= 0 && read(fd, chunk, 512) == 512);
    close(fd);
}

int main(void)
{
    char large[] = "large";
    double times[5];
    bench_table("The probe cache on %s", bench_enter_scratch(NULL));
    write_tool("small", 512);
    write_tool(large, (size_t)100 * MEGABYTE);
    store(large);
    bench_time(5, (bench_operation *const[]){hit, hash, run_true, bare_calls, store}, large, times);
    bench_row("open + hit + free, 100 MB binary", times[0], "hashing it", times[1], 0.01);
    bench_row("the same", times[0], "running /bin/true", times[2], 0);
    bench_row("the same", times[0], "bare stat + read", times[3], 0);
    bench_row("open + lookup + store + free", times[4], "running /bin/true", times[2], 0);

    char name[32];
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < CROWD; i++) {
            snprintf(name, sizeof name, "tool-%d", i);
            if (pass == 0)
                write_tool(name, 1);
            else
                store(name);
        }
    }
    double crowded[2];
    bench_time(2, (bench_operation *const[]){hit, store}, large, crowded);
    bench_row("a hit among 5,000 entries", crowded[0], "among one", times[0], 0);
    bench_row("a store among 5,000 entries", crowded[1], "among one", times[4], 0);
    return 0;
}
