/* A block goes on record, with the hashes of its new and its old text, before the file is replaced. So after
 * a crash either text is proven ours. */
#include "receipt/block.h"

#include "base/deadline.h"
#include "base/path.h"
#include "base/text.h"
#include "file/follow.h"
#include "file/read.h"
#include "receipt/install.h"
#include "receipt/shared_file.h"

#define TEXT_MAX ((size_t)1024 * 1024)
#define DEFAULT_COMMENT "#"

static bool is_ours(const gjc_block *block, const gjc_block_span *span)
{
    return block && span->is_found &&
           (strcmp(span->sha256, block->sha256) == 0 || strcmp(span->sha256, block->previous_sha256) == 0);
}

struct setting {
    gjc_receipt *receipt;
    const gjc_block_markers *markers;
    gjc_buffer body;
    gjc_block block; /* as it is to go on record */
    gjc_block_span span;
    bool is_forced;
    bool is_declared; /* `block` is */
};

static gjc_status find_target(const char *path, char **resolved, size_t *existing, gjc_error **error)
{
    GJC_AUTO_FREE char *target = NULL;
    GJC_TRY(gjc_file_follow(path, &target, error));
    if (strcmp(target, path) != 0 &&
        gjc_os_is(gjc_os_stat_path(GJC_OS_CWD, target, &(gjc_os_stat){0}), GJC_OS_ABSENT))
        return gjc_fail(error, GJC_ERR_NOT_FOUND, path, "%s is a symlink to %s, which does not exist", path,
                        target);
    return gjc_receipt_resolve(target, resolved, existing, error);
}

/* Whether it is a block whose file the user has since moved to `path`, and left a symlink for. */
static bool has_moved_to(const gjc_artifact *artifact, const char *path)
{
    GJC_AUTO_FREE char *target = NULL;
    return artifact->block && strcmp(artifact->path, path) != 0 &&
           find_target(artifact->path, &target, &(size_t){0}, NULL) == GJC_OK && strcmp(target, path) == 0;
}

/* The artifact that has this file's block, under this path or an old one. */
static gjc_status find_recorded(const struct setting *setting, const char *path, const gjc_artifact **found,
                                gjc_error **error)
{
    const gjc_receipt_record *record = &setting->receipt->record;
    *found = NULL;
    for (size_t i = 0; i < record->count; i++) {
        const gjc_artifact *artifact = &record->artifacts[i];
        if (gjc_artifact_covers(artifact, path))
            return gjc_fail(error, GJC_ERR_REFUSED, path,
                            "%s is on the receipt as a whole, so it needs no block; install it again instead",
                            artifact->path);
        if (!artifact->block || (strcmp(artifact->path, path) != 0 && !has_moved_to(artifact, path)))
            continue;
        if (strcmp(artifact->block->comment, setting->block.comment) != 0)
            return gjc_fail(error, GJC_ERR_REFUSED, path, "the block in %s was written with the comment '%s'",
                            path, artifact->block->comment);
        if (!*found || is_ours(artifact->block, &setting->span))
            *found = artifact;
    }
    return GJC_OK;
}

