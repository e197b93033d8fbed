#include "sessions/replay.h"

#include "base/error.h"
#include "base/json_number.h"
#include "base/json_split.h"
#include "base/json_writer.h"
#include "base/sha256.h"
#include "base/text.h"

#include <inttypes.h>

#define LEGACY_VERSION 1

/* How an event ends as gjc writes it: this, 64 hex digits, a quote and a brace. */
#define CHECKSUM_KEY ",\"checksum\":\""
#define CHECKSUM_MEMBER_SIZE (sizeof CHECKSUM_KEY - 1 + GJC_SHA256_HEX_SIZE - 1 + 2)

struct replay {
    gjc_history *history;
    const char *path;
    const char *unit; /* what `position` counts, for messages */
    size_t position;
    gjc_error *damage; /* after the first, the rest is read only to check its versions */
};

static void note_damage(struct replay *replay, const char *problem)
{
    if (replay->damage)
        return;
    if (replay->position == 0)
        gjc_error_make(&replay->damage, GJC_ERR_CORRUPT, 0, replay->path, "%s is damaged: %s", replay->path,
                       problem);
    else
        gjc_error_make(&replay->damage, GJC_ERR_CORRUPT, 0, replay->path, "%s is damaged at %s %zu: %s",
                       replay->path, replay->unit, replay->position, problem);
}

/* Leaves *value NULL if the line is not JSON. The parser's own message would always say "line 1". */
static gjc_status parse_line(struct replay *replay, gjc_json_span line, json_t **value, gjc_error **error)
{
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_json_parse(line.text, line.length, replay->path, value, &caught);
    if (status == GJC_ERR_UNSUPPORTED)
        return gjc_fail(error, status, replay->path, "%s has JSON that cannot be represented at line %zu",
                        replay->path, replay->position);
    if (status != GJC_ERR_CORRUPT)
        return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &caught);
    if (gjc_error_details(caught))
        note_damage(replay, "it is not valid JSON");
    else if (!replay->damage) /* the message names an encoding, and no line */
        replay->damage = GJC_TAKE(caught);
    return GJC_OK;
}

static gjc_status check_version(const struct replay *replay, const json_t *value, bool is_event,
                                gjc_error **error)
{
    static const char *const keys[] = {"version", "stateVersion"};
    for (size_t i = 0; i < GJC_COUNT(keys); i++) {
        const json_t *member = json_object_get(value, keys[i]);
        const double version = json_number_value(member);
        if (!json_is_number(member) || (is_event ? version == LEGACY_VERSION || version == GJC_INDEX_VERSION
                                                 : version <= GJC_INDEX_VERSION))
            continue;
        GJC_AUTO_BUFFER digits = {0};
        gjc_buffer_add_number(&digits, version);
        if (digits.failed)
            return gjc_fail_memory(error);
        return gjc_fail_coded(
            error, GJC_ERR_UNSUPPORTED, "unsupported_state_version", replay->path,
            "%s is in version %s of Gajae Code's format; this library reads versions %d and %d", replay->path,
            digits.data, LEGACY_VERSION, GJC_INDEX_VERSION);
    }
    return GJC_OK;
}

/* Compares the hash of `body`, an object's text up to its closing brace. */
static bool has_hash(gjc_json_span body, const char *expected)
{
    char found[GJC_SHA256_HEX_SIZE];
    gjc_sha256 hash;
    gjc_sha256_begin(&hash);
    gjc_sha256_add(&hash, body.text, body.length);
    gjc_sha256_add(&hash, "}", 1);
    gjc_sha256_finish(&hash, found);
    return expected && strcmp(found, expected) == 0;
}

/* The checksum covers the event's other members, as JSON.stringify writes them. gjc's own text is in that
 * form already, so it is hashed as it stands. Any other text is written again first. */
static gjc_status verify_checksum(struct replay *replay, json_t *event, gjc_json_span source,
                                  gjc_error **error)
{
    GJC_AUTO_JSON checksum = json_incref(json_object_get(event, "checksum"));
    const char *expected = gjc_json_as_text(checksum);
    if (source.length > CHECKSUM_MEMBER_SIZE &&
        memcmp(source.text + source.length - CHECKSUM_MEMBER_SIZE, CHECKSUM_KEY, strlen(CHECKSUM_KEY)) == 0 &&
        has_hash((gjc_json_span){source.text, source.length - CHECKSUM_MEMBER_SIZE}, expected))
        return GJC_OK;
    json_object_del(event, "checksum");
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_value(&writer, NULL, event);
    if (writer.text.failed)
        return gjc_fail_memory(error);
    if (!has_hash((gjc_json_span){writer.text.data, writer.text.length - 1}, expected))
        note_damage(replay, "its checksum is wrong");
    return GJC_OK;
}

/* Sets *sequence, which means something only while there is no damage. */
static gjc_status check_event(struct replay *replay, json_t *event, gjc_json_span source, int64_t *sequence,
                              gjc_error **error)
{
    GJC_TRY(check_version(replay, event, true, error));
    if (!replay->damage)
        GJC_TRY(verify_checksum(replay, event, source, error));
    if (!gjc_json_as_integer(json_object_get(event, "indexSeq"), sequence) || *sequence < 1)
        note_damage(replay, "it has no valid \"indexSeq\"");
    return GJC_OK;
}

