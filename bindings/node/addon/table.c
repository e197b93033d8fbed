/* Made by bindings/generate from include/gjc. Do not edit. */
/* clang-format off */
#include "table.h"

static void free_gjc_error(void *object) { gjc_error_free(object); }
static void free_gjc_cancel(void *object) { gjc_cancel_free(object); }
static void free_gjc_report(void *object) { gjc_report_free(object); }
static gjc_status json_gjc_report(const void *object, char **json, gjc_error **e) { return gjc_report_to_json(object, json, e); }
static void free_gjc_batch(void *object) { gjc_batch_free(object); }
static void free_gjc_claims(void *object) { gjc_claims_free(object); }
static void free_gjc_claim(void *object) { gjc_claim_free(object); }
static void free_gjc_claim_list(void *object) { gjc_claim_list_free(object); }
static gjc_status json_gjc_claim_list(const void *object, char **json, gjc_error **e) { return gjc_claim_list_to_json(object, json, e); }
static void free_gjc_file_identity(void *object) { gjc_file_identity_free(object); }
static void free_gjc_root(void *object) { gjc_root_free(object); }
static void free_gjc_tree(void *object) { gjc_tree_free(object); }
static void free_gjc_image(void *object) { gjc_image_free(object); }
static void free_gjc_lock(void *object) { gjc_lock_free(object); }
static void free_gjc_lock_info(void *object) { gjc_lock_info_free(object); }
static void free_gjc_mailbox(void *object) { gjc_mailbox_free(object); }
static void free_gjc_message(void *object) { gjc_message_free(object); }
static void free_gjc_owner_options(void *object) { gjc_owner_options_free(object); }
static void free_gjc_supervisor(void *object) { gjc_supervisor_free(object); }
static void free_gjc_admission(void *object) { gjc_admission_free(object); }
static void free_gjc_probe(void *object) { gjc_probe_free(object); }
static void free_gjc_observation(void *object) { gjc_observation_free(object); }
static gjc_status json_gjc_observation(const void *object, char **json, gjc_error **e) { return gjc_observation_to_json(object, json, e); }
static void free_gjc_process(void *object) { gjc_process_free(object); }
static void free_gjc_process_info(void *object) { gjc_process_info_free(object); }
static gjc_status json_gjc_process_info(const void *object, char **json, gjc_error **e) { return gjc_process_info_to_json(object, json, e); }
static void free_gjc_process_table(void *object) { gjc_process_table_free(object); }
static void free_gjc_spawn_options(void *object) { gjc_spawn_options_free(object); }
static void free_gjc_receipt(void *object) { gjc_receipt_free(object); }
static void free_gjc_registry(void *object) { gjc_registry_free(object); }
static void free_gjc_registry_options(void *object) { gjc_registry_options_free(object); }
static void free_gjc_registry_transaction(void *object) { gjc_registry_transaction_free(object); }
static void free_gjc_sessions(void *object) { gjc_sessions_free(object); }
static void free_gjc_sessions_options(void *object) { gjc_sessions_options_free(object); }
static void free_gjc_endpoint(void *object) { gjc_endpoint_free(object); }
static void free_gjc_catalog_options(void *object) { gjc_catalog_options_free(object); }
static void free_gjc_catalog(void *object) { gjc_catalog_free(object); }
static void free_gjc_page(void *object) { gjc_page_free(object); }
static void free_gjc_store(void *object) { gjc_store_free(object); }
static void free_gjc_store_transaction(void *object) { gjc_store_transaction_free(object); }
static void free_gjc_store_listing(void *object) { gjc_store_listing_free(object); }
static void free_gjc_store_page(void *object) { gjc_store_page_free(object); }
static gjc_status json_gjc_store_page(const void *object, char **json, gjc_error **e) { return gjc_store_page_to_json(object, json, e); }
static void free_gjc_record(void *object) { gjc_record_free(object); }
static void free_gjc_value(void *object) { gjc_value_free(object); }
static gjc_status json_gjc_value(const void *object, char **json, gjc_error **e) { return gjc_value_to_json(object, json, e); }
static void free_gjc_watch(void *object) { gjc_watch_free(object); }
const type types[] = {
    {free_gjc_error, NULL},
    {free_gjc_cancel, NULL},
    {free_gjc_report, json_gjc_report},
    {free_gjc_batch, NULL},
    {free_gjc_claims, NULL},
    {free_gjc_claim, NULL},
    {free_gjc_claim_list, json_gjc_claim_list},
    {free_gjc_file_identity, NULL},
    {free_gjc_root, NULL},
    {free_gjc_tree, NULL},
    {free_gjc_image, NULL},
    {free_gjc_lock, NULL},
    {free_gjc_lock_info, NULL},
    {free_gjc_mailbox, NULL},
    {free_gjc_message, NULL},
    {free_gjc_owner_options, NULL},
    {free_gjc_supervisor, NULL},
    {free_gjc_admission, NULL},
    {free_gjc_probe, NULL},
    {free_gjc_observation, json_gjc_observation},
    {free_gjc_process, NULL},
    {free_gjc_process_info, json_gjc_process_info},
    {free_gjc_process_table, NULL},
    {free_gjc_spawn_options, NULL},
    {free_gjc_receipt, NULL},
    {free_gjc_registry, NULL},
    {free_gjc_registry_options, NULL},
    {free_gjc_registry_transaction, NULL},
    {free_gjc_sessions, NULL},
    {free_gjc_sessions_options, NULL},
    {free_gjc_endpoint, NULL},
    {free_gjc_catalog_options, NULL},
    {free_gjc_catalog, NULL},
    {free_gjc_page, NULL},
    {NULL, NULL},
    {free_gjc_store, NULL},
    {free_gjc_store_transaction, NULL},
    {free_gjc_store_listing, NULL},
    {free_gjc_store_page, json_gjc_store_page},
    {free_gjc_record, NULL},
    {free_gjc_value, json_gjc_value},
    {free_gjc_watch, NULL},
};
const uint8_t cancel_type = 1;
const uint8_t lock_type = 11;
static gjc_status call_gjc_version(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_version(); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_version[] = {{"returned", OUT_LENT_TEXT, 0}};
static gjc_status call_gjc_status_name(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_status_name((gjc_status)s[1].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_status_name[] = {{"returned", OUT_LENT_TEXT, 0}, {"status", IN_INT32, 0}};
static gjc_status call_gjc_error_status(slot *s, gjc_error **e) { (void)s; (void)e; gjc_status r0 = gjc_error_status(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_error_status[] = {{"returned", OUT_NUMBER, 0}, {"error", IN_SHARED, 0}};
static gjc_status call_gjc_error_message(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_error_message(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_error_message[] = {{"returned", OUT_LENT_TEXT, 0}, {"error", IN_SHARED, 0}};
static gjc_status call_gjc_error_path(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_error_path(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_error_path[] = {{"returned", OUT_LENT_TEXT, 0}, {"error", IN_SHARED, 0}};
static gjc_status call_gjc_error_errno(slot *s, gjc_error **e) { (void)s; (void)e; int32_t r0 = gjc_error_errno(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_error_errno[] = {{"returned", OUT_NUMBER, 0}, {"error", IN_SHARED, 0}};
static gjc_status call_gjc_error_code(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_error_code(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_error_code[] = {{"returned", OUT_LENT_TEXT, 0}, {"error", IN_SHARED, 0}};
static gjc_status call_gjc_error_details(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_error_details(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_error_details[] = {{"returned", OUT_LENT_TEXT, 0}, {"error", IN_SHARED, 0}};
static gjc_status call_gjc_error_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_error_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_error_to_json[] = {{"source", IN_SHARED, 0}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_error_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_error_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_error_free[] = {{"error", IN_FREED, 0}};
static gjc_status call_gjc_cancel_new(slot *s, gjc_error **e) { gjc_cancel * r0 = 0; const gjc_status status = gjc_cancel_new(&r0, e); s[0].pointer = r0; return status; }
static const parameter slots_gjc_cancel_new[] = {{"cancel", OUT_HANDLE, 1}};
static gjc_status call_gjc_cancel_trigger(slot *s, gjc_error **e) { (void)s; (void)e; gjc_cancel_trigger(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_cancel_trigger[] = {{"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_cancel_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_cancel_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_cancel_free[] = {{"cancel", IN_FREED, 1}};
static gjc_status call_gjc_report_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_report_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_report_count[] = {{"returned", OUT_NUMBER, 0}, {"report", IN_SHARED, 2}};
static gjc_status call_gjc_report_outcome(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_report_outcome(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_report_outcome[] = {{"returned", OUT_LENT_TEXT, 0}, {"report", IN_SHARED, 2}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_report_path(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_report_path(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_report_path[] = {{"returned", OUT_LENT_TEXT, 0}, {"report", IN_SHARED, 2}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_report_reason(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_report_reason(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_report_reason[] = {{"returned", OUT_LENT_TEXT, 0}, {"report", IN_SHARED, 2}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_report_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_report_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_report_to_json[] = {{"report", IN_SHARED, 2}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_report_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_report_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_report_free[] = {{"report", IN_FREED, 2}};
static gjc_status call_gjc_batch_begin(slot *s, gjc_error **e) { gjc_batch * r3 = 0; gjc_value * r4 = 0; const gjc_status status = gjc_batch_begin(s[0].pointer, (int64_t)s[1].number, s[2].pointer, &r3, &r4, e); s[3].pointer = r3; s[4].pointer = r4; return status; }
static const parameter slots_gjc_batch_begin[] = {{"directory", IN_TEXT, 0}, {"timeout", IN_INT64, 0}, {"cancel", IN_SHARED, 1}, {"batch", OUT_HANDLE, 3}, {"recovered", OUT_JSON, 40}};
static gjc_status call_gjc_batch_begin_file(slot *s, gjc_error **e) { gjc_batch * r3 = 0; const gjc_status status = gjc_batch_begin_file(s[0].pointer, (uint32_t)s[1].number, (uint32_t)s[2].number, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_batch_begin_file[] = {{"path", IN_TEXT, 0}, {"mode", IN_UINT32, 0}, {"flags", IN_UINT32, 0}, {"batch", OUT_HANDLE, 3}};
static gjc_status call_gjc_batch_put(slot *s, gjc_error **e) { const gjc_status status = gjc_batch_put(s[0].pointer, s[1].pointer, s[2].pointer, (size_t)s[3].number, (uint32_t)s[4].number, s[5].pointer, (uint32_t)s[6].number, e); return status; }
static const parameter slots_gjc_batch_put[] = {{"batch", IN_HANDLE, 3}, {"name", IN_TEXT, 0}, {"data", IN_BYTES, 0}, {"size", IN_LENGTH, 0}, {"mode", IN_UINT32, 0}, {"expected", IN_SHARED, 7}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_batch_append(slot *s, gjc_error **e) { const gjc_status status = gjc_batch_append(s[0].pointer, s[1].pointer, (size_t)s[2].number, e); return status; }
static const parameter slots_gjc_batch_append[] = {{"batch", IN_HANDLE, 3}, {"data", IN_BYTES, 0}, {"size", IN_LENGTH, 0}};
static gjc_status call_gjc_batch_remove(slot *s, gjc_error **e) { const gjc_status status = gjc_batch_remove(s[0].pointer, s[1].pointer, s[2].pointer, (uint32_t)s[3].number, e); return status; }
static const parameter slots_gjc_batch_remove[] = {{"batch", IN_HANDLE, 3}, {"name", IN_TEXT, 0}, {"expected", IN_SHARED, 7}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_batch_commit(slot *s, gjc_error **e) { const gjc_status status = gjc_batch_commit(s[0].pointer, e); return status; }
static const parameter slots_gjc_batch_commit[] = {{"batch", IN_HANDLE, 3}};
static gjc_status call_gjc_batch_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_batch_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_batch_free[] = {{"batch", IN_FREED, 3}};
static gjc_status call_gjc_file_replace_from(slot *s, gjc_error **e) { const gjc_status status = gjc_file_replace_from(s[0].pointer, s[1].pointer, (uint32_t)s[2].number, e); return status; }
static const parameter slots_gjc_file_replace_from[] = {{"path", IN_TEXT, 0}, {"source", IN_TEXT, 0}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_claims_open(slot *s, gjc_error **e) { gjc_claims * r1 = 0; const gjc_status status = gjc_claims_open(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_claims_open[] = {{"directory", IN_TEXT, 0}, {"claims", OUT_HANDLE, 4}};
static gjc_status call_gjc_claims_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_claims_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_claims_set_cancel[] = {{"claims", IN_HANDLE, 4}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_claims_take(slot *s, gjc_error **e) { gjc_claim * r7 = 0; const gjc_status status = gjc_claims_take(s[0].pointer, s[1].pointer, s[2].pointer, s[3].pointer, (size_t)s[4].number, (uint32_t)s[5].number, (int64_t)s[6].number, &r7, e); s[7].pointer = r7; return status; }
static const parameter slots_gjc_claims_take[] = {{"claims", IN_HANDLE, 4}, {"name", IN_TEXT, 0}, {"owner", IN_TEXT, 0}, {"payload", IN_BYTES, 0}, {"size", IN_LENGTH, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"claim", OUT_HANDLE, 5}};
static gjc_status call_gjc_claims_transfer(slot *s, gjc_error **e) { gjc_claim * r6 = 0; const gjc_status status = gjc_claims_transfer(s[0].pointer, s[1].pointer, (int64_t)s[2].number, s[3].pointer, (uint32_t)s[4].number, (int64_t)s[5].number, &r6, e); s[6].pointer = r6; return status; }
static const parameter slots_gjc_claims_transfer[] = {{"claims", IN_HANDLE, 4}, {"name", IN_TEXT, 0}, {"generation", IN_INT64, 0}, {"owner", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"claim", OUT_HANDLE, 5}};
static gjc_status call_gjc_claims_watch(slot *s, gjc_error **e) { const gjc_status status = gjc_claims_watch(s[0].pointer, s[1].pointer, s[2].pointer, (int64_t)s[3].number, e); return status; }
static const parameter slots_gjc_claims_watch[] = {{"claims", IN_SHARED, 4}, {"name", IN_TEXT, 0}, {"watch", IN_HANDLE, 41}, {"tag", IN_INT64, 0}};
static gjc_status call_gjc_claims_get(slot *s, gjc_error **e) { gjc_claim * r2 = 0; const gjc_status status = gjc_claims_get(s[0].pointer, s[1].pointer, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_claims_get[] = {{"claims", IN_SHARED, 4}, {"name", IN_TEXT, 0}, {"claim", OUT_HANDLE, 5}};
static gjc_status call_gjc_claims_check(slot *s, gjc_error **e) { gjc_claim * r3 = 0; const gjc_status status = gjc_claims_check(s[0].pointer, s[1].pointer, (int64_t)s[2].number, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_claims_check[] = {{"claims", IN_SHARED, 4}, {"name", IN_TEXT, 0}, {"generation", IN_INT64, 0}, {"claim", OUT_HANDLE, 5}};
static gjc_status call_gjc_claims_confirm(slot *s, gjc_error **e) { const gjc_status status = gjc_claims_confirm(s[0].pointer, s[1].pointer, (int64_t)s[2].number, (int64_t)s[3].number, e); return status; }
static const parameter slots_gjc_claims_confirm[] = {{"claims", IN_HANDLE, 4}, {"name", IN_TEXT, 0}, {"generation", IN_INT64, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_claims_update(slot *s, gjc_error **e) { const gjc_status status = gjc_claims_update(s[0].pointer, s[1].pointer, (int64_t)s[2].number, s[3].pointer, (size_t)s[4].number, (int64_t)s[5].number, e); return status; }
static const parameter slots_gjc_claims_update[] = {{"claims", IN_HANDLE, 4}, {"name", IN_TEXT, 0}, {"generation", IN_INT64, 0}, {"payload", IN_BYTES, 0}, {"size", IN_LENGTH, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_claims_heartbeat(slot *s, gjc_error **e) { const gjc_status status = gjc_claims_heartbeat(s[0].pointer, s[1].pointer, (int64_t)s[2].number, (int64_t)s[3].number, e); return status; }
static const parameter slots_gjc_claims_heartbeat[] = {{"claims", IN_HANDLE, 4}, {"name", IN_TEXT, 0}, {"generation", IN_INT64, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_claims_release(slot *s, gjc_error **e) { const gjc_status status = gjc_claims_release(s[0].pointer, s[1].pointer, (int64_t)s[2].number, s[3].pointer, (uint32_t)s[4].number, (int64_t)s[5].number, e); return status; }
static const parameter slots_gjc_claims_release[] = {{"claims", IN_HANDLE, 4}, {"name", IN_TEXT, 0}, {"generation", IN_INT64, 0}, {"reason", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_claims_list(slot *s, gjc_error **e) { gjc_claim_list * r3 = 0; const gjc_status status = gjc_claims_list(s[0].pointer, s[1].pointer, (uint32_t)s[2].number, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_claims_list[] = {{"claims", IN_SHARED, 4}, {"owner", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"list", OUT_JSON, 6}};
static gjc_status call_gjc_claims_find_inherited(slot *s, gjc_error **e) { gjc_claim * r3 = 0; const gjc_status status = gjc_claims_find_inherited(s[0].pointer, (int64_t)s[1].number, s[2].pointer, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_claims_find_inherited[] = {{"claims", IN_SHARED, 4}, {"pid", IN_INT64, 0}, {"prefix", IN_TEXT, 0}, {"claim", OUT_HANDLE, 5}};
static gjc_status call_gjc_claims_sweep(slot *s, gjc_error **e) { gjc_report * r3 = 0; const gjc_status status = gjc_claims_sweep(s[0].pointer, (uint32_t)s[1].number, (int64_t)s[2].number, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_claims_sweep[] = {{"claims", IN_HANDLE, 4}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_claims_repair(slot *s, gjc_error **e) { gjc_report * r3 = 0; const gjc_status status = gjc_claims_repair(s[0].pointer, s[1].pointer, (int64_t)s[2].number, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_claims_repair[] = {{"claims", IN_HANDLE, 4}, {"name", IN_TEXT, 0}, {"timeout", IN_INT64, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_claims_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_claims_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_claims_free[] = {{"claims", IN_FREED, 4}};
static gjc_status call_gjc_claim_name(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_claim_name(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_claim_name[] = {{"returned", OUT_LENT_TEXT, 0}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_generation(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_claim_generation(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_claim_generation[] = {{"returned", OUT_NUMBER, 0}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_flags(slot *s, gjc_error **e) { (void)s; (void)e; uint32_t r0 = gjc_claim_flags(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_claim_flags[] = {{"returned", OUT_NUMBER, 0}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_owner(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_claim_owner(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_claim_owner[] = {{"returned", OUT_LENT_TEXT, 0}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_pid(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_claim_pid(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_claim_pid[] = {{"returned", OUT_NUMBER, 0}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_verdict(slot *s, gjc_error **e) { const char * r2 = 0; (void)s; (void)e; int32_t r0 = gjc_claim_verdict(s[1].pointer, &r2); s[0].number = (int64_t)r0; s[2].lent = r2; return GJC_OK; }
static const parameter slots_gjc_claim_verdict[] = {{"returned", OUT_NUMBER, 0}, {"claim", IN_SHARED, 5}, {"reason", OUT_LENT_TEXT, 0}};
static gjc_status call_gjc_claim_payload(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_claim_payload(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_claim_payload[] = {{"returned", OUT_LENT_TEXT, 0}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_heartbeat_ms(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_claim_heartbeat_ms(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_claim_heartbeat_ms[] = {{"returned", OUT_NUMBER, 0}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_release_reason(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_claim_release_reason(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_claim_release_reason[] = {{"returned", OUT_LENT_TEXT, 0}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_outcome(slot *s, gjc_error **e) { (void)s; (void)e; int32_t r0 = gjc_claim_outcome(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_claim_outcome[] = {{"returned", OUT_NUMBER, 0}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_previous(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_claim * r0 = gjc_claim_previous(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_claim_previous[] = {{"returned", OUT_LENT_HANDLE, 5}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_token(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_claim_token(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_claim_token[] = {{"returned", OUT_LENT_TEXT, 0}, {"claim", IN_SHARED, 5}};
static gjc_status call_gjc_claim_parse_token(slot *s, gjc_error **e) { char * r1 = 0; int64_t r2 = 0; const gjc_status status = gjc_claim_parse_token(s[0].pointer, &r1, &r2, e); s[1].pointer = r1; s[2].number = (int64_t)r2; return status; }
static const parameter slots_gjc_claim_parse_token[] = {{"token", IN_TEXT, 0}, {"name", OUT_TEXT, 0}, {"generation", OUT_NUMBER, 0}};
static gjc_status call_gjc_claim_same_owner(slot *s, gjc_error **e) { const gjc_status status = gjc_claim_same_owner(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_claim_same_owner[] = {{"first", IN_SHARED, 5}, {"second", IN_SHARED, 5}};
static gjc_status call_gjc_claim_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_claim_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_claim_to_json[] = {{"claim", IN_SHARED, 5}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_claim_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_claim_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_claim_free[] = {{"claim", IN_FREED, 5}};
static gjc_status call_gjc_claim_list_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_claim_list_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_claim_list_count[] = {{"returned", OUT_NUMBER, 0}, {"list", IN_SHARED, 6}};
static gjc_status call_gjc_claim_list_claim(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_claim * r0 = gjc_claim_list_claim(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_claim_list_claim[] = {{"returned", OUT_LENT_HANDLE, 5}, {"list", IN_SHARED, 6}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_claim_list_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_claim_list_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_claim_list_to_json[] = {{"list", IN_SHARED, 6}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_claim_list_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_claim_list_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_claim_list_free[] = {{"list", IN_FREED, 6}};
static gjc_status call_gjc_file_identify(slot *s, gjc_error **e) { gjc_file_identity * r2 = 0; const gjc_status status = gjc_file_identify(s[0].pointer, (uint32_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_file_identify[] = {{"path", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"identity", OUT_HANDLE, 7}};
static gjc_status call_gjc_file_identity_compare(slot *s, gjc_error **e) { (void)s; (void)e; uint32_t r0 = gjc_file_identity_compare(s[1].pointer, s[2].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_file_identity_compare[] = {{"returned", OUT_NUMBER, 0}, {"a", IN_SHARED, 7}, {"b", IN_SHARED, 7}};
static gjc_status call_gjc_file_identity_sha256(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_file_identity_sha256(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_file_identity_sha256[] = {{"returned", OUT_LENT_TEXT, 0}, {"identity", IN_SHARED, 7}};
static gjc_status call_gjc_file_identity_size(slot *s, gjc_error **e) { (void)s; (void)e; uint64_t r0 = gjc_file_identity_size(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_file_identity_size[] = {{"returned", OUT_NUMBER, 0}, {"identity", IN_SHARED, 7}};
static gjc_status call_gjc_file_identity_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_file_identity_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_file_identity_to_json[] = {{"identity", IN_SHARED, 7}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_file_identity_from_json(slot *s, gjc_error **e) { gjc_file_identity * r2 = 0; const gjc_status status = gjc_file_identity_from_json(s[0].pointer, (size_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_file_identity_from_json[] = {{"json", IN_BYTES, 0}, {"length", IN_LENGTH, 0}, {"identity", OUT_HANDLE, 7}};
static gjc_status call_gjc_file_identity_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_file_identity_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_file_identity_free[] = {{"identity", IN_FREED, 7}};
static gjc_status call_gjc_file_verify(slot *s, gjc_error **e) { const gjc_status status = gjc_file_verify(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_file_verify[] = {{"path", IN_TEXT, 0}, {"identity", IN_SHARED, 7}};
static gjc_status call_gjc_file_unlink(slot *s, gjc_error **e) { const gjc_status status = gjc_file_unlink(s[0].pointer, s[1].pointer, (uint32_t)s[2].number, e); return status; }
static const parameter slots_gjc_file_unlink[] = {{"path", IN_TEXT, 0}, {"identity", IN_SHARED, 7}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_file_detach(slot *s, gjc_error **e) { const gjc_status status = gjc_file_detach(s[0].pointer, s[1].pointer, s[2].pointer, (uint32_t)s[3].number, e); return status; }
static const parameter slots_gjc_file_detach[] = {{"path", IN_TEXT, 0}, {"identity", IN_SHARED, 7}, {"aside", IN_TEXT, 0}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_file_restore(slot *s, gjc_error **e) { const gjc_status status = gjc_file_restore(s[0].pointer, s[1].pointer, s[2].pointer, (uint32_t)s[3].number, e); return status; }
static const parameter slots_gjc_file_restore[] = {{"path", IN_TEXT, 0}, {"identity", IN_SHARED, 7}, {"aside", IN_TEXT, 0}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_file_publish(slot *s, gjc_error **e) { const gjc_status status = gjc_file_publish(s[0].pointer, s[1].pointer, (size_t)s[2].number, (uint32_t)s[3].number, (uint32_t)s[4].number, e); return status; }
static const parameter slots_gjc_file_publish[] = {{"path", IN_TEXT, 0}, {"data", IN_BYTES, 0}, {"size", IN_LENGTH, 0}, {"mode", IN_UINT32, 0}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_file_publish_from(slot *s, gjc_error **e) { const gjc_status status = gjc_file_publish_from(s[0].pointer, s[1].pointer, (uint32_t)s[2].number, e); return status; }
static const parameter slots_gjc_file_publish_from[] = {{"path", IN_TEXT, 0}, {"source", IN_TEXT, 0}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_file_replace(slot *s, gjc_error **e) { const gjc_status status = gjc_file_replace(s[0].pointer, s[1].pointer, (size_t)s[2].number, (uint32_t)s[3].number, (uint32_t)s[4].number, e); return status; }
static const parameter slots_gjc_file_replace[] = {{"path", IN_TEXT, 0}, {"data", IN_BYTES, 0}, {"size", IN_LENGTH, 0}, {"mode", IN_UINT32, 0}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_file_sweep(slot *s, gjc_error **e) { gjc_report * r2 = 0; const gjc_status status = gjc_file_sweep(s[0].pointer, (uint32_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_file_sweep[] = {{"directory", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_root_open(slot *s, gjc_error **e) { gjc_root * r1 = 0; const gjc_status status = gjc_root_open(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_root_open[] = {{"path", IN_TEXT, 0}, {"root", OUT_HANDLE, 8}};
static gjc_status call_gjc_root_read(slot *s, gjc_error **e) { char * r4 = 0; size_t r5 = 0; gjc_file_identity * r6 = 0; const gjc_status status = gjc_root_read(s[0].pointer, s[1].pointer, (size_t)s[2].number, (uint32_t)s[3].number, &r4, &r5, &r6, e); s[4].pointer = r4; s[5].number = (int64_t)r5; s[6].pointer = r6; return status; }
static const parameter slots_gjc_root_read[] = {{"root", IN_SHARED, 8}, {"relative", IN_TEXT, 0}, {"limit", IN_SIZE, 0}, {"flags", IN_UINT32, 0}, {"data", OUT_BYTES, 0}, {"size", OUT_LENGTH, 0}, {"identity", OUT_HANDLE, 7}};
static gjc_status call_gjc_root_read_briefly(slot *s, gjc_error **e) { char * r4 = 0; size_t r5 = 0; const gjc_status status = gjc_root_read(s[0].pointer, s[1].pointer, (size_t)s[2].number, (uint32_t)s[3].number, &r4, &r5, NULL, e); s[4].pointer = r4; s[5].number = (int64_t)r5; return status; }
static const parameter slots_gjc_root_read_briefly[] = {{"root", IN_SHARED, 8}, {"relative", IN_TEXT, 0}, {"limit", IN_SIZE, 0}, {"flags", IN_UINT32, 0}, {"data", OUT_BYTES, 0}, {"size", OUT_LENGTH, 0}};
static gjc_status call_gjc_root_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_root_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_root_free[] = {{"root", IN_FREED, 8}};
static gjc_status call_gjc_tree_snapshot(slot *s, gjc_error **e) { gjc_tree * r2 = 0; const gjc_status status = gjc_tree_snapshot(s[0].pointer, (uint32_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_tree_snapshot[] = {{"path", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"tree", OUT_HANDLE, 9}};
static gjc_status call_gjc_tree_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_tree_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_tree_to_json[] = {{"tree", IN_SHARED, 9}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_tree_from_json(slot *s, gjc_error **e) { gjc_tree * r2 = 0; const gjc_status status = gjc_tree_from_json(s[0].pointer, (size_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_tree_from_json[] = {{"json", IN_BYTES, 0}, {"length", IN_LENGTH, 0}, {"tree", OUT_HANDLE, 9}};
static gjc_status call_gjc_tree_compare(slot *s, gjc_error **e) { gjc_report * r3 = 0; const gjc_status status = gjc_tree_compare(s[0].pointer, s[1].pointer, (uint32_t)s[2].number, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_tree_compare[] = {{"path", IN_TEXT, 0}, {"tree", IN_SHARED, 9}, {"flags", IN_UINT32, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_tree_remove(slot *s, gjc_error **e) { gjc_report * r3 = 0; const gjc_status status = gjc_tree_remove(s[0].pointer, s[1].pointer, (uint32_t)s[2].number, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_tree_remove[] = {{"path", IN_TEXT, 0}, {"tree", IN_SHARED, 9}, {"flags", IN_UINT32, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_tree_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_tree_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_tree_free[] = {{"tree", IN_FREED, 9}};
static gjc_status call_gjc_image_self(slot *s, gjc_error **e) { gjc_image * r0 = 0; const gjc_status status = gjc_image_self(&r0, e); s[0].pointer = r0; return status; }
static const parameter slots_gjc_image_self[] = {{"image", OUT_HANDLE, 10}};
static gjc_status call_gjc_image_identify(slot *s, gjc_error **e) { gjc_image * r1 = 0; const gjc_status status = gjc_image_identify(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_image_identify[] = {{"path", IN_TEXT, 0}, {"image", OUT_HANDLE, 10}};
static gjc_status call_gjc_image_open(slot *s, gjc_error **e) { gjc_image * r1 = 0; const gjc_status status = gjc_image_open(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_image_open[] = {{"path", IN_TEXT, 0}, {"image", OUT_HANDLE, 10}};
static gjc_status call_gjc_image_path(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_image_path(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_image_path[] = {{"returned", OUT_LENT_TEXT, 0}, {"image", IN_SHARED, 10}};
static gjc_status call_gjc_image_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_image_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_image_to_json[] = {{"image", IN_SHARED, 10}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_image_from_json(slot *s, gjc_error **e) { gjc_image * r2 = 0; const gjc_status status = gjc_image_from_json(s[0].pointer, (size_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_image_from_json[] = {{"json", IN_BYTES, 0}, {"length", IN_LENGTH, 0}, {"image", OUT_HANDLE, 10}};
static gjc_status call_gjc_image_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_image_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_image_set_cancel[] = {{"image", IN_HANDLE, 10}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_image_probe(slot *s, gjc_error **e) { int32_t r2 = 0; const char * r3 = 0; const gjc_status status = gjc_image_probe(s[0].pointer, (int64_t)s[1].number, &r2, &r3, e); s[2].number = (int64_t)r2; s[3].lent = r3; return status; }
static const parameter slots_gjc_image_probe[] = {{"image", IN_HANDLE, 10}, {"timeout", IN_INT64, 0}, {"state", OUT_NUMBER, 0}, {"reason", OUT_LENT_TEXT, 0}};
static gjc_status call_gjc_image_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_image_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_image_free[] = {{"image", IN_FREED, 10}};
static gjc_status call_gjc_lock_open(slot *s, gjc_error **e) { gjc_lock * r1 = 0; const gjc_status status = gjc_lock_open(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_lock_open[] = {{"path", IN_TEXT, 0}, {"lock", OUT_HANDLE, 11}};
static gjc_status call_gjc_lock_open_key(slot *s, gjc_error **e) { gjc_lock * r2 = 0; const gjc_status status = gjc_lock_open_key(s[0].pointer, s[1].pointer, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_lock_open_key[] = {{"directory", IN_TEXT, 0}, {"key", IN_TEXT, 0}, {"lock", OUT_HANDLE, 11}};
static gjc_status call_gjc_lock_path(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_lock_path(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_lock_path[] = {{"returned", OUT_LENT_BYTES, 0}, {"lock", IN_SHARED, 11}};
static gjc_status call_gjc_lock_set_mode(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_set_mode(s[0].pointer, (uint32_t)s[1].number, e); return status; }
static const parameter slots_gjc_lock_set_mode[] = {{"lock", IN_HANDLE, 11}, {"mode", IN_UINT32, 0}};
static gjc_status call_gjc_lock_set_slots(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_set_slots(s[0].pointer, (uint32_t)s[1].number, e); return status; }
static const parameter slots_gjc_lock_set_slots[] = {{"lock", IN_HANDLE, 11}, {"slots", IN_UINT32, 0}};
static gjc_status call_gjc_lock_watch(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_watch(s[0].pointer, s[1].pointer, (int64_t)s[2].number, e); return status; }
static const parameter slots_gjc_lock_watch[] = {{"lock", IN_SHARED, 11}, {"watch", IN_HANDLE, 41}, {"tag", IN_INT64, 0}};
static gjc_status call_gjc_lock_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_lock_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_lock_set_cancel[] = {{"lock", IN_HANDLE, 11}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_lock_acquire(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_acquire(s[0].pointer, (int64_t)s[1].number, e); return status; }
static const parameter slots_gjc_lock_acquire[] = {{"lock", IN_HANDLE, 11}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_lock_acquire_all(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_acquire_all(s[0].pointer, (size_t)s[1].number, (int64_t)s[2].number, e); return status; }
static const parameter slots_gjc_lock_acquire_all[] = {{"locks", IN_HANDLES, 11}, {"count", IN_LENGTH, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_lock_fd(slot *s, gjc_error **e) { int32_t r1 = 0; const gjc_status status = gjc_lock_fd(s[0].pointer, &r1, e); s[1].number = (int64_t)r1; return status; }
static const parameter slots_gjc_lock_fd[] = {{"lock", IN_HANDLE, 11}, {"fd", OUT_NUMBER, 0}};
static gjc_status call_gjc_lock_start(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_start(s[0].pointer, (int64_t)s[1].number, e); return status; }
static const parameter slots_gjc_lock_start[] = {{"lock", IN_HANDLE, 11}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_lock_step(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_step(s[0].pointer, e); return status; }
static const parameter slots_gjc_lock_step[] = {{"lock", IN_HANDLE, 11}};
static gjc_status call_gjc_lock_recovered(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_lock_info * r0 = gjc_lock_recovered(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_lock_recovered[] = {{"returned", OUT_LENT_HANDLE, 12}, {"lock", IN_SHARED, 11}};
static gjc_status call_gjc_lock_verify(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_verify(s[0].pointer, e); return status; }
static const parameter slots_gjc_lock_verify[] = {{"lock", IN_SHARED, 11}};
static gjc_status call_gjc_lock_offer(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_offer(s[0].pointer, e); return status; }
static const parameter slots_gjc_lock_offer[] = {{"lock", IN_HANDLE, 11}};
static gjc_status call_gjc_lock_accept(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_accept(s[0].pointer, e); return status; }
static const parameter slots_gjc_lock_accept[] = {{"lock", IN_HANDLE, 11}};
static gjc_status call_gjc_lock_release(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_release(s[0].pointer, e); return status; }
static const parameter slots_gjc_lock_release[] = {{"lock", IN_HANDLE, 11}};
static gjc_status call_gjc_lock_abandon(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_abandon(s[0].pointer, e); return status; }
static const parameter slots_gjc_lock_abandon[] = {{"lock", IN_HANDLE, 11}};
static gjc_status call_gjc_lock_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_lock_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_lock_free[] = {{"lock", IN_FREED, 11}};
static gjc_status call_gjc_lock_inspect(slot *s, gjc_error **e) { gjc_lock_info * r1 = 0; const gjc_status status = gjc_lock_inspect(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_lock_inspect[] = {{"path", IN_TEXT, 0}, {"info", OUT_HANDLE, 12}};
static gjc_status call_gjc_lock_break(slot *s, gjc_error **e) { const gjc_status status = gjc_lock_break(s[0].pointer, (uint32_t)s[1].number, (int64_t)s[2].number, e); return status; }
static const parameter slots_gjc_lock_break[] = {{"info", IN_SHARED, 12}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_lock_info_state(slot *s, gjc_error **e) { (void)s; (void)e; int32_t r0 = gjc_lock_info_state(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_lock_info_state[] = {{"returned", OUT_NUMBER, 0}, {"info", IN_SHARED, 12}};
static gjc_status call_gjc_lock_info_reason(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_lock_info_reason(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_lock_info_reason[] = {{"returned", OUT_LENT_TEXT, 0}, {"info", IN_SHARED, 12}};
static gjc_status call_gjc_lock_info_message(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_lock_info_message(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_lock_info_message[] = {{"returned", OUT_LENT_TEXT, 0}, {"info", IN_SHARED, 12}};
static gjc_status call_gjc_lock_info_pid(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_lock_info_pid(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_lock_info_pid[] = {{"returned", OUT_NUMBER, 0}, {"info", IN_SHARED, 12}};
static gjc_status call_gjc_lock_info_host(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_lock_info_host(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_lock_info_host[] = {{"returned", OUT_LENT_TEXT, 0}, {"info", IN_SHARED, 12}};
static gjc_status call_gjc_lock_info_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_lock_info_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_lock_info_to_json[] = {{"info", IN_SHARED, 12}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_lock_info_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_lock_info_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_lock_info_free[] = {{"info", IN_FREED, 12}};
static gjc_status call_gjc_mailbox_open(slot *s, gjc_error **e) { gjc_mailbox * r2 = 0; const gjc_status status = gjc_mailbox_open(s[0].pointer, s[1].pointer, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_mailbox_open[] = {{"directory", IN_TEXT, 0}, {"name", IN_TEXT, 0}, {"mailbox", OUT_HANDLE, 13}};
static gjc_status call_gjc_mailbox_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_mailbox_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_mailbox_set_cancel[] = {{"mailbox", IN_HANDLE, 13}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_mailbox_configure(slot *s, gjc_error **e) { const gjc_status status = gjc_mailbox_configure(s[0].pointer, (int64_t)s[1].number, (int64_t)s[2].number, (uint32_t)s[3].number, (int64_t)s[4].number, e); return status; }
static const parameter slots_gjc_mailbox_configure[] = {{"mailbox", IN_HANDLE, 13}, {"most_messages", IN_INT64, 0}, {"most_bytes", IN_INT64, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_mailbox_send(slot *s, gjc_error **e) { int64_t r6 = 0; const gjc_status status = gjc_mailbox_send(s[0].pointer, s[1].pointer, (size_t)s[2].number, s[3].pointer, (uint32_t)s[4].number, (int64_t)s[5].number, &r6, e); s[6].number = (int64_t)r6; return status; }
static const parameter slots_gjc_mailbox_send[] = {{"mailbox", IN_HANDLE, 13}, {"data", IN_BYTES, 0}, {"size", IN_LENGTH, 0}, {"once_key", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"sequence", OUT_NUMBER, 0}};
static gjc_status call_gjc_mailbox_receive(slot *s, gjc_error **e) { gjc_message * r2 = 0; const gjc_status status = gjc_mailbox_receive(s[0].pointer, (int64_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_mailbox_receive[] = {{"mailbox", IN_HANDLE, 13}, {"timeout", IN_INT64, 0}, {"message", OUT_HANDLE, 14}};
static gjc_status call_gjc_mailbox_watch(slot *s, gjc_error **e) { const gjc_status status = gjc_mailbox_watch(s[0].pointer, s[1].pointer, (int64_t)s[2].number, e); return status; }
static const parameter slots_gjc_mailbox_watch[] = {{"mailbox", IN_SHARED, 13}, {"watch", IN_HANDLE, 41}, {"tag", IN_INT64, 0}};
static gjc_status call_gjc_mailbox_retire(slot *s, gjc_error **e) { const gjc_status status = gjc_mailbox_retire(s[0].pointer, (int64_t)s[1].number, e); return status; }
static const parameter slots_gjc_mailbox_retire[] = {{"mailbox", IN_HANDLE, 13}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_mailbox_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_mailbox_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_mailbox_free[] = {{"mailbox", IN_FREED, 13}};
static gjc_status call_gjc_mailbox_list(slot *s, gjc_error **e) { gjc_value * r1 = 0; const gjc_status status = gjc_mailbox_list(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_mailbox_list[] = {{"directory", IN_TEXT, 0}, {"list", OUT_JSON, 40}};
static gjc_status call_gjc_message_read(slot *s, gjc_error **e) { size_t r2 = 0; int64_t r3 = 0; int64_t r4 = 0; (void)s; (void)e; const void * r0 = gjc_message_read(s[1].pointer, &r2, &r3, &r4); s[0].lent = r0; s[2].number = (int64_t)r2; s[3].number = (int64_t)r3; s[4].number = (int64_t)r4; return GJC_OK; }
static const parameter slots_gjc_message_read[] = {{"returned", OUT_LENT_BYTES, 0}, {"message", IN_SHARED, 14}, {"size", OUT_LENGTH, 0}, {"sequence", OUT_NUMBER, 0}, {"deliveries", OUT_NUMBER, 0}};
static gjc_status call_gjc_message_acknowledge(slot *s, gjc_error **e) { const gjc_status status = gjc_message_acknowledge(s[0].pointer, e); return status; }
static const parameter slots_gjc_message_acknowledge[] = {{"message", IN_HANDLE, 14}};
static gjc_status call_gjc_message_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_message_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_message_free[] = {{"message", IN_FREED, 14}};
static gjc_status call_gjc_owner_options_new(slot *s, gjc_error **e) { gjc_owner_options * r0 = 0; const gjc_status status = gjc_owner_options_new(&r0, e); s[0].pointer = r0; return status; }
static const parameter slots_gjc_owner_options_new[] = {{"options", OUT_HANDLE, 15}};
static gjc_status call_gjc_owner_options_set_variable(slot *s, gjc_error **e) { const gjc_status status = gjc_owner_options_set_variable(s[0].pointer, s[1].pointer, s[2].pointer, e); return status; }
static const parameter slots_gjc_owner_options_set_variable[] = {{"options", IN_HANDLE, 15}, {"name", IN_TEXT, 0}, {"value", IN_TEXT, 0}};
static gjc_status call_gjc_owner_options_set_schema(slot *s, gjc_error **e) { const gjc_status status = gjc_owner_options_set_schema(s[0].pointer, (int32_t)s[1].number, e); return status; }
static const parameter slots_gjc_owner_options_set_schema[] = {{"options", IN_HANDLE, 15}, {"schema", IN_INT32, 0}};
static gjc_status call_gjc_owner_options_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_owner_options_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_owner_options_free[] = {{"options", IN_FREED, 15}};
static gjc_status call_gjc_supervisor_start(slot *s, gjc_error **e) { gjc_supervisor * r3 = 0; const gjc_status status = gjc_supervisor_start(s[0].pointer, s[1].pointer, s[2].pointer, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_supervisor_start[] = {{"arguments", IN_TEXTS, 0}, {"options", IN_SHARED, 15}, {"spawn", IN_HANDLE, 23}, {"supervisor", OUT_HANDLE, 16}};
static gjc_status call_gjc_supervisor_token(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_supervisor_token(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_supervisor_token[] = {{"returned", OUT_LENT_TEXT, 0}, {"supervisor", IN_SHARED, 16}};
static gjc_status call_gjc_supervisor_child(slot *s, gjc_error **e) { (void)s; (void)e; gjc_process * r0 = gjc_supervisor_child(s[1].pointer); s[0].pointer = r0; return GJC_OK; }
static const parameter slots_gjc_supervisor_child[] = {{"returned", OUT_LENT_HANDLE, 20}, {"supervisor", IN_HANDLE, 16}};
static gjc_status call_gjc_supervisor_terminate(slot *s, gjc_error **e) { const gjc_status status = gjc_supervisor_terminate(s[0].pointer, e); return status; }
static const parameter slots_gjc_supervisor_terminate[] = {{"supervisor", IN_HANDLE, 16}};
static gjc_status call_gjc_supervisor_wait(slot *s, gjc_error **e) { int32_t r2 = 0; const gjc_status status = gjc_supervisor_wait(s[0].pointer, (int64_t)s[1].number, &r2, e); s[2].number = (int64_t)r2; return status; }
static const parameter slots_gjc_supervisor_wait[] = {{"supervisor", IN_HANDLE, 16}, {"timeout", IN_INT64, 0}, {"exit_status", OUT_NUMBER, 0}};
static gjc_status call_gjc_supervisor_receipt(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_supervisor_receipt(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_supervisor_receipt[] = {{"returned", OUT_LENT_BYTES, 0}, {"supervisor", IN_SHARED, 16}};
static gjc_status call_gjc_supervisor_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_supervisor_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_supervisor_free[] = {{"supervisor", IN_FREED, 16}};
static gjc_status call_gjc_owner_admit(slot *s, gjc_error **e) { gjc_admission * r1 = 0; const gjc_status status = gjc_owner_admit(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_owner_admit[] = {{"options", IN_SHARED, 15}, {"admission", OUT_HANDLE, 17}};
static gjc_status call_gjc_admission_kind(slot *s, gjc_error **e) { (void)s; (void)e; int32_t r0 = gjc_admission_kind(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_admission_kind[] = {{"returned", OUT_NUMBER, 0}, {"admission", IN_SHARED, 17}};
static gjc_status call_gjc_admission_reason(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_admission_reason(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_admission_reason[] = {{"returned", OUT_LENT_TEXT, 0}, {"admission", IN_SHARED, 17}};
static gjc_status call_gjc_admission_message(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_admission_message(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_admission_message[] = {{"returned", OUT_LENT_TEXT, 0}, {"admission", IN_SHARED, 17}};
static gjc_status call_gjc_admission_cause(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_admission_cause(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_admission_cause[] = {{"returned", OUT_LENT_TEXT, 0}, {"admission", IN_SHARED, 17}};
static gjc_status call_gjc_admission_handoff_error(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_error * r0 = gjc_admission_handoff_error(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_admission_handoff_error[] = {{"returned", OUT_LENT_HANDLE, 0}, {"admission", IN_SHARED, 17}};
static gjc_status call_gjc_admission_block(slot *s, gjc_error **e) { const gjc_status status = gjc_admission_block(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_admission_block[] = {{"admission", IN_HANDLE, 17}, {"reason", IN_TEXT, 0}};
static gjc_status call_gjc_admission_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_admission_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_admission_to_json[] = {{"admission", IN_SHARED, 17}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_admission_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_admission_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_admission_free[] = {{"admission", IN_FREED, 17}};
static gjc_status call_gjc_repository_find(slot *s, gjc_error **e) { gjc_value * r1 = 0; const gjc_status status = gjc_repository_find(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_repository_find[] = {{"directory", IN_TEXT, 0}, {"repository", OUT_JSON, 40}};
static gjc_status call_gjc_probe_open(slot *s, gjc_error **e) { gjc_probe * r3 = 0; const gjc_status status = gjc_probe_open(s[0].pointer, s[1].pointer, s[2].pointer, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_probe_open[] = {{"directory", IN_TEXT, 0}, {"prober", IN_TEXT, 0}, {"version", IN_TEXT, 0}, {"probe", OUT_HANDLE, 18}};
static gjc_status call_gjc_probe_set_lifetimes(slot *s, gjc_error **e) { const gjc_status status = gjc_probe_set_lifetimes(s[0].pointer, (int64_t)s[1].number, (int64_t)s[2].number, e); return status; }
static const parameter slots_gjc_probe_set_lifetimes[] = {{"probe", IN_HANDLE, 18}, {"success", IN_INT64, 0}, {"failure", IN_INT64, 0}};
static gjc_status call_gjc_probe_lookup(slot *s, gjc_error **e) { int32_t r2 = 0; const gjc_status status = gjc_probe_lookup(s[0].pointer, s[1].pointer, &r2, e); s[2].number = (int64_t)r2; return status; }
static const parameter slots_gjc_probe_lookup[] = {{"probe", IN_HANDLE, 18}, {"executable", IN_TEXT, 0}, {"state", OUT_NUMBER, 0}};
static gjc_status call_gjc_probe_fact(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_probe_fact(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_probe_fact[] = {{"returned", OUT_LENT_TEXT, 0}, {"probe", IN_SHARED, 18}};
static gjc_status call_gjc_probe_reason(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_probe_reason(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_probe_reason[] = {{"returned", OUT_LENT_TEXT, 0}, {"probe", IN_SHARED, 18}};
static gjc_status call_gjc_probe_fd(slot *s, gjc_error **e) { (void)s; (void)e; int32_t r0 = gjc_probe_fd(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_probe_fd[] = {{"returned", OUT_NUMBER, 0}, {"probe", IN_SHARED, 18}};
static gjc_status call_gjc_probe_store(slot *s, gjc_error **e) { const gjc_status status = gjc_probe_store(s[0].pointer, (int32_t)s[1].number, s[2].pointer, (size_t)s[3].number, e); return status; }
static const parameter slots_gjc_probe_store[] = {{"probe", IN_HANDLE, 18}, {"state", IN_INT32, 0}, {"json", IN_BYTES, 0}, {"length", IN_LENGTH, 0}};
static gjc_status call_gjc_probe_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_probe_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_probe_free[] = {{"probe", IN_FREED, 18}};
static gjc_status call_gjc_process_observe(slot *s, gjc_error **e) { gjc_observation * r1 = 0; const gjc_status status = gjc_process_observe((int64_t)s[0].number, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_process_observe[] = {{"pid", IN_INT64, 0}, {"observation", OUT_JSON, 19}};
static gjc_status call_gjc_observation_status(slot *s, gjc_error **e) { (void)s; (void)e; int32_t r0 = gjc_observation_status(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_observation_status[] = {{"returned", OUT_NUMBER, 0}, {"observation", IN_SHARED, 19}};
static gjc_status call_gjc_observation_reason(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_observation_reason(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_observation_reason[] = {{"returned", OUT_LENT_TEXT, 0}, {"observation", IN_SHARED, 19}};
static gjc_status call_gjc_observation_incarnation(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_observation_incarnation(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_observation_incarnation[] = {{"returned", OUT_LENT_TEXT, 0}, {"observation", IN_SHARED, 19}};
static gjc_status call_gjc_observation_identity(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_observation_identity(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_observation_identity[] = {{"returned", OUT_LENT_TEXT, 0}, {"observation", IN_SHARED, 19}};
static gjc_status call_gjc_observation_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_observation_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_observation_to_json[] = {{"observation", IN_SHARED, 19}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_observation_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_observation_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_observation_free[] = {{"observation", IN_FREED, 19}};
static gjc_status call_gjc_process_check(slot *s, gjc_error **e) { int32_t r1 = 0; const char * r2 = 0; const gjc_status status = gjc_process_check(s[0].pointer, &r1, &r2, e); s[1].number = (int64_t)r1; s[2].lent = r2; return status; }
static const parameter slots_gjc_process_check[] = {{"identity", IN_TEXT, 0}, {"verdict", OUT_NUMBER, 0}, {"reason", OUT_LENT_TEXT, 0}};
static gjc_status call_gjc_process_check_pid(slot *s, gjc_error **e) { int32_t r2 = 0; const char * r3 = 0; const gjc_status status = gjc_process_check_pid((int64_t)s[0].number, s[1].pointer, &r2, &r3, e); s[2].number = (int64_t)r2; s[3].lent = r3; return status; }
static const parameter slots_gjc_process_check_pid[] = {{"pid", IN_INT64, 0}, {"incarnation", IN_TEXT, 0}, {"verdict", OUT_NUMBER, 0}, {"reason", OUT_LENT_TEXT, 0}};
static gjc_status call_gjc_process_verdict_name(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_process_verdict_name((int32_t)s[1].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_process_verdict_name[] = {{"returned", OUT_LENT_TEXT, 0}, {"verdict", IN_INT32, 0}};
static gjc_status call_gjc_process_open(slot *s, gjc_error **e) { gjc_process * r1 = 0; const gjc_status status = gjc_process_open((int64_t)s[0].number, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_process_open[] = {{"pid", IN_INT64, 0}, {"process", OUT_HANDLE, 20}};
static gjc_status call_gjc_process_open_identity(slot *s, gjc_error **e) { gjc_process * r1 = 0; const gjc_status status = gjc_process_open_identity(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_process_open_identity[] = {{"identity", IN_TEXT, 0}, {"process", OUT_HANDLE, 20}};
static gjc_status call_gjc_process_pid(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_process_pid(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_process_pid[] = {{"returned", OUT_NUMBER, 0}, {"process", IN_SHARED, 20}};
static gjc_status call_gjc_process_identity(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_process_identity(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_process_identity[] = {{"returned", OUT_LENT_TEXT, 0}, {"process", IN_SHARED, 20}};
static gjc_status call_gjc_process_incarnation(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_process_incarnation(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_process_incarnation[] = {{"returned", OUT_LENT_TEXT, 0}, {"process", IN_SHARED, 20}};
static gjc_status call_gjc_process_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_process_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_process_set_cancel[] = {{"process", IN_HANDLE, 20}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_process_verdict(slot *s, gjc_error **e) { const char * r2 = 0; (void)s; (void)e; int32_t r0 = gjc_process_verdict(s[1].pointer, &r2); s[0].number = (int64_t)r0; s[2].lent = r2; return GJC_OK; }
static const parameter slots_gjc_process_verdict[] = {{"returned", OUT_NUMBER, 0}, {"process", IN_HANDLE, 20}, {"reason", OUT_LENT_TEXT, 0}};
static gjc_status call_gjc_process_signal(slot *s, gjc_error **e) { int32_t r2 = 0; const gjc_status status = gjc_process_signal(s[0].pointer, (int32_t)s[1].number, &r2, e); s[2].number = (int64_t)r2; return status; }
static const parameter slots_gjc_process_signal[] = {{"process", IN_HANDLE, 20}, {"signal_number", IN_INT32, 0}, {"delivery", OUT_NUMBER, 0}};
static gjc_status call_gjc_process_wait(slot *s, gjc_error **e) { const gjc_status status = gjc_process_wait(s[0].pointer, (int64_t)s[1].number, e); return status; }
static const parameter slots_gjc_process_wait[] = {{"process", IN_HANDLE, 20}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_process_fd(slot *s, gjc_error **e) { int32_t r1 = 0; const gjc_status status = gjc_process_fd(s[0].pointer, &r1, e); s[1].number = (int64_t)r1; return status; }
static const parameter slots_gjc_process_fd[] = {{"process", IN_HANDLE, 20}, {"fd", OUT_NUMBER, 0}};
static gjc_status call_gjc_process_watch(slot *s, gjc_error **e) { const gjc_status status = gjc_process_watch(s[0].pointer, s[1].pointer, (int64_t)s[2].number, e); return status; }
static const parameter slots_gjc_process_watch[] = {{"process", IN_HANDLE, 20}, {"watch", IN_HANDLE, 41}, {"tag", IN_INT64, 0}};
static gjc_status call_gjc_process_stop(slot *s, gjc_error **e) { gjc_report * r5 = 0; const gjc_status status = gjc_process_stop(s[0].pointer, (size_t)s[1].number, (uint32_t)s[2].number, (int64_t)s[3].number, (int64_t)s[4].number, &r5, e); s[5].pointer = r5; return status; }
static const parameter slots_gjc_process_stop[] = {{"processes", IN_HANDLES, 20}, {"count", IN_LENGTH, 0}, {"flags", IN_UINT32, 0}, {"grace", IN_INT64, 0}, {"timeout", IN_INT64, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_process_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_process_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_process_free[] = {{"process", IN_FREED, 20}};
static gjc_status call_gjc_spawn_options_new(slot *s, gjc_error **e) { gjc_spawn_options * r0 = 0; const gjc_status status = gjc_spawn_options_new(&r0, e); s[0].pointer = r0; return status; }
static const parameter slots_gjc_spawn_options_new[] = {{"options", OUT_HANDLE, 23}};
static gjc_status call_gjc_spawn_options_set_flags(slot *s, gjc_error **e) { const gjc_status status = gjc_spawn_options_set_flags(s[0].pointer, (uint32_t)s[1].number, e); return status; }
static const parameter slots_gjc_spawn_options_set_flags[] = {{"options", IN_HANDLE, 23}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_spawn_options_set_program(slot *s, gjc_error **e) { const gjc_status status = gjc_spawn_options_set_program(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_spawn_options_set_program[] = {{"options", IN_HANDLE, 23}, {"program", IN_TEXT, 0}};
static gjc_status call_gjc_spawn_options_set_directory(slot *s, gjc_error **e) { const gjc_status status = gjc_spawn_options_set_directory(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_spawn_options_set_directory[] = {{"options", IN_HANDLE, 23}, {"directory", IN_TEXT, 0}};
static gjc_status call_gjc_spawn_options_set_variable(slot *s, gjc_error **e) { const gjc_status status = gjc_spawn_options_set_variable(s[0].pointer, s[1].pointer, s[2].pointer, e); return status; }
static const parameter slots_gjc_spawn_options_set_variable[] = {{"options", IN_HANDLE, 23}, {"name", IN_TEXT, 0}, {"value", IN_TEXT, 0}};
static gjc_status call_gjc_spawn_options_keep_variable(slot *s, gjc_error **e) { const gjc_status status = gjc_spawn_options_keep_variable(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_spawn_options_keep_variable[] = {{"options", IN_HANDLE, 23}, {"name", IN_TEXT, 0}};
static gjc_status call_gjc_spawn_options_set_fd(slot *s, gjc_error **e) { const gjc_status status = gjc_spawn_options_set_fd(s[0].pointer, (int32_t)s[1].number, (int32_t)s[2].number, e); return status; }
static const parameter slots_gjc_spawn_options_set_fd[] = {{"options", IN_HANDLE, 23}, {"child_fd", IN_INT32, 0}, {"fd", IN_INT32, 0}};
static gjc_status call_gjc_spawn_options_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_spawn_options_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_spawn_options_free[] = {{"options", IN_FREED, 23}};
static gjc_status call_gjc_process_spawn(slot *s, gjc_error **e) { gjc_process * r2 = 0; const gjc_status status = gjc_process_spawn(s[0].pointer, s[1].pointer, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_process_spawn[] = {{"arguments", IN_TEXTS, 0}, {"options", IN_SHARED, 23}, {"process", OUT_HANDLE, 20}};
static gjc_status call_gjc_process_release(slot *s, gjc_error **e) { const gjc_status status = gjc_process_release(s[0].pointer, e); return status; }
static const parameter slots_gjc_process_release[] = {{"process", IN_HANDLE, 20}};
static gjc_status call_gjc_process_members(slot *s, gjc_error **e) { gjc_process_table * r1 = 0; const gjc_status status = gjc_process_members(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_process_members[] = {{"process", IN_HANDLE, 20}, {"members", OUT_HANDLE, 22}};
static gjc_status call_gjc_process_exit_status(slot *s, gjc_error **e) { int32_t r1 = 0; int32_t r2 = 0; const gjc_status status = gjc_process_exit_status(s[0].pointer, &r1, &r2, e); s[1].number = (int64_t)r1; s[2].number = (int64_t)r2; return status; }
static const parameter slots_gjc_process_exit_status[] = {{"process", IN_HANDLE, 20}, {"code", OUT_NUMBER, 0}, {"signal_number", OUT_NUMBER, 0}};
static gjc_status call_gjc_process_inspect(slot *s, gjc_error **e) { gjc_process_info * r1 = 0; const gjc_status status = gjc_process_inspect(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_process_inspect[] = {{"process", IN_HANDLE, 20}, {"info", OUT_JSON, 21}};
static gjc_status call_gjc_process_info_argument_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_process_info_argument_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_process_info_argument_count[] = {{"returned", OUT_NUMBER, 0}, {"info", IN_SHARED, 21}};
static gjc_status call_gjc_process_info_argument(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_process_info_argument(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_process_info_argument[] = {{"returned", OUT_LENT_TEXT, 0}, {"info", IN_SHARED, 21}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_process_info_executable(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_process_info_executable(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_process_info_executable[] = {{"returned", OUT_LENT_TEXT, 0}, {"info", IN_SHARED, 21}};
static gjc_status call_gjc_process_info_directory(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_process_info_directory(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_process_info_directory[] = {{"returned", OUT_LENT_TEXT, 0}, {"info", IN_SHARED, 21}};
static gjc_status call_gjc_process_info_user(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_process_info_user(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_process_info_user[] = {{"returned", OUT_NUMBER, 0}, {"info", IN_SHARED, 21}};
static gjc_status call_gjc_process_info_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_process_info_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_process_info_to_json[] = {{"info", IN_SHARED, 21}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_process_info_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_process_info_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_process_info_free[] = {{"info", IN_FREED, 21}};
static gjc_status call_gjc_process_table_read(slot *s, gjc_error **e) { gjc_process_table * r0 = 0; const gjc_status status = gjc_process_table_read(&r0, e); s[0].pointer = r0; return status; }
static const parameter slots_gjc_process_table_read[] = {{"table", OUT_HANDLE, 22}};
static gjc_status call_gjc_process_table_children(slot *s, gjc_error **e) { gjc_process_table * r2 = 0; const gjc_status status = gjc_process_table_children(s[0].pointer, (int64_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_process_table_children[] = {{"table", IN_SHARED, 22}, {"pid", IN_INT64, 0}, {"children", OUT_HANDLE, 22}};
static gjc_status call_gjc_process_table_descendants(slot *s, gjc_error **e) { gjc_process_table * r2 = 0; const gjc_status status = gjc_process_table_descendants(s[0].pointer, (int64_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_process_table_descendants[] = {{"table", IN_SHARED, 22}, {"pid", IN_INT64, 0}, {"descendants", OUT_HANDLE, 22}};
static gjc_status call_gjc_process_ancestors(slot *s, gjc_error **e) { gjc_process_table * r1 = 0; const gjc_status status = gjc_process_ancestors((int64_t)s[0].number, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_process_ancestors[] = {{"pid", IN_INT64, 0}, {"ancestors", OUT_HANDLE, 22}};
static gjc_status call_gjc_process_find_ancestor(slot *s, gjc_error **e) { gjc_process * r2 = 0; const gjc_status status = gjc_process_find_ancestor((int64_t)s[0].number, s[1].pointer, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_process_find_ancestor[] = {{"pid", IN_INT64, 0}, {"program", IN_TEXT, 0}, {"ancestor", OUT_HANDLE, 20}};
static gjc_status call_gjc_process_table_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_process_table_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_process_table_count[] = {{"returned", OUT_NUMBER, 0}, {"table", IN_SHARED, 22}};
static gjc_status call_gjc_process_table_pid(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_process_table_pid(s[1].pointer, (size_t)s[2].number); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_process_table_pid[] = {{"returned", OUT_NUMBER, 0}, {"table", IN_SHARED, 22}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_process_table_parent(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_process_table_parent(s[1].pointer, (size_t)s[2].number); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_process_table_parent[] = {{"returned", OUT_NUMBER, 0}, {"table", IN_SHARED, 22}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_process_table_name(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_process_table_name(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_process_table_name[] = {{"returned", OUT_LENT_TEXT, 0}, {"table", IN_SHARED, 22}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_process_table_identity(slot *s, gjc_error **e) { char * r2 = 0; const gjc_status status = gjc_process_table_identity(s[0].pointer, (size_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_process_table_identity[] = {{"table", IN_SHARED, 22}, {"index", IN_SIZE, 0}, {"identity", OUT_TEXT, 0}};
static gjc_status call_gjc_process_table_reason(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_process_table_reason(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_process_table_reason[] = {{"returned", OUT_LENT_TEXT, 0}, {"table", IN_SHARED, 22}};
static gjc_status call_gjc_process_table_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_process_table_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_process_table_to_json[] = {{"table", IN_SHARED, 22}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_process_table_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_process_table_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_process_table_free[] = {{"table", IN_FREED, 22}};
static gjc_status call_gjc_receipt_open(slot *s, gjc_error **e) { gjc_receipt * r2 = 0; const gjc_status status = gjc_receipt_open(s[0].pointer, s[1].pointer, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_receipt_open[] = {{"ledger", IN_TEXT, 0}, {"name", IN_TEXT, 0}, {"receipt", OUT_HANDLE, 24}};
static gjc_status call_gjc_receipt_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_receipt_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_receipt_set_cancel[] = {{"receipt", IN_HANDLE, 24}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_receipt_begin(slot *s, gjc_error **e) { const gjc_status status = gjc_receipt_begin(s[0].pointer, (int64_t)s[1].number, e); return status; }
static const parameter slots_gjc_receipt_begin[] = {{"receipt", IN_HANDLE, 24}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_receipt_add(slot *s, gjc_error **e) { const gjc_status status = gjc_receipt_add(s[0].pointer, s[1].pointer, s[2].pointer, (uint32_t)s[3].number, e); return status; }
static const parameter slots_gjc_receipt_add[] = {{"receipt", IN_HANDLE, 24}, {"path", IN_TEXT, 0}, {"model", IN_TEXT, 0}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_receipt_set_block(slot *s, gjc_error **e) { const gjc_status status = gjc_receipt_set_block(s[0].pointer, s[1].pointer, s[2].pointer, (size_t)s[3].number, s[4].pointer, (uint32_t)s[5].number, (int64_t)s[6].number, e); return status; }
static const parameter slots_gjc_receipt_set_block[] = {{"receipt", IN_HANDLE, 24}, {"path", IN_TEXT, 0}, {"text", IN_BYTES, 0}, {"length", IN_LENGTH, 0}, {"comment", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_receipt_set_note(slot *s, gjc_error **e) { const gjc_status status = gjc_receipt_set_note(s[0].pointer, s[1].pointer, (size_t)s[2].number, e); return status; }
static const parameter slots_gjc_receipt_set_note[] = {{"receipt", IN_HANDLE, 24}, {"json", IN_BYTES, 0}, {"length", IN_LENGTH, 0}};
static gjc_status call_gjc_receipt_declare(slot *s, gjc_error **e) { const gjc_status status = gjc_receipt_declare(s[0].pointer, e); return status; }
static const parameter slots_gjc_receipt_declare[] = {{"receipt", IN_HANDLE, 24}};
static gjc_status call_gjc_receipt_share_lock(slot *s, gjc_error **e) { const gjc_status status = gjc_receipt_share_lock(s[0].pointer, e); return status; }
static const parameter slots_gjc_receipt_share_lock[] = {{"receipt", IN_HANDLE, 24}};
static gjc_status call_gjc_receipt_commit(slot *s, gjc_error **e) { const gjc_status status = gjc_receipt_commit(s[0].pointer, e); return status; }
static const parameter slots_gjc_receipt_commit[] = {{"receipt", IN_HANDLE, 24}};
static gjc_status call_gjc_receipt_verify(slot *s, gjc_error **e) { gjc_report * r1 = 0; const gjc_status status = gjc_receipt_verify(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_receipt_verify[] = {{"receipt", IN_SHARED, 24}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_receipt_uninstall(slot *s, gjc_error **e) { gjc_report * r3 = 0; const gjc_status status = gjc_receipt_uninstall(s[0].pointer, (uint32_t)s[1].number, (int64_t)s[2].number, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_receipt_uninstall[] = {{"receipt", IN_HANDLE, 24}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_receipt_read_note(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_receipt_read_note(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_receipt_read_note[] = {{"receipt", IN_SHARED, 24}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_receipt_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_receipt_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_receipt_to_json[] = {{"receipt", IN_SHARED, 24}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_receipt_list(slot *s, gjc_error **e) { gjc_report * r1 = 0; const gjc_status status = gjc_receipt_list(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_receipt_list[] = {{"ledger", IN_TEXT, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_receipt_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_receipt_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_receipt_free[] = {{"receipt", IN_FREED, 24}};
static gjc_status call_gjc_registry_options_new(slot *s, gjc_error **e) { gjc_registry_options * r0 = 0; const gjc_status status = gjc_registry_options_new(&r0, e); s[0].pointer = r0; return status; }
static const parameter slots_gjc_registry_options_new[] = {{"options", OUT_HANDLE, 26}};
static gjc_status call_gjc_registry_options_set_project(slot *s, gjc_error **e) { const gjc_status status = gjc_registry_options_set_project(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_registry_options_set_project[] = {{"options", IN_HANDLE, 26}, {"directory", IN_TEXT, 0}};
static gjc_status call_gjc_registry_options_set_agent_directory(slot *s, gjc_error **e) { const gjc_status status = gjc_registry_options_set_agent_directory(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_registry_options_set_agent_directory[] = {{"options", IN_HANDLE, 26}, {"directory", IN_TEXT, 0}};
static gjc_status call_gjc_registry_options_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_registry_options_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_registry_options_set_cancel[] = {{"options", IN_HANDLE, 26}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_registry_options_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_registry_options_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_registry_options_free[] = {{"options", IN_FREED, 26}};
static gjc_status call_gjc_registry_root(slot *s, gjc_error **e) { char * r2 = 0; const gjc_status status = gjc_registry_root(s[0].pointer, (int32_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_registry_root[] = {{"options", IN_SHARED, 26}, {"scope", IN_INT32, 0}, {"root", OUT_BYTES, 0}};
static gjc_status call_gjc_registry_read(slot *s, gjc_error **e) { gjc_registry * r3 = 0; const gjc_status status = gjc_registry_read(s[0].pointer, (int32_t)s[1].number, (int32_t)s[2].number, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_registry_read[] = {{"options", IN_SHARED, 26}, {"scope", IN_INT32, 0}, {"mode", IN_INT32, 0}, {"registry", OUT_HANDLE, 25}};
static gjc_status call_gjc_registry_watch(slot *s, gjc_error **e) { const gjc_status status = gjc_registry_watch(s[0].pointer, (int32_t)s[1].number, s[2].pointer, (int64_t)s[3].number, e); return status; }
static const parameter slots_gjc_registry_watch[] = {{"options", IN_SHARED, 26}, {"scope", IN_INT32, 0}, {"watch", IN_HANDLE, 41}, {"tag", IN_INT64, 0}};
static gjc_status call_gjc_registry_unsaved(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_registry_unsaved(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_registry_unsaved[] = {{"returned", OUT_LENT_TEXT, 0}, {"registry", IN_SHARED, 25}};
static gjc_status call_gjc_registry_deferred(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_report * r0 = gjc_registry_deferred(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_registry_deferred[] = {{"returned", OUT_LENT_JSON, 2}, {"registry", IN_SHARED, 25}};
static gjc_status call_gjc_registry_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_registry_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_registry_count[] = {{"returned", OUT_NUMBER, 0}, {"registry", IN_SHARED, 25}};
static gjc_status call_gjc_registry_name(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_registry_name(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_registry_name[] = {{"returned", OUT_LENT_TEXT, 0}, {"registry", IN_SHARED, 25}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_registry_version(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_registry_version(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_registry_version[] = {{"returned", OUT_LENT_TEXT, 0}, {"registry", IN_SHARED, 25}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_registry_scope(slot *s, gjc_error **e) { (void)s; (void)e; int32_t r0 = gjc_registry_scope(s[1].pointer, (size_t)s[2].number); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_registry_scope[] = {{"returned", OUT_NUMBER, 0}, {"registry", IN_SHARED, 25}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_registry_is_enabled(slot *s, gjc_error **e) { (void)s; (void)e; int32_t r0 = gjc_registry_is_enabled(s[1].pointer, (size_t)s[2].number); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_registry_is_enabled[] = {{"returned", OUT_NUMBER, 0}, {"registry", IN_SHARED, 25}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_registry_directory(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_registry_directory(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_registry_directory[] = {{"returned", OUT_LENT_TEXT, 0}, {"registry", IN_SHARED, 25}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_registry_failure_code(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_registry_failure_code(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_registry_failure_code[] = {{"returned", OUT_LENT_TEXT, 0}, {"registry", IN_SHARED, 25}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_registry_failure_message(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_registry_failure_message(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_registry_failure_message[] = {{"returned", OUT_LENT_TEXT, 0}, {"registry", IN_SHARED, 25}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_registry_fingerprint(slot *s, gjc_error **e) { char * r2 = 0; const gjc_status status = gjc_registry_fingerprint(s[0].pointer, (size_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_registry_fingerprint[] = {{"registry", IN_SHARED, 25}, {"index", IN_SIZE, 0}, {"fingerprint", OUT_TEXT, 0}};
static gjc_status call_gjc_registry_verify(slot *s, gjc_error **e) { gjc_report * r2 = 0; const gjc_status status = gjc_registry_verify(s[0].pointer, (size_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_registry_verify[] = {{"registry", IN_SHARED, 25}, {"index", IN_SIZE, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_registry_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_registry_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_registry_to_json[] = {{"registry", IN_SHARED, 25}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_registry_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_registry_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_registry_free[] = {{"registry", IN_FREED, 25}};
static gjc_status call_gjc_registry_compile(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_registry_compile(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_registry_compile[] = {{"directory", IN_TEXT, 0}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_registry_begin(slot *s, gjc_error **e) { gjc_registry_transaction * r4 = 0; const gjc_status status = gjc_registry_begin(s[0].pointer, (int32_t)s[1].number, (uint32_t)s[2].number, (int64_t)s[3].number, &r4, e); s[4].pointer = r4; return status; }
static const parameter slots_gjc_registry_begin[] = {{"options", IN_SHARED, 26}, {"scope", IN_INT32, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"transaction", OUT_HANDLE, 27}};
static gjc_status call_gjc_registry_open_lock(slot *s, gjc_error **e) { gjc_lock * r2 = 0; const gjc_status status = gjc_registry_open_lock(s[0].pointer, (int32_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_registry_open_lock[] = {{"options", IN_SHARED, 26}, {"scope", IN_INT32, 0}, {"lock", OUT_HANDLE, 11}};
static gjc_status call_gjc_registry_transaction_read(slot *s, gjc_error **e) { gjc_registry * r1 = 0; const gjc_status status = gjc_registry_transaction_read(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_registry_transaction_read[] = {{"transaction", IN_SHARED, 27}, {"registry", OUT_HANDLE, 25}};
static gjc_status call_gjc_registry_transaction_add(slot *s, gjc_error **e) { const gjc_status status = gjc_registry_transaction_add(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_registry_transaction_add[] = {{"transaction", IN_HANDLE, 27}, {"directory", IN_TEXT, 0}};
static gjc_status call_gjc_registry_transaction_replace(slot *s, gjc_error **e) { const gjc_status status = gjc_registry_transaction_replace(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_registry_transaction_replace[] = {{"transaction", IN_HANDLE, 27}, {"directory", IN_TEXT, 0}};
static gjc_status call_gjc_registry_transaction_remove(slot *s, gjc_error **e) { const gjc_status status = gjc_registry_transaction_remove(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_registry_transaction_remove[] = {{"transaction", IN_HANDLE, 27}, {"name", IN_TEXT, 0}};
static gjc_status call_gjc_registry_transaction_enable(slot *s, gjc_error **e) { const gjc_status status = gjc_registry_transaction_enable(s[0].pointer, s[1].pointer, s[2].pointer, e); return status; }
static const parameter slots_gjc_registry_transaction_enable[] = {{"transaction", IN_HANDLE, 27}, {"name", IN_TEXT, 0}, {"surface", IN_TEXT, 0}};
static gjc_status call_gjc_registry_transaction_disable(slot *s, gjc_error **e) { const gjc_status status = gjc_registry_transaction_disable(s[0].pointer, s[1].pointer, s[2].pointer, e); return status; }
static const parameter slots_gjc_registry_transaction_disable[] = {{"transaction", IN_HANDLE, 27}, {"name", IN_TEXT, 0}, {"surface", IN_TEXT, 0}};
static gjc_status call_gjc_registry_transaction_put(slot *s, gjc_error **e) { const gjc_status status = gjc_registry_transaction_put(s[0].pointer, s[1].pointer, (size_t)s[2].number, e); return status; }
static const parameter slots_gjc_registry_transaction_put[] = {{"transaction", IN_HANDLE, 27}, {"json", IN_BYTES, 0}, {"length", IN_LENGTH, 0}};
static gjc_status call_gjc_registry_transaction_commit(slot *s, gjc_error **e) { gjc_report * r1 = 0; const gjc_status status = gjc_registry_transaction_commit(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_registry_transaction_commit[] = {{"transaction", IN_HANDLE, 27}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_registry_transaction_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_registry_transaction_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_registry_transaction_free[] = {{"transaction", IN_FREED, 27}};
static gjc_status call_gjc_rules_get(slot *s, gjc_error **e) { gjc_value * r3 = 0; const gjc_status status = gjc_rules_get(s[0].pointer, s[1].pointer, s[2].pointer, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_rules_get[] = {{"store", IN_SHARED, 35}, {"scope", IN_TEXT, 0}, {"key", IN_TEXT, 0}, {"set", OUT_JSON, 40}};
static gjc_status call_gjc_rules_change(slot *s, gjc_error **e) { gjc_value * r6 = 0; const gjc_status status = gjc_rules_change(s[0].pointer, s[1].pointer, s[2].pointer, (int32_t)s[3].number, s[4].pointer, (int64_t)s[5].number, &r6, e); s[6].pointer = r6; return status; }
static const parameter slots_gjc_rules_change[] = {{"store", IN_HANDLE, 35}, {"scope", IN_TEXT, 0}, {"key", IN_TEXT, 0}, {"change", IN_INT32, 0}, {"text", IN_TEXT, 0}, {"timeout", IN_INT64, 0}, {"set", OUT_JSON, 40}};
static gjc_status call_gjc_rules_drop_tombstones(slot *s, gjc_error **e) { gjc_value * r5 = 0; const gjc_status status = gjc_rules_drop_tombstones(s[0].pointer, s[1].pointer, s[2].pointer, (int64_t)s[3].number, (int64_t)s[4].number, &r5, e); s[5].pointer = r5; return status; }
static const parameter slots_gjc_rules_drop_tombstones[] = {{"store", IN_HANDLE, 35}, {"scope", IN_TEXT, 0}, {"key", IN_TEXT, 0}, {"age", IN_INT64, 0}, {"timeout", IN_INT64, 0}, {"set", OUT_JSON, 40}};
static gjc_status call_gjc_sessions_options_new(slot *s, gjc_error **e) { gjc_sessions_options * r0 = 0; const gjc_status status = gjc_sessions_options_new(&r0, e); s[0].pointer = r0; return status; }
static const parameter slots_gjc_sessions_options_new[] = {{"options", OUT_HANDLE, 29}};
static gjc_status call_gjc_sessions_options_set_agent_directory(slot *s, gjc_error **e) { const gjc_status status = gjc_sessions_options_set_agent_directory(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_sessions_options_set_agent_directory[] = {{"options", IN_HANDLE, 29}, {"directory", IN_TEXT, 0}};
static gjc_status call_gjc_sessions_options_set_flags(slot *s, gjc_error **e) { const gjc_status status = gjc_sessions_options_set_flags(s[0].pointer, (uint32_t)s[1].number, e); return status; }
static const parameter slots_gjc_sessions_options_set_flags[] = {{"options", IN_HANDLE, 29}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_sessions_options_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_sessions_options_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_sessions_options_set_cancel[] = {{"options", IN_HANDLE, 29}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_sessions_options_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_sessions_options_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_sessions_options_free[] = {{"options", IN_FREED, 29}};
static gjc_status call_gjc_sessions_read(slot *s, gjc_error **e) { gjc_sessions * r2 = 0; const gjc_status status = gjc_sessions_read(s[0].pointer, (int64_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_sessions_read[] = {{"options", IN_SHARED, 29}, {"timeout", IN_INT64, 0}, {"sessions", OUT_HANDLE, 28}};
static gjc_status call_gjc_sessions_refresh(slot *s, gjc_error **e) { const gjc_status status = gjc_sessions_refresh(s[0].pointer, (int64_t)s[1].number, e); return status; }
static const parameter slots_gjc_sessions_refresh[] = {{"sessions", IN_HANDLE, 28}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_sessions_watch(slot *s, gjc_error **e) { const gjc_status status = gjc_sessions_watch(s[0].pointer, s[1].pointer, (int64_t)s[2].number, e); return status; }
static const parameter slots_gjc_sessions_watch[] = {{"sessions", IN_SHARED, 28}, {"watch", IN_HANDLE, 41}, {"tag", IN_INT64, 0}};
static gjc_status call_gjc_sessions_damage(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_sessions_damage(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_sessions_damage[] = {{"returned", OUT_LENT_TEXT, 0}, {"sessions", IN_SHARED, 28}};
static gjc_status call_gjc_sessions_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_sessions_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_sessions_count[] = {{"returned", OUT_NUMBER, 0}, {"sessions", IN_SHARED, 28}};
static gjc_status call_gjc_sessions_find(slot *s, gjc_error **e) { size_t r2 = 0; const gjc_status status = gjc_sessions_find(s[0].pointer, s[1].pointer, &r2, e); s[2].number = (int64_t)r2; return status; }
static const parameter slots_gjc_sessions_find[] = {{"sessions", IN_SHARED, 28}, {"session_id", IN_TEXT, 0}, {"index", OUT_NUMBER, 0}};
static gjc_status call_gjc_sessions_id(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_sessions_id(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_sessions_id[] = {{"returned", OUT_LENT_TEXT, 0}, {"sessions", IN_SHARED, 28}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_sessions_pid(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_sessions_pid(s[1].pointer, (size_t)s[2].number); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_sessions_pid[] = {{"returned", OUT_NUMBER, 0}, {"sessions", IN_SHARED, 28}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_sessions_directory(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_sessions_directory(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_sessions_directory[] = {{"returned", OUT_LENT_TEXT, 0}, {"sessions", IN_SHARED, 28}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_sessions_worktree(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_sessions_worktree(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_sessions_worktree[] = {{"returned", OUT_LENT_TEXT, 0}, {"sessions", IN_SHARED, 28}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_sessions_flags(slot *s, gjc_error **e) { (void)s; (void)e; uint32_t r0 = gjc_sessions_flags(s[1].pointer, (size_t)s[2].number); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_sessions_flags[] = {{"returned", OUT_NUMBER, 0}, {"sessions", IN_SHARED, 28}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_sessions_row_to_json(slot *s, gjc_error **e) { char * r2 = 0; const gjc_status status = gjc_sessions_row_to_json(s[0].pointer, (size_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_sessions_row_to_json[] = {{"sessions", IN_SHARED, 28}, {"index", IN_SIZE, 0}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_sessions_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_sessions_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_sessions_to_json[] = {{"sessions", IN_SHARED, 28}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_sessions_occupant(slot *s, gjc_error **e) { const char * r2 = 0; const char * r3 = 0; const gjc_status status = gjc_sessions_occupant(s[0].pointer, s[1].pointer, &r2, &r3, e); s[2].lent = r2; s[3].lent = r3; return status; }
static const parameter slots_gjc_sessions_occupant[] = {{"sessions", IN_SHARED, 28}, {"worktree", IN_TEXT, 0}, {"session_id", OUT_LENT_TEXT, 0}, {"reason", OUT_LENT_TEXT, 0}};
static gjc_status call_gjc_sessions_register(slot *s, gjc_error **e) { const gjc_status status = gjc_sessions_register(s[0].pointer, s[1].pointer, (int64_t)s[2].number, s[3].pointer, s[4].pointer, (uint32_t)s[5].number, (int64_t)s[6].number, e); return status; }
static const parameter slots_gjc_sessions_register[] = {{"sessions", IN_HANDLE, 28}, {"session_id", IN_TEXT, 0}, {"pid", IN_INT64, 0}, {"directory", IN_TEXT, 0}, {"endpoint", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_sessions_report(slot *s, gjc_error **e) { const gjc_status status = gjc_sessions_report(s[0].pointer, s[1].pointer, (int64_t)s[2].number, (uint32_t)s[3].number, (int64_t)s[4].number, e); return status; }
static const parameter slots_gjc_sessions_report[] = {{"sessions", IN_HANDLE, 28}, {"session_id", IN_TEXT, 0}, {"pid", IN_INT64, 0}, {"event", IN_UINT32, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_sessions_release(slot *s, gjc_error **e) { const gjc_status status = gjc_sessions_release(s[0].pointer, s[1].pointer, (int64_t)s[2].number, e); return status; }
static const parameter slots_gjc_sessions_release[] = {{"sessions", IN_HANDLE, 28}, {"session_id", IN_TEXT, 0}, {"timeout", IN_INT64, 0}};
static gjc_status call_gjc_sessions_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_sessions_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_sessions_free[] = {{"sessions", IN_FREED, 28}};
static gjc_status call_gjc_endpoint_read(slot *s, gjc_error **e) { gjc_endpoint * r2 = 0; const gjc_status status = gjc_endpoint_read(s[0].pointer, s[1].pointer, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_endpoint_read[] = {{"sessions", IN_SHARED, 28}, {"session_id", IN_TEXT, 0}, {"endpoint", OUT_HANDLE, 30}};
static gjc_status call_gjc_endpoint_url(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_endpoint_url(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_endpoint_url[] = {{"returned", OUT_LENT_TEXT, 0}, {"endpoint", IN_SHARED, 30}};
static gjc_status call_gjc_endpoint_token(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_endpoint_token(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_endpoint_token[] = {{"returned", OUT_LENT_TEXT, 0}, {"endpoint", IN_SHARED, 30}};
static gjc_status call_gjc_endpoint_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_endpoint_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_endpoint_to_json[] = {{"endpoint", IN_SHARED, 30}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_endpoint_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_endpoint_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_endpoint_free[] = {{"endpoint", IN_FREED, 30}};
static gjc_status call_gjc_endpoint_remove(slot *s, gjc_error **e) { gjc_report * r2 = 0; const gjc_status status = gjc_endpoint_remove(s[0].pointer, s[1].pointer, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_endpoint_remove[] = {{"sessions", IN_SHARED, 28}, {"session_id", IN_TEXT, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_catalog_options_new(slot *s, gjc_error **e) { gjc_catalog_options * r0 = 0; const gjc_status status = gjc_catalog_options_new(&r0, e); s[0].pointer = r0; return status; }
static const parameter slots_gjc_catalog_options_new[] = {{"options", OUT_HANDLE, 31}};
static gjc_status call_gjc_catalog_options_set_directory(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_set_directory(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_catalog_options_set_directory[] = {{"options", IN_HANDLE, 31}, {"path", IN_TEXT, 0}};
static gjc_status call_gjc_catalog_options_set_home(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_set_home(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_catalog_options_set_home[] = {{"options", IN_HANDLE, 31}, {"path", IN_TEXT, 0}};
static gjc_status call_gjc_catalog_options_set_agent_directory(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_set_agent_directory(s[0].pointer, s[1].pointer, e); return status; }
static const parameter slots_gjc_catalog_options_set_agent_directory[] = {{"options", IN_HANDLE, 31}, {"path", IN_TEXT, 0}};
static gjc_status call_gjc_catalog_options_set_profile(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_set_profile(s[0].pointer, (int32_t)s[1].number, e); return status; }
static const parameter slots_gjc_catalog_options_set_profile[] = {{"options", IN_HANDLE, 31}, {"profile", IN_INT32, 0}};
static gjc_status call_gjc_catalog_options_set_layouts(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_set_layouts(s[0].pointer, (uint32_t)s[1].number, e); return status; }
static const parameter slots_gjc_catalog_options_set_layouts[] = {{"options", IN_HANDLE, 31}, {"layouts", IN_UINT32, 0}};
static gjc_status call_gjc_catalog_options_set_source(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_set_source(s[0].pointer, (int32_t)s[1].number, e); return status; }
static const parameter slots_gjc_catalog_options_set_source[] = {{"options", IN_HANDLE, 31}, {"source", IN_INT32, 0}};
static gjc_status call_gjc_catalog_options_set_policy(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_set_policy(s[0].pointer, (uint32_t)s[1].number, e); return status; }
static const parameter slots_gjc_catalog_options_set_policy[] = {{"options", IN_HANDLE, 31}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_catalog_options_add_rule(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_add_rule(s[0].pointer, (int32_t)s[1].number, s[2].pointer, e); return status; }
static const parameter slots_gjc_catalog_options_add_rule[] = {{"options", IN_HANDLE, 31}, {"kind", IN_INT32, 0}, {"text", IN_TEXT, 0}};
static gjc_status call_gjc_catalog_options_add_root(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_add_root(s[0].pointer, s[1].pointer, (int32_t)s[2].number, (int32_t)s[3].number, e); return status; }
static const parameter slots_gjc_catalog_options_add_root[] = {{"options", IN_HANDLE, 31}, {"path", IN_TEXT, 0}, {"source", IN_INT32, 0}, {"depth", IN_INT32, 0}};
static gjc_status call_gjc_catalog_options_add_bundled(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_add_bundled(s[0].pointer, s[1].pointer, s[2].pointer, s[3].pointer, e); return status; }
static const parameter slots_gjc_catalog_options_add_bundled[] = {{"options", IN_HANDLE, 31}, {"name", IN_TEXT, 0}, {"description", IN_TEXT, 0}, {"body", IN_TEXT, 0}};
static gjc_status call_gjc_catalog_options_set_threads(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_options_set_threads(s[0].pointer, (int32_t)s[1].number, e); return status; }
static const parameter slots_gjc_catalog_options_set_threads[] = {{"options", IN_HANDLE, 31}, {"count", IN_INT32, 0}};
static gjc_status call_gjc_catalog_options_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_catalog_options_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_catalog_options_set_cancel[] = {{"options", IN_HANDLE, 31}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_catalog_options_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_catalog_options_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_catalog_options_free[] = {{"options", IN_FREED, 31}};
static gjc_status call_gjc_catalog_scan(slot *s, gjc_error **e) { gjc_catalog * r1 = 0; const gjc_status status = gjc_catalog_scan(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_catalog_scan[] = {{"options", IN_SHARED, 31}, {"catalog", OUT_HANDLE, 32}};
static gjc_status call_gjc_catalog_refresh(slot *s, gjc_error **e) { gjc_catalog * r2 = 0; const gjc_status status = gjc_catalog_refresh(s[0].pointer, s[1].pointer, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_catalog_refresh[] = {{"catalog", IN_SHARED, 32}, {"cancel", IN_SHARED, 1}, {"fresh", OUT_HANDLE, 32}};
static gjc_status call_gjc_catalog_watch(slot *s, gjc_error **e) { const gjc_status status = gjc_catalog_watch(s[0].pointer, s[1].pointer, (int64_t)s[2].number, e); return status; }
static const parameter slots_gjc_catalog_watch[] = {{"catalog", IN_SHARED, 32}, {"watch", IN_HANDLE, 41}, {"tag", IN_INT64, 0}};
static gjc_status call_gjc_catalog_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_catalog_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_catalog_count[] = {{"returned", OUT_NUMBER, 0}, {"catalog", IN_SHARED, 32}};
static gjc_status call_gjc_catalog_skill(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_skill * r0 = gjc_catalog_skill(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_catalog_skill[] = {{"returned", OUT_LENT_HANDLE, 34}, {"catalog", IN_SHARED, 32}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_catalog_find(slot *s, gjc_error **e) { const gjc_skill * r2 = 0; const gjc_status status = gjc_catalog_find(s[0].pointer, s[1].pointer, &r2, e); s[2].lent = r2; return status; }
static const parameter slots_gjc_catalog_find[] = {{"catalog", IN_SHARED, 32}, {"name", IN_TEXT, 0}, {"skill", OUT_LENT_HANDLE, 34}};
static gjc_status call_gjc_catalog_diagnostics(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_report * r0 = gjc_catalog_diagnostics(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_catalog_diagnostics[] = {{"returned", OUT_LENT_HANDLE, 2}, {"catalog", IN_SHARED, 32}};
static gjc_status call_gjc_catalog_roots(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_report * r0 = gjc_catalog_roots(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_catalog_roots[] = {{"returned", OUT_LENT_HANDLE, 2}, {"catalog", IN_SHARED, 32}};
static gjc_status call_gjc_catalog_page(slot *s, gjc_error **e) { gjc_page * r4 = 0; const gjc_status status = gjc_catalog_page(s[0].pointer, s[1].pointer, (int64_t)s[2].number, (int64_t)s[3].number, &r4, e); s[4].pointer = r4; return status; }
static const parameter slots_gjc_catalog_page[] = {{"catalog", IN_SHARED, 32}, {"query", IN_TEXT, 0}, {"offset", IN_INT64, 0}, {"limit", IN_INT64, 0}, {"page", OUT_HANDLE, 33}};
static gjc_status call_gjc_catalog_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_catalog_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_catalog_free[] = {{"catalog", IN_FREED, 32}};
static gjc_status call_gjc_page_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_page_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_page_count[] = {{"returned", OUT_NUMBER, 0}, {"page", IN_SHARED, 33}};
static gjc_status call_gjc_page_skill(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_skill * r0 = gjc_page_skill(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_page_skill[] = {{"returned", OUT_LENT_HANDLE, 34}, {"page", IN_SHARED, 33}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_page_matching(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_page_matching(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_page_matching[] = {{"returned", OUT_NUMBER, 0}, {"page", IN_SHARED, 33}};
static gjc_status call_gjc_page_next_offset(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_page_next_offset(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_page_next_offset[] = {{"returned", OUT_NUMBER, 0}, {"page", IN_SHARED, 33}};
static gjc_status call_gjc_page_message_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_page_message_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_page_message_count[] = {{"returned", OUT_NUMBER, 0}, {"page", IN_SHARED, 33}};
static gjc_status call_gjc_page_message(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_page_message(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_page_message[] = {{"returned", OUT_LENT_TEXT, 0}, {"page", IN_SHARED, 33}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_page_notice(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_page_notice(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_page_notice[] = {{"returned", OUT_LENT_TEXT, 0}, {"page", IN_SHARED, 33}};
static gjc_status call_gjc_page_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_page_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_page_to_json[] = {{"page", IN_SHARED, 33}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_page_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_page_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_page_free[] = {{"page", IN_FREED, 33}};
static gjc_status call_gjc_skill_name(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_skill_name(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_skill_name[] = {{"returned", OUT_LENT_TEXT, 0}, {"skill", IN_SHARED, 34}};
static gjc_status call_gjc_skill_description(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_skill_description(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_skill_description[] = {{"returned", OUT_LENT_TEXT, 0}, {"skill", IN_SHARED, 34}};
static gjc_status call_gjc_skill_source(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_skill_source(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_skill_source[] = {{"returned", OUT_LENT_TEXT, 0}, {"skill", IN_SHARED, 34}};
static gjc_status call_gjc_skill_path(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_skill_path(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_skill_path[] = {{"returned", OUT_LENT_TEXT, 0}, {"skill", IN_SHARED, 34}};
static gjc_status call_gjc_skill_directory(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_skill_directory(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_skill_directory[] = {{"returned", OUT_LENT_TEXT, 0}, {"skill", IN_SHARED, 34}};
static gjc_status call_gjc_skill_condition_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_skill_condition_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_skill_condition_count[] = {{"returned", OUT_NUMBER, 0}, {"skill", IN_SHARED, 34}};
static gjc_status call_gjc_skill_condition(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_skill_condition(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_skill_condition[] = {{"returned", OUT_LENT_TEXT, 0}, {"skill", IN_SHARED, 34}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_skill_is_hidden(slot *s, gjc_error **e) { (void)s; (void)e; int32_t r0 = gjc_skill_is_hidden(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_skill_is_hidden[] = {{"returned", OUT_NUMBER, 0}, {"skill", IN_SHARED, 34}};
static gjc_status call_gjc_skill_frontmatter(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_skill_frontmatter(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_skill_frontmatter[] = {{"skill", IN_SHARED, 34}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_skill_read_body(slot *s, gjc_error **e) { char * r1 = 0; size_t r2 = 0; const gjc_status status = gjc_skill_read_body(s[0].pointer, &r1, &r2, e); s[1].pointer = r1; s[2].number = (int64_t)r2; return status; }
static const parameter slots_gjc_skill_read_body[] = {{"skill", IN_SHARED, 34}, {"body", OUT_BYTES, 0}, {"size", OUT_LENGTH, 0}};
static gjc_status call_gjc_skill_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_skill_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_skill_to_json[] = {{"skill", IN_SHARED, 34}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_skills_validate(slot *s, gjc_error **e) { gjc_value * r2 = 0; const gjc_status status = gjc_skills_validate(s[0].pointer, (uint32_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_skills_validate[] = {{"path", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"result", OUT_JSON, 40}};
static gjc_status call_gjc_store_open(slot *s, gjc_error **e) { gjc_store * r1 = 0; const gjc_status status = gjc_store_open(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_store_open[] = {{"directory", IN_TEXT, 0}, {"store", OUT_HANDLE, 35}};
static gjc_status call_gjc_store_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_store_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_store_set_cancel[] = {{"store", IN_HANDLE, 35}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_store_restrict(slot *s, gjc_error **e) { const gjc_status status = gjc_store_restrict(s[0].pointer, s[1].pointer, (int32_t)s[2].number, e); return status; }
static const parameter slots_gjc_store_restrict[] = {{"store", IN_HANDLE, 35}, {"field", IN_TEXT, 0}, {"rule", IN_INT32, 0}};
static gjc_status call_gjc_store_get(slot *s, gjc_error **e) { gjc_record * r3 = 0; const gjc_status status = gjc_store_get(s[0].pointer, s[1].pointer, s[2].pointer, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_store_get[] = {{"store", IN_SHARED, 35}, {"scope", IN_TEXT, 0}, {"key", IN_TEXT, 0}, {"record", OUT_HANDLE, 39}};
static gjc_status call_gjc_store_put(slot *s, gjc_error **e) { gjc_record * r8 = 0; const gjc_status status = gjc_store_put(s[0].pointer, s[1].pointer, s[2].pointer, s[3].pointer, (size_t)s[4].number, (int64_t)s[5].number, (uint32_t)s[6].number, (int64_t)s[7].number, &r8, e); s[8].pointer = r8; return status; }
static const parameter slots_gjc_store_put[] = {{"store", IN_HANDLE, 35}, {"scope", IN_TEXT, 0}, {"key", IN_TEXT, 0}, {"value", IN_BYTES, 0}, {"size", IN_LENGTH, 0}, {"expected", IN_INT64, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"record", OUT_HANDLE, 39}};
static gjc_status call_gjc_store_erase(slot *s, gjc_error **e) { size_t r6 = 0; const gjc_status status = gjc_store_erase(s[0].pointer, s[1].pointer, s[2].pointer, (int64_t)s[3].number, (uint32_t)s[4].number, (int64_t)s[5].number, &r6, e); s[6].number = (int64_t)r6; return status; }
static const parameter slots_gjc_store_erase[] = {{"store", IN_HANDLE, 35}, {"scope", IN_TEXT, 0}, {"key", IN_TEXT, 0}, {"expected", IN_INT64, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"count", OUT_NUMBER, 0}};
static gjc_status call_gjc_store_commit(slot *s, gjc_error **e) { gjc_value * r6 = 0; const gjc_status status = gjc_store_commit(s[0].pointer, s[1].pointer, s[2].pointer, (size_t)s[3].number, (uint32_t)s[4].number, (int64_t)s[5].number, &r6, e); s[6].pointer = r6; return status; }
static const parameter slots_gjc_store_commit[] = {{"store", IN_HANDLE, 35}, {"scope", IN_TEXT, 0}, {"changes", IN_BYTES, 0}, {"size", IN_LENGTH, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"result", OUT_JSON, 40}};
static gjc_status call_gjc_store_erase_scope(slot *s, gjc_error **e) { size_t r4 = 0; const gjc_status status = gjc_store_erase_scope(s[0].pointer, s[1].pointer, (uint32_t)s[2].number, (int64_t)s[3].number, &r4, e); s[4].number = (int64_t)r4; return status; }
static const parameter slots_gjc_store_erase_scope[] = {{"store", IN_HANDLE, 35}, {"scope", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"count", OUT_NUMBER, 0}};
static gjc_status call_gjc_store_move_scope(slot *s, gjc_error **e) { size_t r5 = 0; const gjc_status status = gjc_store_move_scope(s[0].pointer, s[1].pointer, s[2].pointer, (uint32_t)s[3].number, (int64_t)s[4].number, &r5, e); s[5].number = (int64_t)r5; return status; }
static const parameter slots_gjc_store_move_scope[] = {{"store", IN_HANDLE, 35}, {"from", IN_TEXT, 0}, {"to", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"count", OUT_NUMBER, 0}};
static gjc_status call_gjc_store_repair(slot *s, gjc_error **e) { gjc_report * r5 = 0; const gjc_status status = gjc_store_repair(s[0].pointer, s[1].pointer, s[2].pointer, (uint32_t)s[3].number, (int64_t)s[4].number, &r5, e); s[5].pointer = r5; return status; }
static const parameter slots_gjc_store_repair[] = {{"store", IN_HANDLE, 35}, {"scope", IN_TEXT, 0}, {"key", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"timeout", IN_INT64, 0}, {"report", OUT_JSON, 2}};
static gjc_status call_gjc_store_watch(slot *s, gjc_error **e) { const gjc_status status = gjc_store_watch(s[0].pointer, s[1].pointer, s[2].pointer, s[3].pointer, (int64_t)s[4].number, e); return status; }
static const parameter slots_gjc_store_watch[] = {{"store", IN_SHARED, 35}, {"scope", IN_TEXT, 0}, {"key", IN_TEXT, 0}, {"watch", IN_HANDLE, 41}, {"tag", IN_INT64, 0}};
static gjc_status call_gjc_store_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_store_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_store_free[] = {{"store", IN_FREED, 35}};
static gjc_status call_gjc_store_begin(slot *s, gjc_error **e) { gjc_store_transaction * r4 = 0; const gjc_status status = gjc_store_begin(s[0].pointer, s[1].pointer, s[2].pointer, (int64_t)s[3].number, &r4, e); s[4].pointer = r4; return status; }
static const parameter slots_gjc_store_begin[] = {{"store", IN_HANDLE, 35}, {"scope", IN_TEXT, 0}, {"key", IN_TEXT, 0}, {"timeout", IN_INT64, 0}, {"transaction", OUT_HANDLE, 36}};
static gjc_status call_gjc_store_begin_all(slot *s, gjc_error **e) { gjc_store_transaction * r5 = 0; const gjc_status status = gjc_store_begin_all(s[0].pointer, s[1].pointer, s[2].pointer, (size_t)s[3].number, (int64_t)s[4].number, &r5, e); s[5].pointer = r5; return status; }
static const parameter slots_gjc_store_begin_all[] = {{"store", IN_HANDLE, 35}, {"scopes", IN_TEXTS, 0}, {"keys", IN_TEXTS, 0}, {"count", IN_LENGTH, 0}, {"timeout", IN_INT64, 0}, {"transaction", OUT_HANDLE, 36}};
static gjc_status call_gjc_store_transaction_select(slot *s, gjc_error **e) { const gjc_status status = gjc_store_transaction_select(s[0].pointer, (size_t)s[1].number, e); return status; }
static const parameter slots_gjc_store_transaction_select[] = {{"transaction", IN_HANDLE, 36}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_store_transaction_record(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_record * r0 = gjc_store_transaction_record(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_store_transaction_record[] = {{"returned", OUT_LENT_HANDLE, 39}, {"transaction", IN_SHARED, 36}};
static gjc_status call_gjc_store_transaction_put(slot *s, gjc_error **e) { const gjc_status status = gjc_store_transaction_put(s[0].pointer, s[1].pointer, (size_t)s[2].number, e); return status; }
static const parameter slots_gjc_store_transaction_put[] = {{"transaction", IN_HANDLE, 36}, {"value", IN_BYTES, 0}, {"size", IN_LENGTH, 0}};
static gjc_status call_gjc_store_transaction_erase(slot *s, gjc_error **e) { const gjc_status status = gjc_store_transaction_erase(s[0].pointer, e); return status; }
static const parameter slots_gjc_store_transaction_erase[] = {{"transaction", IN_HANDLE, 36}};
static gjc_status call_gjc_store_transaction_commit(slot *s, gjc_error **e) { const gjc_status status = gjc_store_transaction_commit(s[0].pointer, (uint32_t)s[1].number, e); return status; }
static const parameter slots_gjc_store_transaction_commit[] = {{"transaction", IN_HANDLE, 36}, {"flags", IN_UINT32, 0}};
static gjc_status call_gjc_store_transaction_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_store_transaction_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_store_transaction_free[] = {{"transaction", IN_FREED, 36}};
static gjc_status call_gjc_store_list(slot *s, gjc_error **e) { gjc_store_listing * r2 = 0; const gjc_status status = gjc_store_list(s[0].pointer, s[1].pointer, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_store_list[] = {{"store", IN_SHARED, 35}, {"scope", IN_TEXT, 0}, {"listing", OUT_HANDLE, 37}};
static gjc_status call_gjc_store_list_after(slot *s, gjc_error **e) { gjc_store_listing * r4 = 0; const gjc_status status = gjc_store_list_after(s[0].pointer, s[1].pointer, s[2].pointer, (uint32_t)s[3].number, &r4, e); s[4].pointer = r4; return status; }
static const parameter slots_gjc_store_list_after[] = {{"store", IN_SHARED, 35}, {"scope", IN_TEXT, 0}, {"after_key", IN_TEXT, 0}, {"flags", IN_UINT32, 0}, {"listing", OUT_HANDLE, 37}};
static gjc_status call_gjc_store_scopes(slot *s, gjc_error **e) { gjc_value * r1 = 0; const gjc_status status = gjc_store_scopes(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_store_scopes[] = {{"store", IN_SHARED, 35}, {"scopes", OUT_JSON, 40}};
static gjc_status call_gjc_store_listing_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_store_listing_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_store_listing_count[] = {{"returned", OUT_NUMBER, 0}, {"listing", IN_SHARED, 37}};
static gjc_status call_gjc_store_listing_page(slot *s, gjc_error **e) { gjc_store_page * r3 = 0; const gjc_status status = gjc_store_listing_page(s[0].pointer, (int64_t)s[1].number, (int64_t)s[2].number, &r3, e); s[3].pointer = r3; return status; }
static const parameter slots_gjc_store_listing_page[] = {{"listing", IN_SHARED, 37}, {"offset", IN_INT64, 0}, {"limit", IN_INT64, 0}, {"page", OUT_JSON, 38}};
static gjc_status call_gjc_store_listing_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_store_listing_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_store_listing_free[] = {{"listing", IN_FREED, 37}};
static gjc_status call_gjc_store_page_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_store_page_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_store_page_count[] = {{"returned", OUT_NUMBER, 0}, {"page", IN_SHARED, 38}};
static gjc_status call_gjc_store_page_record(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_record * r0 = gjc_store_page_record(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_store_page_record[] = {{"returned", OUT_LENT_HANDLE, 39}, {"page", IN_SHARED, 38}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_store_page_damaged(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_value * r0 = gjc_store_page_damaged(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_store_page_damaged[] = {{"returned", OUT_LENT_JSON, 40}, {"page", IN_SHARED, 38}};
static gjc_status call_gjc_store_page_next_offset(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_store_page_next_offset(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_store_page_next_offset[] = {{"returned", OUT_NUMBER, 0}, {"page", IN_SHARED, 38}};
static gjc_status call_gjc_store_page_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_store_page_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_store_page_to_json[] = {{"page", IN_SHARED, 38}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_store_page_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_store_page_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_store_page_free[] = {{"page", IN_FREED, 38}};
static gjc_status call_gjc_record_key(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_record_key(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_record_key[] = {{"returned", OUT_LENT_TEXT, 0}, {"record", IN_SHARED, 39}};
static gjc_status call_gjc_record_value(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_record_value(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_record_value[] = {{"returned", OUT_LENT_TEXT, 0}, {"record", IN_SHARED, 39}};
static gjc_status call_gjc_record_revision(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_record_revision(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_record_revision[] = {{"returned", OUT_NUMBER, 0}, {"record", IN_SHARED, 39}};
static gjc_status call_gjc_record_lineage(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_record_lineage(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_record_lineage[] = {{"returned", OUT_NUMBER, 0}, {"record", IN_SHARED, 39}};
static gjc_status call_gjc_record_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_record_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_record_to_json[] = {{"record", IN_SHARED, 39}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_record_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_record_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_record_free[] = {{"record", IN_FREED, 39}};
static gjc_status call_gjc_value_parse(slot *s, gjc_error **e) { gjc_value * r2 = 0; const gjc_status status = gjc_value_parse(s[0].pointer, (size_t)s[1].number, &r2, e); s[2].pointer = r2; return status; }
static const parameter slots_gjc_value_parse[] = {{"json", IN_BYTES, 0}, {"length", IN_LENGTH, 0}, {"value", OUT_HANDLE, 40}};
static gjc_status call_gjc_error_value(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_value * r0 = gjc_error_value(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_error_value[] = {{"returned", OUT_LENT_JSON, 40}, {"error", IN_SHARED, 0}};
static gjc_status call_gjc_value_type(slot *s, gjc_error **e) { (void)s; (void)e; int32_t r0 = gjc_value_type(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_value_type[] = {{"returned", OUT_NUMBER, 0}, {"value", IN_SHARED, 40}};
static gjc_status call_gjc_value_count(slot *s, gjc_error **e) { (void)s; (void)e; size_t r0 = gjc_value_count(s[1].pointer); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_value_count[] = {{"returned", OUT_NUMBER, 0}, {"value", IN_SHARED, 40}};
static gjc_status call_gjc_value_member(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_value * r0 = gjc_value_member(s[1].pointer, s[2].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_value_member[] = {{"returned", OUT_LENT_JSON, 40}, {"value", IN_SHARED, 40}, {"name", IN_TEXT, 0}};
static gjc_status call_gjc_value_item(slot *s, gjc_error **e) { (void)s; (void)e; const gjc_value * r0 = gjc_value_item(s[1].pointer, (size_t)s[2].number); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_value_item[] = {{"returned", OUT_LENT_JSON, 40}, {"value", IN_SHARED, 40}, {"index", IN_SIZE, 0}};
static gjc_status call_gjc_value_text(slot *s, gjc_error **e) { (void)s; (void)e; const char * r0 = gjc_value_text(s[1].pointer); s[0].lent = r0; return GJC_OK; }
static const parameter slots_gjc_value_text[] = {{"returned", OUT_LENT_TEXT, 0}, {"value", IN_SHARED, 40}};
static gjc_status call_gjc_value_integer(slot *s, gjc_error **e) { (void)s; (void)e; int64_t r0 = gjc_value_integer(s[1].pointer, (int64_t)s[2].number); s[0].number = (int64_t)r0; return GJC_OK; }
static const parameter slots_gjc_value_integer[] = {{"returned", OUT_NUMBER, 0}, {"value", IN_SHARED, 40}, {"fallback", IN_INT64, 0}};
static gjc_status call_gjc_value_to_path(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_value_to_path(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_value_to_path[] = {{"value", IN_SHARED, 40}, {"path", OUT_BYTES, 0}};
static gjc_status call_gjc_value_to_json(slot *s, gjc_error **e) { char * r1 = 0; const gjc_status status = gjc_value_to_json(s[0].pointer, &r1, e); s[1].pointer = r1; return status; }
static const parameter slots_gjc_value_to_json[] = {{"value", IN_SHARED, 40}, {"json", OUT_TEXT, 0}};
static gjc_status call_gjc_value_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_value_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_value_free[] = {{"value", IN_FREED, 40}};
static gjc_status call_gjc_watch_new(slot *s, gjc_error **e) { gjc_watch * r0 = 0; const gjc_status status = gjc_watch_new(&r0, e); s[0].pointer = r0; return status; }
static const parameter slots_gjc_watch_new[] = {{"watch", OUT_HANDLE, 41}};
static gjc_status call_gjc_watch_set_cancel(slot *s, gjc_error **e) { (void)s; (void)e; gjc_watch_set_cancel(s[0].pointer, s[1].pointer); return GJC_OK; }
static const parameter slots_gjc_watch_set_cancel[] = {{"watch", IN_HANDLE, 41}, {"cancel", IN_SHARED, 1}};
static gjc_status call_gjc_watch_remove(slot *s, gjc_error **e) { (void)s; (void)e; gjc_watch_remove(s[0].pointer, (int64_t)s[1].number); return GJC_OK; }
static const parameter slots_gjc_watch_remove[] = {{"watch", IN_HANDLE, 41}, {"tag", IN_INT64, 0}};
static gjc_status call_gjc_watch_fd(slot *s, gjc_error **e) { int64_t r1 = 0; const gjc_status status = gjc_watch_fd(s[0].pointer, &r1, e); s[1].number = (int64_t)r1; return status; }
static const parameter slots_gjc_watch_fd[] = {{"watch", IN_HANDLE, 41}, {"handle", OUT_NUMBER, 0}};
static gjc_status call_gjc_watch_next(slot *s, gjc_error **e) { int64_t r2 = 0; const gjc_status status = gjc_watch_next(s[0].pointer, (int64_t)s[1].number, &r2, e); s[2].number = (int64_t)r2; return status; }
static const parameter slots_gjc_watch_next[] = {{"watch", IN_HANDLE, 41}, {"timeout", IN_INT64, 0}, {"tag", OUT_NUMBER, 0}};
static gjc_status call_gjc_watch_free(slot *s, gjc_error **e) { (void)s; (void)e; gjc_watch_free(s[0].pointer); return GJC_OK; }
static const parameter slots_gjc_watch_free[] = {{"watch", IN_FREED, 41}};
const function functions[] = {
    {call_gjc_version, 1, slots_gjc_version},
    {call_gjc_status_name, 2, slots_gjc_status_name},
    {call_gjc_error_status, 2, slots_gjc_error_status},
    {call_gjc_error_message, 2, slots_gjc_error_message},
    {call_gjc_error_path, 2, slots_gjc_error_path},
    {call_gjc_error_errno, 2, slots_gjc_error_errno},
    {call_gjc_error_code, 2, slots_gjc_error_code},
    {call_gjc_error_details, 2, slots_gjc_error_details},
    {call_gjc_error_to_json, 2, slots_gjc_error_to_json},
    {call_gjc_error_free, 1, slots_gjc_error_free},
    {call_gjc_cancel_new, 1, slots_gjc_cancel_new},
    {call_gjc_cancel_trigger, 1, slots_gjc_cancel_trigger},
    {call_gjc_cancel_free, 1, slots_gjc_cancel_free},
    {call_gjc_report_count, 2, slots_gjc_report_count},
    {call_gjc_report_outcome, 3, slots_gjc_report_outcome},
    {call_gjc_report_path, 3, slots_gjc_report_path},
    {call_gjc_report_reason, 3, slots_gjc_report_reason},
    {call_gjc_report_to_json, 2, slots_gjc_report_to_json},
    {call_gjc_report_free, 1, slots_gjc_report_free},
    {call_gjc_batch_begin, 5, slots_gjc_batch_begin},
    {call_gjc_batch_begin_file, 4, slots_gjc_batch_begin_file},
    {call_gjc_batch_put, 7, slots_gjc_batch_put},
    {call_gjc_batch_append, 3, slots_gjc_batch_append},
    {call_gjc_batch_remove, 4, slots_gjc_batch_remove},
    {call_gjc_batch_commit, 1, slots_gjc_batch_commit},
    {call_gjc_batch_free, 1, slots_gjc_batch_free},
    {call_gjc_file_replace_from, 3, slots_gjc_file_replace_from},
    {call_gjc_claims_open, 2, slots_gjc_claims_open},
    {call_gjc_claims_set_cancel, 2, slots_gjc_claims_set_cancel},
    {call_gjc_claims_take, 8, slots_gjc_claims_take},
    {call_gjc_claims_transfer, 7, slots_gjc_claims_transfer},
    {call_gjc_claims_watch, 4, slots_gjc_claims_watch},
    {call_gjc_claims_get, 3, slots_gjc_claims_get},
    {call_gjc_claims_check, 4, slots_gjc_claims_check},
    {call_gjc_claims_confirm, 4, slots_gjc_claims_confirm},
    {call_gjc_claims_update, 6, slots_gjc_claims_update},
    {call_gjc_claims_heartbeat, 4, slots_gjc_claims_heartbeat},
    {call_gjc_claims_release, 6, slots_gjc_claims_release},
    {call_gjc_claims_list, 4, slots_gjc_claims_list},
    {call_gjc_claims_find_inherited, 4, slots_gjc_claims_find_inherited},
    {call_gjc_claims_sweep, 4, slots_gjc_claims_sweep},
    {call_gjc_claims_repair, 4, slots_gjc_claims_repair},
    {call_gjc_claims_free, 1, slots_gjc_claims_free},
    {call_gjc_claim_name, 2, slots_gjc_claim_name},
    {call_gjc_claim_generation, 2, slots_gjc_claim_generation},
    {call_gjc_claim_flags, 2, slots_gjc_claim_flags},
    {call_gjc_claim_owner, 2, slots_gjc_claim_owner},
    {call_gjc_claim_pid, 2, slots_gjc_claim_pid},
    {call_gjc_claim_verdict, 3, slots_gjc_claim_verdict},
    {call_gjc_claim_payload, 2, slots_gjc_claim_payload},
    {call_gjc_claim_heartbeat_ms, 2, slots_gjc_claim_heartbeat_ms},
    {call_gjc_claim_release_reason, 2, slots_gjc_claim_release_reason},
    {call_gjc_claim_outcome, 2, slots_gjc_claim_outcome},
    {call_gjc_claim_previous, 2, slots_gjc_claim_previous},
    {call_gjc_claim_token, 2, slots_gjc_claim_token},
    {call_gjc_claim_parse_token, 3, slots_gjc_claim_parse_token},
    {call_gjc_claim_same_owner, 2, slots_gjc_claim_same_owner},
    {call_gjc_claim_to_json, 2, slots_gjc_claim_to_json},
    {call_gjc_claim_free, 1, slots_gjc_claim_free},
    {call_gjc_claim_list_count, 2, slots_gjc_claim_list_count},
    {call_gjc_claim_list_claim, 3, slots_gjc_claim_list_claim},
    {call_gjc_claim_list_to_json, 2, slots_gjc_claim_list_to_json},
    {call_gjc_claim_list_free, 1, slots_gjc_claim_list_free},
    {call_gjc_file_identify, 3, slots_gjc_file_identify},
    {call_gjc_file_identity_compare, 3, slots_gjc_file_identity_compare},
    {call_gjc_file_identity_sha256, 2, slots_gjc_file_identity_sha256},
    {call_gjc_file_identity_size, 2, slots_gjc_file_identity_size},
    {call_gjc_file_identity_to_json, 2, slots_gjc_file_identity_to_json},
    {call_gjc_file_identity_from_json, 3, slots_gjc_file_identity_from_json},
    {call_gjc_file_identity_free, 1, slots_gjc_file_identity_free},
    {call_gjc_file_verify, 2, slots_gjc_file_verify},
    {call_gjc_file_unlink, 3, slots_gjc_file_unlink},
    {call_gjc_file_detach, 4, slots_gjc_file_detach},
    {call_gjc_file_restore, 4, slots_gjc_file_restore},
    {call_gjc_file_publish, 5, slots_gjc_file_publish},
    {call_gjc_file_publish_from, 3, slots_gjc_file_publish_from},
    {call_gjc_file_replace, 5, slots_gjc_file_replace},
    {call_gjc_file_sweep, 3, slots_gjc_file_sweep},
    {call_gjc_root_open, 2, slots_gjc_root_open},
    {call_gjc_root_read, 7, slots_gjc_root_read},
    {call_gjc_root_read_briefly, 6, slots_gjc_root_read_briefly},
    {call_gjc_root_free, 1, slots_gjc_root_free},
    {call_gjc_tree_snapshot, 3, slots_gjc_tree_snapshot},
    {call_gjc_tree_to_json, 2, slots_gjc_tree_to_json},
    {call_gjc_tree_from_json, 3, slots_gjc_tree_from_json},
    {call_gjc_tree_compare, 4, slots_gjc_tree_compare},
    {call_gjc_tree_remove, 4, slots_gjc_tree_remove},
    {call_gjc_tree_free, 1, slots_gjc_tree_free},
    {call_gjc_image_self, 1, slots_gjc_image_self},
    {call_gjc_image_identify, 2, slots_gjc_image_identify},
    {call_gjc_image_open, 2, slots_gjc_image_open},
    {call_gjc_image_path, 2, slots_gjc_image_path},
    {call_gjc_image_to_json, 2, slots_gjc_image_to_json},
    {call_gjc_image_from_json, 3, slots_gjc_image_from_json},
    {call_gjc_image_set_cancel, 2, slots_gjc_image_set_cancel},
    {call_gjc_image_probe, 4, slots_gjc_image_probe},
    {call_gjc_image_free, 1, slots_gjc_image_free},
    {call_gjc_lock_open, 2, slots_gjc_lock_open},
    {call_gjc_lock_open_key, 3, slots_gjc_lock_open_key},
    {call_gjc_lock_path, 2, slots_gjc_lock_path},
    {call_gjc_lock_set_mode, 2, slots_gjc_lock_set_mode},
    {call_gjc_lock_set_slots, 2, slots_gjc_lock_set_slots},
    {call_gjc_lock_watch, 3, slots_gjc_lock_watch},
    {call_gjc_lock_set_cancel, 2, slots_gjc_lock_set_cancel},
    {call_gjc_lock_acquire, 2, slots_gjc_lock_acquire},
    {call_gjc_lock_acquire_all, 3, slots_gjc_lock_acquire_all},
    {call_gjc_lock_fd, 2, slots_gjc_lock_fd},
    {call_gjc_lock_start, 2, slots_gjc_lock_start},
    {call_gjc_lock_step, 1, slots_gjc_lock_step},
    {call_gjc_lock_recovered, 2, slots_gjc_lock_recovered},
    {call_gjc_lock_verify, 1, slots_gjc_lock_verify},
    {call_gjc_lock_offer, 1, slots_gjc_lock_offer},
    {call_gjc_lock_accept, 1, slots_gjc_lock_accept},
    {call_gjc_lock_release, 1, slots_gjc_lock_release},
    {call_gjc_lock_abandon, 1, slots_gjc_lock_abandon},
    {call_gjc_lock_free, 1, slots_gjc_lock_free},
    {call_gjc_lock_inspect, 2, slots_gjc_lock_inspect},
    {call_gjc_lock_break, 3, slots_gjc_lock_break},
    {call_gjc_lock_info_state, 2, slots_gjc_lock_info_state},
    {call_gjc_lock_info_reason, 2, slots_gjc_lock_info_reason},
    {call_gjc_lock_info_message, 2, slots_gjc_lock_info_message},
    {call_gjc_lock_info_pid, 2, slots_gjc_lock_info_pid},
    {call_gjc_lock_info_host, 2, slots_gjc_lock_info_host},
    {call_gjc_lock_info_to_json, 2, slots_gjc_lock_info_to_json},
    {call_gjc_lock_info_free, 1, slots_gjc_lock_info_free},
    {call_gjc_mailbox_open, 3, slots_gjc_mailbox_open},
    {call_gjc_mailbox_set_cancel, 2, slots_gjc_mailbox_set_cancel},
    {call_gjc_mailbox_configure, 5, slots_gjc_mailbox_configure},
    {call_gjc_mailbox_send, 7, slots_gjc_mailbox_send},
    {call_gjc_mailbox_receive, 3, slots_gjc_mailbox_receive},
    {call_gjc_mailbox_watch, 3, slots_gjc_mailbox_watch},
    {call_gjc_mailbox_retire, 2, slots_gjc_mailbox_retire},
    {call_gjc_mailbox_free, 1, slots_gjc_mailbox_free},
    {call_gjc_mailbox_list, 2, slots_gjc_mailbox_list},
    {call_gjc_message_read, 5, slots_gjc_message_read},
    {call_gjc_message_acknowledge, 1, slots_gjc_message_acknowledge},
    {call_gjc_message_free, 1, slots_gjc_message_free},
    {call_gjc_owner_options_new, 1, slots_gjc_owner_options_new},
    {call_gjc_owner_options_set_variable, 3, slots_gjc_owner_options_set_variable},
    {call_gjc_owner_options_set_schema, 2, slots_gjc_owner_options_set_schema},
    {call_gjc_owner_options_free, 1, slots_gjc_owner_options_free},
    {call_gjc_supervisor_start, 4, slots_gjc_supervisor_start},
    {call_gjc_supervisor_token, 2, slots_gjc_supervisor_token},
    {call_gjc_supervisor_child, 2, slots_gjc_supervisor_child},
    {call_gjc_supervisor_terminate, 1, slots_gjc_supervisor_terminate},
    {call_gjc_supervisor_wait, 3, slots_gjc_supervisor_wait},
    {call_gjc_supervisor_receipt, 2, slots_gjc_supervisor_receipt},
    {call_gjc_supervisor_free, 1, slots_gjc_supervisor_free},
    {call_gjc_owner_admit, 2, slots_gjc_owner_admit},
    {call_gjc_admission_kind, 2, slots_gjc_admission_kind},
    {call_gjc_admission_reason, 2, slots_gjc_admission_reason},
    {call_gjc_admission_message, 2, slots_gjc_admission_message},
    {call_gjc_admission_cause, 2, slots_gjc_admission_cause},
    {call_gjc_admission_handoff_error, 2, slots_gjc_admission_handoff_error},
    {call_gjc_admission_block, 2, slots_gjc_admission_block},
    {call_gjc_admission_to_json, 2, slots_gjc_admission_to_json},
    {call_gjc_admission_free, 1, slots_gjc_admission_free},
    {call_gjc_repository_find, 2, slots_gjc_repository_find},
    {call_gjc_probe_open, 4, slots_gjc_probe_open},
    {call_gjc_probe_set_lifetimes, 3, slots_gjc_probe_set_lifetimes},
    {call_gjc_probe_lookup, 3, slots_gjc_probe_lookup},
    {call_gjc_probe_fact, 2, slots_gjc_probe_fact},
    {call_gjc_probe_reason, 2, slots_gjc_probe_reason},
    {call_gjc_probe_fd, 2, slots_gjc_probe_fd},
    {call_gjc_probe_store, 4, slots_gjc_probe_store},
    {call_gjc_probe_free, 1, slots_gjc_probe_free},
    {call_gjc_process_observe, 2, slots_gjc_process_observe},
    {call_gjc_observation_status, 2, slots_gjc_observation_status},
    {call_gjc_observation_reason, 2, slots_gjc_observation_reason},
    {call_gjc_observation_incarnation, 2, slots_gjc_observation_incarnation},
    {call_gjc_observation_identity, 2, slots_gjc_observation_identity},
    {call_gjc_observation_to_json, 2, slots_gjc_observation_to_json},
    {call_gjc_observation_free, 1, slots_gjc_observation_free},
    {call_gjc_process_check, 3, slots_gjc_process_check},
    {call_gjc_process_check_pid, 4, slots_gjc_process_check_pid},
    {call_gjc_process_verdict_name, 2, slots_gjc_process_verdict_name},
    {call_gjc_process_open, 2, slots_gjc_process_open},
    {call_gjc_process_open_identity, 2, slots_gjc_process_open_identity},
    {call_gjc_process_pid, 2, slots_gjc_process_pid},
    {call_gjc_process_identity, 2, slots_gjc_process_identity},
    {call_gjc_process_incarnation, 2, slots_gjc_process_incarnation},
    {call_gjc_process_set_cancel, 2, slots_gjc_process_set_cancel},
    {call_gjc_process_verdict, 3, slots_gjc_process_verdict},
    {call_gjc_process_signal, 3, slots_gjc_process_signal},
    {call_gjc_process_wait, 2, slots_gjc_process_wait},
    {call_gjc_process_fd, 2, slots_gjc_process_fd},
    {call_gjc_process_watch, 3, slots_gjc_process_watch},
    {call_gjc_process_stop, 6, slots_gjc_process_stop},
    {call_gjc_process_free, 1, slots_gjc_process_free},
    {call_gjc_spawn_options_new, 1, slots_gjc_spawn_options_new},
    {call_gjc_spawn_options_set_flags, 2, slots_gjc_spawn_options_set_flags},
    {call_gjc_spawn_options_set_program, 2, slots_gjc_spawn_options_set_program},
    {call_gjc_spawn_options_set_directory, 2, slots_gjc_spawn_options_set_directory},
    {call_gjc_spawn_options_set_variable, 3, slots_gjc_spawn_options_set_variable},
    {call_gjc_spawn_options_keep_variable, 2, slots_gjc_spawn_options_keep_variable},
    {call_gjc_spawn_options_set_fd, 3, slots_gjc_spawn_options_set_fd},
    {call_gjc_spawn_options_free, 1, slots_gjc_spawn_options_free},
    {call_gjc_process_spawn, 3, slots_gjc_process_spawn},
    {call_gjc_process_release, 1, slots_gjc_process_release},
    {call_gjc_process_members, 2, slots_gjc_process_members},
    {call_gjc_process_exit_status, 3, slots_gjc_process_exit_status},
    {call_gjc_process_inspect, 2, slots_gjc_process_inspect},
    {call_gjc_process_info_argument_count, 2, slots_gjc_process_info_argument_count},
    {call_gjc_process_info_argument, 3, slots_gjc_process_info_argument},
    {call_gjc_process_info_executable, 2, slots_gjc_process_info_executable},
    {call_gjc_process_info_directory, 2, slots_gjc_process_info_directory},
    {call_gjc_process_info_user, 2, slots_gjc_process_info_user},
    {call_gjc_process_info_to_json, 2, slots_gjc_process_info_to_json},
    {call_gjc_process_info_free, 1, slots_gjc_process_info_free},
    {call_gjc_process_table_read, 1, slots_gjc_process_table_read},
    {call_gjc_process_table_children, 3, slots_gjc_process_table_children},
    {call_gjc_process_table_descendants, 3, slots_gjc_process_table_descendants},
    {call_gjc_process_ancestors, 2, slots_gjc_process_ancestors},
    {call_gjc_process_find_ancestor, 3, slots_gjc_process_find_ancestor},
    {call_gjc_process_table_count, 2, slots_gjc_process_table_count},
    {call_gjc_process_table_pid, 3, slots_gjc_process_table_pid},
    {call_gjc_process_table_parent, 3, slots_gjc_process_table_parent},
    {call_gjc_process_table_name, 3, slots_gjc_process_table_name},
    {call_gjc_process_table_identity, 3, slots_gjc_process_table_identity},
    {call_gjc_process_table_reason, 2, slots_gjc_process_table_reason},
    {call_gjc_process_table_to_json, 2, slots_gjc_process_table_to_json},
    {call_gjc_process_table_free, 1, slots_gjc_process_table_free},
    {call_gjc_receipt_open, 3, slots_gjc_receipt_open},
    {call_gjc_receipt_set_cancel, 2, slots_gjc_receipt_set_cancel},
    {call_gjc_receipt_begin, 2, slots_gjc_receipt_begin},
    {call_gjc_receipt_add, 4, slots_gjc_receipt_add},
    {call_gjc_receipt_set_block, 7, slots_gjc_receipt_set_block},
    {call_gjc_receipt_set_note, 3, slots_gjc_receipt_set_note},
    {call_gjc_receipt_declare, 1, slots_gjc_receipt_declare},
    {call_gjc_receipt_share_lock, 1, slots_gjc_receipt_share_lock},
    {call_gjc_receipt_commit, 1, slots_gjc_receipt_commit},
    {call_gjc_receipt_verify, 2, slots_gjc_receipt_verify},
    {call_gjc_receipt_uninstall, 4, slots_gjc_receipt_uninstall},
    {call_gjc_receipt_read_note, 2, slots_gjc_receipt_read_note},
    {call_gjc_receipt_to_json, 2, slots_gjc_receipt_to_json},
    {call_gjc_receipt_list, 2, slots_gjc_receipt_list},
    {call_gjc_receipt_free, 1, slots_gjc_receipt_free},
    {call_gjc_registry_options_new, 1, slots_gjc_registry_options_new},
    {call_gjc_registry_options_set_project, 2, slots_gjc_registry_options_set_project},
    {call_gjc_registry_options_set_agent_directory, 2, slots_gjc_registry_options_set_agent_directory},
    {call_gjc_registry_options_set_cancel, 2, slots_gjc_registry_options_set_cancel},
    {call_gjc_registry_options_free, 1, slots_gjc_registry_options_free},
    {call_gjc_registry_root, 3, slots_gjc_registry_root},
    {call_gjc_registry_read, 4, slots_gjc_registry_read},
    {call_gjc_registry_watch, 4, slots_gjc_registry_watch},
    {call_gjc_registry_unsaved, 2, slots_gjc_registry_unsaved},
    {call_gjc_registry_deferred, 2, slots_gjc_registry_deferred},
    {call_gjc_registry_count, 2, slots_gjc_registry_count},
    {call_gjc_registry_name, 3, slots_gjc_registry_name},
    {call_gjc_registry_version, 3, slots_gjc_registry_version},
    {call_gjc_registry_scope, 3, slots_gjc_registry_scope},
    {call_gjc_registry_is_enabled, 3, slots_gjc_registry_is_enabled},
    {call_gjc_registry_directory, 3, slots_gjc_registry_directory},
    {call_gjc_registry_failure_code, 3, slots_gjc_registry_failure_code},
    {call_gjc_registry_failure_message, 3, slots_gjc_registry_failure_message},
    {call_gjc_registry_fingerprint, 3, slots_gjc_registry_fingerprint},
    {call_gjc_registry_verify, 3, slots_gjc_registry_verify},
    {call_gjc_registry_to_json, 2, slots_gjc_registry_to_json},
    {call_gjc_registry_free, 1, slots_gjc_registry_free},
    {call_gjc_registry_compile, 2, slots_gjc_registry_compile},
    {call_gjc_registry_begin, 5, slots_gjc_registry_begin},
    {call_gjc_registry_open_lock, 3, slots_gjc_registry_open_lock},
    {call_gjc_registry_transaction_read, 2, slots_gjc_registry_transaction_read},
    {call_gjc_registry_transaction_add, 2, slots_gjc_registry_transaction_add},
    {call_gjc_registry_transaction_replace, 2, slots_gjc_registry_transaction_replace},
    {call_gjc_registry_transaction_remove, 2, slots_gjc_registry_transaction_remove},
    {call_gjc_registry_transaction_enable, 3, slots_gjc_registry_transaction_enable},
    {call_gjc_registry_transaction_disable, 3, slots_gjc_registry_transaction_disable},
    {call_gjc_registry_transaction_put, 3, slots_gjc_registry_transaction_put},
    {call_gjc_registry_transaction_commit, 2, slots_gjc_registry_transaction_commit},
    {call_gjc_registry_transaction_free, 1, slots_gjc_registry_transaction_free},
    {call_gjc_rules_get, 4, slots_gjc_rules_get},
    {call_gjc_rules_change, 7, slots_gjc_rules_change},
    {call_gjc_rules_drop_tombstones, 6, slots_gjc_rules_drop_tombstones},
    {call_gjc_sessions_options_new, 1, slots_gjc_sessions_options_new},
    {call_gjc_sessions_options_set_agent_directory, 2, slots_gjc_sessions_options_set_agent_directory},
    {call_gjc_sessions_options_set_flags, 2, slots_gjc_sessions_options_set_flags},
    {call_gjc_sessions_options_set_cancel, 2, slots_gjc_sessions_options_set_cancel},
    {call_gjc_sessions_options_free, 1, slots_gjc_sessions_options_free},
    {call_gjc_sessions_read, 3, slots_gjc_sessions_read},
    {call_gjc_sessions_refresh, 2, slots_gjc_sessions_refresh},
    {call_gjc_sessions_watch, 3, slots_gjc_sessions_watch},
    {call_gjc_sessions_damage, 2, slots_gjc_sessions_damage},
    {call_gjc_sessions_count, 2, slots_gjc_sessions_count},
    {call_gjc_sessions_find, 3, slots_gjc_sessions_find},
    {call_gjc_sessions_id, 3, slots_gjc_sessions_id},
    {call_gjc_sessions_pid, 3, slots_gjc_sessions_pid},
    {call_gjc_sessions_directory, 3, slots_gjc_sessions_directory},
    {call_gjc_sessions_worktree, 3, slots_gjc_sessions_worktree},
    {call_gjc_sessions_flags, 3, slots_gjc_sessions_flags},
    {call_gjc_sessions_row_to_json, 3, slots_gjc_sessions_row_to_json},
    {call_gjc_sessions_to_json, 2, slots_gjc_sessions_to_json},
    {call_gjc_sessions_occupant, 4, slots_gjc_sessions_occupant},
    {call_gjc_sessions_register, 7, slots_gjc_sessions_register},
    {call_gjc_sessions_report, 5, slots_gjc_sessions_report},
    {call_gjc_sessions_release, 3, slots_gjc_sessions_release},
    {call_gjc_sessions_free, 1, slots_gjc_sessions_free},
    {call_gjc_endpoint_read, 3, slots_gjc_endpoint_read},
    {call_gjc_endpoint_url, 2, slots_gjc_endpoint_url},
    {call_gjc_endpoint_token, 2, slots_gjc_endpoint_token},
    {call_gjc_endpoint_to_json, 2, slots_gjc_endpoint_to_json},
    {call_gjc_endpoint_free, 1, slots_gjc_endpoint_free},
    {call_gjc_endpoint_remove, 3, slots_gjc_endpoint_remove},
    {call_gjc_catalog_options_new, 1, slots_gjc_catalog_options_new},
    {call_gjc_catalog_options_set_directory, 2, slots_gjc_catalog_options_set_directory},
    {call_gjc_catalog_options_set_home, 2, slots_gjc_catalog_options_set_home},
    {call_gjc_catalog_options_set_agent_directory, 2, slots_gjc_catalog_options_set_agent_directory},
    {call_gjc_catalog_options_set_profile, 2, slots_gjc_catalog_options_set_profile},
    {call_gjc_catalog_options_set_layouts, 2, slots_gjc_catalog_options_set_layouts},
    {call_gjc_catalog_options_set_source, 2, slots_gjc_catalog_options_set_source},
    {call_gjc_catalog_options_set_policy, 2, slots_gjc_catalog_options_set_policy},
    {call_gjc_catalog_options_add_rule, 3, slots_gjc_catalog_options_add_rule},
    {call_gjc_catalog_options_add_root, 4, slots_gjc_catalog_options_add_root},
    {call_gjc_catalog_options_add_bundled, 4, slots_gjc_catalog_options_add_bundled},
    {call_gjc_catalog_options_set_threads, 2, slots_gjc_catalog_options_set_threads},
    {call_gjc_catalog_options_set_cancel, 2, slots_gjc_catalog_options_set_cancel},
    {call_gjc_catalog_options_free, 1, slots_gjc_catalog_options_free},
    {call_gjc_catalog_scan, 2, slots_gjc_catalog_scan},
    {call_gjc_catalog_refresh, 3, slots_gjc_catalog_refresh},
    {call_gjc_catalog_watch, 3, slots_gjc_catalog_watch},
    {call_gjc_catalog_count, 2, slots_gjc_catalog_count},
    {call_gjc_catalog_skill, 3, slots_gjc_catalog_skill},
    {call_gjc_catalog_find, 3, slots_gjc_catalog_find},
    {call_gjc_catalog_diagnostics, 2, slots_gjc_catalog_diagnostics},
    {call_gjc_catalog_roots, 2, slots_gjc_catalog_roots},
    {call_gjc_catalog_page, 5, slots_gjc_catalog_page},
    {call_gjc_catalog_free, 1, slots_gjc_catalog_free},
    {call_gjc_page_count, 2, slots_gjc_page_count},
    {call_gjc_page_skill, 3, slots_gjc_page_skill},
    {call_gjc_page_matching, 2, slots_gjc_page_matching},
    {call_gjc_page_next_offset, 2, slots_gjc_page_next_offset},
    {call_gjc_page_message_count, 2, slots_gjc_page_message_count},
    {call_gjc_page_message, 3, slots_gjc_page_message},
    {call_gjc_page_notice, 2, slots_gjc_page_notice},
    {call_gjc_page_to_json, 2, slots_gjc_page_to_json},
    {call_gjc_page_free, 1, slots_gjc_page_free},
    {call_gjc_skill_name, 2, slots_gjc_skill_name},
    {call_gjc_skill_description, 2, slots_gjc_skill_description},
    {call_gjc_skill_source, 2, slots_gjc_skill_source},
    {call_gjc_skill_path, 2, slots_gjc_skill_path},
    {call_gjc_skill_directory, 2, slots_gjc_skill_directory},
    {call_gjc_skill_condition_count, 2, slots_gjc_skill_condition_count},
    {call_gjc_skill_condition, 3, slots_gjc_skill_condition},
    {call_gjc_skill_is_hidden, 2, slots_gjc_skill_is_hidden},
    {call_gjc_skill_frontmatter, 2, slots_gjc_skill_frontmatter},
    {call_gjc_skill_read_body, 3, slots_gjc_skill_read_body},
    {call_gjc_skill_to_json, 2, slots_gjc_skill_to_json},
    {call_gjc_skills_validate, 3, slots_gjc_skills_validate},
    {call_gjc_store_open, 2, slots_gjc_store_open},
    {call_gjc_store_set_cancel, 2, slots_gjc_store_set_cancel},
    {call_gjc_store_restrict, 3, slots_gjc_store_restrict},
    {call_gjc_store_get, 4, slots_gjc_store_get},
    {call_gjc_store_put, 9, slots_gjc_store_put},
    {call_gjc_store_erase, 7, slots_gjc_store_erase},
    {call_gjc_store_commit, 7, slots_gjc_store_commit},
    {call_gjc_store_erase_scope, 5, slots_gjc_store_erase_scope},
    {call_gjc_store_move_scope, 6, slots_gjc_store_move_scope},
    {call_gjc_store_repair, 6, slots_gjc_store_repair},
    {call_gjc_store_watch, 5, slots_gjc_store_watch},
    {call_gjc_store_free, 1, slots_gjc_store_free},
    {call_gjc_store_begin, 5, slots_gjc_store_begin},
    {call_gjc_store_begin_all, 6, slots_gjc_store_begin_all},
    {call_gjc_store_transaction_select, 2, slots_gjc_store_transaction_select},
    {call_gjc_store_transaction_record, 2, slots_gjc_store_transaction_record},
    {call_gjc_store_transaction_put, 3, slots_gjc_store_transaction_put},
    {call_gjc_store_transaction_erase, 1, slots_gjc_store_transaction_erase},
    {call_gjc_store_transaction_commit, 2, slots_gjc_store_transaction_commit},
    {call_gjc_store_transaction_free, 1, slots_gjc_store_transaction_free},
    {call_gjc_store_list, 3, slots_gjc_store_list},
    {call_gjc_store_list_after, 5, slots_gjc_store_list_after},
    {call_gjc_store_scopes, 2, slots_gjc_store_scopes},
    {call_gjc_store_listing_count, 2, slots_gjc_store_listing_count},
    {call_gjc_store_listing_page, 4, slots_gjc_store_listing_page},
    {call_gjc_store_listing_free, 1, slots_gjc_store_listing_free},
    {call_gjc_store_page_count, 2, slots_gjc_store_page_count},
    {call_gjc_store_page_record, 3, slots_gjc_store_page_record},
    {call_gjc_store_page_damaged, 2, slots_gjc_store_page_damaged},
    {call_gjc_store_page_next_offset, 2, slots_gjc_store_page_next_offset},
    {call_gjc_store_page_to_json, 2, slots_gjc_store_page_to_json},
    {call_gjc_store_page_free, 1, slots_gjc_store_page_free},
    {call_gjc_record_key, 2, slots_gjc_record_key},
    {call_gjc_record_value, 2, slots_gjc_record_value},
    {call_gjc_record_revision, 2, slots_gjc_record_revision},
    {call_gjc_record_lineage, 2, slots_gjc_record_lineage},
    {call_gjc_record_to_json, 2, slots_gjc_record_to_json},
    {call_gjc_record_free, 1, slots_gjc_record_free},
    {call_gjc_value_parse, 3, slots_gjc_value_parse},
    {call_gjc_error_value, 2, slots_gjc_error_value},
    {call_gjc_value_type, 2, slots_gjc_value_type},
    {call_gjc_value_count, 2, slots_gjc_value_count},
    {call_gjc_value_member, 3, slots_gjc_value_member},
    {call_gjc_value_item, 3, slots_gjc_value_item},
    {call_gjc_value_text, 2, slots_gjc_value_text},
    {call_gjc_value_integer, 3, slots_gjc_value_integer},
    {call_gjc_value_to_path, 2, slots_gjc_value_to_path},
    {call_gjc_value_to_json, 2, slots_gjc_value_to_json},
    {call_gjc_value_free, 1, slots_gjc_value_free},
    {call_gjc_watch_new, 1, slots_gjc_watch_new},
    {call_gjc_watch_set_cancel, 2, slots_gjc_watch_set_cancel},
    {call_gjc_watch_remove, 2, slots_gjc_watch_remove},
    {call_gjc_watch_fd, 2, slots_gjc_watch_fd},
    {call_gjc_watch_next, 3, slots_gjc_watch_next},
    {call_gjc_watch_free, 1, slots_gjc_watch_free},
};
const size_t function_count = 403;
const char table_hash[] = "372ee8b03a328154";