/* Reads the file, and decides what goes on record. */
static gjc_status plan(struct setting *setting, gjc_shared_file *file, gjc_error **error)
{
    const char *path = file->path;
    const gjc_artifact *artifact = NULL;
    gjc_block_span *span = &setting->span;
    GJC_TRY(gjc_shared_file_read(file, error));
    GJC_TRY(gjc_block_find(setting->markers, &file->content, path, span, error));
    GJC_TRY(find_recorded(setting, path, &artifact, error));
    const gjc_block *recorded = artifact ? artifact->block : NULL;
    gjc_block *block = &setting->block;
    const bool is_current = strcmp(span->sha256, block->sha256) == 0;
    if (span->is_found && !is_current && !is_ours(recorded, span) && !setting->is_forced)
        return gjc_fail(error, recorded ? GJC_ERR_MISMATCH : GJC_ERR_EXISTS, path,
                        "the block of %s in %s %s, so it is kept; remove it, or replace it by force",
                        setting->receipt->name, path, recorded ? "was edited" : "is not on the receipt");
    if (!is_current)
        GJC_TRY(gjc_shared_file_check_replaceable(file, error));
    const gjc_block before = *block;
    /* An edit that is being replaced by force must not become ours. */
    memset(block->previous_sha256, 0, sizeof block->previous_sha256);
    if (!is_current && is_ours(recorded, span))
        memcpy(block->previous_sha256, span->sha256, sizeof span->sha256);
    memset(block->ended_line_sha256, 0, sizeof block->ended_line_sha256);
    if (!span->is_found)
        gjc_block_hash_open_line(&file->content, block->ended_line_sha256);
    else if (recorded)
        memcpy(block->ended_line_sha256, recorded->ended_line_sha256, sizeof block->ended_line_sha256);
    /* A file that the user has moved is theirs, and removing it would leave their symlink dangling. */
    block->created_file = span->is_found
                              ? recorded && recorded->created_file && strcmp(artifact->path, path) == 0
                              : !file->exists;
    setting->is_declared = setting->is_declared && memcmp(&before, block, sizeof before) == 0;
    return GJC_OK;
}

static gjc_status put_on_record(const struct setting *setting, const char *path, gjc_error **error)
{
    gjc_artifact *artifact = NULL;
    GJC_AUTO_FREE gjc_block *block = gjc_os_alloc(sizeof *block);
    if (!block)
        return gjc_fail_memory(error);
    *block = setting->block;
    GJC_TRY(gjc_receipt_add(setting->receipt, path, NULL, GJC_RECEIPT_SHARED, error));
    GJC_TRY(gjc_receipt_find(setting->receipt, path, &artifact, error));
    if (!artifact)
        return gjc_fail(error, GJC_ERR_CONFLICT, path, "a directory above %s has just been moved", path);
    gjc_os_free(artifact->block);
    artifact->block = GJC_TAKE(block);
    /* Under an old path, the new text would count as an edit. */
    gjc_receipt_record *record = &setting->receipt->record;
    for (size_t i = 0; i < record->count;) {
        if (has_moved_to(&record->artifacts[i], path)) {
            gjc_receipt_forget(setting->receipt, &record->artifacts[i]);
            i = 0;
        } else {
            i++;
        }
    }
    return GJC_OK;
}

static gjc_status plan_and_declare(struct setting *setting, gjc_shared_file *file, gjc_error **error)
{
    GJC_TRY(plan(setting, file, error));
    if (setting->is_declared)
        return GJC_OK;
    GJC_TRY(put_on_record(setting, file->path, error));
    GJC_TRY(gjc_receipt_declare(setting->receipt, error));
    setting->is_declared = true;
    return GJC_OK;
}

typedef gjc_status file_change(void *context, gjc_shared_file *file, gjc_error **error);

/* Starts again if the user writes the file in the middle of the change. */
static gjc_status change_file(file_change *change, void *context, gjc_shared_file *file, gjc_error **error)
{
    for (int attempt = 1;; attempt++) {
        GJC_AUTO(gjc_error) caught = NULL;
        const gjc_status status = change(context, file, &caught);
        if (status != GJC_ERR_CONFLICT || attempt == GJC_FILE_ATTEMPTS)
            return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &caught);
    }
}

static gjc_status write_block(void *context, gjc_shared_file *file, gjc_error **error)
{
    struct setting *setting = context;
    GJC_TRY(plan_and_declare(setting, file, error));
    if (strcmp(setting->span.sha256, setting->block.sha256) == 0)
        return gjc_shared_file_sync(file, error);
    GJC_AUTO_BUFFER content = {0};
    gjc_block_write(setting->markers, &file->content, &setting->span, &setting->body, &content);
    return gjc_shared_file_replace(file, &content, error);
}

