#include "file/walk.h"

#include "base/json_reader.h"
#include "base/path.h"

gjc_os_result gjc_file_walk_enter(gjc_file_walk *walk, gjc_file_level *level, gjc_os_handle *fd, size_t limit)
{
    level->fd = *fd;
    level->path_length = walk->path.length;
    if (!GJC_GROW(walk->levels, walk->capacity, walk->depth + 1))
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    const gjc_os_result result = gjc_file_list_to_examine(*fd, limit, &level->names);
    if (result == 0) {
        walk->levels[walk->depth++] = *level;
        *fd = -1;
    }
    return result;
}

gjc_status gjc_file_walk_step(gjc_file_walk *walk, size_t length, const char *name)
{
    gjc_buffer_set_length(&walk->path, length);
    if (name)
        gjc_path_add(&walk->path, name);
    return walk->path.failed ? gjc_fail_memory(walk->error) : GJC_OK;
}

gjc_status gjc_file_walk_run(gjc_file_walk *walk, gjc_status status)
{
    while (walk->depth > 0) {
        gjc_file_level *level = &walk->levels[walk->depth - 1];
        if (status == GJC_OK && level->next_name < level->names.count) {
            const gjc_os_entry *entry = &level->names.entries[level->next_name++];
            if ((status = gjc_file_walk_step(walk, level->path_length, entry->name)) == GJC_OK)
                status = walk->visit(walk->visitor, level, entry);
            continue;
        }
        gjc_buffer_set_length(&walk->path, level->path_length);
        if (status == GJC_OK)
            status = walk->leave(walk->visitor, level);
        gjc_os_close(level->fd);
        gjc_file_names_clear(&level->names);
        gjc_map_clear(&level->by_aside_name);
        walk->depth--;
    }
    return status;
}

void gjc_file_walk_clear(gjc_file_walk *walk)
{
    gjc_os_free(walk->levels);
    gjc_buffer_clear(&walk->path);
    gjc_file_hasher_clear(&walk->hasher);
}
