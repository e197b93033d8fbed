/* The three ways to read. */
#include "base/report.h"
#include "registry/journal.h"
#include "registry/migration.h"
#include "registry/relocation.h"
#include "registry/shape.h"
#include "registry/snapshot.h"

#define ATTEMPTS 8

struct view {
    gjc_document document;
    gjc_registry *notes; /* only its report is used */
    bool is_changed;     /* from what the file holds */
    bool has_moved;
    bool saw_journal;
};

#define AUTO_VIEW __attribute__((cleanup(clear_view))) struct view

static void clear_view(struct view *view)
{
    gjc_document_clear(&view->document);
    gjc_registry_free(view->notes);
    *view = (struct view){0};
}

static gjc_status migrate(const gjc_plugin_root *root, struct view *view, gjc_error **error)
{
    GJC_AUTO_JSON moving = NULL;
    GJC_TRY(gjc_registry_new(NULL, &view->notes, error));
    GJC_TRY(gjc_journal_peek(root, &moving, error));
    view->saw_journal = moving != NULL;
    GJC_TRY(gjc_relocation_apply(root, view->document.plugins, &view->has_moved, error));
    view->is_changed = view->has_moved;
    return gjc_plugins_migrate(root, view->document.plugins, moving, view->notes->deferred, &view->is_changed,
                               error);
}

/* Without the lock, a commit can move a bundle after we read the file and before we read the bundle. Retry if
 * that may have happened. */
static gjc_status read_unlocked(const gjc_plugin_root *root, struct view *view, gjc_error **error)
{
    for (int attempt = 1;; attempt++) {
        clear_view(view);
        GJC_TRY(gjc_document_load(root, &view->document, error));
        GJC_TRY(migrate(root, view, error));
        if (!view->is_changed || attempt == ATTEMPTS)
            return GJC_OK;
        GJC_AUTO_JSON moving = NULL;
        GJC_TRY(gjc_journal_peek(root, &moving, error));
        if ((moving != NULL) == view->saw_journal &&
            gjc_document_check_current(root, &view->document, NULL) == GJC_OK)
            return GJC_OK;
    }
}

static gjc_status read_and_save(const gjc_plugin_root *root, struct view *view, gjc_error **error)
{
    GJC_AUTO(gjc_lock) lock = NULL;
    GJC_TRY(gjc_plugin_root_lock(root, NULL, 0, &lock, error));
    GJC_TRY(gjc_document_load(root, &view->document, error));
    GJC_TRY(gjc_journal_recover(root, view->document.plugins, error));
    GJC_TRY(migrate(root, view, error));
    if (!view->is_changed || view->has_moved)
        return GJC_OK;
    GJC_TRY(gjc_plugins_check_file(view->document.content, root->scope, root->file, error));
    return gjc_document_save(root, &view->document, lock, error);
}

static gjc_status note_unsaved(gjc_registry *registry, const gjc_plugin_root *root, const char *reason,
                               gjc_error **error)
{
    GJC_AUTO_FREE char *earlier = registry->unsaved;
    GJC_AUTO_FREE char *sentence =
        gjc_text_format("%s%sthe %s registry was not saved: %s", earlier ? earlier : "", earlier ? "; " : "",
                        root->scope, reason);
    registry->unsaved = GJC_TAKE(sentence);
    return registry->unsaved ? GJC_OK : gjc_fail_memory(error);
}

/* New paths are not saved: a container's mount looks like a move, and its paths would break a gjc outside. */
static gjc_status add_to_result(gjc_registry *registry, const gjc_plugin_root *root, const struct view *view,
                                gjc_error **error)
{
    if (view->has_moved)
        GJC_TRY(note_unsaved(registry, root,
                             "its entries name another place; if it was moved, enable or disable a plugin to "
                             "save the new paths",
                             error));
    const gjc_report *deferred = gjc_registry_deferred(view->notes);
    for (size_t i = 0; i < gjc_report_count(deferred); i++)
        GJC_TRY(gjc_report_add(registry->deferred, 0, gjc_report_path(deferred, i),
                               gjc_report_reason(deferred, i), error));
    return json_array_extend(registry->plugins, view->document.plugins) == 0 ? GJC_OK
                                                                             : gjc_fail_memory(error);
}

static gjc_status read_scope(const gjc_plugin_root *root, int32_t mode, gjc_registry *registry,
                             gjc_error **error)
{
    AUTO_VIEW view = {0};
    GJC_TRY(mode == GJC_REGISTRY_RAW ? gjc_document_load(root, &view.document, error)
                                     : read_unlocked(root, &view, error));
    GJC_AUTO(gjc_error) save_error = NULL;
    if (mode == GJC_REGISTRY_MIGRATING && ((view.is_changed && !view.has_moved) || view.saw_journal)) {
        AUTO_VIEW saved = {0};
        const gjc_status status = read_and_save(root, &saved, &save_error);
        if (status == GJC_OK)
            return add_to_result(registry, root, &saved, error);
        if (status == GJC_ERR_NO_MEMORY)
            return gjc_error_forward(error, &save_error);
    }
    if (view.is_changed && !view.has_moved)
        GJC_TRY(note_unsaved(registry, root,
                             save_error ? gjc_error_message(save_error) : "this read does not write", error));
    return add_to_result(registry, root, &view, error);
}

gjc_status gjc_registry_read(const gjc_registry_options *options, int32_t scope, int32_t mode,
                             gjc_registry **registry, gjc_error **error)
{
    GJC_REQUIRE(registry, error);
    GJC_REQUIRE_THAT(scope >= GJC_REGISTRY_USER && scope <= GJC_REGISTRY_BOTH, error,
                     "the scope must be GJC_REGISTRY_USER, GJC_REGISTRY_PROJECT or GJC_REGISTRY_BOTH");
    GJC_REQUIRE_THAT(mode >= GJC_REGISTRY_MIGRATING && mode <= GJC_REGISTRY_RAW, error,
                     "the mode must be GJC_REGISTRY_MIGRATING, GJC_REGISTRY_EFFECTIVE or GJC_REGISTRY_RAW");
    GJC_AUTO(gjc_registry) made = NULL;
    GJC_TRY(gjc_registry_new(NULL, &made, error));
    for (int32_t each = GJC_REGISTRY_USER; each <= GJC_REGISTRY_PROJECT; each++) {
        gjc_plugin_root *root = &made->roots[each - GJC_REGISTRY_USER];
        if (scope == GJC_REGISTRY_BOTH)
            GJC_TRY(gjc_plugin_root_find_if_any(options, each, root, error));
        else if (scope == each)
            GJC_TRY(gjc_plugin_root_find(options, each, root, error));
        if (!root->directory)
            continue;
        GJC_TRY(gjc_plugin_root_check_named(root, error));
        GJC_TRY(read_scope(root, mode, made, error));
    }
    *registry = GJC_TAKE(made);
    return GJC_OK;
}
