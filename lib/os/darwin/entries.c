#include "os/darwin/entries.h"

#include "os/listing.h"
#include "os/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct gjc_entry {
    uint64_t inode;
    char name[];
};

static int compare_names(const void *first, const void *second)
{
    return strcmp((*(struct gjc_entry *const *)first)->name, (*(struct gjc_entry *const *)second)->name);
}

static int add(gjc_entries *entries, const gjc_os_entry *listed)
{
    /* The room doubles whenever the count is a power of two. */
    if ((entries->count & (entries->count - 1)) == 0) {
        struct gjc_entry **larger =
            gjc_os_realloc(entries->sorted, (2 * entries->count + 1) * sizeof(struct gjc_entry *));
        if (!larger)
            return -ENOMEM;
        entries->sorted = larger;
    }
    const size_t size = strlen(listed->name) + 1;
    struct gjc_entry *entry = gjc_os_alloc(sizeof *entry + size);
    if (!entry)
        return -ENOMEM;
    entry->inode = listed->inode;
    memcpy(entry->name, listed->name, size);
    entries->sorted[entries->count++] = entry;
    return 0;
}

static int list(gjc_entries *entries, int directory)
{
    gjc_os_listing *listing = NULL;
    int result = gjc_os_listing_open(directory, ".", 0, &listing);
    for (gjc_os_entry entry; result == 0 && (result = gjc_os_listing_next(listing, &entry)) > 0;)
        result = add(entries, &entry);
    gjc_os_listing_free(listing);
    if (entries->count > 0)
        qsort(entries->sorted, entries->count, sizeof(struct gjc_entry *), compare_names);
    /* A directory that was removed has no entries. */
    return result == -ENOENT ? 0 : result;
}

gjc_os_result gjc_entries_update(gjc_entries *entries, gjc_os_handle directory,
                                 void (*visit)(void *context, const char *name), void *context)
{
    gjc_entries now = {0};
    const int result = list(&now, directory);
    if (result < 0) {
        gjc_entries_clear(&now);
        return result;
    }
    for (size_t old = 0, new = 0; visit && (old < entries->count || new < now.count);) {
        const int order = old == entries->count ? 1
                          : new == now.count    ? -1
                                                : compare_names(&entries->sorted[old], &now.sorted[new]);
        if (order != 0 || entries->sorted[old]->inode != now.sorted[new]->inode)
            visit(context, order < 0 ? entries->sorted[old]->name : now.sorted[new]->name);
        old += order <= 0;
        new += order >= 0;
    }
    gjc_entries_clear(entries);
    *entries = now;
    return 0;
}

void gjc_entries_clear(gjc_entries *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        gjc_os_free(entries->sorted[i]);
    gjc_os_free(entries->sorted);
    *entries = (gjc_entries){0};
}
