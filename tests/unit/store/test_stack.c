#include "stores.h"

#include "support/stack.h"

#include <gjc/claim.h>

enum {
    DEEPEST = 256
};

static char *nested(const char *opening, const char *core, const char *closing, int depth)
{
    char *value = text("%s", core);
    while (depth-- > 0)
        value = text("%s%s%s", opening, value, closing);
    return value;
}

static void check_refused(const char *field, const char *old, const char *new)
{
    OK(try_put("s", "k", old, GJC_STORE_ANY, GJC_STORE_OPERATOR));
    OK(gjc_store_restrict(open_store(), field, GJC_STORE_GROW_ONLY, &err));
    OK(try_put("s", "k", old, GJC_STORE_ANY, 0));
    FAILS(GJC_ERR_REFUSED, try_put("s", "k", new, GJC_STORE_ANY, 0));
}

static void compare_deep_values(void *unused)
{
    (void)unused;
    /* The depth is in a list's item, in a field that is no list, and on the way to a list. */
    check_refused("l", text("{\"l\":[%s]}", nested("{\"0\":", "1", "}", DEEPEST - 2)), "{}");
    check_refused("o", nested("{\"o\":", "1", "}", DEEPEST), nested("{\"o\":", "2", "}", DEEPEST));
    check_refused(nested("", "p", ".p", DEEPEST - 2), nested("{\"p\":", "[1]", "}", DEEPEST - 1),
                  nested("{\"p\":", "[]", "}", DEEPEST - 1));
    OK(gjc_store_move_scope(open_store(), "s", "t", GJC_STORE_OPERATOR, 0, NULL, &err));
    CHECK_STR(keys_of("t", 0), "k|");
    OK(gjc_store_repair(open_store(), "t", NULL, 0, 0, NULL, &err));
}

TEST(the_deepest_values_are_compared_on_a_small_stack)
{
    on_small_stack(compare_deep_values, NULL);
}

static void claim_with_deep_payload(void *directory)
{
    const char *payload = nested("[", "1", "]", DEEPEST);
    gjc_claims *claims = NULL;
    gjc_claim *claim = NULL;
    char *json = NULL;
    OK(gjc_claims_open(directory, &claims, &err));
    OK(gjc_claims_take(claims, "n", NULL, payload, strlen(payload), GJC_CLAIM_KERNEL_LOCK, 0, &claim, &err));
    gjc_claim_free(claim);
    OK(gjc_claims_get(claims, "n", &claim, &err));
    OK(gjc_claim_to_json(claim, &json, &err));
    CHECK_HAS(taken(json), payload);
    gjc_claim_free(claim);
    FAILS(GJC_ERR_NOT_FOUND, gjc_claims_find_inherited(claims, 0, NULL, &claim, &err));
    OK(gjc_claims_release(claims, "n", 1, NULL, 0, 0, &err));
    OK(gjc_claims_sweep(claims, GJC_CLAIM_RELEASED, 0, NULL, &err));
    gjc_claims_free(claims);
}

TEST(the_deepest_payload_is_claimed_in_a_deep_directory_on_a_small_stack)
{
    on_small_stack(claim_with_deep_payload, nested("", "c", "/c", 300));
}
