#include "sets.h"

static gjc_status perform(const char *directory, int32_t kind, const char *words, gjc_value **set)
{
    gjc_store *store = NULL;
    gjc_status status = gjc_store_open(directory, &store, &err);
    if (status == GJC_OK)
        status = kind == DROP ? gjc_rules_drop_tombstones(store, "s", "k", 0, 20000, set, &err)
                 : kind < 0   ? gjc_rules_get(store, "s", "k", set, &err)
                              : gjc_rules_change(store, "s", "k", kind, words, 20000, set, &err);
    gjc_store_free(store);
    return status;
}

gjc_status try_change(const char *directory, int32_t kind, const char *words)
{
    gjc_value *set = NULL;
    const gjc_status status = perform(directory, kind, words, &set);
    CHECK_INT(set != NULL, status == GJC_OK);
    gjc_value_free(set);
    return status;
}

char *change(const char *directory, int32_t kind, const char *words)
{
    gjc_value *set = NULL;
    char *json = NULL;
    OK(perform(directory, kind, words, &set));
    OK(gjc_value_to_json(set, &json, &err));
    gjc_value_free(set);
    return taken(json);
}

char *copy_of(const char *directory)
{
    return change(directory, -1, NULL);
}

const char *state_of(const char *copy)
{
    return strstr(copy, "\"rules\":");
}
