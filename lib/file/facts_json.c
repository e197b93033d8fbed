/* The facts as JSON, under gjc's names where it has them. */
#include "base/error.h"
#include "base/shape.h"
#include "base/text.h"
#include "file/facts.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const kinds[] = {
    [GJC_OS_TYPE_FILE] = "file",
    [GJC_OS_TYPE_DIRECTORY] = "directory",
    [GJC_OS_TYPE_SYMLINK] = "symlink",
    [GJC_OS_TYPE_SPECIAL] = "special",
};

enum notation {
    AS_KIND,
    AS_UNSIGNED,
    AS_SIGNED,
    AS_OCTAL,
    AS_DIGEST
};

static const struct field {
    const char *key;
    uint32_t bit;
    enum notation notation;
    size_t offset;
} fields[] = {
    {"kind", GJC_FIELD_KIND, AS_KIND, 0},
    {"mode", GJC_FIELD_MODE, AS_OCTAL, 0},
    {"dev", GJC_FIELD_DEVICE, AS_UNSIGNED, offsetof(gjc_file_facts, status.device)},
    {"ino", GJC_FIELD_INODE, AS_UNSIGNED, offsetof(gjc_file_facts, status.inode)},
    {"nlink", GJC_FIELD_LINKS, AS_UNSIGNED, offsetof(gjc_file_facts, status.links)},
    {"size", GJC_FIELD_SIZE, AS_UNSIGNED, offsetof(gjc_file_facts, status.size)},
    {"mtimeNs", GJC_FIELD_MTIME, AS_SIGNED, offsetof(gjc_file_facts, status.modified_ns)},
    {"ctimeNs", GJC_FIELD_CTIME, AS_SIGNED, offsetof(gjc_file_facts, status.changed_ns)},
    {"sha256", GJC_FIELD_SHA256, AS_DIGEST, 0},
    {"parentDev", GJC_FIELD_PARENT, AS_UNSIGNED, offsetof(gjc_file_facts, parent_device)},
    {"parentIno", GJC_FIELD_PARENT, AS_UNSIGNED, offsetof(gjc_file_facts, parent_inode)},
    {"birthNs", GJC_FIELD_BIRTH, AS_SIGNED, offsetof(gjc_file_facts, born_ns)},
    {"generation", GJC_FIELD_GENERATION, AS_UNSIGNED, offsetof(gjc_file_facts, generation)},
};

void gjc_file_add_field_names(gjc_buffer *text, uint32_t bits, const char *quote)
{
    const char *separator = "";
    for (const struct field *field = fields; field < fields + GJC_COUNT(fields); field++) {
        if (!(bits & field->bit))
            continue;
        bits &= ~field->bit;
        gjc_buffer_format(text, "%s%s%s%s", separator, quote,
                          field->bit == GJC_FIELD_PARENT ? "parent" : field->key, quote);
        separator = *quote ? "," : ", ";
    }
}

static void write_field(const struct field *field, const gjc_file_facts *facts, gjc_json_writer *writer)
{
    const void *value = (const char *)facts + field->offset;
    char octal[12];
    switch (field->notation) {
    case AS_KIND:
        gjc_json_text(writer, field->key, kinds[facts->status.type]);
        break;
    case AS_UNSIGNED:
        gjc_json_uint64(writer, field->key, *(const uint64_t *)value);
        break;
    case AS_SIGNED:
        gjc_json_int64(writer, field->key, *(const int64_t *)value);
        break;
    case AS_OCTAL:
        snprintf(octal, sizeof octal, "%04o", (unsigned)facts->status.mode);
        gjc_json_text(writer, field->key, octal);
        break;
    case AS_DIGEST:
        gjc_json_text(writer, field->key, facts->sha256);
        break;
    }
}

void gjc_file_facts_write(const gjc_file_facts *facts, gjc_json_writer *writer)
{
    for (const struct field *field = fields; field < fields + GJC_COUNT(fields); field++)
        if (facts->known & field->bit)
            write_field(field, facts, writer);
}

static bool read_field(const struct field *field, const json_t *json, gjc_file_facts *facts)
{
    void *value = (char *)facts + field->offset;
    const char *text = gjc_json_as_text(json);
    if (!text)
        return false;
    switch (field->notation) {
    case AS_KIND:
        for (size_t type = GJC_OS_TYPE_FILE; type < GJC_COUNT(kinds); type++) {
            facts->status.type = (enum gjc_os_type)type;
            if (strcmp(text, kinds[type]) == 0)
                return true;
        }
        return false;
    case AS_UNSIGNED:
        return gjc_json_as_uint64(json, value);
    case AS_SIGNED:
        return gjc_json_as_int64(json, value);
    case AS_OCTAL:
        facts->status.mode = (uint32_t)strtoul(text, NULL, 8);
        return strlen(text) == 4 && strspn(text, "01234567") == 4;
    case AS_DIGEST:
        return gjc_sha256_parse(text, facts->sha256);
    }
    return false;
}

static uint32_t fields_without_meaning(enum gjc_os_type type)
{
    if (type == GJC_OS_TYPE_DIRECTORY)
        return GJC_FIELD_SIZE | GJC_FIELD_SHA256 | GJC_FIELD_LINKS | GJC_FIELD_MTIME | GJC_FIELD_CTIME;
    return type == GJC_OS_TYPE_SPECIAL ? GJC_FIELD_SIZE | GJC_FIELD_SHA256 : 0;
}

const char *gjc_file_facts_read(const json_t *object, uint32_t needed, gjc_file_facts *facts)
{
    /* gjc's identities have no "kind". */
    const bool is_directory = json_is_true(json_object_get(object, "directory"));
    *facts = (gjc_file_facts){.known = GJC_FIELD_KIND,
                              .status.type = is_directory ? GJC_OS_TYPE_DIRECTORY : GJC_OS_TYPE_FILE};
    if (json_object_get(object, "parentDev") || json_object_get(object, "parentIno"))
        needed |= GJC_FIELD_PARENT;
    for (const struct field *field = fields; field < fields + GJC_COUNT(fields); field++) {
        const json_t *json = json_object_get(object, field->key);
        if ((field->bit & fields_without_meaning(facts->status.type)) || (!json && !(field->bit & needed)))
            continue;
        if (!read_field(field, json, facts))
            return field->key;
        facts->known |= field->bit;
    }
    return NULL;
}

gjc_status gjc_file_check_format(const json_t *value, const char *what, const char *path, gjc_error **error)
{
    if (!json_is_object(value))
        return gjc_fail(error, path ? GJC_ERR_CORRUPT : GJC_ERR_INVALID, path,
                        "the %s%s%s is not a JSON object", what, path ? " in " : "", path ? path : "");
    /* gjc's identities have no "version". */
    return json_object_get(value, "version")
               ? gjc_shape_require_version(value, GJC_FILE_FORMAT_VERSION, what, path, error)
               : GJC_OK;
}

gjc_status gjc_file_parse_record(const char *json, size_t length, size_t limit, const char *what,
                                 json_t **value, gjc_error **error)
{
    if (length > limit)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the %s is larger than the limit of %zu bytes", what,
                        limit);
    return gjc_json_parse(json, length, NULL, value, error);
}
