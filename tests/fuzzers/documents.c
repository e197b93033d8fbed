/* What the other areas store. The first byte says which it is, and nothing acts on a path that it names. */
#include "fuzz.h"

#include "base/checksum.h"
#include "claim/claim.h"
#include "owner/records.h"
#include "probe/entry.h"
#include "receipt/format.h"
#include "rules/set.h"

#include <inttypes.h>

/* A receipt that is read can be written, and read again. */
static void fuzz_receipt(const char *text, size_t size)
{
    GJC_AUTO_RECEIPT_RECORD record = {0};
    GJC_AUTO_RECEIPT_RECORD again = {0};
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_error *error = NULL;
    put_file("n.receipt", text, size);
    (void)gjc_receipt_record_load_paths(&again, GJC_OS_CWD, "n.receipt", NULL);
    gjc_receipt_record_clear(&again);
    if (!succeeded(gjc_receipt_record_load(&record, GJC_OS_CWD, "n.receipt", &error), &error))
        return;
    REQUIRE(gjc_receipt_record_encode(&record, &writer, NULL) == GJC_OK);
    put_file("n.receipt", writer.text.data, writer.text.length);
    REQUIRE(gjc_receipt_record_load(&again, GJC_OS_CWD, "n.receipt", NULL) == GJC_OK &&
            again.count == record.count);
    gjc_receipt_record_clear(&again);
    REQUIRE(gjc_receipt_record_load_paths(&again, GJC_OS_CWD, "n.receipt", NULL) == GJC_OK &&
            again.count == record.count);
}

static void fuzz_probe_entry(const char *text, size_t size)
{
    const uint64_t hash = gjc_checksum(gjc_checksum(gjc_checksum(0, "p", 2), "1", 2), "/w/a", 5);
    GJC_AUTO_FREE char *path = gjc_text_format("cache/%016" PRIx64 ".probe", hash);
    GJC_AUTO_BUFFER sealed = {0};
    gjc_buffer_add(&sealed, text, size);
    gjc_buffer_format(&sealed, "\n%016" PRIx64 "\n", gjc_checksum(0, text, size));
    put_file(path, sealed.data, sealed.length);
    GJC_AUTO_PROBE_ENTRY entry = {0};
    const char *miss = NULL;
    REQUIRE(gjc_probe_entry_load(&entry, "cache", &(gjc_probe_key){"p", "1", "/w/a"}, &miss, NULL) == GJC_OK);
    REQUIRE(miss || (entry.fact && entry.target && strcmp(entry.key.path, "/w/a") == 0));
}

/* A record that is there never reads as a free name. */
static void fuzz_claim(const char *text, size_t size)
{
    gjc_store *store = NULL;
    gjc_claims *claims = NULL;
    GJC_AUTO(gjc_claim) claim = NULL;
    gjc_error *error = NULL;
    char *json = NULL;
    REQUIRE(gjc_store_open("claims/claims.store", &store, NULL) == GJC_OK);
    REQUIRE(gjc_claims_open("claims", &claims, NULL) == GJC_OK);
    if (gjc_store_put(store, "names", "n", text, size, GJC_STORE_ANY, 0, 0, NULL, NULL) == GJC_OK) {
        const gjc_status status = gjc_claims_get(claims, "n", &claim, &error);
        REQUIRE(status != GJC_ERR_NOT_FOUND);
        if (succeeded(status, &error)) {
            REQUIRE(gjc_claim_to_json(claim, &json, NULL) == GJC_OK);
            require_json(json);
        }
    }
    gjc_claims_free(claims);
    gjc_store_free(store);
}

static void fuzz_claim_token(const char *text)
{
    GJC_AUTO_FREE char *name = NULL;
    int64_t generation = 0;
    gjc_error *error = NULL;
    if (succeeded(gjc_claim_parse_token(text, &name, &generation, &error), &error))
        REQUIRE(generation > 0 && gjc_utf8_is_valid(name, strlen(name)));
}

/* A rule set can be written and read again, and merging it with itself changes nothing. */
static void fuzz_rule_set(const char *text, size_t size)
{
    GJC_AUTO_RULE_SET set = {0};
    GJC_AUTO_RULE_SET again = {0};
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_error *error = NULL;
    if (!succeeded(gjc_rule_set_read(&set, text, size, NULL, &error), &error))
        return;
    gjc_json_begin_object(&writer, NULL);
    gjc_rule_set_write(&set, &writer);
    REQUIRE(gjc_rule_set_write_in_force(&set, &writer));
    gjc_json_end_object(&writer);
    REQUIRE(gjc_rule_set_read(&again, writer.text.data, writer.text.length, NULL, NULL) == GJC_OK);
    REQUIRE(gjc_rule_set_merge(&again, &set));
    REQUIRE(again.entries.count == set.entries.count && again.dropped.count == set.dropped.count);
}

/* An array of a binding and its receipt. */
static void fuzz_owner_records(const char *text, size_t size)
{
    GJC_AUTO_JSON pair = NULL;
    gjc_error *error = NULL;
    if (gjc_json_parse(text, size, NULL, &pair, NULL) != GJC_OK || json_array_size(pair) != 2)
        return;
    json_t *binding = json_array_get(pair, 0);
    if (succeeded(gjc_binding_check(binding, &(gjc_owner_ids){"g", "s", "r", "i", "t"}, "b", &error),
                  &error) &&
        !gjc_binding_is_opaque(binding) &&
        succeeded(gjc_abort_receipt_check(json_array_get(pair, 1), binding, "r", &error), &error))
        REQUIRE(gjc_member_is(json_array_get(pair, 1), "child_token", "t"));
}

/* No journal stops a read. */
static void fuzz_journal(const char *text, size_t size)
{
    gjc_registry_options *options = NULL;
    gjc_registry *registry = NULL;
    put_file("project/.gjc/gjc-plugins/.transaction/journal.json", text, size);
    put_file("project/.gjc/gjc-plugins/p/gajae-plugin.json", "{}", 2);
    REQUIRE(gjc_registry_options_new(&options, NULL) == GJC_OK);
    REQUIRE(gjc_registry_options_set_project(options, "project", NULL) == GJC_OK);
    REQUIRE(gjc_registry_read(options, GJC_REGISTRY_PROJECT, GJC_REGISTRY_EFFECTIVE, &registry, NULL) ==
            GJC_OK);
    gjc_registry_free(registry);
    gjc_registry_options_free(options);
}

static void fuzz(char *input, size_t size)
{
    switch (input[0]) {
    case 'r':
        fuzz_receipt(input + 1, size - 1);
        break;
    case 'p':
        fuzz_probe_entry(input + 1, size - 1);
        break;
    case 'c':
        fuzz_claim(input + 1, size - 1);
        break;
    case 't':
        fuzz_claim_token(input + 1);
        break;
    case 's':
        fuzz_rule_set(input + 1, size - 1);
        break;
    case 'o':
        fuzz_owner_records(input + 1, size - 1);
        break;
    case 'j':
        fuzz_journal(input + 1, size - 1);
        break;
    default:
        break;
    }
}
