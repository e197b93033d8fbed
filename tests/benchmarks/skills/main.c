/* Discovery beside bare reads: a loop that opens each SKILL.md, stats it, reads 4 KiB and closes it. That
 * loop is told the names, so it does not even list the directory.
 *
 * Usage: skills [DIRECTORY]. With a directory of skills, it measures that in place of generated ones. With
 * --layouts, it measures only the agents' layouts.
 */
#include "agents.h"
#include "corpus.h"
#include "support/bench.h"

#include <gjc/skills.h>

#include <dirent.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/stat.h>

#define QUERY "review CODE"
#define MOST_ROUNDS 7
#define PASS_COUNT 4 /* the operations that pass over every file, which come first */
#define QUERY_TARGET_COUNT 10000

struct subject {
    const char *root;
    char **files;
    size_t count;
    gjc_catalog_options *one_thread;
    gjc_catalog_options *two_threads;
    gjc_catalog *catalog;
    int64_t offset;
};

static void list_files(struct subject *subject)
{
    DIR *listing = opendir(subject->root);
    MUST(listing);
    size_t capacity = 0;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        char *file = NULL;
        MUST(asprintf(&file, "%s/SKILL.md", entry->d_name) > 0);
        if (entry->d_name[0] == '.' || faccessat(dirfd(listing), file, R_OK, 0) != 0) {
            free(file);
            continue;
        }
        if (subject->count == capacity)
            MUST(subject->files = reallocarray(subject->files, capacity = 2 * capacity + 64, sizeof file));
        subject->files[subject->count++] = file;
    }
    closedir(listing);
    MUST(subject->count > 0);
}

static void read_bare(void *context)
{
    const struct subject *subject = context;
    const int root = open(subject->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; i < subject->count; i++) {
        char bytes[4096];
        struct stat status;
        const int fd = openat(root, subject->files[i], O_RDONLY | O_CLOEXEC);
        MUST(fd >= 0 && fstat(fd, &status) == 0 && read(fd, bytes, sizeof bytes) >= 0 && close(fd) == 0);
    }
    close(root);
}

static void turn_page(const gjc_catalog *catalog, const char *query, int64_t offset)
{
    gjc_page *page = NULL;
    OK(gjc_catalog_page(catalog, query, offset, 0, &page, &err));
    MUST(query || gjc_page_count(page) > 0);
    gjc_page_free(page);
}

static void scan_with(const gjc_catalog_options *options)
{
    gjc_catalog *catalog = NULL;
    OK(gjc_catalog_scan(options, &catalog, &err));
    turn_page(catalog, NULL, 0);
    gjc_catalog_free(catalog);
}

static void scan_alone(void *context)
{
    scan_with(((struct subject *)context)->one_thread);
}

static void scan_in_two(void *context)
{
    scan_with(((struct subject *)context)->two_threads);
}

static void refresh(void *context)
{
    const struct subject *subject = context;
    gjc_catalog *fresh = NULL;
    OK(gjc_catalog_refresh(subject->catalog, NULL, &fresh, &err));
    MUST(fresh == subject->catalog);
    gjc_catalog_free(fresh);
}

static void next_page(void *context)
{
    struct subject *subject = context;
    subject->offset = (subject->offset + 7919) % (int64_t)gjc_catalog_count(subject->catalog);
    turn_page(subject->catalog, NULL, subject->offset);
}

static void query(void *context)
{
    turn_page(((struct subject *)context)->catalog, QUERY, 0);
}

static void next_page_of_query(void *context)
{
    turn_page(((struct subject *)context)->catalog, QUERY, 1);
}

static double bytes_in_use(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (double)heap.uordblks + (double)heap.hblkhd;
}

static gjc_catalog_options *options_for(const char *root, int32_t threads)
{
    gjc_catalog_options *options = NULL;
    OK(gjc_catalog_options_new(&options, &err));
    OK(gjc_catalog_options_add_root(options, root, GJC_SOURCE_USER, 1, &err));
    OK(gjc_catalog_options_set_threads(options, threads, &err));
    return options;
}

static void measure(const char *root, const char *kind)
{
    struct subject subject = {
        .root = root, .one_thread = options_for(root, 1), .two_threads = options_for(root, 2)};
    list_files(&subject);
    const double before = bytes_in_use();
    OK(gjc_catalog_scan(subject.one_thread, &subject.catalog, &err));
    const double start = bench_now_ns();
    query(&subject);
    const double first_query = bench_now_ns() - start;
    const double bytes = (bytes_in_use() - before) / (double)subject.count;

    bench_operation *const operations[] = {read_bare, scan_alone, scan_in_two,       refresh,
                                           query,     next_page,  next_page_of_query};
    double times[COUNT(operations)];
    const size_t brief = subject.count >= QUERY_TARGET_COUNT ? PASS_COUNT : 0;
    bench_time_slow(brief, operations, &subject, subject.count > QUERY_TARGET_COUNT ? 3 : MOST_ROUNDS, times);
    bench_time(COUNT(operations) - brief, operations + brief, &subject, times + brief);
    bench_table("Discovery of %zu %s skills", gjc_catalog_count(subject.catalog), kind);
    bench_row("scan and first page", times[1], "bare reads", times[0], 2.5);
    bench_row("the same with two threads", times[2], "bare reads", times[0], 1.7);
    bench_row("refresh with nothing changed", times[3], "bare reads", times[0], 0.5);
    bench_row("the first two-word query", first_query, "bare reads", times[0], 0);
    bench_row("a later two-word query", times[4], "bare reads", times[0],
              subject.count == QUERY_TARGET_COUNT ? 0.05 : 0);
    bench_figure("next page, at any offset", times[5] / 1000, "µs", "under 2 µs", times[5] < 2000);
    bench_figure("a query's third or later page", times[6] / 1000, "µs", NULL, true);
    bench_figure("memory for a skill, after a query", bytes, "bytes", "under 1500", bytes < 1500);

    gjc_catalog_free(subject.catalog);
    gjc_catalog_options_free(subject.one_thread);
    gjc_catalog_options_free(subject.two_threads);
    for (size_t i = 0; i < subject.count; i++)
        free(subject.files[i]);
    free(subject.files);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "--layouts") != 0) {
        measure(argv[1], "given");
        return EXIT_SUCCESS;
    }
    static const size_t counts[] = {100, QUERY_TARGET_COUNT, 100000};
    (void)bench_enter_scratch(NULL);
    measure_empty_scan();
    measure_beside_pi();
    if (argc > 1)
        return EXIT_SUCCESS;
    for (size_t i = 0; i < COUNT(counts); i++) {
        corpus_grow("skills", i > 0 ? counts[i - 1] : 0, counts[i]);
        if (counts[i] == QUERY_TARGET_COUNT)
            corpus_link("skills", "links");
        /* Writing back would compete for the processors. */
        const int scratch = open(".", O_RDONLY | O_CLOEXEC);
        MUST(scratch >= 0 && syncfs(scratch) == 0 && close(scratch) == 0);
        measure("skills", "generated");
        if (counts[i] == QUERY_TARGET_COUNT)
            measure("links", "symlinked");
    }
    corpus_remove("skills");
    return EXIT_SUCCESS;
}
