/* One registry.json, in memory. */
#ifndef GJC_REGISTRY_DOCUMENT_H
#define GJC_REGISTRY_DOCUMENT_H

#include "file/stage.h"
#include "registry/root.h"

#define GJC_DOCUMENT_MAX ((size_t)64 << 20)

typedef struct gjc_document {
    json_t *content;
    json_t *plugins;    /* sorted; borrowed from the content */
    gjc_os_stat status; /* of the file that was read; all zeros if there was none */
} gjc_document;

#define GJC_AUTO_DOCUMENT __attribute__((cleanup(gjc_document_clear))) gjc_document
void gjc_document_clear(gjc_document *document);

gjc_status gjc_document_load(const gjc_plugin_root *root, gjc_document *document, gjc_error **error);

/* Returns GJC_ERR_CONFLICT if the file is no longer the one that was read. */
gjc_status gjc_document_check_current(const gjc_plugin_root *root, const gjc_document *document,
                                      gjc_error **error);

/* Stages and syncs the bytes that gjc would write, to be committed as `path`. `flags` are for the stage. */
gjc_status gjc_document_stage(const gjc_plugin_root *root, const gjc_document *document, const char *path,
                              uint32_t flags, gjc_file_stage *stage, gjc_error **error);

/* Durably replaces the file, or its target if it is a symlink. Fails if the lock was lost or someone else
 * changed the file. */
gjc_status gjc_document_save(const gjc_plugin_root *root, const gjc_document *document, const gjc_lock *lock,
                             gjc_error **error);

#endif
