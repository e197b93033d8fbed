#include "store_operations.h"

#include "store/internal.h"

#include <inttypes.h>

static gjc_status commit(const char *in, const char *changes, gjc_error **error)
{
    GJC_AUTO(gjc_store) store = NULL;
    GJC_TRY(gjc_store_open(text("%s/store", in), &store, error));
    return gjc_store_commit(store, "s", changes, strlen(changes), 0, PATIENT, NULL, error);
}

/* Gives the record's value as a number, or 0 if it is absent. */
static long number_in(const char *in, const char *scope, const char *key, int64_t *revision)
{
    GJC_AUTO(gjc_store) store = NULL;
    GJC_AUTO(gjc_record) record = NULL;
    MUST(gjc_store_open(text("%s/store", in), &store, NULL));
    const gjc_status status = gjc_store_get(store, scope, key, &record, NULL);
    if (status != GJC_ERR_NOT_FOUND)
        MUST(status);
    if (revision)
        *revision = gjc_record_revision(record);
    return record ? strtol(gjc_record_value(record), NULL, 10) : 0;
}

/* Creates an absent key for a moment, to see its next revision. */
static void check_stays_above(const char *in, const char *key, int64_t used)
{
    int64_t revision;
    MUST(commit(in, text("[{\"key\":\"%s\",\"value\":3}]", key), NULL));
    number_in(in, "s", key, &revision);
    CHECK_MSG(revision > used, "the key %s got revision %" PRId64 " again", key, revision);
    MUST(commit(in, text("[{\"key\":\"%s\",\"erase\":true}]", key), NULL));
}

void prepare_keys(const char *in)
{
    MUST(commit(in, "[{\"key\":\"a\",\"value\":1},{\"key\":\"b\",\"value\":1},{\"key\":\"c\",\"value\":1}]",
                NULL));
}

gjc_status commit_keys(const char *in, gjc_error **error)
{
    return commit(in,
                  "[{\"key\":\"a\",\"value\":2},{\"key\":\"b\",\"value\":2},{\"key\":\"c\",\"erase\":true},"
                  "{\"scope\":\"t\",\"key\":\"new\",\"value\":2}]",
                  error);
}

enum progress look_keys_committed(const char *in)
{
    const bool is_made = number_in(in, "s", "a", NULL) == 2;
    CHECK_INT(number_in(in, "s", "a", NULL), is_made ? 2 : 1);
    CHECK_INT(number_in(in, "s", "b", NULL), is_made ? 2 : 1);
    CHECK_INT(number_in(in, "s", "c", NULL), is_made ? 0 : 1);
    CHECK_INT(number_in(in, "t", "new", NULL), is_made ? 2 : 0);
    if (is_made)
        check_stays_above(in, "c", 1);
    return is_made ? NEW : OLD;
}

void prepare_first_format(const char *in)
{
    make_directories(text("%s/store/s/.locks", in));
    write_file(text("%s/store/s/again.mark", in),
               "gjc-mark e26e0fc7af9bf7a2 1 0000000000000002 0000000000000002\n");
    write_file(text("%s/store/s/again.row", in), "gjc-row d097c14977d25738 1 2 2 5\nagain\n2");
    write_file(text("%s/store/s/erased.mark", in),
               "gjc-mark bdb6bd855256f52e 1 0000000000000002 0000000000000001\n");
}

gjc_status upgrade_scope(const char *in, gjc_error **error)
{
    return commit(in, "[{\"key\":\"again\",\"value\":3}]", error);
}

enum progress look_scope_upgraded(const char *in)
{
    const long value = number_in(in, "s", "again", NULL);
    CHECK(value == 2 || value == 3);
    if (value == 3 || !exists(text("%s/store/s/erased.mark", in)))
        CHECK(exists(text("%s/store/s/.locks/scope.closed/.", in)) &&
              exists(text("%s/store/s/.locks/format.2.lock", in)));
    check_stays_above(in, "erased", 2);
    return value == 3 ? NEW : OLD;
}