/* A missing directory is put on record before it is made. */
static gjc_status make_parent(struct setting *setting, gjc_shared_file *file, gjc_error **error)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(file->path);
    if (!parent)
        return gjc_fail_memory(error);
    GJC_TRY(plan_and_declare(setting, file, error));
    return gjc_path_make_directories(parent, 0777, true, error);
}

static gjc_status set_block(struct setting *setting, const char *path, int64_t timeout_ms, gjc_error **error)
{
    GJC_AUTO_FREE char *target = NULL;
    size_t existing = 0;
    GJC_TRY(find_target(path, &target, &existing, error));
    GJC_AUTO_SHARED_FILE file = {.path = target};
    /* The first plan refuses before a lock is made beside the file. */
    GJC_TRY(existing < gjc_path_parent_length(target, strlen(target)) ? make_parent(setting, &file, error)
                                                                      : plan(setting, &file, error));
    GJC_TRY(gjc_shared_file_lock(&file, timeout_ms, setting->receipt->cancel, error));
    GJC_TRY(change_file(write_block, setting, &file, error));
    setting->block.previous_sha256[0] = '\0';
    return put_on_record(setting, target, error);
}

gjc_status gjc_receipt_set_block(gjc_receipt *receipt, const char *path, const char *text, size_t length,
                                 const char *comment, uint32_t flags, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(receipt && path && text, error);
    GJC_REQUIRE_FLAGS(flags, GJC_RECEIPT_FORCE, error);
    GJC_REQUIRE_TIMEOUT(timeout_ms, error);
    GJC_REQUIRE_THAT(*path, error, "the path of the shared file is empty");
    GJC_LIMIT_RETRIES(timeout_ms, receipt->cancel);
    comment = comment ? comment : DEFAULT_COMMENT;
    GJC_REQUIRE_THAT(gjc_block_is_comment(comment), error,
                     "a comment must be 1 to %d printable ASCII characters, such as '#' or '<!-- -->'",
                     GJC_BLOCK_COMMENT_MAX);
    GJC_TRY(gjc_receipt_check_installing(receipt, error));
    if (length > TEXT_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "a block's text may have at most %zu bytes", TEXT_MAX);
    GJC_AUTO_MARKERS markers = {0};
    GJC_AUTO_BUFFER body = {0};
    GJC_TRY(gjc_block_markers_make(receipt->name, comment, &markers, error));
    GJC_TRY(gjc_block_make_body(&markers, text, length, &body, error));
    struct setting setting = {
        .receipt = receipt, .markers = &markers, .body = body, .is_forced = flags & GJC_RECEIPT_FORCE};
    memcpy(setting.block.comment, comment, strlen(comment) + 1);
    gjc_sha256_hex(body.data, body.length, setting.block.sha256);
    return set_block(&setting, path, timeout_ms, error);
}

/* Where a recorded block is in its file now, or why the file cannot be searched for it. */
struct found_block {
    gjc_block_span span;
    gjc_error *damage; /* why the block cannot be told from the rest, or NULL */
};

static void clear_found_block(struct found_block *found)
{
    gjc_error_free(found->damage);
    *found = (struct found_block){0};
}

#define AUTO_FOUND_BLOCK __attribute__((cleanup(clear_found_block))) struct found_block

static gjc_status look(const char *name, const gjc_block *block, gjc_shared_file *file,
                       struct found_block *found, gjc_error **error)
{
    GJC_AUTO_MARKERS markers = {0};
    clear_found_block(found);
    GJC_TRY(gjc_block_markers_make(name, block->comment, &markers, error));
    gjc_status status = gjc_shared_file_read(file, &found->damage);
    if (status == GJC_OK)
        status = gjc_block_find(&markers, &file->content, file->path, &found->span, &found->damage);
    else if (status != GJC_ERR_WRONG_TYPE)
        return gjc_error_forward(error, &found->damage);
    return status == gjc_error_status(found->damage) ? GJC_OK : gjc_fail_memory(error);
}

