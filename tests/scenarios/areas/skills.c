#include "scenario.h"

#include <gjc/skills.h>

#include <stdio.h>
#include <string.h>

static gjc_catalog *catalog;
static gjc_watch *watch;

static void reset(void)
{
    gjc_watch_free(watch);
    gjc_catalog_free(catalog);
    watch = NULL;
    catalog = NULL;
}

/* A scan succeeds without what it may not read, and says so in a diagnostic. */
static gjc_status require_all_read(struct call *call)
{
    const gjc_report *diagnostics = gjc_catalog_diagnostics(catalog);
    for (size_t i = 0; i < gjc_report_count(diagnostics); i++) {
        if (strcmp(gjc_report_outcome(diagnostics, i), "unreadable") == 0) {
            answer(call, "%s", gjc_report_reason(diagnostics, i));
            return GJC_ERR_IO;
        }
    }
    return GJC_OK;
}

/* ROOT. Scans it, and starts to watch. */
static gjc_status start(struct call *call)
{
    gjc_catalog_options *options = NULL;
    gjc_status status = gjc_catalog_options_new(&options, &call->error);
    if (status == GJC_OK)
        status = gjc_catalog_options_add_root(options, call->words[0], GJC_SOURCE_USER, 1, &call->error);
    if (status == GJC_OK)
        status = gjc_catalog_scan(options, &catalog, &call->error);
    gjc_catalog_options_free(options);
    if (status == GJC_OK)
        status = gjc_watch_new(&watch, &call->error);
    return status == GJC_OK ? gjc_catalog_watch(catalog, watch, 0, &call->error) : status;
}

/* TIMEOUT. Refreshes at each report, until the catalog has a skill. */
static gjc_status await_skill(struct call *call)
{
    gjc_status status = require_all_read(call);
    for (int64_t tag; status == GJC_OK && gjc_catalog_count(catalog) == 0;) {
        gjc_catalog *fresh = NULL;
        status = gjc_watch_next(watch, number(call->words[0]), &tag, &call->error);
        if (status == GJC_OK &&
            (status = gjc_catalog_refresh(catalog, NULL, &fresh, &call->error)) == GJC_OK) {
            gjc_catalog_free(catalog);
            catalog = fresh;
            status = require_all_read(call);
        }
    }
    return status;
}

/* PATH. */
static gjc_status write_skill(struct call *call)
{
    FILE *file = fopen(call->words[0], "w");
    const bool is_written = file && fputs("---\nname: tea\ndescription: Tea.\n---\n", file) >= 0;
    return file && fclose(file) == 0 && is_written ? GJC_OK : plain_failure(call, "write");
}

static void late_file(const struct parties *parties)
{
    must(parties->first, "mkdir root");
    must(parties->first, "skills.start root");
    must(parties->second, "mkdir root/tea");
    require_failure(ask(parties->first, "skills.await 50"), "timeout", NULL,
                    "an empty directory was a skill");
    must(parties->second, "skills.write root/tea/SKILL.md");
    must(parties->first, "skills.await %d", PATIENCE_MS);
}

const struct area skills_area = {
    (const struct operation[]){
        {"skills.start", start}, {"skills.await", await_skill}, {"skills.write", write_skill}, {0}},
    (const struct scenario[]){{"skills.late_file", late_file, PAIRS}, {0}},
    reset,
};
