/* Reading and changing the record that holds a rule set. */
#include "rules/set.h"

#include "base/deadline.h"
#include "base/text.h"
#include "base/value.h"
#include "os/system.h"
#include "store/internal.h"

#include <gjc/rules.h>

#include <inttypes.h>
#include <stdio.h>

#define REPLICA_DIGITS 24
#define DROP_TOMBSTONES 0 /* beside the public changes */

/* A set, with what only its own record has. */
struct stored {
    gjc_buffer scope_path;
    char *path;
    gjc_rule_set set;
    const char *replica; /* under which this record adds, or NULL */
    const char *home;    /* the directory in which that name was made */
    char new_replica[REPLICA_DIGITS + 1];
    char new_home[48];
};

#define AUTO_STORED __attribute__((cleanup(stored_clear))) struct stored

static void stored_clear(struct stored *stored)
{
    gjc_buffer_clear(&stored->scope_path);
    gjc_os_free(stored->path);
    gjc_rule_set_clear(&stored->set);
}

struct change {
    int32_t kind;
    const char *text;
    const gjc_rule_set *copy;
    int64_t age_ms;
};

static gjc_status load(struct stored *stored, const gjc_store *store, const char *scope, const char *key,
                       const gjc_record *record, gjc_error **error)
{
    GJC_TRY(gjc_store_scope_path(store, scope, &stored->scope_path, error));
    if (!(stored->path = gjc_store_record_path(stored->scope_path.data, key)))
        return gjc_fail_memory(error);
    if (!record)
        return GJC_OK;
    GJC_TRY(gjc_rule_set_read(&stored->set, gjc_record_value(record), gjc_record_size(record), stored->path,
                              error));
    stored->replica = gjc_member_text(stored->set.json, "replica");
    stored->home = gjc_member_text(stored->set.json, "home");
    return GJC_OK;
}

static gjc_status give(const gjc_rule_set *set, int64_t revision, gjc_value **result, gjc_error **error)
{
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_integer(&writer, "rev", revision);
    if (!gjc_rule_set_write_in_force(set, &writer))
        return gjc_fail_memory(error);
    gjc_rule_set_write(set, &writer);
    gjc_json_end_object(&writer);
    return gjc_value_from_writer(&writer, result, error);
}

gjc_status gjc_rules_get(const gjc_store *store, const char *scope, const char *key, gjc_value **set,
                         gjc_error **error)
{
    GJC_REQUIRE(set, error);
    GJC_AUTO(gjc_record) record = NULL;
    GJC_AUTO(gjc_error) problem = NULL;
    const gjc_status status = gjc_store_get(store, scope, key, &record, &problem);
    if (status != GJC_OK && status != GJC_ERR_NOT_FOUND)
        return gjc_error_forward(error, &problem);
    AUTO_STORED stored = {0};
    GJC_TRY(load(&stored, store, scope, key, record, error));
    return give(&stored.set, gjc_record_revision(record), set, error);
}

/* A store that was copied as files must not add under its original's name, so the name is tied to the scope's
 * directory. */
static gjc_status choose_replica(struct stored *stored, gjc_error **error)
{
    const char *path = stored->scope_path.data;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_PIN, 0);
    gjc_os_stat status = {0};
    gjc_os_origin origin = {0};
    gjc_os_result result = fd < 0 ? fd : gjc_os_stat_origin(fd, &status, &origin);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot look at %s", path);
    snprintf(stored->new_home, sizeof stored->new_home, "%" PRIu64 ":%" PRId64, status.inode,
             origin.has_birth ? origin.born_ns : 0);
    if (stored->replica && stored->home && strcmp(stored->home, stored->new_home) == 0 &&
        gjc_rule_set_last_counter(&stored->set, stored->replica) < GJC_JSON_SAFE_INTEGER)
        return GJC_OK;
    if ((result = gjc_hex_random(stored->new_replica, REPLICA_DIGITS)) < 0)
        return gjc_fail_os(error, result, NULL, "cannot get random bytes");
    stored->replica = stored->new_replica;
    stored->home = stored->new_home;
    return GJC_OK;
}

static gjc_status add(struct stored *stored, bool is_quarantine, const char *text, gjc_error **error)
{
    if (gjc_rule_set_has(&stored->set, is_quarantine, text))
        return GJC_OK;
    GJC_TRY(choose_replica(stored, error));
    /* With the clock in it, a record that is restored from a backup does not use a counter twice. */
    const int64_t next = gjc_rule_set_last_counter(&stored->set, stored->replica) + 1;
    const int64_t now_ms = gjc_os_wall_clock_ms();
    const gjc_rule_entry entry = {.replica = stored->replica,
                                  .counter = now_ms > next ? now_ms : next,
                                  .text = text,
                                  .is_quarantine = is_quarantine};
    if (!gjc_rule_entries_append(&stored->set.entries, entry))
        return gjc_fail_memory(error);
    gjc_rule_set_normalize(&stored->set);
    return GJC_OK;
}

