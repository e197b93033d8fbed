/* Polling, by comparing hashes of what a target covers.
 *
 * File times are coarse, so a write that keeps the size and comes soon after another may leave the metadata
 * as it was. Until that can no longer happen, the content of the latest files is compared too. */
#include "base/path.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/watch_state.h"
#include "os/caches.h"
#include "os/fnv.h"
#include "os/system.h"

#define MOST_CLOCK_SKEW_NS (3600000 * GJC_MILLISECOND)
#define MOST_HASHED_BYTES (UINT64_C(1) << 20)

/* The pause after a poll is this many times as long as the poll, within limits. */
#define PAUSE_FACTOR 20
#define LONGEST_PAUSE_NS (2000 * GJC_MILLISECOND)

static uint64_t hash_numbers(uint64_t hash, uint64_t first, uint64_t second, uint64_t third)
{
    uint8_t bytes[3 * sizeof(uint64_t)];
    memcpy(bytes, (const uint64_t[]){first, second, third}, sizeof bytes);
    return gjc_fnv(hash, bytes, sizeof bytes);
}

uint64_t gjc_watch_hash_identity(uint64_t hash, const gjc_os_stat *status)
{
    return hash_numbers(hash, status->device, status->inode, status->type);
}

/* A network file system trusts a cached name, present or absent, until it sees its directory change. */
static void refresh_directories_above(void *context, const char *path)
{
    (void)context;
    GJC_AUTO_FREE char *copy = gjc_text_copy(path);
    const char *name = path + gjc_os_root_length(path);
    for (size_t length; copy && (length = gjc_path_next_name(&name)) > 0; name += length) {
        copy[name - path] = '\0';
        if (gjc_os_is_unresolved(gjc_os_refresh_directory(GJC_OS_CWD, copy)))
            return;
        copy[name - path] = *name;
    }
}

uint64_t gjc_watch_identify(const char *path)
{
    refresh_directories_above(NULL, path);
    gjc_os_stat status;
    return gjc_os_stat_path(GJC_OS_CWD, path, &status) < 0 ? 0
                                                           : gjc_watch_hash_identity(GJC_FNV_START, &status);
}

static bool hash_content(gjc_os_handle directory, const char *path, unsigned flags, uint64_t *hash)
{
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(directory, path, flags, 0);
    char block[4096];
    for (uint64_t offset = 0; fd >= 0 && offset <= MOST_HASHED_BYTES;) {
        const ptrdiff_t count = gjc_os_read_at(fd, block, sizeof block, offset);
        if (count <= 0)
            return count == 0;
        *hash = gjc_fnv(*hash, block, (size_t)count);
        offset += (uint64_t)count;
    }
    return false;
}

/* Hashes are summed, so the order of a listing does not matter. */
static void add_file(gjc_watch_snapshot *snapshot, gjc_os_handle directory, const char *path, unsigned flags)
{
    GJC_AUTO_FD const gjc_os_handle pin = gjc_os_open(directory, path, GJC_OS_PIN | flags, 0);
    gjc_os_stat status;
    if (pin < 0 || gjc_os_stat_origin(pin, &status, &(gjc_os_origin){0}) < 0)
        return;
    uint64_t hash = gjc_watch_hash_identity(gjc_fnv(GJC_FNV_START, path, strlen(path)), &status);
    /* Even where writes do not count, only its times tell a new file from one that had its inode number. */
    snapshot->metadata +=
        status.type == GJC_OS_TYPE_DIRECTORY
            ? hash_numbers(hash, status.mode, status.owner, status.group)
            : hash_numbers(hash, status.size, (uint64_t)status.modified_ns, (uint64_t)status.changed_ns);
    if (status.type != GJC_OS_TYPE_FILE)
        return;
    if (status.changed_ns > snapshot->last_change_ns)
        snapshot->last_change_ns = status.changed_ns;
    if (status.changed_ns < snapshot->recent_ns || snapshot->recent_ns == GJC_FOREVER)
        return;
    if (status.size <= MOST_HASHED_BYTES && hash_content(directory, path, flags, &hash))
        snapshot->content += hash;
    else
        snapshot->is_partial = true;
}

static void arrive(void *snapshot, const char *path, const gjc_os_stat *status, bool descends)
{
    (void)status;
    (void)descends;
    add_file(snapshot, GJC_OS_CWD, path, 0);
}

