#include "corpus.h"

#include "support/bench.h"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/wait.h>

static const char *const words[] = {
    "review",  "code",    "deploy",   "database", "migration", "test",     "python", "design",  "security",
    "audit",   "the",     "when",     "user",     "asks",      "to",       "create", "and",     "with",
    "project", "browser", "document", "workflow", "analyse",   "generate", "for",    "release", "api",
    "React",   "schema",  "optimise", "query",    "Use",       "cloud",    "report", "debug",   "pipeline",
};
#define NAME_WORDS 28 /* those before the first with a capital */

/* Sizes at the percentiles 0, 50, 90, 99 and 100. */
static const size_t description_sizes[] = {30, 190, 405, 785, 1000};
static const size_t body_sizes[] = {100, 4100, 13600, 29000, 60000};

#define WORKERS 4

struct job {
    const char *root;
    struct dirent **entries;
};

static uint64_t seed;

static size_t below(size_t bound)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33) % bound;
}

static size_t sample(const size_t sizes[5])
{
    const size_t percentile = below(100);
    const size_t band = percentile < 50 ? 0 : percentile < 90 ? 1 : percentile < 99 ? 2 : 3;
    return sizes[band] + below(sizes[band + 1] - sizes[band]);
}

static void write_description(FILE *file)
{
    const size_t form = below(100);
    const char *quote = form < 45 ? "\"" : form < 55 ? "'" : "";
    const bool wraps = form >= 94;
    fprintf(file, "description: %s%s", form >= 98 ? ">-\n  " : quote,
            below(100) < 4 ? "Th\xC3\xA9" : "Helps");
    for (size_t length = 0, wanted = sample(description_sizes), count = 1; length < wanted; count++)
        length += (size_t)fprintf(file, "%s%s", wraps && count % 12 == 0 ? "\n  " : " ",
                                  words[below(COUNT(words))]);
    fprintf(file, ".%s\n", quote);
}

static void write_skill(const struct job *job, size_t number)
{
    const char *root = job->root;
    seed = number * 0x9E3779B97F4A7C15U;
    static char body[4096];
    if (!body[0])
        memset(body, 'x', sizeof body);
    char name[64];
    char path[256];
    const char *first = words[below(NAME_WORDS)];
    snprintf(name, sizeof name, "%s-%s-%zu", first, words[below(NAME_WORDS)], number);
    snprintf(path, sizeof path, "%s/%s", root, name);
    MUST(mkdir(path, 0755) == 0);
    snprintf(path, sizeof path, "%s/%s/SKILL.md", root, name);
    FILE *file = fopen(path, "we");
    MUST(file);
    fprintf(file, "---\nname: %s%s\n", below(10) == 0 ? "my-" : "", name);
    write_description(file);
    if (below(100) < 43)
        fputs("license: MIT\nmetadata:\n  version: 1.0.0\n", file);
    if (below(100) < 31)
        fputs("tags: [review, test]\n", file);
    fputs("---\n", file);
    /* Neither the loop nor a scan reads past the first block, so the rest is a hole, which is quick to make.
     */
    const size_t head = (size_t)ftell(file);
    const size_t size = head + sample(body_sizes);
    fwrite(body, 1, (size < sizeof body ? size : sizeof body) - head, file);
    MUST(fflush(file) == 0 && (size <= sizeof body || ftruncate(fileno(file), (off_t)size) == 0));
    MUST(fclose(file) == 0);
}

/* Making and removing the files would otherwise take longer than measuring. */
static void share_out(void (*step)(const struct job *, size_t), const struct job *job, size_t first,
                      size_t end)
{
    for (size_t worker = 0; worker < WORKERS; worker++) {
        const pid_t child = fork();
        MUST(child >= 0);
        if (child > 0)
            continue;
        for (size_t i = (end - first) * worker / WORKERS; i < (end - first) * (worker + 1) / WORKERS; i++)
            step(job, first + i);
        _exit(EXIT_SUCCESS);
    }
    for (int worker = 0, status; worker < WORKERS; worker++)
        MUST(wait(&status) > 0 && status == 0);
}

void corpus_grow(const char *root, size_t present, size_t count)
{
    MUST(present > 0 || mkdir(root, 0755) == 0);
    share_out(write_skill, &(struct job){.root = root}, present, count);
}

void corpus_link(const char *root, const char *links)
{
    DIR *listing = opendir(root);
    MUST(listing && mkdir(links, 0755) == 0);
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        char target[512];
        char path[512];
        snprintf(target, sizeof target, "../%s/%s", root, entry->d_name);
        snprintf(path, sizeof path, "%s/%s", links, entry->d_name);
        MUST(entry->d_name[0] == '.' || symlink(target, path) == 0);
    }
    closedir(listing);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int compare_inodes(const struct dirent **a, const struct dirent **b)
{
    return ((*a)->d_ino > (*b)->d_ino) - ((*a)->d_ino < (*b)->d_ino);
}

static void remove_skill(const struct job *job, size_t index)
{
    char path[512];
    snprintf(path, sizeof path, "%s/%s/SKILL.md", job->root, job->entries[index]->d_name);
    MUST(unlink(path) == 0);
    *strrchr(path, '/') = '\0';
    MUST(rmdir(path) == 0);
}

void corpus_remove(const char *root)
{
    struct dirent **entries = NULL;
    const int count = scandir(root, &entries, is_visible, compare_inodes);
    MUST(count >= 0);
    share_out(remove_skill, &(struct job){root, entries}, 0, (size_t)count);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
}
