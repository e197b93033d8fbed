#include "probe/entry.h"

#include "base/checksum.h"
#include "base/json_verbatim.h"
#include "base/ownership.h"
#include "base/path.h"
#include "base/shape.h"
#include "base/text.h"
#include "file/read.h"
#include "file/stage.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdio.h>

#define FORMAT_VERSION 1
#define SUFFIX ".probe"
#define DIGITS 16
#define TRAILER_LENGTH (DIGITS + 2)
#define ENTRY_MAX (3 * GJC_JSON_VERBATIM_MAX) /* quoting at most doubles JSON text */
#define SWEEP_STAMP ".gjc-probe-swept"
#define SWEEP_INTERVAL_NS (INT64_C(3600) * 1000000000)

void gjc_probe_entry_clear(gjc_probe_entry *entry)
{
    json_decref(entry->source.value);
    gjc_buffer_clear(&entry->source.path);
    gjc_buffer_clear(&entry->source.target);
}

static char *file_of(const char *directory, const gjc_probe_key *key)
{
    uint64_t hash = gjc_checksum(0, key->prober, strlen(key->prober) + 1);
    hash = gjc_checksum(hash, key->version, strlen(key->version) + 1);
    hash = gjc_checksum(hash, key->path, strlen(key->path) + 1);
    char name[DIGITS + sizeof SUFFIX];
    snprintf(name, sizeof name, "%016" PRIx64 SUFFIX, hash);
    return gjc_path_join(directory, name);
}

static void make_trailer(const char *json, size_t length, char trailer[TRAILER_LENGTH + 1])
{
    snprintf(trailer, TRAILER_LENGTH + 1, "\n%016" PRIx64 "\n", gjc_checksum(0, json, length));
}

static const gjc_shape entry_shape = {.wanted = "an object",
                                      .members = (const gjc_shape_member[]){
                                          {"prober", &gjc_shape_text, GJC_REQUIRED},
                                          {"proberVersion", &gjc_shape_text, GJC_REQUIRED},
                                          {"succeeded", &gjc_shape_boolean, GJC_REQUIRED},
                                          {"fact", &gjc_shape_text, GJC_REQUIRED},
                                          {0},
                                      }};

static bool read_members(gjc_probe_entry *entry)
{
    const json_t *value = entry->source.value;
    const uint32_t needed = GJC_FIELDS_OF_INODE | GJC_FIELD_SIZE | GJC_FIELD_MTIME | GJC_FIELD_CTIME;
    if (!gjc_json_as_path(json_object_get(value, "path"), &entry->source.path) ||
        !gjc_json_as_path(json_object_get(value, "target"), &entry->source.target))
        return false;
    entry->key = (gjc_probe_key){gjc_member_text(value, "prober"), gjc_member_text(value, "proberVersion"),
                                 entry->source.path.data};
    entry->target = entry->source.target.data;
    entry->succeeded = json_is_true(json_object_get(value, "succeeded"));
    entry->fact = gjc_member_text(value, "fact");
    return gjc_json_as_int64(json_object_get(value, "checkedAtMs"), &entry->checked_ms) &&
           gjc_json_as_int64(json_object_get(value, "lifetimeMs"), &entry->lifetime_ms) &&
           !gjc_file_facts_read(json_object_get(value, "file"), needed, &entry->facts);
}

static gjc_status read_entry(gjc_probe_entry *entry, gjc_os_handle directory, const char *name)
{
    GJC_AUTO_BUFFER content = {0};
    /* Whoever else can write an entry could make up a fact. */
    GJC_TRY(gjc_file_read(directory, name, name, ENTRY_MAX, GJC_FILE_NO_SYMLINKS | GJC_FILE_OWNED, &content,
                          NULL, NULL));
    if (content.length < TRAILER_LENGTH)
        return GJC_ERR_CORRUPT;
    const size_t length = content.length - TRAILER_LENGTH;
    char trailer[TRAILER_LENGTH + 1];
    make_trailer(content.data, length, trailer);
    if (memcmp(content.data + length, trailer, TRAILER_LENGTH) != 0)
        return GJC_ERR_CORRUPT;
    GJC_TRY(gjc_json_parse(content.data, length, name, &entry->source.value, NULL));
    GJC_TRY(gjc_shape_require_version(entry->source.value, FORMAT_VERSION, "entry", name, NULL));
    GJC_TRY(gjc_shape_require(entry->source.value, &entry_shape, "entry", name, NULL));
    const bool is_whole = read_members(entry);
    if (entry->source.path.failed || entry->source.target.failed)
        return GJC_ERR_NO_MEMORY;
    return is_whole ? GJC_OK : GJC_ERR_CORRUPT;
}

static bool is_damage(gjc_status status)
{
    return status == GJC_ERR_CORRUPT || status == GJC_ERR_LIMIT;
}

static bool is_same_key(const gjc_probe_key *a, const gjc_probe_key *b)
{
    return strcmp(a->prober, b->prober) == 0 && strcmp(a->version, b->version) == 0 &&
           strcmp(a->path, b->path) == 0;
}

