/* Questions about all claims: whose they are, and which one a process inherits. */
#include "claim/claims.h"

#include "os/system.h"

#include <inttypes.h>

struct gjc_claim_list {
    gjc_claim **claims;
    size_t count;
    size_t capacity;
    json_t *damaged; /* NULL without salvage */
};

GJC_DEFINE_AUTO(gjc_claim_list);

struct filter {
    const gjc_process_id *owner; /* NULL for anyone */
    const char *prefix;
    uint32_t flags;
};

static gjc_status add_record(const gjc_claims *claims, const struct filter *filter, const gjc_record *record,
                             gjc_claim_list *list, gjc_error **error)
{
    GJC_AUTO(gjc_claim) claim = NULL;
    GJC_AUTO(gjc_error) problem = NULL;
    const gjc_status status = gjc_claim_decode(record, claims->scope_path.data, &claim, &problem);
    if (list->damaged && gjc_store_is_about_one_record(status))
        return gjc_store_add_damaged(list->damaged, gjc_record_key(record), problem, error);
    if (status != GJC_OK)
        return gjc_error_forward(error, &problem);
    if (((claim->flags & GJC_CLAIM_RELEASED) && !(filter->flags & GJC_CLAIM_RELEASED)) ||
        (filter->owner && !gjc_process_id_same(filter->owner, &claim->owner)))
        return GJC_OK;
    if (!GJC_GROW(list->claims, list->capacity, list->count + 1))
        return gjc_fail_memory(error);
    list->claims[list->count++] = GJC_TAKE(claim);
    return GJC_OK;
}

