/* gjc-skills watch: the differences between one catalog and the next. */
#include "skills_commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A catalog, with what tells each skill's version: its JSON, and the state of its file for the body. */
struct snapshot {
    gjc_catalog *catalog;
    struct version {
        const char *name;
        char *json;
        struct system_file file;
    } * versions; /* by the bytes of the names */
    size_t count;
};

static int compare_versions(const void *a, const void *b)
{
    return strcmp(((const struct version *)a)->name, ((const struct version *)b)->name);
}

static struct snapshot take_snapshot(gjc_catalog *catalog)
{
    const size_t count = gjc_catalog_count(catalog);
    struct version *versions = calloc(count + 1, sizeof *versions);
    if (!versions)
        cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
    for (size_t i = 0; i < count; i++) {
        const gjc_skill *skill = gjc_catalog_skill(catalog, i);
        versions[i].name = gjc_skill_name(skill);
        cli_check(gjc_skill_to_json(skill, &versions[i].json, &cli_error));
        (void)system_stat(gjc_skill_path(skill), &versions[i].file);
    }
    qsort(versions, count, sizeof *versions, compare_versions);
    return (struct snapshot){catalog, versions, count};
}

static void free_snapshot(struct snapshot snapshot)
{
    for (size_t i = 0; i < snapshot.count; i++)
        gjc_string_free(snapshot.versions[i].json);
    free(snapshot.versions);
    gjc_catalog_free(snapshot.catalog);
}

static bool is_same_version(const struct version *a, const struct version *b)
{
    return strcmp(a->json, b->json) == 0 && a->file.inode == b->file.inode && a->file.size == b->file.size &&
           a->file.modified == b->file.modified;
}

static void print_change(const char *change, const struct version *version)
{
    if (cli_flag("json"))
        printf("{\"change\":\"%s\",\"skill\":%s}\n", change, version->json);
    else
        cli_line("%s: %s", change, version->name);
}

/* Gives whether there was any. */
static bool print_changes(struct snapshot before, struct snapshot after)
{
    bool has_any = false;
    for (size_t old = 0, new = 0; old < before.count || new < after.count;) {
        const int order = old == before.count ? 1
                          : new == after.count
                              ? -1
                              : compare_versions(&before.versions[old], &after.versions[new]);
        if (order != 0 || !is_same_version(&before.versions[old], &after.versions[new])) {
            print_change(order < 0   ? "removed"
                         : order > 0 ? "added"
                                     : "changed",
                         order < 0 ? &before.versions[old] : &after.versions[new]);
            has_any = true;
        }
        old += order <= 0;
        new += order >= 0;
    }
    return has_any;
}

/* A refresh that fails is reported, and the watch goes on: an editor may be halfway through the settings. */
int watch_skills(char *const *operands)
{
    (void)operands;
    const int64_t timeout = cli_timeout(-1);
    const int64_t start = system_milliseconds();
    struct snapshot known = take_snapshot(scan());
    gjc_watch *watch = NULL;
    cli_check(gjc_watch_new(&watch, &cli_error));
    cli_check(gjc_catalog_watch(known.catalog, watch, 0, &cli_error));
    bool has_change = false;
    for (int64_t tag, spent = 0; (timeout < 0 || spent <= timeout) && fflush(stdout) == 0;
         spent = system_milliseconds() - start) {
        const gjc_status status = gjc_watch_next(watch, timeout < 0 ? -1 : timeout - spent, &tag, &cli_error);
        if (status == GJC_ERR_TIMEOUT)
            break;
        cli_check(status);
        gjc_catalog *fresh = NULL;
        if (gjc_catalog_refresh(known.catalog, NULL, &fresh, &cli_error) != GJC_OK) {
            (void)cli_report_error();
        } else if (fresh == known.catalog) {
            gjc_catalog_free(fresh);
        } else {
            const struct snapshot next = take_snapshot(fresh);
            has_change |= print_changes(known, next);
            free_snapshot(known);
            known = next;
        }
    }
    gjc_error_free(cli_error);
    cli_error = NULL;
    gjc_watch_free(watch);
    free_snapshot(known);
    return has_change ? CLI_DONE : CLI_BLOCKED;
}