gjc_status gjc_probe_entry_load(gjc_probe_entry *entry, const char *directory, const gjc_probe_key *key,
                                const char **miss, gjc_error **error)
{
    GJC_AUTO_FREE char *file = file_of(directory, key);
    const gjc_status status = file ? read_entry(entry, GJC_OS_CWD, file) : GJC_ERR_NO_MEMORY;
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    *miss = status == GJC_OK                ? NULL
            : status == GJC_ERR_NOT_FOUND   ? "absent"
            : is_damage(status)             ? "damaged"
            : status == GJC_ERR_UNSUPPORTED ? "unsupported"
            : status == GJC_ERR_REFUSED     ? "untrusted"
                                            : "unreadable";
    if (status == GJC_OK && !is_same_key(&entry->key, key))
        *miss = "absent";
    return GJC_OK;
}

static bool has_expired(uint64_t age_ms, int64_t lifetime_ms)
{
    return lifetime_ms >= 0 && age_ms >= (uint64_t)lifetime_ms;
}

const char *gjc_probe_entry_expiry(const gjc_probe_entry *entry, int64_t lifetime_ms)
{
    const int64_t now = gjc_os_wall_clock_ms();
    if (entry->checked_ms > now)
        return "future";
    const uint64_t age = (uint64_t)now - (uint64_t)entry->checked_ms;
    return has_expired(age, entry->lifetime_ms) || has_expired(age, lifetime_ms) ? "expired" : NULL;
}

static void write_members(const gjc_probe_entry *entry, gjc_json_writer *writer)
{
    gjc_json_begin_object(writer, NULL);
    gjc_json_integer(writer, "version", FORMAT_VERSION);
    gjc_json_text(writer, "prober", entry->key.prober);
    gjc_json_text(writer, "proberVersion", entry->key.version);
    gjc_json_path(writer, "path", entry->key.path);
    gjc_json_path(writer, "target", entry->target);
    gjc_json_begin_object(writer, "file");
    gjc_file_facts_write(&entry->facts, writer);
    gjc_json_end_object(writer);
    gjc_json_boolean(writer, "succeeded", entry->succeeded);
    gjc_json_int64(writer, "checkedAtMs", entry->checked_ms);
    gjc_json_int64(writer, "lifetimeMs", entry->lifetime_ms);
    gjc_json_text(writer, "fact", entry->fact);
    gjc_json_end_object(writer);
}

gjc_status gjc_probe_entry_save(const gjc_probe_entry *entry, const char *directory, gjc_error **error)
{
    GJC_AUTO_JSON_WRITER writer = {0};
    write_members(entry, &writer);
    char trailer[TRAILER_LENGTH + 1];
    make_trailer(writer.text.data, writer.text.length, trailer);
    gjc_buffer_add_text(&writer.text, trailer);
    GJC_AUTO_FREE char *file = file_of(directory, &entry->key);
    if (!file || writer.text.failed)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_path_make_directories(directory, 0700, false, error));
    /* No sync: an entry that a power cut damages fails its checksum, which only costs another probe. */
    return gjc_file_write(GJC_OS_CWD, file, file, writer.text.data, writer.text.length, 0600,
                          GJC_FILE_NO_SYNC | GJC_FILE_EXACT_MODE | GJC_FILE_FRESH, error);
}

static bool is_useless(gjc_os_handle directory, const char *name)
{
    if (strspn(name, "0123456789abcdef") != DIGITS || strcmp(name + DIGITS, SUFFIX) != 0)
        return false;
    GJC_AUTO_PROBE_ENTRY entry = {0};
    const gjc_status status = read_entry(&entry, directory, name);
    if (status != GJC_OK)
        return is_damage(status);
    /* The path may be on a mount that hangs, so it is checked only for an entry that never expires. */
    return gjc_probe_entry_expiry(&entry, -1) ||
           (entry.lifetime_ms < 0 &&
            gjc_os_is(gjc_os_stat_path(GJC_OS_CWD, entry.key.path, &(gjc_os_stat){0}), GJC_OS_ABSENT));
}

static bool start_sweep_if_due(gjc_os_handle directory)
{
    gjc_os_stat stamp;
    if (gjc_os_stat_link(directory, SWEEP_STAMP, &stamp) == 0) {
        const int64_t now = gjc_os_wall_clock_ns();
        if (stamp.modified_ns > now - SWEEP_INTERVAL_NS && stamp.modified_ns < now + SWEEP_INTERVAL_NS)
            return false;
        (void)gjc_os_unlink(directory, SWEEP_STAMP);
    }
    GJC_AUTO_FD const gjc_os_handle fd = gjc_ownership_create_file(directory, SWEEP_STAMP, 0600);
    return fd >= 0;
}

void gjc_probe_sweep(const char *directory)
{
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_os_open(GJC_OS_CWD, directory, GJC_OS_DIRECTORY | GJC_OS_TO_CHANGE, 0);
    GJC_AUTO_NAMES names = {0};
    if (fd < 0 || !start_sweep_if_due(fd) || gjc_file_list(fd, "", SIZE_MAX, &names) < 0)
        return;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        /* A plain unlink may take an entry that was renewed this instant, which is only a miss. */
        if (is_useless(fd, name))
            (void)gjc_os_unlink(fd, name);
        else if (gjc_file_private_prefix(name, GJC_FILE_STAGED) && strstr(name, SUFFIX GJC_FILE_STAGED))
            (void)gjc_file_reclaim_staged(fd, name, false);
    }
}