/* Judges none of them. */
static gjc_status collect(const gjc_claims *claims, const struct filter *filter, gjc_claim_list **list,
                          gjc_error **error)
{
    const uint32_t salvage = filter->flags & GJC_CLAIM_SALVAGE ? GJC_STORE_SALVAGE : 0;
    GJC_AUTO(gjc_claim_list) made = gjc_os_alloc(sizeof *made);
    if (!made || (salvage && !(made->damaged = json_array())))
        return gjc_fail_memory(error);
    GJC_AUTO(gjc_store_listing) listing = NULL;
    GJC_TRY(gjc_store_list_after(claims->store, GJC_CLAIM_SCOPE, NULL, salvage, &listing, error));
    gjc_store_listing_narrow(listing, filter->prefix);
    for (int64_t offset = 0; offset >= 0;) {
        GJC_AUTO(gjc_store_page) page = NULL;
        GJC_TRY(gjc_store_listing_page(listing, offset, 0, &page, error));
        for (size_t i = 0; i < gjc_store_page_count(page); i++)
            GJC_TRY(add_record(claims, filter, gjc_store_page_record(page, i), made, error));
        if (salvage)
            GJC_TRY(gjc_store_page_add_damaged(page, made->damaged, error));
        offset = gjc_store_page_next_offset(page);
    }
    *list = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_claims_list(const gjc_claims *claims, const char *owner, uint32_t flags, gjc_claim_list **list,
                           gjc_error **error)
{
    GJC_REQUIRE(claims && list, error);
    GJC_REQUIRE_FLAGS(flags, GJC_CLAIM_RELEASED | GJC_CLAIM_SALVAGE, error);
    gjc_process_id id;
    if (owner)
        GJC_TRY(gjc_process_id_parse(owner, &id, error));
    GJC_AUTO(gjc_claim_list) made = NULL;
    GJC_TRY(collect(claims, &(struct filter){owner ? &id : NULL, "", flags}, &made, error));
    for (size_t i = 0; i < made->count; i++)
        GJC_TRY(gjc_claims_judge(claims, made->claims[i], error));
    *list = GJC_TAKE(made);
    return GJC_OK;
}

size_t gjc_claim_list_count(const gjc_claim_list *list)
{
    return list ? list->count : 0;
}

const gjc_claim *gjc_claim_list_claim(const gjc_claim_list *list, size_t index)
{
    return index < gjc_claim_list_count(list) ? list->claims[index] : NULL;
}

gjc_status gjc_claim_list_to_json(const gjc_claim_list *list, char **json, gjc_error **error)
{
    GJC_REQUIRE(list && json, error);
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_begin_array(&writer, "claims");
    for (size_t i = 0; i < list->count; i++)
        gjc_claim_write(list->claims[i], &writer, NULL, true);
    gjc_json_end_array(&writer);
    if (list->damaged)
        gjc_json_value(&writer, "damaged", list->damaged);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_claim_list_free(gjc_claim_list *list)
{
    if (!list)
        return;
    for (size_t i = 0; i < list->count; i++)
        gjc_claim_free(list->claims[i]);
    json_decref(list->damaged);
    gjc_os_free(list->claims);
    gjc_os_free(list);
}

static gjc_status fail_ambiguous(const gjc_claim_list *list, const gjc_process_id *ancestor,
                                 gjc_error **error)
{
    gjc_json_writer details = {0};
    gjc_json_begin_object(&details, NULL);
    gjc_json_begin_array(&details, "names");
    for (size_t i = 0; i < list->count; i++)
        if (gjc_process_id_same(ancestor, &list->claims[i]->owner))
            gjc_json_text(&details, NULL, list->claims[i]->name);
    gjc_json_end_array(&details);
    gjc_json_end_object(&details);
    gjc_error_make(error, GJC_ERR_CONFLICT, 0, NULL,
                   "the ancestor with pid %" PRId32
                   " holds several claims; choose one by a prefix of its name",
                   ancestor->pid);
    gjc_error_set_details(error, &details.text);
    return GJC_ERR_CONFLICT;
}

/* *found stays NULL if this ancestor is proven to hold none. */
static gjc_status find_held_by(const gjc_claims *claims, gjc_claim_list *list, const gjc_process_id *ancestor,
                               gjc_claim ***found, gjc_error **error)
{
    for (size_t i = 0; i < list->count; i++) {
        gjc_claim *claim = list->claims[i];
        if (!gjc_process_id_shares_pid(&claim->owner, ancestor))
            continue;
        GJC_TRY(gjc_claims_judge(claims, claim, error));
        const bool is_same = gjc_process_id_same(ancestor, &claim->owner);
        if (!is_same && claim->judgement.verdict == GJC_PROCESS_EXITED)
            continue;
        if (!is_same || claim->judgement.verdict != GJC_PROCESS_ALIVE)
            return gjc_claim_refuse(error, GJC_ERR_UNCERTAIN, claim,
                                    "cannot tell whether an ancestor holds it");
        if (*found)
            return fail_ambiguous(list, ancestor, error);
        *found = &list->claims[i];
    }
    return GJC_OK;
}

/* An owner in another pid namespace may be an ancestor that we cannot recognize. Once an owner is found, only
 * the listed ancestors can be nearer than it. */
static gjc_status rule_out_other_namespaces(const gjc_claims *claims, const gjc_claim_list *list, int64_t pid,
                                            const gjc_process_table *ancestors, bool has_found,
                                            gjc_error **error)
{
    if (!gjc_ancestors_may_cross_namespaces(ancestors, pid, has_found))
        return GJC_OK;
    for (size_t i = 0; i < list->count; i++) {
        const gjc_claim *claim = list->claims[i];
        if (!gjc_process_id_is_in_other_namespace(&claim->owner, ancestors))
            continue;
        GJC_TRY(gjc_claims_judge(claims, list->claims[i], error));
        if (claim->judgement.verdict != GJC_PROCESS_EXITED)
            return gjc_claim_refuse(error, GJC_ERR_UNCERTAIN, claim,
                                    "cannot tell whether an owner in another pid namespace is an ancestor");
    }
    return GJC_OK;
}

gjc_status gjc_claims_find_inherited(const gjc_claims *claims, int64_t pid, const char *prefix,
                                     gjc_claim **claim, gjc_error **error)
{
    GJC_REQUIRE(claims && claim, error);
    if (pid == 0)
        pid = gjc_os_pid();
    GJC_AUTO(gjc_claim_list) list = NULL;
    GJC_TRY(collect(claims, &(struct filter){NULL, prefix ? prefix : "", 0}, &list, error));
    GJC_AUTO(gjc_process_table) ancestors = NULL;
    GJC_TRY(gjc_process_ancestors(pid, &ancestors, error));
    gjc_claim **found = NULL;
    for (size_t i = 0; !found && i < gjc_process_table_count(ancestors); i++) {
        GJC_AUTO_FREE char *identity = NULL;
        gjc_process_id ancestor;
        GJC_TRY(gjc_process_table_identity(ancestors, i, &identity, error));
        GJC_TRY(gjc_process_id_parse(identity, &ancestor, error));
        GJC_TRY(find_held_by(claims, list, &ancestor, &found, error));
    }
    GJC_TRY(rule_out_other_namespaces(claims, list, pid, ancestors, found != NULL, error));
    if (found) {
        *claim = GJC_TAKE(*found);
        return GJC_OK;
    }
    if (gjc_process_table_reason(ancestors) && list->count > 0)
        return gjc_fail_uncertain(error, "find all ancestors of", pid, gjc_process_table_reason(ancestors));
    return gjc_fail(error, GJC_ERR_NOT_FOUND, NULL, "no ancestor of pid %" PRId64 " holds such a claim", pid);
}
