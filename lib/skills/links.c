#include "skills/links.h"

#include "base/cancel.h"
#include "base/path.h"
#include "base/text.h"
#include "skills/options.h"

static uint32_t add_name(gjc_scanned_directory *scanned, const char *name)
{
    return gjc_buffer_add_string(&scanned->names, name, strlen(name));
}

/* Gives 1 more than its index, or 0 if there is no room for another. */
static uint8_t find_target_directory(gjc_scanned_directory *scanned, const char *target_directory)
{
    for (uint8_t i = 0; i < scanned->target_count; i++)
        if (strcmp(scanned->names.data + scanned->target_directories[i], target_directory) == 0)
            return (uint8_t)(i + 1);
    if (scanned->target_count == GJC_TARGET_DIRECTORIES_MAX)
        return 0;
    scanned->target_directories[scanned->target_count] = add_name(scanned, target_directory);
    return ++scanned->target_count;
}

static void store_target(gjc_scanned_directory *scanned, gjc_child *child, char *target)
{
    const size_t length = gjc_path_trimmed_length(target);
    target[length] = '\0';
    char *last = target + gjc_path_name_start(target, length);
    if (!*last || strcmp(last, ".") == 0 || strcmp(last, "..") == 0 || strlen(last) > GJC_OS_NAME_MAX)
        return;
    child->target =
        strcmp(last, scanned->names.data + child->name) == 0 ? child->name : add_name(scanned, last);
    *last = '\0';
    child->target_directory = find_target_directory(scanned, target);
}

gjc_os_result gjc_links_read(gjc_scanned_directory *scanned, gjc_os_handle fd, const gjc_cancel *cancel)
{
    char target[GJC_OS_PATH_MAX];
    for (size_t i = 0; i < scanned->count && !scanned->names.failed && !gjc_cancel_is_triggered(cancel);
         i++) {
        gjc_child *child = &scanned->children[i];
        if (child->type != GJC_OS_TYPE_SYMLINK)
            continue;
        if (gjc_os_read_link(fd, scanned->names.data + child->name, target) > 0)
            store_target(scanned, child, target);
    }
    return scanned->names.failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : 0;
}

/* Negative if it cannot be used. Its links are then followed one by one, which reports the cause. */
static gjc_os_handle open_target_directory(const char *path, const char *boundary,
                                           char resolved[GJC_OS_PATH_MAX])
{
    if (gjc_os_real_path(path, resolved) < 0 || (boundary && !gjc_path_is_within(resolved, boundary)))
        return -1;
    return gjc_os_open(GJC_OS_CWD, resolved, GJC_OS_PIN | GJC_OS_DIRECTORY, 0);
}

gjc_os_result gjc_target_directories_open(gjc_target_directories *target_directories,
                                          gjc_scanned_directory *scanned, const char *boundary,
                                          int64_t started_ns)
{
    gjc_buffer *states = &scanned->target_states;
    target_directories->are_settled = true;
    while (target_directories->count < scanned->target_count) {
        const char *written = scanned->names.data + scanned->target_directories[target_directories->count];
        GJC_AUTO_FREE char *path = gjc_os_is_absolute(written)
                                       ? gjc_text_copy(gjc_skip_extra_root_separators(written))
                                       : gjc_path_join(scanned->path, written);
        if (!path)
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        char resolved[GJC_OS_PATH_MAX];
        gjc_os_stat status;
        GJC_AUTO_FD gjc_os_handle fd = open_target_directory(path, boundary, resolved);
        struct gjc_target_directory *target_directory =
            &target_directories->each[target_directories->count++];
        *target_directory = (struct gjc_target_directory){.fd = -1, .path = states->length};
        if (fd >= 0 && gjc_os_stat_fd(fd, &status) == 0) {
            const gjc_stamp stamp = gjc_stamp_of(&status);
            target_directories->are_settled &= gjc_stamp_is_settled(&stamp, started_ns);
            gjc_buffer_add_text(states, resolved);
            gjc_path_add(states, "");
            target_directory->length = states->length - target_directory->path;
            target_directory->fd = gjc_take_fd(&fd);
            gjc_buffer_add_char(states, '\0');
            gjc_buffer_add(states, &stamp, sizeof stamp);
        }
        gjc_buffer_add_char(states, '\0');
    }
    return states->failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : 0;
}

void gjc_target_directories_close(gjc_target_directories *target_directories)
{
    for (size_t i = 0; i < target_directories->count; i++)
        if (target_directories->each[i].fd >= 0)
            gjc_os_close(target_directories->each[i].fd);
}
