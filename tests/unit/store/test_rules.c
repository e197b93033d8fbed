#include "stores.h"

static void restrict_lists(void)
{
    OK(gjc_store_restrict(open_store(), "deny", GJC_STORE_GROW_ONLY, &err));
    OK(gjc_store_restrict(open_store(), "allow", GJC_STORE_SHRINK_ONLY, &err));
    OK(gjc_store_restrict(open_store(), "tools.deny", GJC_STORE_GROW_ONLY, &err));
    OK(gjc_store_restrict(open_store(), "hosts.a.example.allow", GJC_STORE_SHRINK_ONLY, &err));
}

static const struct {
    const char *old;
    const char *new; /* NULL erases */
    const char *reason;
} changes[] = {
    {"{\"deny\":[\"a\"]}", "{\"deny\":[\"b\",\"\\u0061\"],\"other\":1}", NULL},
    {"{\"deny\":[\"a\",\"a\"]}", "{\"deny\":[\"a\"]}", NULL},
    {"{\"deny\":[80,{\"a\":1}]}", "{\"deny\":[{\"a\":1.0},8e1]}", NULL},
    {"{\"deny\":[\"80\"]}", "{\"deny\":[80]}", "item_removed"},
    {"{\"deny\":[\"a\\u0000b\"]}", "{\"deny\":[\"a\\u0000c\"]}", "item_removed"},
    {"{\"deny\":[\"a\"]}", "{\"deny\":[\"A\"]}", "item_removed"},
    {"{\"deny\":[\"a\"]}", "{}", "item_removed"},
    {"{\"deny\":[\"a\"]}", "[]", "item_removed"},
    {"{\"deny\":[\"a\"]}", NULL, "item_removed"},
    {"{\"deny\":[\"a\"]}", "{\"deny\":null}", "not_a_list"},
    {"{\"deny\":[\"a\"]}", "{\"deny\":[],\"deny\":[\"a\"]}", "duplicate_field"},
    {"{\"deny\":\"*\"}", "{\"deny\":[]}", "not_a_list"},
    {"{\"deny\":\"*\"}", "{\"deny\":\"*\",\"other\":1}", NULL},
    {"{\"deny\":[]}", NULL, NULL},
    {"{\"allow\":[\"a\",\"b\"]}", "{\"allow\":[\"b\"]}", NULL},
    {"{\"allow\":[\"a\"]}", "{\"allow\":[\"a\",\"b\"]}", "item_added"},
    {"{\"allow\":[9007199254740992]}", "{\"allow\":[9007199254740993]}", "item_added"},
    {"{\"allow\":[9007199254740993,1]}", "{\"allow\":[9007199254740993]}", NULL},
    {"{\"allow\":[1,2]}", "{\"allow\":[1],\"other\":100000000000000000000}", NULL},
    {"{\"allow\":[9007199254740992]}", "{\"allow\":[9007199254740993],\"other\":100000000000000000000}",
     "item_added"},
    {"{\"deny\":[-9007199254740992]}", "{\"deny\":[-9007199254740993.0]}", "item_removed"},
    {"{\"deny\":[10000000000000000000,1e300]}", "{\"deny\":[1e300,10000000000000000000,1]}", NULL},
    {"{\"allow\":[{\"id\":9007199254740992}]}", "{\"allow\":[{\"id\":9007199254740993}]}", "item_added"},
    {"{\"allow\":[[9007199254740993,1.0],2]}", "{\"allow\":[[9007199254740993,1]]}", NULL},
    {"{\"deny\":[1700000000000000000]}", "{\"deny\":[1700000000000000000,18446744073709551615]}", NULL},
    {"{\"allow\":[9007199254740992],\"a\":-9223372036854775809}",
     "{\"a\":-9223372036854775809,\"allow\":[9007199254740993]}", "item_added"},
    {"{\"deny\":[\"\\\"99999999999999999999\",0.99999999999999999999,-9223372036854775808]}",
     "{\"a\":99999999999999999999,\"deny\":[\"\\\"99999999999999999999\",1,-9223372036854775808]}", NULL},
    {"{\"allow\":[]}", "{}", "list_removed"},
    {"{\"allow\":[]}", NULL, "list_removed"},
    {"{}", "{\"allow\":[\"a\"]}", NULL},
    {"{}", "{\"allow\":\"*\"}", "not_a_list"},
    {"{\"tools\":{\"deny\":[1]}}", "{\"tools\":{\"deny\":[1,2],\"other\":1}}", NULL},
    {"{\"tools\":{\"deny\":[1]}}", "{\"tools\":{\"deny\":[]}}", "item_removed"},
    {"{\"tools\":{\"deny\":[1]}}", "{\"tools\":null}", "item_removed"},
    {"{\"tools\":{\"deny\":[1]}}", "{}", "item_removed"},
    {"{\"tools\":{\"deny\":[1]}}", NULL, "item_removed"},
    {"{\"tools\":{\"deny\":[1]}}", "{\"tools.deny\":[1]}", "item_removed"},
    {"{\"tools.deny\":[1]}", "{\"tools.deny\":[]}", "item_removed"},
    {"{\"tools\":{\"deny\":[1]}}", "{\"tools\":{\"deny\":[],\"deny\":[1]}}", "duplicate_field"},
    {"{}", "{\"tools\":{\"deny\":\"*\"}}", "not_a_list"},
    {"{\"tools\":[{\"deny\":[1]}]}", "{\"tools\":[{\"deny\":[]}]}", "not_an_object"},
    {"{\"tools\":[1]}", "{\"tools\":[1],\"other\":1}", NULL},
    {"{\"tools\":1,\"tool\":{\"deny\":[1]},\"tools.d\":[1]}", "{\"tools\":2}", NULL},
    {"{\"hosts\":{\"a.example\":{\"allow\":[1]}}}", "{\"hosts\":{\"a.example\":{\"allow\":[]}}}", NULL},
    {"{\"hosts\":{\"a.example\":{\"allow\":[1]}}}", "{\"hosts\":{\"a.example\":{\"allow\":[1,2]}}}",
     "item_added"},
    {"{\"hosts\":{\"a\":{\"example\":{\"allow\":[]}}}}", "{\"hosts\":{}}", "list_removed"},
};

