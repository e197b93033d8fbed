/* Discovery by the agents' layouts. The comparison with pi needs GJC_SOURCE, and GJC_PI_PACKAGE to name the
 * installed @mariozechner/pi-coding-agent; tests/bench sets both. */
#include "agents.h"

#include "corpus.h"
#include "support/bench.h"

#include <gjc/skills.h>

#include <sys/stat.h>

#define LEVELS 10
#define PLACES_MAX 512
#define PI_SKILLS 1000

struct subject {
    gjc_catalog_options *options;
    char *places[PLACES_MAX];
    size_t count;
};

static void scan(void *context)
{
    gjc_catalog *catalog = NULL;
    OK(gjc_catalog_scan(((struct subject *)context)->options, &catalog, &err));
    gjc_catalog_free(catalog);
}

static void stat_places(void *context)
{
    const struct subject *subject = context;
    struct stat status;
    for (size_t i = 0; i < subject->count; i++)
        (void)stat(subject->places[i], &status);
}

static void add_place(struct subject *subject, const char *directory, const char *name)
{
    MUST(subject->count < PLACES_MAX &&
         asprintf(&subject->places[subject->count++], "%s%s", directory, name) > 0);
}

static gjc_catalog *prepare(struct subject *subject, const char *directory, uint32_t layouts)
{
    gjc_catalog *catalog = NULL;
    OK(gjc_catalog_options_new(&subject->options, &err));
    OK(gjc_catalog_options_set_directory(subject->options, directory, &err));
    char home[4096];
    MUST(realpath("home", home) && setenv("HOME", home, 1) == 0);
    OK(gjc_catalog_options_set_layouts(subject->options, layouts, &err));
    OK(gjc_catalog_scan(subject->options, &catalog, &err));
    return catalog;
}

/* The places are those that the catalog lists, and at each level .git and .gjc, which mark a project. */
void measure_empty_scan(void)
{
    struct subject subject = {0};
    char directory[4096];
    MUST(mkdir("home", 0700) == 0 && mkdir("home/empty", 0700) == 0 && mkdir("home/empty/.git", 0700) == 0);
    MUST(realpath("home/empty", directory) && strlen(directory) < 4000);
    add_place(&subject, directory, "/.git");
    add_place(&subject, directory, "/.gjc");
    for (int i = 0; i < LEVELS; i++) {
        snprintf(directory + strlen(directory), 9, "/level%d", i);
        MUST(mkdir(directory, 0700) == 0);
        add_place(&subject, directory, "/.git");
        add_place(&subject, directory, "/.gjc");
    }
    gjc_catalog *catalog = prepare(&subject, directory, GJC_LAYOUT_ALL);
    for (size_t i = 0; i < gjc_report_count(gjc_catalog_roots(catalog)); i++)
        add_place(&subject, gjc_report_path(gjc_catalog_roots(catalog), i), "");

    double times[2];
    bench_time(2, (bench_operation *const[]){scan, stat_places}, &subject, times);
    bench_table("Discovery with every layout and no skills, from %d directories deep", LEVELS);
    char peer[64];
    snprintf(peer, sizeof peer, "a stat of each of %zu places", subject.count);
    bench_row("scan", times[0], peer, times[1], 1.5);
    gjc_catalog_free(catalog);
    gjc_catalog_options_free(subject.options);
    for (size_t i = 0; i < subject.count; i++)
        free(subject.places[i]);
}

void measure_beside_pi(void)
{
    struct subject subject = {0};
    MUST(mkdir("project", 0700) == 0 && mkdir("project/.git", 0700) == 0 && mkdir("project/.pi", 0700) == 0);
    corpus_grow("project/.pi/skills", 0, PI_SKILLS);
    gjc_catalog *catalog = prepare(&subject, "project", GJC_LAYOUT_PI);
    double ours = 0;
    bench_time_slow(1, (bench_operation *const[]){scan}, &subject, 7, &ours);
    bench_table("Discovery of %zu skills with pi's layout", gjc_catalog_count(catalog));

    char line[64] = "";
    FILE *output = popen(/* NOLINT(cert-env33-c): the command is constant */
                         "cd project && node \"$GJC_SOURCE/tests/benchmarks/skills/pi.mjs\"", "re");
    MUST(output);
    const bool answered = fgets(line, sizeof line, output) != NULL;
    if (pclose(output) == 0 && answered) {
        char *rest = line;
        const double peer = strtod(rest, &rest);
        MUST(strtoul(rest, NULL, 10) == gjc_catalog_count(catalog));
        bench_row("scan", ours, "pi's loader, warmed up", peer, 0);
    } else {
        puts("| scan | not measured: see the error above | | | | |");
    }
    gjc_catalog_free(catalog);
    gjc_catalog_options_free(subject.options);
}
