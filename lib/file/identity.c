#include "file/identity.h"

#include "base/json_reader.h"
#include "file/place.h"
#include "os/caches.h"
#include "os/traits.h"

struct gjc_file_identity {
    gjc_file_facts facts;
    gjc_os_handle pin; /* keeps the inode number from being reused; -1 in a stored identity */
};

const gjc_file_facts *gjc_file_identity_facts(const gjc_file_identity *identity)
{
    return &identity->facts;
}

bool gjc_file_identity_is_pinned(const gjc_file_identity *identity)
{
    return identity->pin >= 0;
}

static gjc_status make_identity(const gjc_file_facts *facts, gjc_os_handle *pin, gjc_file_identity **identity,
                                gjc_error **error)
{
    gjc_file_identity *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    /* On some mounts an open file would hide that another one has taken its name, or prevent that. */
    const bool may_pin = GJC_OS_REPLACES_OPEN_FILES && *pin >= 0 &&
                         (gjc_os_is_on_disk(&facts->status) || !gjc_os_answers_from_open_files(*pin));
    *made = (gjc_file_identity){*facts, may_pin ? gjc_take_fd(pin) : -1};
    made->facts.known &= ~(uint32_t)GJC_FIELD_MODE;
    *identity = made;
    return GJC_OK;
}

gjc_status gjc_file_add_parent(gjc_os_handle directory, const char *path, gjc_file_facts *facts,
                               gjc_error **error)
{
    gjc_os_stat parent;
    const gjc_os_result result = gjc_os_stat_fd(directory, &parent);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot examine the directory of %s", path);
    facts->parent_device = parent.device;
    facts->parent_inode = parent.inode;
    facts->known |= GJC_FIELD_PARENT;
    return GJC_OK;
}

gjc_status gjc_file_identify(const char *path, uint32_t flags, gjc_file_identity **identity,
                             gjc_error **error)
{
    GJC_REQUIRE(path && identity, error);
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_ANY_TYPE, error);
    GJC_AUTO_FD gjc_os_handle directory = -1;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO_HASHER hasher = {0};
    char name[GJC_FILE_NAME_SIZE];
    gjc_file_facts facts;
    GJC_TRY(gjc_file_open_parent_to_read(path, &directory, name, error));
    GJC_TRY(gjc_file_examine(directory, name, path, GJC_OS_TYPE_UNKNOWN, &fd, &facts, error));
    if (facts.status.type != GJC_OS_TYPE_FILE && !(flags & GJC_FILE_ANY_TYPE))
        return gjc_file_fail_type(error, path, facts.status.type, GJC_OS_TYPE_FILE);
    GJC_TRY(gjc_file_add_parent(directory, path, &facts, error));
    GJC_TRY(gjc_file_add_hash(&hasher, fd, path, &facts, error));
    return make_identity(&facts, &fd, identity, error);
}

gjc_status gjc_file_identify_content(gjc_os_handle *fd, const char *path, const gjc_os_stat *status,
                                     const gjc_buffer *content, gjc_file_identity **identity,
                                     gjc_error **error)
{
    gjc_file_facts facts;
    const gjc_os_result result = gjc_file_describe(*fd, &facts);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot examine %s", path);
    gjc_sha256_hex(content->data, content->length, facts.sha256);
    facts.known |= GJC_FIELD_SHA256;
    facts.status = *status;
    return make_identity(&facts, fd, identity, error);
}

uint32_t gjc_file_identity_compare(const gjc_file_identity *a, const gjc_file_identity *b)
{
    return a && b ? gjc_file_differences(&a->facts, &b->facts) : UINT32_MAX;
}

const char *gjc_file_identity_sha256(const gjc_file_identity *identity)
{
    return identity && (identity->facts.known & GJC_FIELD_SHA256) ? identity->facts.sha256 : NULL;
}

uint64_t gjc_file_identity_size(const gjc_file_identity *identity)
{
    return identity && (identity->facts.known & GJC_FIELD_SIZE) ? identity->facts.status.size : 0;
}

gjc_status gjc_file_identity_to_json(const gjc_file_identity *identity, char **json, gjc_error **error)
{
    GJC_REQUIRE(identity && json, error);
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_integer(&writer, "version", GJC_FILE_FORMAT_VERSION);
    gjc_file_facts_write(&identity->facts, &writer);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

gjc_status gjc_file_identity_from_json(const char *json, size_t length, gjc_file_identity **identity,
                                       gjc_error **error)
{
    GJC_REQUIRE(json && identity, error);
    GJC_AUTO_JSON value = NULL;
    GJC_TRY(gjc_file_parse_record(json, length, GJC_FILE_RECORD_MAX, "identity", &value, error));
    GJC_TRY(gjc_file_check_format(value, "identity", NULL, error));
    gjc_file_facts facts;
    const char *faulty = gjc_file_facts_read(value, GJC_FIELDS_NEEDED, &facts);
    if (faulty)
        return gjc_file_fail_field(error, "identity", NULL, faulty);
    return make_identity(&facts, &(gjc_os_handle){-1}, identity, error);
}

void gjc_file_identity_free(gjc_file_identity *identity)
{
    if (identity)
        gjc_os_close(identity->pin);
    gjc_os_free(identity);
}