static gjc_status change(const char *value, uint32_t flags)
{
    return value ? try_put("s", "k", value, GJC_STORE_ANY, flags) : try_erase("s", "k", flags);
}

TEST_EACH(only_an_operator_loosens, COUNT(changes))
{
    restrict_lists();
    OK(change(changes[each].old, GJC_STORE_OPERATOR));
    FAILS(changes[each].reason ? GJC_ERR_REFUSED : GJC_OK, change(changes[each].new, 0));
    if (changes[each].reason) {
        CHECK_STR(json_at(gjc_error_details(err), "reasons.0.reason"), changes[each].reason);
        CHECK_STR(shown("s", "k"), text("1/1 %s", changes[each].old));
        OK(change(changes[each].new, GJC_STORE_OPERATOR));
    }
    CHECK_STR(shown("s", "k"), changes[each].new ? text("2/1 %s", changes[each].new) : "not_found");
}

TEST(every_reason_is_given)
{
    restrict_lists();
    put("s", "k", "{\"deny\":[\"a\",\"b\",\"c\"],\"allow\":[]}");
    gjc_store_transaction *transaction = begin("s", "k", -1);
    const char *value = "{\"deny\":[\"b\"],\"allow\":[7]}";
    OK(gjc_store_transaction_put(transaction, value, strlen(value), &err));
    FAILS(GJC_ERR_REFUSED, gjc_store_transaction_commit(transaction, 0, &err));
    CHECK_STR(gjc_error_details(err),
              "{\"reasons\":[{\"key\":\"k\",\"field\":\"deny\",\"reason\":\"item_removed\",\"item\":\"a\"},"
              "{\"key\":\"k\",\"field\":\"deny\",\"reason\":\"item_removed\",\"item\":\"c\"},"
              "{\"key\":\"k\",\"field\":\"allow\",\"reason\":\"item_added\",\"item\":7}]}");
    CHECK_HAS(gjc_error_message(err), "'deny' of 'k' would lose \"c\"; 'allow' of 'k' would gain 7");
    gjc_store_transaction_free(transaction);

    char *list = "0";
    for (int i = 1; i < 30; i++)
        list = text("%s,%d", list, i);
    put("s", "long", text("{\"deny\":[%s]}", list));
    FAILS(GJC_ERR_REFUSED, try_erase("s", "long", 0));
    CHECK_HAS(gjc_error_message(err), "and 10 more");
    CHECK(json_at(gjc_error_details(err), "reasons.29"));
}

