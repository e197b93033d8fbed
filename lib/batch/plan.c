#include "batch/plan.h"

#include "base/path.h"
#include "base/text.h"
#include "file/place.h"

#include <stdlib.h>

#define HEX_DIGITS "0123456789abcdef"
#define MODE_DIGITS 4
#define HASH_DIGITS (GJC_SHA256_HEX_SIZE - 1)

void gjc_batch_plan_clear(gjc_batch_plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        gjc_os_free(plan->changes[i].name);
    gjc_os_free(plan->changes);
    *plan = (gjc_batch_plan){0};
}

/* In any letter case, since the file system may ignore it. */
static bool is_reserved(const char *name)
{
    for (; (name = strchr(name, GJC_BATCH_PREFIX[0])) != NULL; name++)
        if (gjc_text_starts_with_any_case(name, GJC_BATCH_PREFIX))
            return true;
    return false;
}

gjc_status gjc_batch_normalize(const char *name, char **normal, gjc_error **error)
{
    GJC_REQUIRE_THAT(name[0], error, "a file's name is empty");
    if (strlen(name) >= GJC_OS_PATH_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "a name is longer than %d bytes", GJC_OS_PATH_MAX - 1);
    if (gjc_os_is_absolute(name))
        return gjc_fail(error, GJC_ERR_REFUSED, name, "%s must be relative to the batch's directory", name);
    if (is_reserved(name))
        return gjc_fail(error, GJC_ERR_REFUSED, name, "%s is refused: names with %s are a batch's own", name,
                        GJC_BATCH_PREFIX);
    GJC_AUTO_BUFFER text = {0};
    const char *rest = name;
    for (size_t length; (length = gjc_path_next_name(&rest)) > 0; rest += length) {
        if (length == 2 && memcmp(rest, "..", 2) == 0)
            return gjc_fail(error, GJC_ERR_REFUSED, name,
                            "%s is refused: '..' could leave the batch's directory", name);
        if (length > GJC_OS_NAME_MAX)
            return gjc_fail_os_as(error, GJC_ERR_INVALID, GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG), name,
                                  "cannot use %s", name);
        if (!gjc_file_is_name(rest, length))
            continue;
        if (text.length > 0)
            gjc_buffer_add_char(&text, GJC_FORMAT_SLASH);
        gjc_buffer_add(&text, rest, length);
    }
    const char *last = gjc_path_name(name);
    if (!gjc_file_is_name(last, strlen(last)))
        return gjc_fail(error, GJC_ERR_INVALID, name, "the path '%s' must end in a file's own name", name);
    return gjc_buffer_give(&text, normal, error);
}

gjc_status gjc_batch_plan_add(gjc_batch_plan *plan, const char *name, gjc_batch_change **change,
                              gjc_error **error)
{
    GJC_AUTO_FREE char *normal = NULL;
    GJC_TRY(gjc_batch_normalize(name, &normal, error));
    plan->name_bytes += strlen(normal);
    if (plan->count == GJC_BATCH_CHANGES_MAX || plan->name_bytes > GJC_BATCH_NAME_BYTES_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, name, "a batch holds at most %d changes and %zu MiB of names",
                        GJC_BATCH_CHANGES_MAX, GJC_BATCH_NAME_BYTES_MAX >> 20);
    if (!GJC_GROW(plan->changes, plan->capacity, plan->count + 1))
        return gjc_fail_memory(error);
    *change = &plan->changes[plan->count++];
    **change = (gjc_batch_change){.name = GJC_TAKE(normal)};
    return GJC_OK;
}

static int compare_changes(const void *first, const void *second)
{
    const char *a = ((const gjc_batch_change *)first)->name;
    const char *b = ((const gjc_batch_change *)second)->name;
    const ptrdiff_t longer_parent = (gjc_path_name(a) - a) - (gjc_path_name(b) - b);
    return longer_parent != 0 ? (int)longer_parent : strcmp(a, b);
}

void gjc_batch_plan_sort(gjc_batch_plan *plan)
{
    if (plan->count > 1)
        qsort(plan->changes, plan->count, sizeof *plan->changes, compare_changes);
}

static void encode_facts(const gjc_file_facts *facts, gjc_buffer *payload)
{
    if (facts->known)
        gjc_buffer_format(payload, "%c%04o%s", facts->status.type == GJC_OS_TYPE_FILE ? 'f' : 'l',
                          (unsigned)facts->status.mode, facts->sha256);
    gjc_buffer_add_char(payload, '\0');
}

void gjc_batch_plan_encode(const gjc_batch_plan *plan, gjc_buffer *payload)
{
    gjc_buffer_add(payload, plan->id, sizeof plan->id);
    for (size_t i = 0; i < plan->count; i++) {
        const gjc_batch_change *change = &plan->changes[i];
        gjc_buffer_add(payload, change->name, strlen(change->name) + 1);
        encode_facts(&change->before, payload);
        encode_facts(&change->after, payload);
    }
}

/* The string at *offset, or NULL if the payload ends before its NUL. */
static const char *next_field(const gjc_buffer *payload, size_t *offset)
{
    if (*offset >= payload->length)
        return NULL;
    const char *field = payload->data + *offset;
    *offset += strlen(field) + 1;
    return *offset <= payload->length ? field : NULL;
}

static bool decode_facts(const char *field, const char *kinds, uint32_t known, gjc_file_facts *facts)
{
    if (!field || !*field)
        return field != NULL;
    if (!strchr(kinds, field[0]) || strspn(field + 1, "01234567") < MODE_DIGITS ||
        strspn(field + 1, HEX_DIGITS) != MODE_DIGITS + HASH_DIGITS || field[1 + MODE_DIGITS + HASH_DIGITS])
        return false;
    facts->known = known | GJC_FIELD_KIND | GJC_FIELD_SHA256;
    facts->status.type = field[0] == 'f' ? GJC_OS_TYPE_FILE : GJC_OS_TYPE_SYMLINK;
    for (size_t i = 1; i <= MODE_DIGITS; i++)
        facts->status.mode = facts->status.mode * 8 + (uint32_t)(field[i] - '0');
    memcpy(facts->sha256, field + 1 + MODE_DIGITS, sizeof facts->sha256);
    return true;
}

gjc_status gjc_batch_plan_decode(gjc_batch_plan *plan, const gjc_buffer *payload, const char *path,
                                 gjc_error **error)
{
    size_t offset = 0;
    const char *id = next_field(payload, &offset);
    bool is_valid = id && strspn(id, HEX_DIGITS) == GJC_BATCH_ID_DIGITS && !id[GJC_BATCH_ID_DIGITS];
    if (is_valid)
        memcpy(plan->id, id, sizeof plan->id);
    while (is_valid && offset < payload->length) {
        gjc_batch_change *change = NULL;
        const char *name = next_field(payload, &offset);
        const gjc_status status = name ? gjc_batch_plan_add(plan, name, &change, NULL) : GJC_ERR_CORRUPT;
        if (status == GJC_ERR_NO_MEMORY)
            return gjc_fail_memory(error);
        is_valid = status == GJC_OK &&
                   decode_facts(next_field(payload, &offset), "fl", GJC_FIELD_MODE, &change->before) &&
                   decode_facts(next_field(payload, &offset), "f", 0, &change->after);
    }
    return is_valid ? GJC_OK : gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is not a list of changes", path);
}
