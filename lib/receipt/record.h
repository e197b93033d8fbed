/* A receipt in memory. */
#ifndef GJC_RECEIPT_RECORD_H
#define GJC_RECEIPT_RECORD_H

#include "base/map.h"
#include "file/tree.h"
#include "receipt/block_text.h"

enum gjc_artifact_kind {
    GJC_ARTIFACT_OWNED, /* a file, symlink or tree */
    GJC_ARTIFACT_SHARED,
    GJC_ARTIFACT_DIRECTORY,
};

/* The receipt's marked block in a shared file. */
typedef struct gjc_block {
    char comment[GJC_BLOCK_COMMENT_MAX + 1];
    char sha256[GJC_SHA256_HEX_SIZE];
    char previous_sha256[GJC_SHA256_HEX_SIZE];   /* of the text that an update is replacing, or empty */
    char ended_line_sha256[GJC_SHA256_HEX_SIZE]; /* of the line that got its line end from us, or empty */
    bool created_file;
} gjc_block;

/* Any of the snapshots may be NULL. */
typedef struct gjc_artifact {
    char *path;  /* absolute and normalised, and with no symlink above it when it was added */
    char *mount; /* or NULL; the mount point above it, if that is not the ledger's */
    enum gjc_artifact_kind kind;
    gjc_block *block; /* or NULL; only a shared path has one */
    gjc_tree *installed;
    bool is_unfinished; /* an installer may have written here since `installed` */
    gjc_tree *expected; /* while unfinished: the model of what it meant to write */
    gjc_tree *foreign;  /* while unfinished: what was the user's before it began */

    /* These are about the install in progress, and are not stored. */
    bool is_added;
    bool needs_sync;
    bool is_retry; /* an earlier attempt was interrupted */
    gjc_tree
        *doubtful;  /* what appeared since an earlier attempt began, and may be that one's or the user's */
    bool is_in_use; /* another process was seen to use the tree */
    gjc_map open_files; /* the tree's entries that another process had open for writing at the commit */
} gjc_artifact;

/* All zeros is empty. A stored record is sorted so that a directory's content follows it directly, and has
 * nothing inside an owned path. */
typedef struct gjc_receipt_record {
    char *name;
    char *note;
    bool is_uninstalling;
    gjc_artifact *artifacts;
    size_t count;
    size_t capacity;
} gjc_receipt_record;

#define GJC_AUTO_RECEIPT_RECORD __attribute__((cleanup(gjc_receipt_record_clear))) gjc_receipt_record
void gjc_receipt_record_clear(gjc_receipt_record *record);

#define GJC_AUTO_ARTIFACT __attribute__((cleanup(gjc_artifact_clear))) gjc_artifact
void gjc_artifact_clear(gjc_artifact *artifact);

/* Replaces one of an artifact's snapshots. */
void gjc_artifact_set(gjc_tree **snapshot, gjc_tree *tree);

/* Drops what only an unfinished artifact has. */
void gjc_artifact_finish(gjc_artifact *artifact);

/* Whether it is owned, and is the path or a tree above it. */
bool gjc_artifact_covers(const gjc_artifact *artifact, const char *path);

/* Closes the gaps that cleared artifacts have left, and sorts the rest. */
void gjc_receipt_record_pack(gjc_receipt_record *record);

/* Whether a packed record has the path, something beneath it, or a tree above it. */
bool gjc_receipt_record_overlaps(const gjc_receipt_record *record, const char *path);

/* The absolute path of a snapshot's entry, or NULL when memory runs out. */
char *gjc_receipt_entry_path(const char *root, const gjc_tree_entry *entry);

typedef gjc_status gjc_path_visitor(const char *path, void *context, gjc_error **error);

/* Visits the artifact's path and those in `installed` and `expected`, some of them more than once. */
gjc_status gjc_artifact_each_path(const gjc_artifact *artifact, bool only_directories,
                                  gjc_path_visitor *visit, void *context, gjc_error **error);

/* The length of the shortest prefix of whole names that is longer than `length`, or 0 if there is none. */
size_t gjc_receipt_next_prefix(const char *path, size_t length);

/* Visits "/a", "/a/b" and so on, up to the absolute path itself. */
gjc_status gjc_receipt_each_prefix(const char *path, gjc_path_visitor *visit, void *context,
                                   gjc_error **error);

/* Whether a record may hold the path. */
bool gjc_receipt_is_plain_path(const char *path);

#endif