TEST(a_long_item_is_seen_to_be_cut_in_the_message)
{
    restrict_lists();
    put("s", "k", text("{\"deny\":[\"%0198dé\"]}", 7));
    FAILS(GJC_ERR_REFUSED, try_erase("s", "k", 0));
    CHECK_HAS(gjc_error_message(err), "007...");
    CHECK_HAS(gjc_error_details(err), "007é");
}

TEST(no_other_call_is_a_way_round)
{
    restrict_lists();
    put("s", "a", "{}");
    put("s", "k", "{\"deny\":[1]}");
    FAILS(GJC_ERR_REFUSED, try_erase("s", NULL, 0));
    FAILS(GJC_ERR_REFUSED, gjc_store_move_scope(open_store(), "s", "t", 0, 0, NULL, &err));
    CHECK_STR(keys_of("s", 0), "a|k|");
    OK(gjc_store_move_scope(open_store(), "s", "t", GJC_STORE_OPERATOR, 0, NULL, &err));
    write_file("db/t/k.row", "rubbish");
    FAILS(GJC_ERR_REFUSED, gjc_store_repair(open_store(), "t", "k", 0, 0, NULL, &err));
    CHECK_STR(shown("t", "k"), "corrupt");
    OK(gjc_store_repair(open_store(), "t", "k", GJC_STORE_OPERATOR, 0, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_store_restrict(open_store(), "deny", 3, &err));
}

TEST_EACH(a_path_in_the_style_of_jq_or_of_a_json_pointer_protects_too, 3)
{
    static const char *const paths[] = {".tools.deny", "/tools/deny", "tools/deny"};
    put("s", "k", "{\"tools\":{\"deny\":[1]}}");
    OK(gjc_store_restrict(open_store(), paths[each], GJC_STORE_GROW_ONLY, &err));
    FAILS(GJC_ERR_REFUSED, change("{\"tools\":{\"deny\":[]}}", 0));
    CHECK_STR(json_at(gjc_error_details(err), "reasons.0.field"), paths[each]);
}

TEST(the_details_of_a_refusal_are_bounded)
{
    restrict_lists();
    const char *key = text("%060000d", 1);
    char *list = "0";
    for (int i = 1; i < 500; i++)
        list = text("%s,%d", list, i);
    put("s", key, text("{\"deny\":[%s]}", list));
    FAILS(GJC_ERR_REFUSED, try_erase("s", key, 0));
    CHECK(strlen(gjc_error_details(err)) < 2000000);
    CHECK(strlen(gjc_error_message(err)) < 10000);
    const long omitted = strtol(json_at(gjc_error_details(err), "omitted"), NULL, 10);
    CHECK(json_at(gjc_error_details(err), text("reasons.%ld", 499 - omitted)));
    CHECK(!json_at(gjc_error_details(err), text("reasons.%ld", 500 - omitted)));
}

TEST_EACH(a_path_into_a_list_refuses_every_change_of_it, 3)
{
    static const char *const paths[] = {"tools.0.deny", "tools[0].deny", "tools[]"};
    put("s", "k", "{\"tools\":[{\"deny\":[1]}]}");
    OK(gjc_store_restrict(open_store(), paths[each], GJC_STORE_GROW_ONLY, &err));
    FAILS(GJC_ERR_REFUSED, change("{\"tools\":[{\"deny\":[]}]}", 0));
    CHECK_STR(json_at(gjc_error_details(err), "reasons.0.reason"), "not_an_object");
}
