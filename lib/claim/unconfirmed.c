#include "claim/unconfirmed.h"

#include "base/checksum.h"
#include "base/map.h"
#include "os/fork.h"

/* From a gjc_take_id to the number of its objects. The global lock guards it. */
static gjc_map listed = {.key_size = sizeof(gjc_take_id), .copies_keys = true};

static gjc_take_id id_of(const gjc_claim *claim, const gjc_os_stat *scope)
{
    return (gjc_take_id){scope->device, scope->inode, claim->taken_ms,
                         gjc_checksum(0, claim->token, strlen(claim->token))};
}

gjc_status gjc_unconfirmed_add(gjc_claim *claim, const gjc_os_stat *scope, gjc_error **error)
{
    claim->take_id = id_of(claim, scope);
    gjc_os_global_lock();
    gjc_map_entry *entry = gjc_map_put(&listed, &claim->take_id);
    if (entry)
        entry->number++;
    else if (listed.count == 0)
        gjc_map_clear(&listed);
    gjc_os_global_unlock();
    claim->is_listed = entry != NULL;
    return claim->is_listed ? GJC_OK : gjc_fail_memory(error);
}

void gjc_unconfirmed_remove(const gjc_claim *claim)
{
    if (!claim->is_listed)
        return;
    gjc_os_global_lock();
    if (--gjc_map_find(&listed, &claim->take_id)->number == 0)
        gjc_map_remove(&listed, &claim->take_id);
    if (listed.count == 0)
        gjc_map_clear(&listed);
    gjc_os_global_unlock();
}

bool gjc_unconfirmed_is_listed(const gjc_claim *claim, const gjc_os_stat *scope)
{
    const gjc_take_id id = id_of(claim, scope);
    gjc_os_global_lock();
    const bool is_listed = gjc_map_find(&listed, &id) != NULL;
    gjc_os_global_unlock();
    return is_listed;
}