static void see(void *snapshot, gjc_os_handle directory, const char *name)
{
    add_file(snapshot, directory, name, GJC_OS_NOFOLLOW);
}

static gjc_watch_snapshot take_snapshot(const gjc_watch_target *target, int64_t recent_ns)
{
    static const gjc_watch_visitor visitor = {
        .follow = refresh_directories_above, .arrive = arrive, .see = see};
    gjc_watch_snapshot snapshot = {.recent_ns = recent_ns};
    const gjc_os_result result = gjc_watch_visit(target, &visitor, &snapshot);
    snapshot.metadata += result < 0;
    return snapshot;
}

/* Whether a file is recent is judged by the other files' times, since a server's clock may differ from ours.
 */
static void remember(gjc_watch_target *target, gjc_watch_snapshot snapshot)
{
    if (snapshot.last_change_ns > gjc_os_wall_clock_ns() - MOST_CLOCK_SKEW_NS) {
        const uint64_t metadata = snapshot.metadata;
        snapshot = take_snapshot(target, snapshot.last_change_ns - GJC_TIMESTAMP_COARSEST_TICK_NS);
        snapshot.metadata = metadata;
        snapshot.settles_ns = gjc_os_monotonic_ns() + GJC_TIMESTAMP_COARSEST_TICK_NS;
    }
    target->snapshot = snapshot;
}

bool gjc_watch_set_polling(gjc_watch_target *target, enum gjc_watch_polling polling)
{
    gjc_map *polled = &target->thing->watch->polled_targets;
    const uintptr_t key = (uintptr_t)target;
    target->polling = polling;
    if (polling == GJC_WATCH_POLLS_NOTHING) {
        gjc_map_remove(polled, &key);
        return true;
    }
    gjc_map_entry *entry = gjc_map_put(polled, &key);
    if (!entry)
        return false;
    entry->pointer = target;
    if (polling == GJC_WATCH_POLLS_ALL)
        remember(target, take_snapshot(target, GJC_FOREVER));
    return true;
}

static bool has_changed(gjc_watch_target *target, int64_t now_ns)
{
    gjc_watch_snapshot *old = &target->snapshot;
    if (target->polling == GJC_WATCH_POLLS_PATH)
        return gjc_watch_identify(target->path) != old->metadata;
    const gjc_watch_snapshot now = take_snapshot(target, old->recent_ns);
    if (now.metadata != old->metadata || now.content != old->content)
        return true;
    if (old->recent_ns == GJC_FOREVER || now_ns < old->settles_ns)
        return false;
    /* A write to a file that was not hashed cannot be ruled out, so that is reported once. */
    if (old->is_partial)
        gjc_watch_note_change(target, false);
    *old = (gjc_watch_snapshot){.metadata = now.metadata, .recent_ns = GJC_FOREVER};
    return false;
}

int64_t gjc_watch_next_poll(const gjc_watch *watch)
{
    return watch->polled_targets.count + watch->polled_processes.count > 0 ? watch->poll_ns : GJC_FOREVER;
}

void gjc_watch_poll(gjc_watch *watch)
{
    const int64_t start_ns = gjc_os_monotonic_ns();
    for (const gjc_map_entry *entry = NULL; (entry = gjc_map_next(&watch->polled_targets, entry)) != NULL;) {
        gjc_watch_target *target = entry->pointer;
        /* As a stale target it gets a new snapshot, or notices if they can be had by now. */
        if (!target->is_stale && has_changed(target, start_ns))
            gjc_watch_note_change(target, true);
        else if (target->polling == GJC_WATCH_POLLS_ALL && (target->flags & GJC_WATCH_CLOSES))
            gjc_watch_enqueue(target->thing);
    }
    gjc_watch_poll_processes(watch);
    const int64_t end_ns = gjc_os_monotonic_ns();
    const int64_t pause_ns = PAUSE_FACTOR * (end_ns - start_ns);
    /* A poll that a hung mount or a stop signal held up must not put the next one off for long. */
    watch->poll_ns = end_ns + (pause_ns < GJC_WATCH_POLL_NS  ? GJC_WATCH_POLL_NS
                               : pause_ns < LONGEST_PAUSE_NS ? pause_ns
                                                             : LONGEST_PAUSE_NS);
}