static gjc_status take_snapshot_event(struct replay *replay, json_t *event, gjc_json_span source,
                                      gjc_error **error)
{
    int64_t sequence = 0;
    GJC_TRY(check_event(replay, event, source, &sequence, error));
    if (sequence <= replay->history->sequence)
        note_damage(replay, "its \"indexSeq\" does not rise");
    return replay->damage ? GJC_OK
                          : gjc_history_add(replay->history, event, source, sequence, replay->path, error);
}

/* Returns GJC_ERR_CORRUPT only if the snapshot is not JSON. */
static gjc_status take_snapshot(struct replay *replay, const gjc_buffer *content, gjc_error **error)
{
    GJC_AUTO_JSON_LIST events = {0};
    GJC_TRY(gjc_json_list_open(&events, content->data, content->length, replay->path, "events", error));
    GJC_TRY(check_version(replay, events.document, false, error));
    replay->history->is_older =
        json_number_value(json_object_get(events.document, "version")) != GJC_INDEX_VERSION;
    replay->history->is_irregular = gjc_text_bom_length(content->data, content->length) > 0;
    GJC_TRY(gjc_json_list_next(&events, error));
    while (events.item) {
        replay->position++;
        GJC_TRY(take_snapshot_event(replay, events.item, events.items.value, error));
        GJC_TRY(gjc_json_list_next(&events, error));
    }
    replay->position = 0;
    int64_t last;
    if (!json_is_array(json_object_get(events.document, "events")))
        note_damage(replay, "it has no list of \"events\"");
    if (!gjc_json_as_integer(json_object_get(events.document, "indexSeq"), &last) ||
        last != replay->history->sequence)
        note_damage(replay, "its \"indexSeq\" is not that of its last event");
    return GJC_OK;
}

static gjc_status replay_snapshot(struct replay *replay, const gjc_index_file *file, gjc_error **error)
{
    replay->path = file->path;
    replay->unit = "event";
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = file->fd < 0 ? GJC_OK : take_snapshot(replay, &file->content, &caught);
    if (status != GJC_ERR_CORRUPT)
        return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &caught);
    gjc_error_free(replay->damage);
    replay->damage = GJC_TAKE(caught);
    return GJC_OK;
}

/* A log may begin with a run of events that the snapshot has too, and that must end where the snapshot does.
 */
static gjc_status take_line(struct replay *replay, gjc_json_span line, gjc_error **error)
{
    int64_t *previous = &replay->history->last_in_log;
    GJC_AUTO_JSON event = NULL;
    int64_t sequence = 0;
    GJC_TRY(parse_line(replay, line, &event, error));
    GJC_TRY(check_event(replay, event, line, &sequence, error));
    if (*previous ? sequence != *previous + 1 : sequence > replay->history->sequence + 1)
        note_damage(replay, "its \"indexSeq\" does not follow that of the event before");
    *previous = sequence;
    if (replay->damage || sequence <= replay->history->sequence)
        return GJC_OK;
    return gjc_history_add(replay->history, event, line, sequence, replay->path, error);
}

static bool is_blank(gjc_json_span line)
{
    if (line.length > 0 && line.text[0] == '{')
        return false;
    gjc_text_trim(&line.text, &line.length);
    return line.length == 0;
}

static gjc_status replay_log(struct replay *replay, const gjc_index_file *file, size_t skipped,
                             gjc_error **error)
{
    gjc_history *history = replay->history;
    replay->path = file->path;
    replay->unit = "line";
    replay->position = 0;
    if (file->content.length <= skipped)
        return GJC_OK;
    for (gjc_json_span rest = {file->content.data + skipped, file->content.length - skipped};
         rest.length > 0;) {
        replay->position++;
        const char *end = memchr(rest.text, '\n', rest.length);
        if (!end) {
            note_damage(replay, "it is unfinished, with no line feed at its end");
            break;
        }
        const gjc_json_span line = {rest.text, (size_t)(end - rest.text)};
        const bool has_event = !is_blank(line);
        if (has_event ? gjc_text_bom_length(line.text, line.length) > 0 : line.length > 0)
            history->is_irregular = true;
        if (has_event)
            GJC_TRY(take_line(replay, line, error));
        rest = (gjc_json_span){end + 1, rest.length - line.length - 1};
    }
    replay->position = 0;
    if (history->last_in_log && history->last_in_log < history->sequence)
        note_damage(replay, "it ends before the snapshot does");
    return GJC_OK;
}

gjc_status gjc_index_replay(const gjc_index_capture *capture, gjc_history *history, gjc_error **damage,
                            gjc_error **error)
{
    if (capture->snapshot.fd < 0 && capture->log.content.length == 0)
        return GJC_OK;
    struct replay replay = {.history = history};
    gjc_status status = capture->since ? GJC_OK : replay_snapshot(&replay, &capture->snapshot, error);
    /* A damaged snapshot counts as empty, so a log that starts at 1 can still be salvaged. */
    GJC_AUTO(gjc_error) of_snapshot = GJC_TAKE(replay.damage);
    if (of_snapshot)
        gjc_history_clear(history);
    if (status == GJC_OK)
        status =
            replay_log(&replay, &capture->log, capture->since ? capture->since->log.tail_length : 0, error);
    GJC_AUTO(gjc_error) of_log = replay.damage;
    if (status == GJC_OK)
        *damage = of_snapshot ? GJC_TAKE(of_snapshot) : GJC_TAKE(of_log);
    return status;
}
