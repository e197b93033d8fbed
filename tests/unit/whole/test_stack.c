/* Every call works on a small stack. Each area tests its own limits there. */
#include "operations.h"

#include "base/json_reader.h"
#include "base/json_writer.h"
#include "support/stack.h"

static void run_operation(void *index)
{
    const struct operation *operation = &operations[*(int *)index];
    finish(operation, prepared(operation, "."));
}

TEST_EACH(every_operation_fits, OPERATION_COUNT)
{
    on_small_stack(run_operation, &each);
}

static void run_reads(void *in)
{
    MUST(read_everything(in, NULL));
}

TEST(every_read_fits)
{
    prepare_reading(absolute("reading"));
    on_small_stack(run_reads, absolute("reading"));
}

static void use_deep_json(void *json)
{
    GJC_AUTO_JSON value = NULL;
    GJC_AUTO_JSON again = NULL;
    GJC_AUTO_JSON_WRITER writer = {0};
    CHECK_INT(gjc_json_parse(json, strlen(json) / 2, NULL, &value, NULL), GJC_ERR_INVALID);
    MUST(gjc_json_parse(json, strlen(json), NULL, &value, NULL));
    gjc_json_value(&writer, NULL, value);
    CHECK_STR(writer.text.data, json);
    MUST(gjc_json_parse(json, strlen(json), NULL, &again, NULL));
    CHECK(json_equal(value, again));

    gjc_store *store = NULL;
    gjc_record *record = NULL;
    MUST(gjc_store_open("db", &store, NULL));
    MUST(gjc_store_put(store, "scope", "key", json, strlen(json), GJC_STORE_ANY, 0, PATIENT, NULL, NULL));
    MUST(gjc_store_get(store, "scope", "key", &record, NULL));
    gjc_record_free(record);
    gjc_store_free(store);
}

TEST_EACH(the_deepest_json_fits, 3)
{
    static const char *const openings[] = {"[", "{\"a\":", "{\"0\":"};
    char *json = "1.2345678901234567e+300";
    for (int depth = 0; depth < GJC_JSON_DEPTH_MAX; depth++)
        json = text("%s%s%c", openings[each], json, each ? '}' : ']');
    on_small_stack(use_deep_json, json);
}
