#include "skills/scanned_directory.h"

#include "base/deadline.h"
#include "base/text.h"
#include "base/timestamp.h"

/* Scans are timed by the wall clock. The clock that stamps files lags it, locally by at most 10 ms. */
#define CLOCK_MARGIN_NS (50 * GJC_MILLISECOND)

gjc_stamp gjc_stamp_of(const gjc_os_stat *status)
{
    return (gjc_stamp){status->device, status->inode, status->size, status->modified_ns, status->changed_ns};
}

static bool is_past(int64_t time_ns, int64_t started_ns)
{
    return gjc_timestamp_settles_at(time_ns, gjc_timestamp_tick(time_ns) + CLOCK_MARGIN_NS) < started_ns;
}

bool gjc_stamp_is_settled(const gjc_stamp *stamp, int64_t started_ns)
{
    return is_past(stamp->changed_ns, started_ns) && is_past(stamp->modified_ns, started_ns);
}

char *gjc_scanned_directory_key(const gjc_origin *origin, const char *path)
{
    const char *plugin = origin->plugin ? origin->plugin : "";
    const char *boundary = origin->boundary ? origin->boundary : "";
    const char *second = origin->second_boundary ? origin->second_boundary : "";
    return gjc_text_format("%d %d %zu %zu %zu %s%s%s%s", (int)origin->source, origin->takes_markdown,
                           strlen(plugin), strlen(boundary), strlen(second), plugin, boundary, second, path);
}

gjc_scanned_directory *gjc_scanned_directory_share(gjc_scanned_directory *scanned)
{
    atomic_fetch_add(&scanned->references, 1);
    return scanned;
}

void gjc_scanned_directory_free(gjc_scanned_directory *scanned)
{
    if (!scanned || atomic_fetch_sub(&scanned->references, 1) > 1)
        return;
    gjc_os_free(scanned->key);
    gjc_os_free(scanned->children);
    gjc_buffer_clear(&scanned->names);
    gjc_buffer_clear(&scanned->target_states);
    gjc_arena_clear(&scanned->records);
    gjc_os_free(scanned);
}
