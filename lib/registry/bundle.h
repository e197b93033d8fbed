/* Compiling a plugin's directory into what its entry records. It only reads. */
#ifndef GJC_REGISTRY_BUNDLE_H
#define GJC_REGISTRY_BUNDLE_H

#include "registry/manifest.h"

typedef struct gjc_bundle {
    char *root;
    char *manifest_path;
    json_t *manifest; /* also after a failure, if it could be parsed */
    const char *name; /* borrowed from the manifest */
    char manifest_hash[GJC_SHA256_HEX_SIZE];
    json_t *surfaces;
    json_t *files;               /* the entry's "copiedFiles" */
    json_t *records;             /* the same without the manifest, by declared path */
    gjc_map with_bom;            /* the set of its JSON files that begin with a byte order mark */
    char *deferred;              /* why only gjc can compile it exactly; the surfaces are then partial */
    const char *unread_subskill; /* a subskill that libgjc could not read, and so has no surface; borrowed */
    bool may_lack_files;         /* a file that gjc may require could not be read */
} gjc_bundle;

#define GJC_AUTO_BUNDLE __attribute__((cleanup(gjc_bundle_clear))) gjc_bundle

/* Returns GJC_ERR_REFUSED, with gjc's code, if the bundle is faulty. GJC_ERR_UNSUPPORTED and GJC_ERR_LIMIT
 * are limits of libgjc, and any other status is a system failure; the bundle may be valid in both cases.
 * Always clear `bundle` afterwards. */
gjc_status gjc_bundle_compile(const char *directory, gjc_bundle *bundle, gjc_error **error);
void gjc_bundle_clear(gjc_bundle *bundle);

static inline bool gjc_is_our_limit(gjc_status status)
{
    return status == GJC_ERR_UNSUPPORTED || status == GJC_ERR_LIMIT;
}

/* Whether a compile failed for a reason other than a faulty bundle or a limit of libgjc. */
static inline bool gjc_is_system_failure(gjc_status status)
{
    return status != GJC_OK && status != GJC_ERR_REFUSED && !gjc_is_our_limit(status);
}

/* Six empty arrays, or NULL when memory runs out. */
json_t *gjc_surfaces_new(void);

/* Where a stdio server's argument leads, relative to the root and normalised, or NULL if it leaves it. */
gjc_status gjc_bundle_argument(const gjc_bundle *bundle, const json_t *server, const json_t *argument,
                               char **relative, gjc_error **error);

/* A stdio server's script: its first argument that is no flag, or NULL. */
json_t *gjc_server_script(const json_t *server);

/* Whether a stdio server's command is one of those that gjc allows, node and bun. */
bool gjc_server_runs_script(const json_t *server);

/* Whether gjc takes an argument for a path: the script, and any other that looks like one. */
bool gjc_server_names_file(const json_t *script, const json_t *argument);

#endif