static gjc_status apply(struct stored *stored, const struct change *change, gjc_error **error)
{
    gjc_rule_set *set = &stored->set;
    switch (change->kind) {
    case DROP_TOMBSTONES:
        return gjc_rule_set_drop(set, change->age_ms ? gjc_os_wall_clock_ms() - change->age_ms : INT64_MAX)
                   ? GJC_OK
                   : gjc_fail_memory(error);
    case GJC_RULES_MERGE:
        return gjc_rule_set_merge(set, change->copy) ? GJC_OK : gjc_fail_memory(error);
    case GJC_RULES_DELETE:
    case GJC_RULES_LIFT:
        gjc_rule_set_delete(set, change->kind == GJC_RULES_LIFT, change->text, gjc_os_wall_clock_ms());
        return GJC_OK;
    default:
        if (change->kind == GJC_RULES_ADD && gjc_rule_set_has(set, true, NULL))
            return gjc_fail(error, GJC_ERR_REFUSED, stored->path,
                            "the rule set %s is quarantined, so only rules that restrict can be added",
                            stored->path);
        return add(stored, change->kind == GJC_RULES_QUARANTINE, change->text, error);
    }
}

static void encode(const struct stored *stored, gjc_json_writer *writer)
{
    gjc_json_begin_object(writer, NULL);
    gjc_rule_set_write(&stored->set, writer);
    gjc_json_text(writer, "replica", stored->replica);
    gjc_json_text(writer, "home", stored->home);
    gjc_json_end_object(writer);
}

static gjc_status make_change(gjc_store *store, const char *scope, const char *key,
                              const struct change *change, int64_t timeout_ms, gjc_value **set,
                              gjc_error **error)
{
    GJC_LIMIT_RETRIES(timeout_ms, NULL);
    GJC_AUTO(gjc_store_transaction) transaction = NULL;
    GJC_TRY(gjc_store_enter(store, scope, key, timeout_ms, &transaction, error));
    const gjc_record *record = gjc_store_transaction_record(transaction);
    AUTO_STORED stored = {0};
    GJC_TRY(load(&stored, store, scope, key, record, error));

    GJC_AUTO_JSON_WRITER before = {0};
    GJC_AUTO_JSON_WRITER after = {0};
    encode(&stored, &before);
    GJC_TRY(apply(&stored, change, error));
    encode(&stored, &after);
    if (before.text.failed || after.text.failed)
        return gjc_fail_memory(error);
    const bool has_effect = strcmp(before.text.data, after.text.data) != 0;
    if (has_effect && after.text.length > GJC_STORE_VALUE_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, stored.path,
                        "the rule set %s would be larger than the limit of 16 MiB; delete rules, or drop "
                        "tombstones",
                        stored.path);

    /* The result is made first, since a failure after the commit would say that nothing was changed. */
    GJC_AUTO(gjc_value) result = NULL;
    const int64_t revision =
        has_effect ? gjc_store_highest_revision(transaction) + 1 : gjc_record_revision(record);
    if (set)
        GJC_TRY(give(&stored.set, revision, &result, error));
    if (has_effect) {
        GJC_TRY(gjc_store_set_value(transaction, after.text.data, after.text.length, error));
        GJC_TRY(gjc_store_transaction_commit(transaction, 0, error));
    } else {
        /* This call may repeat a change whose sync failed. */
        GJC_TRY(gjc_store_sync_scope(stored.scope_path.data, error));
    }
    if (set)
        *set = GJC_TAKE(result);
    return GJC_OK;
}

gjc_status gjc_rules_change(gjc_store *store, const char *scope, const char *key, int32_t change,
                            const char *text, int64_t timeout_ms, gjc_value **set, gjc_error **error)
{
    GJC_REQUIRE(store && scope && key && text, error);
    GJC_REQUIRE_THAT(change >= GJC_RULES_ADD && change <= GJC_RULES_MERGE, error,
                     "%" PRId32 " is no change of a rule set", change);
    GJC_AUTO_RULE_SET copy = {0};
    if (change == GJC_RULES_MERGE) {
        GJC_TRY(gjc_text_check(text, "copy", GJC_RULES_COPY_MAX, error));
        GJC_TRY(gjc_rule_set_read(&copy, text, strlen(text), NULL, error));
    } else {
        GJC_TRY(gjc_text_check(text, change < GJC_RULES_QUARANTINE ? "rule" : "reason", GJC_RULES_TEXT_MAX,
                               error));
    }
    return make_change(store, scope, key, &(struct change){change, text, &copy, 0}, timeout_ms, set, error);
}

gjc_status gjc_rules_drop_tombstones(gjc_store *store, const char *scope, const char *key, int64_t age_ms,
                                     int64_t timeout_ms, gjc_value **set, gjc_error **error)
{
    GJC_REQUIRE(store && scope && key, error);
    GJC_REQUIRE_THAT(age_ms >= 0, error, "the age of a tombstone cannot be negative");
    return make_change(store, scope, key, &(struct change){.kind = DROP_TOMBSTONES, .age_ms = age_ms},
                       timeout_ms, set, error);
}
