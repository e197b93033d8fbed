#include <gjc/probe.h>

#include "base/error.h"
#include "base/json_verbatim.h"
#include "base/path.h"
#include "base/text.h"
#include "probe/entry.h"
#include "probe/executable.h"

#define MINUTE_MS INT64_C(60000)
#define TEXT_MAX 4096

struct gjc_probe {
    char *directory;
    char *prober;
    char *version; /* NULL if it is unknown */
    int64_t success_ms;
    int64_t failure_ms;
    gjc_probe_executable executable; /* has a path while the last lookup stands */
    char *fact;
    const char *reason;
};

GJC_DEFINE_AUTO(gjc_probe);

static gjc_status set_text(char **field, const char *text, const char *what, gjc_error **error)
{
    GJC_TRY(gjc_text_check(text, what, TEXT_MAX, error));
    return gjc_text_set(field, text, error);
}

gjc_status gjc_probe_open(const char *directory, const char *prober, const char *version, gjc_probe **probe,
                          gjc_error **error)
{
    GJC_REQUIRE(directory && prober && probe, error);
    GJC_REQUIRE_THAT(directory[0], error, "the path of the cache's directory is empty");
    GJC_AUTO(gjc_probe) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    *made = (gjc_probe){
        .success_ms = 360 * MINUTE_MS, .failure_ms = 5 * MINUTE_MS, .executable = GJC_PROBE_NO_EXECUTABLE};
    GJC_TRY(gjc_path_absolute(directory, &made->directory, error));
    GJC_TRY(set_text(&made->prober, prober, "prober's name", error));
    if (version && *version)
        GJC_TRY(set_text(&made->version, version, "prober's version", error));
    *probe = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_probe_set_lifetimes(gjc_probe *probe, int64_t success_ms, int64_t failure_ms,
                                   gjc_error **error)
{
    GJC_REQUIRE(probe, error);
    GJC_REQUIRE_THAT(success_ms >= -1 && failure_ms >= -1, error,
                     "a lifetime must be milliseconds, or -1 for no expiry");
    probe->success_ms = success_ms;
    probe->failure_ms = failure_ms;
    return GJC_OK;
}

static int64_t lifetime_of(const gjc_probe *probe, bool succeeded)
{
    return succeeded ? probe->success_ms : probe->failure_ms;
}

static void forget_lookup(gjc_probe *probe)
{
    gjc_probe_executable_clear(&probe->executable);
    gjc_os_free(GJC_TAKE(probe->fact));
    probe->reason = NULL;
}

/* Sets the fact and *state, or the reason. */
static gjc_status read_cache(gjc_probe *probe, int32_t *state, gjc_error **error)
{
    gjc_probe_executable *executable = &probe->executable;
    const gjc_probe_key key = {probe->prober, probe->version, executable->path};
    GJC_AUTO_PROBE_ENTRY entry = {0};
    GJC_TRY(gjc_probe_entry_load(&entry, probe->directory, &key, &probe->reason, error));
    if (!probe->reason)
        probe->reason = gjc_probe_entry_expiry(&entry, lifetime_of(probe, entry.succeeded));
    if (probe->reason)
        return GJC_OK;
    bool is_same;
    GJC_TRY(gjc_probe_executable_matches(executable, entry.target, &entry.facts, &is_same, error));
    if (!is_same) {
        probe->reason = "changed";
        return GJC_OK;
    }
    /* The ctime was too recent to rely on when the entry was stored. Now it is reliable, so later hits need
     * no hash. */
    if (executable->is_ctime_reliable && (entry.facts.known & GJC_FIELD_SHA256)) {
        entry.facts.known &= ~(uint32_t)GJC_FIELD_SHA256;
        (void)gjc_probe_entry_save(&entry, probe->directory, NULL);
    }
    *state = entry.succeeded ? GJC_PROBE_SUCCESS : GJC_PROBE_FAILURE;
    return gjc_text_set(&probe->fact, entry.fact, error);
}

gjc_status gjc_probe_lookup(gjc_probe *probe, const char *path, int32_t *state, gjc_error **error)
{
    if (probe)
        forget_lookup(probe);
    GJC_REQUIRE(probe && path && state, error);
    GJC_REQUIRE_THAT(path[0], error, "the executable's path is empty");
    int32_t found = GJC_PROBE_MISS;
    probe->reason = "no_version";
    gjc_status status = gjc_probe_executable_examine(&probe->executable, path, error);
    if (status == GJC_OK && probe->version)
        status = read_cache(probe, &found, error);
    if (status == GJC_OK)
        *state = found;
    else
        forget_lookup(probe);
    return status;
}

const char *gjc_probe_fact(const gjc_probe *probe)
{
    return probe ? probe->fact : NULL;
}

const char *gjc_probe_reason(const gjc_probe *probe)
{
    return probe ? probe->reason : NULL;
}

int32_t gjc_probe_fd(const gjc_probe *probe)
{
    return probe ? (int32_t)probe->executable.pin : -1;
}

/* Proves that the executable has been the same from the lookup until now, and so throughout the probe. */
static gjc_status check_unchanged(const gjc_probe_executable *then, gjc_error **error)
{
    GJC_AUTO_EXECUTABLE now = GJC_PROBE_NO_EXECUTABLE;
    GJC_AUTO(gjc_error) caught = NULL;
    bool is_same = false;
    gjc_status status = gjc_probe_executable_examine(&now, then->path, &caught);
    if (status == GJC_OK)
        status = gjc_probe_executable_matches(&now, then->target, &then->facts, &is_same, &caught);
    if (status != GJC_OK && status != GJC_ERR_NOT_FOUND && status != GJC_ERR_WRONG_TYPE &&
        status != GJC_ERR_CONFLICT)
        return gjc_error_forward(error, &caught);
    if (!is_same)
        return gjc_fail(error, GJC_ERR_MISMATCH, then->path,
                        "%s changed while it was being probed; look it up and probe it again", then->path);
    if (!then->is_ctime_reliable && !(then->facts.known & GJC_FIELD_SHA256))
        return gjc_fail(error, GJC_ERR_UNCERTAIN, then->path,
                        "a change to %s could go unnoticed: its timestamps would not show one, and it "
                        "cannot be read",
                        then->path);
    return GJC_OK;
}

static gjc_status write_cache(const gjc_probe *probe, bool succeeded, const char *fact, gjc_error **error)
{
    const gjc_probe_executable *executable = &probe->executable;
    GJC_TRY(check_unchanged(executable, error));
    gjc_probe_entry entry = {.key = {probe->prober, probe->version, executable->path},
                             .target = executable->target,
                             .facts = executable->facts,
                             .succeeded = succeeded,
                             .checked_ms = executable->seen_ms,
                             .lifetime_ms = lifetime_of(probe, succeeded),
                             .fact = fact};
    if (executable->is_ctime_reliable)
        entry.facts.known &= ~(uint32_t)GJC_FIELD_SHA256;
    GJC_TRY(gjc_probe_entry_save(&entry, probe->directory, error));
    gjc_probe_sweep(probe->directory);
    return GJC_OK;
}

gjc_status gjc_probe_store(gjc_probe *probe, int32_t state, const char *json, size_t length,
                           gjc_error **error)
{
    GJC_REQUIRE(probe && json, error);
    GJC_REQUIRE_THAT(state == GJC_PROBE_SUCCESS || state == GJC_PROBE_FAILURE, error,
                     "the state must be GJC_PROBE_SUCCESS or GJC_PROBE_FAILURE");
    if (!probe->executable.path)
        return gjc_fail(error, GJC_ERR_STATE, NULL, "look the executable up before probing it");
    GJC_TRY(gjc_json_set_verbatim(&probe->fact, json, length, "fact", NULL, error));
    return probe->version ? write_cache(probe, state == GJC_PROBE_SUCCESS, probe->fact, error) : GJC_OK;
}

void gjc_probe_free(gjc_probe *probe)
{
    if (!probe)
        return;
    forget_lookup(probe);
    gjc_os_free(probe->directory);
    gjc_os_free(probe->prober);
    gjc_os_free(probe->version);
    gjc_os_free(probe);
}
