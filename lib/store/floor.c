#include "store/floor.h"

#include "base/ownership.h"
#include "base/path.h"
#include "store/entry.h"

#include <inttypes.h>
#include <stdio.h>

#define NAME_SIZE 48
#define LISTINGS 8 /* a listing may miss a name that is being renamed */
#define RENAMES 10000

struct floor {
    char *path;
    gjc_store_counts counts;
    gjc_file_names names; /* several only if two processes created the floor at once */
};

static void clear_floor(struct floor *floor)
{
    gjc_os_free(floor->path);
    gjc_file_names_clear(&floor->names);
}

#define AUTO_FLOOR __attribute__((cleanup(clear_floor))) struct floor

static void make_name(gjc_store_counts counts, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%016" PRId64 "-%016" PRId64, counts.revision, counts.lineage);
}

static bool read_name(const char *name, gjc_store_counts *counts)
{
    char text[NAME_SIZE];
    if (strlen(name) != 33 || name[16] != '-')
        return false;
    snprintf(text, sizeof text, " %.16s %.16s", name, name + 17);
    const char *cursor = text;
    return gjc_store_read_number(&cursor, &counts->revision) &&
           gjc_store_read_number(&cursor, &counts->lineage) && !*cursor;
}

/* Leaves only the names that are floors. */
static gjc_status list(struct floor *floor, const char *scope_path, int attempts, gjc_error **error)
{
    if (!floor->path && !(floor->path = gjc_path_join(scope_path, GJC_STORE_FLOOR)))
        return gjc_fail_memory(error);
    gjc_file_names *names = &floor->names;
    size_t kept = 0;
    while (kept == 0 && attempts-- > 0) {
        gjc_file_names_clear(names);
        GJC_TRY(gjc_file_list_directory(floor->path, names, error));
        for (size_t i = 0; i < names->count; i++) {
            gjc_store_counts counts;
            if (read_name(names->entries[i].name, &counts)) {
                floor->counts = gjc_store_higher(floor->counts, counts);
                names->entries[kept++] = names->entries[i];
            }
        }
        names->count = kept;
    }
    return GJC_OK;
}

static gjc_status find(struct floor *floor, const char *scope_path, gjc_error **error)
{
    GJC_TRY(list(floor, scope_path, LISTINGS, error));
    return floor->names.count > 0
               ? GJC_OK
               : gjc_store_fail_damaged(error, floor->path, "it lacks the counts of the erased keys");
}

gjc_status gjc_floor_read(const char *scope_path, gjc_store_counts *counts, gjc_error **error)
{
    AUTO_FLOOR floor = {0};
    GJC_TRY(find(&floor, scope_path, error));
    *counts = floor.counts;
    return GJC_OK;
}

/* Renames every name that was found to the floor's counts. */
static gjc_os_result merge_names(const struct floor *floor)
{
    char name[NAME_SIZE];
    make_name(floor->counts, name);
    GJC_AUTO_FD const gjc_os_handle directory =
        gjc_os_open(GJC_OS_CWD, floor->path, GJC_OS_DIRECTORY | GJC_OS_TO_CHANGE, 0);
    gjc_os_result result = directory < 0 ? directory : 0;
    for (size_t i = 0; result == 0 && i < floor->names.count; i++)
        if (strcmp(floor->names.entries[i].name, name) != 0)
            result = gjc_os_rename(directory, floor->names.entries[i].name, directory, name, GJC_OS_REPLACE);
    /* Sync even with nothing renamed: whoever raised the floor may have died before that. */
    return result < 0 ? result : gjc_os_sync_directory(directory);
}

gjc_status gjc_floor_raise(const char *scope_path, gjc_store_counts counts, gjc_error **error)
{
    AUTO_FLOOR floor = {.counts = counts};
    gjc_os_result result;
    int attempts = 0;
    do {
        GJC_TRY(find(&floor, scope_path, error));
        result = merge_names(&floor);
    } while ((gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_STALE)) && ++attempts < RENAMES);
    if (result >= 0)
        return GJC_OK;
    return gjc_fail_os_as(error, attempts < RENAMES ? gjc_status_of(result) : GJC_ERR_IO, result, floor.path,
                          "cannot record the counts of erased keys in %s", floor.path);
}

gjc_status gjc_floor_create(const char *scope_path, gjc_store_counts counts, gjc_error **error)
{
    AUTO_FLOOR floor = {0};
    GJC_TRY(list(&floor, scope_path, LISTINGS / 4, error));
    if (floor.names.count == 0) {
        GJC_TRY(gjc_path_make_directories(floor.path, GJC_STORE_DIRECTORY_MODE, false, error));
        char name[NAME_SIZE];
        make_name(counts, name);
        GJC_TRY(gjc_store_create_empty(floor.path, name, error));
    }
    return gjc_floor_raise(scope_path, counts, error);
}
