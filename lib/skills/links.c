#include "skills/links.h"

#include "base/cancel.h"
#include "base/path.h"
#include "base/text.h"
#include "skills/plan.h"
#include "skills/visit.h"

static uint32_t add_name(gjc_shelf *shelf, const char *name)
{
    return gjc_buffer_add_string(&shelf->names, name, strlen(name));
}

/* Gives 1 more than its index, or 0 if there is no room for another. */
static uint8_t find_depot(gjc_shelf *shelf, const char *depot)
{
    for (uint8_t i = 0; i < shelf->depot_count; i++)
        if (strcmp(shelf->names.data + shelf->depots[i], depot) == 0)
            return (uint8_t)(i + 1);
    if (shelf->depot_count == GJC_DEPOTS_MAX)
        return 0;
    shelf->depots[shelf->depot_count] = add_name(shelf, depot);
    return ++shelf->depot_count;
}

static void note_target(gjc_shelf *shelf, gjc_child *child, char *target, size_t length)
{
    while (length > 0 && target[length - 1] == '/')
        target[--length] = '\0';
    char *slash = strrchr(target, '/');
    char *last = slash ? slash + 1 : target;
    if (!*last || strcmp(last, ".") == 0 || strcmp(last, "..") == 0 || strlen(last) > GJC_OS_NAME_MAX)
        return;
    child->target = strcmp(last, shelf->names.data + child->name) == 0 ? child->name : add_name(shelf, last);
    *last = '\0';
    child->depot = find_depot(shelf, target);
}

gjc_os_result gjc_links_read(gjc_shelf *shelf, gjc_os_handle fd, const gjc_cancel *cancel)
{
    char target[GJC_OS_PATH_MAX];
    for (size_t i = 0; i < shelf->count && !shelf->names.failed; i++) {
        gjc_child *child = &shelf->children[i];
        if (child->type != GJC_OS_TYPE_SYMLINK)
            continue;
        if (gjc_cancel_is_triggered(cancel))
            return GJC_OS_FAILURE(GJC_OS_CANCELLED);
        const int length = gjc_os_read_link(fd, shelf->names.data + child->name, target);
        if (length > 0)
            note_target(shelf, child, target, (size_t)length);
    }
    return shelf->names.failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : 0;
}

/* Whatever is wrong with a depot is found, and said, when its links are followed one by one. */
static gjc_os_result open_depot(const char *path, const char *boundary, char resolved[GJC_OS_PATH_MAX])
{
    if (gjc_os_real_path(path, resolved) < 0 || (boundary && !gjc_path_is_within(resolved, boundary)))
        return -1;
    return gjc_os_open(GJC_OS_CWD, resolved, GJC_OS_PIN | GJC_OS_DIRECTORY, 0);
}

gjc_os_result gjc_depots_open(gjc_depots *depots, gjc_shelf *shelf, const char *boundary, int64_t started_ns)
{
    gjc_buffer *states = &shelf->depot_states;
    depots->are_settled = true;
    while (depots->count < shelf->depot_count) {
        const char *written = shelf->names.data + shelf->depots[depots->count];
        GJC_AUTO_FREE char *path = written[0] == '/' ? gjc_text_copy(gjc_plan_single_slash(written))
                                                     : gjc_path_join(shelf->path, written);
        if (!path)
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        char resolved[GJC_OS_PATH_MAX];
        gjc_os_stat status;
        GJC_AUTO_FD gjc_os_handle fd = open_depot(path, boundary, resolved);
        struct gjc_depot *depot = &depots->each[depots->count++];
        *depot = (struct gjc_depot){.fd = -1, .path = states->length};
        if (fd >= 0 && gjc_os_stat_fd(fd, &status) == 0) {
            const gjc_stamp stamp = gjc_stamp_of(&status);
            depots->are_settled &= gjc_stamp_is_settled(&stamp, started_ns);
            gjc_buffer_format(states, "%s/", resolved[1] ? resolved : "");
            depot->length = states->length - depot->path;
            depot->fd = gjc_take_fd(&fd);
            gjc_buffer_add_char(states, '\0');
            gjc_buffer_add(states, &stamp, sizeof stamp);
        }
        gjc_buffer_add_char(states, '\0');
    }
    return states->failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : 0;
}

void gjc_depots_close(gjc_depots *depots)
{
    for (size_t i = 0; i < depots->count; i++)
        if (depots->each[i].fd >= 0)
            gjc_os_close(depots->each[i].fd);
}
