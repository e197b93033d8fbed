/* What is known about one file: finding it out, comparing it, and its JSON. */
#ifndef GJC_FILE_FACTS_H
#define GJC_FILE_FACTS_H

#include "base/json_writer.h"
#include "base/sha256.h"
#include "file/flags.h"

/* Fields beside the public GJC_FIELD_ ones. */
enum {
    GJC_FIELD_MODE = 1 << 16,
    GJC_FIELD_CTIME = 1 << 17, /* never reported as a difference; an equal ctime suggests equal content */

    GJC_FIELDS_OF_INODE = GJC_FIELD_DEVICE | GJC_FIELD_INODE,
    GJC_FIELDS_OF_ORIGIN = GJC_FIELD_BIRTH | GJC_FIELD_GENERATION,
    GJC_FIELDS_OF_CONTENT = GJC_FIELD_KIND | GJC_FIELD_MODE | GJC_FIELD_SIZE | GJC_FIELD_SHA256,
    GJC_FIELDS_NEEDED =
        GJC_FIELDS_OF_INODE | GJC_FIELD_SIZE | GJC_FIELD_MTIME | GJC_FIELD_SHA256, /* in JSON */
};

typedef struct gjc_file_facts {
    uint32_t known; /* the fields that count */
    gjc_os_stat status;
    uint64_t parent_device;
    uint64_t parent_inode;
    int64_t born_ns;
    uint64_t generation;
    bool tells_mount_root;
    bool is_mount_root;
    char sha256[GJC_SHA256_HEX_SIZE];
} gjc_file_facts;

/* A read buffer that is reused across files. Starts as all zeros. */
typedef struct gjc_file_hasher {
    char *chunk;
} gjc_file_hasher;

#define GJC_AUTO_HASHER __attribute__((cleanup(gjc_file_hasher_clear))) gjc_file_hasher
void gjc_file_hasher_clear(gjc_file_hasher *hasher);

/* Hashes a regular file from its start, in constant memory, and leaves the descriptor's offset alone.
 * `status` is its stat, and is brought up to date. A file that keeps changing is GJC_ERR_CONFLICT. `hasher`
 * may be NULL. */
gjc_status gjc_file_hash_fd(gjc_file_hasher *hasher, gjc_os_handle fd, const char *path, gjc_os_stat *status,
                            char hex[GJC_SHA256_HEX_SIZE], gjc_error **error);

/* Every fact of an open file but its hash and parent. Gives 0 or a failure. */
gjc_os_result gjc_file_describe(gjc_os_handle fd, gjc_file_facts *facts);

/* Opens an entry of any kind, without following it or opening a device, and describes it. `listed` is its
 * type if gjc_file_list_to_examine() gave one. Without a type, the name is looked up past stale caches. */
gjc_status gjc_file_examine(gjc_os_handle directory, const char *name, const char *path,
                            enum gjc_os_type listed, gjc_os_handle *fd, gjc_file_facts *facts,
                            gjc_error **error);

/* Adds the hash of an examined file or symlink; other kinds have none. */
gjc_status gjc_file_add_hash(gjc_file_hasher *hasher, gjc_os_handle fd, const char *path,
                             gjc_file_facts *facts, gjc_error **error);

/* The fields that are known in both and differ. */
uint32_t gjc_file_differences(const gjc_file_facts *a, const gjc_file_facts *b);

/* GJC_ERR_MISMATCH if any do, with their names in the message and the details. */
gjc_status gjc_file_match(const gjc_file_facts *expected, const gjc_file_facts *found, const char *path,
                          gjc_error **error);

/* Adds the fields' names, with commas between. */
void gjc_file_add_field_names(gjc_buffer *text, uint32_t bits, const char *quote);

/* Writes the known fields into an object that is open. */
void gjc_file_facts_write(const gjc_file_facts *facts, gjc_json_writer *writer);

/* Reads them. Gives NULL, or the name of a field that is malformed, or missing though it is in `needed` and
 * that kind of file has it. */
const char *gjc_file_facts_read(const json_t *object, uint32_t needed, gjc_file_facts *facts);

/* Checks that a value is an object of a version that we know. `what` is "identity", for example, and `path`
 * the file that it came from, or NULL; a fault is GJC_ERR_CORRUPT in a file, else GJC_ERR_INVALID. */
#define GJC_FILE_FORMAT_VERSION 1
#define GJC_FILE_RECORD_MAX ((size_t)64 * 1024)
gjc_status gjc_file_check_format(const json_t *value, const char *what, const char *path, gjc_error **error);

#define gjc_file_fail_field(error, what, path, field)                                                   \
    gjc_fail(error, (path) ? GJC_ERR_CORRUPT : GJC_ERR_INVALID, path, "the %s%s%s has no valid \"%s\"", \
             what, (path) ? " in " : "", (path) ? (path) : "", field)

/* Parses a caller's text of at most `limit` bytes. */
gjc_status gjc_file_parse_record(const char *json, size_t length, size_t limit, const char *what,
                                 json_t **value, gjc_error **error);

#endif