/* Why what is there is not the block that was installed, or NULL. */
static const char *difference(const gjc_block *block, const struct found_block *found)
{
    if (found->damage)
        return gjc_error_message(found->damage);
    return found->span.is_found && !is_ours(block, &found->span) ? "its block was edited" : NULL;
}

gjc_status gjc_block_verify(const char *name, const gjc_artifact *artifact, gjc_report *report,
                            gjc_error **error)
{
    GJC_AUTO_FREE char *target = NULL;
    GJC_TRY(gjc_file_follow(artifact->path, &target, error));
    GJC_AUTO_SHARED_FILE file = {.path = target};
    AUTO_FOUND_BLOCK found = {0};
    GJC_TRY(look(name, artifact->block, &file, &found, error));
    const char *reason = difference(artifact->block, &found);
    if (!reason && !found.span.is_found)
        return gjc_report_add(report, GJC_TREE_ABSENT, artifact->path, "its block is not there", error);
    if (!reason && strcmp(found.span.sha256, artifact->block->sha256) != 0)
        reason = "the update of its block was interrupted";
    return gjc_report_add(report, reason ? GJC_TREE_CHANGED : GJC_TREE_INTACT, artifact->path, reason, error);
}

struct cutting {
    const char *name;
    const gjc_block *block;
    bool may_remove_file;
    struct found_block *found;
};

static bool is_removable(const struct cutting *cutting)
{
    return !cutting->found->damage && is_ours(cutting->block, &cutting->found->span);
}

static bool removes_file(const struct cutting *cutting, const gjc_shared_file *file)
{
    const gjc_block_span *span = &cutting->found->span;
    return cutting->may_remove_file && span->start == 0 && span->end == file->content.length;
}

static gjc_status cut_block(void *context, gjc_shared_file *file, gjc_error **error)
{
    const struct cutting *cutting = context;
    GJC_TRY(look(cutting->name, cutting->block, file, cutting->found, error));
    if (!is_removable(cutting))
        return gjc_shared_file_sync(file, error);
    GJC_AUTO_BUFFER content = {0};
    gjc_block_cut(&file->content, &cutting->found->span, cutting->block->ended_line_sha256, &content);
    return gjc_shared_file_replace(file, removes_file(cutting, file) ? NULL : &content, error);
}

gjc_status gjc_block_remove(gjc_removal *removal, const gjc_artifact *artifact, gjc_error **error)
{
    const char *path = artifact->path;
    GJC_AUTO_FREE char *target = NULL;
    GJC_TRY(gjc_file_follow(path, &target, error));
    GJC_AUTO_SHARED_FILE file = {.path = target};
    AUTO_FOUND_BLOCK found = {0};
    struct cutting cutting = {removal->record.name, artifact->block,
                              artifact->block->created_file && strcmp(target, path) == 0, &found};
    GJC_TRY(look(cutting.name, cutting.block, &file, &found, error));
    if (removal->is_dry) {
        if (is_removable(&cutting) && removes_file(&cutting, &file) &&
            !gjc_map_put_copy(&removal->gone, path))
            return gjc_fail_memory(error);
    } else if (is_removable(&cutting) || gjc_shared_file_has_lock(&file)) {
        GJC_TRY(gjc_shared_file_lock(&file, removal->timeout_ms, removal->cancel, error));
        GJC_TRY(change_file(cut_block, &cutting, &file, error));
    } else if (!found.damage) {
        GJC_TRY(gjc_shared_file_sync(&file, error));
    }
    const char *reason = difference(artifact->block, &found);
    gjc_report *report = removal->findings.report;
    if (reason)
        return gjc_report_add(report, GJC_TREE_KEPT, path, reason, error);
    return found.span.is_found
               ? gjc_report_add(report, GJC_TREE_REMOVED, path, "its block", error)
               : gjc_report_add(report, GJC_TREE_MISSING, path, "its block is not there", error);
}
