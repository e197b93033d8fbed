/* What was found in one child of a directory: a skill, a file that is skipped, or a folder. A record is one
 * block with no pointers in it, so it can be copied and compared as bytes. */
#ifndef GJC_SKILLS_RECORD_H
#define GJC_SKILLS_RECORD_H

#include "base/json_writer.h"
#include "os/result.h"
#include "skills/codes.h"
#include "skills/yaml.h"

#include <gjc/skills.h>

#define GJC_SKILL_FILE "SKILL.md"
#define GJC_SKILL_FILE_MAX ((size_t)64 * 1024 * 1024)
#define GJC_SOURCE_BUNDLED 3

enum gjc_found_kind {
    GJC_FOUND_SKILL,
    GJC_FOUND_SKIPPED, /* it has a path, a code and a reason, and may have a name with no prefix */
    GJC_FOUND_FOLDER,  /* it has a path */
};

/* Its strings and arrays are given by their offsets from the start of the record. */
struct gjc_skill {
    uint32_t size;
    uint32_t path;
    uint32_t directory;
    uint32_t name;
    uint32_t order; /* the name in lowercase */
    uint32_t identity;
    uint32_t given_name; /* these two are 0 unless an agent has renamed it */
    uint32_t given_identity;
    uint32_t description;
    uint32_t text; /* the frontmatter; a bundled skill's body; why a file is skipped */
    uint32_t text_length;
    uint32_t gap;        /* where the description was cut out of the frontmatter, counted in that; or 0 */
    uint32_t conditions; /* of an array of offsets */
    uint32_t condition_count;
    uint32_t warnings; /* each a code's byte and a string, and at last a zero byte; or 0 */
    uint16_t agents;   /* the GJC_LAYOUT_ bits that load it; set only in a catalog's own copy */
    uint8_t kind;
    uint8_t code;
    uint8_t source;
    bool is_hidden : 1;
    bool is_user_only : 1;
    bool is_linked : 1; /* its SKILL.md is a symlink */
    bool is_confined : 1;
};

static inline const char *gjc_skill_at(const gjc_skill *record, uint32_t offset)
{
    return (const char *)record + offset;
}

/* Where a file was found. */
typedef struct gjc_origin {
    int32_t source;
    const char *plugin;          /* what its name is prefixed with, or NULL */
    const char *boundary;        /* the resolved directory that no link may leave, or NULL */
    const char *second_boundary; /* another that links may lead into, or NULL */
    bool takes_markdown;         /* any .md file in the directory is a skill */
    const char *description;     /* for a file that has none; with NULL it is skipped */
} gjc_origin;

/* Whether a resolved path is inside the origin's boundaries, if it has any. */
bool gjc_origin_allows(const gjc_origin *origin, const char *path);

/* Makes records, one after another in the same memory. All zeros is ready. */
typedef struct gjc_recorder {
    gjc_buffer record;
    gjc_buffer name;
    gjc_buffer warnings;
    gjc_yaml tree;
} gjc_recorder;

#define GJC_AUTO_RECORDER __attribute__((cleanup(gjc_recorder_clear))) gjc_recorder
void gjc_recorder_clear(gjc_recorder *recorder);

/* Each gives a record that lasts until the next, or NULL when memory runs out. `found_at` is the path of the
 * file, or of the link to it, whose directory gives the default name. */
const gjc_skill *gjc_recorder_frontmatter(gjc_recorder *recorder, const gjc_origin *origin, const char *path,
                                          const char *found_at, const char *yaml, size_t length,
                                          size_t first_line);
const gjc_skill *gjc_recorder_bundled(gjc_recorder *recorder, const char *name, const char *description,
                                      const char *body);
const gjc_skill *gjc_recorder_renamed(gjc_recorder *recorder, const gjc_skill *skill, const char *prefix,
                                      const char *own_name);
const gjc_skill *gjc_recorder_folder(gjc_recorder *recorder, const char *path);
__attribute__((format(printf, 4, 5))) const gjc_skill *gjc_recorder_skipped(gjc_recorder *recorder,
                                                                            const char *path,
                                                                            enum gjc_skill_code code,
                                                                            const char *format, ...);

/* The record for a path that the system refused with this result, or NULL when memory ran out. */
const gjc_skill *gjc_recorder_refusal(gjc_recorder *recorder, const char *path, gjc_os_result result);

/* The record for a path that resolves to a place beyond the boundary. */
const gjc_skill *gjc_recorder_outside(gjc_recorder *recorder, const char *path, const char *boundary);

static inline bool gjc_skill_equals(const gjc_skill *a, const gjc_skill *b)
{
    return a == b || (a && b && a->size == b->size && memcmp((const char *)a, (const char *)b, a->size) == 0);
}

/* Opens a resolved path through no symlink, and only if the file has one name. */
gjc_status gjc_skill_open_confined(const char *path, gjc_os_handle *fd, gjc_os_stat *status,
                                   gjc_error **error);

/* Writes the members that gjc shows of a skill into an object that is open. */
void gjc_skill_write(const gjc_skill *skill, gjc_json_writer *writer);

#endif
