#include "owners.h"

static char *sweep(uint32_t flags)
{
    gjc_report *report = NULL;
    OK(gjc_claims_sweep(open_claims(), flags, 0, &report, &err));
    return fields(report_json(report), "released forgotten kept");
}

static void take_one_of_each(void)
{
    const pid_t pid = start_sleeper();
    take("dead", identity_of(pid), NULL, 0);
    kill_child(pid);
    take("mine", NULL, NULL, 0);
    take("Mine too", NULL, NULL, 0);
    take("far", STRANGER, NULL, 0);
    take("over", NULL, NULL, 0);
    OK(try_release("over", 1, 0));
}

TEST(lists_have_verdicts)
{
    CHECK_STR(names_of(NULL, 0), "");
    take_one_of_each();
    CHECK_STR(names_of(NULL, 0), "Mine too:alive dead:exited far:uncertain mine:alive ");
    CHECK_STR(names_of(identity_of(getpid()), GJC_CLAIM_RELEASED), "Mine too:alive mine:alive over:alive ");
    CHECK_STR(names_of(STRANGER, 0), "far:uncertain ");
}

TEST(a_sweep_frees_only_the_proven_dead)
{
    CHECK_STR(sweep(0), "[] [] []");
    CHECK(!exists("c"));
    take_one_of_each();
    write_file(ROWS "/bad.row", "rubbish");
    CHECK_STR(sweep(0), text("[\"dead\"] [] [\"%s\",\"far\"]", absolute(ROWS "/bad.row")));
    CHECK(unlink(ROWS "/bad.row") == 0);
    CHECK_STR(fields(claim_of("dead"), "releaseReason forced"), "owner_exited false");
    CHECK_STR(sweep(GJC_CLAIM_RELEASED), "[] [\"dead\",\"over\"] [\"far\"]");
    CHECK_STR(names_of(NULL, GJC_CLAIM_RELEASED), "Mine too:alive far:uncertain mine:alive ");
    OK(try_release("over", 1, 0));
    FAILS(GJC_ERR_NOT_FOUND, try_release("over", 2, 0));
    CHECK_STR(fields(take("over", NULL, NULL, 0), "generation"), "2");
}

TEST(an_unreadable_claim_does_not_keep_the_rest_from_being_swept)
{
    take_one_of_each();
    take("barred", NULL, NULL, 0);
    fault_deny("open", "barred.row", EACCES);
    CHECK_STR(sweep(0), text("[\"dead\"] [] [\"%s\",\"far\"]", absolute(ROWS "/barred.row")));
}

static void take_meanwhile(void *unused)
{
    (void)unused;
    take("n", NULL, NULL, 0);
}

TEST(a_sweep_spares_a_successor_that_came_since_its_look)
{
    const pid_t pid = start_sleeper();
    take("n", identity_of(pid), NULL, 0);
    kill_child(pid);
    fault_run_at("is_local", 1, take_meanwhile, NULL);
    CHECK_STR(sweep(GJC_CLAIM_RELEASED), "[] [] []");
    CHECK(fault_fired());
    OK(gjc_claims_check(open_claims(), "n", 2, NULL, &err));
}

static char *inherited(const char *prefix)
{
    gjc_claim *claim = NULL;
    clear_error();
    const gjc_status status = gjc_claims_find_inherited(open_claims(), 0, prefix, &claim, &err);
    return status == GJC_OK ? fields(claim_json(claim), "name") : text("%s", gjc_status_name(status));
}

TEST(a_child_learns_whom_it_speaks_for)
{
    take("chat/outer", NULL, NULL, 0);
    take("tree/outer", NULL, NULL, 0);
    take("sibling", identity_of(start_sleeper()), NULL, 0);
    CHECK_STR(inherited(NULL), "not_found");
    pid_t child;
    IN_CHILD (child) {
        CHECK_STR(inherited(NULL), "conflict");
        CHECK_STR(gjc_error_details(err), "{\"names\":[\"chat/outer\",\"tree/outer\"]}");
        take("chat/inner", NULL, NULL, 0);
        CHECK_STR(inherited("chat/"), "chat/outer");
        pid_t grandchild;
        IN_CHILD (grandchild) {
            CHECK_STR(inherited(NULL), "chat/inner");
            CHECK_STR(inherited("tree/"), "tree/outer");
            CHECK_STR(inherited("sib"), "not_found");
            OK(try_release("chat/inner", 1, 0));
            CHECK_STR(inherited("chat/"), "chat/outer");
        }
        CHECK_INT(finish_child(grandchild), 0);
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(a_sandbox_cannot_rule_out_an_owner_outside_it)
{
    take("chat/outer", NULL, NULL, 0);
    take("far", STRANGER, NULL, 0);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        take("tree/inner", NULL, NULL, 0);
        pid_t child;
        IN_CHILD (child) {
            CHECK_STR(inherited("chat/"), "uncertain");
            CHECK_STR(fields(gjc_error_details(err), "name reason"), "chat/outer other_pid_namespace");
            CHECK_STR(inherited(NULL), "tree/inner");
            CHECK_STR(inherited("far"), "not_found");
        }
        CHECK_INT(finish_child(child), 0);
    }
    CHECK_INT(finish_child(container), 0);
}

static pid_t only_child_of(pid_t pid)
{
    const char *children = read_file(text("/proc/%d/task/%d/children", pid, pid));
    if (!children)
        SKIP("the kernel does not list children");
    return (pid_t)strtol(children, NULL, 10);
}

TEST(an_owner_outside_a_sandbox_is_not_taken_for_the_nearest_while_one_inside_may_be)
{
    take("outer", NULL, NULL, 0);
    gate *ready = gate_new();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        take("inner", NULL, NULL, 0);
        start_sleeper();
        gate_open(ready);
        sleep_for_ever();
    }
    gate_wait(ready);
    const pid_t sleeper = only_child_of(only_child_of(container));
    gjc_claim *claim = NULL;
    FAILS(GJC_ERR_UNCERTAIN, gjc_claims_find_inherited(open_claims(), sleeper, NULL, &claim, &err));
    FAILS(GJC_ERR_UNCERTAIN, gjc_claims_find_inherited(open_claims(), sleeper, "inner", &claim, &err));
    OK(gjc_claims_find_inherited(open_claims(), sleeper, "outer", &claim, &err));
    gjc_claim_free(claim);
    kill_child(container);
}

TEST(damage_outside_the_prefix_does_not_stop_a_child)
{
    take("chat-1", NULL, NULL, 0);
    take("tree-1", NULL, NULL, 0);
    write_file(ROWS "/tree-1.row", "rubbish");
    pid_t child;
    IN_CHILD (child) {
        CHECK_STR(inherited("chat-"), "chat-1");
        CHECK_STR(inherited("tree-"), "corrupt");
        CHECK_STR(inherited(NULL), "corrupt");
    }
    CHECK_INT(finish_child(child), 0);
}

static char *join(const char *a, const char *b)
{
    gjc_claim *first = NULL;
    gjc_claim *second = NULL;
    OK(gjc_claims_get(open_claims(), a, &first, &err));
    OK(gjc_claims_get(open_claims(), b, &second, &err));
    const gjc_status status = gjc_claim_same_owner(first, second, &err);
    gjc_claim_free(first);
    gjc_claim_free(second);
    return text("%s %s", gjc_status_name(status), err ? json_at(gjc_error_details(err), "reason") : "");
}

TEST(two_claims_have_one_live_owner_or_a_reason)
{
    take_one_of_each();
    take("other", identity_of(start_sleeper()), NULL, 0);
    CHECK_STR(join("mine", "Mine too"), "ok ");
    CHECK_STR(join("mine", "other"), "mismatch different_owners");
    CHECK_STR(join("mine", "over"), "mismatch released");
    CHECK_STR(join("dead", "dead"), "mismatch owner_exited");
    CHECK_STR(join("far", "far"), "uncertain owner_uncertain");
}

TEST(a_failed_look_at_the_owner_is_given_with_its_system_error)
{
    take("n", identity_of(start_sleeper()), NULL, 0);
    take("far", STRANGER, NULL, 0);
    fault_deny("open", "/stat", EMFILE);
    FAILS(GJC_ERR_IO, try_release("n", 1, GJC_CLAIM_FORCED));
    CHECK_INT(gjc_error_errno(err), EMFILE);
    FAILS(GJC_ERR_UNCERTAIN, try_take("n", STRANGER, 0));
    CHECK_INT(gjc_error_errno(err), EMFILE);
    CHECK_STR(join("far", "n"), "uncertain owner_uncertain");
    CHECK_INT(gjc_error_errno(err), EMFILE);

    /* These would fail just the same with descriptors to spare. */
    FAILS(GJC_ERR_CONFLICT, try_release("n", 2, 0));
    CHECK_INT(gjc_error_errno(err), 0);
    FAILS(GJC_ERR_UNCERTAIN, try_release("far", 1, 0));
    CHECK_INT(gjc_error_errno(err), 0);
}

TEST(a_token_reads_back_whole_or_not_at_all)
{
    const char *const names[] = {"", "plain-1", "a_b.c 12\n\"$(x)\"", "é/😀", text("%0300d", 1)};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *token = json_at(take(names[i], NULL, NULL, 0), "token");
        CHECK_INT(strspn(token, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"),
                  strlen(token));
        char *name = NULL;
        int64_t generation = 0;
        for (size_t at = 0; token[at]; at++) {
            FAILS(GJC_ERR_INVALID,
                  gjc_claim_parse_token(text("%.*s", (int)at, token), &name, &generation, &err));
            char *changed = text("%s", token);
            changed[at] = changed[at] == '7' ? '8' : '7';
            CHECK(gjc_claim_parse_token(changed, &name, &generation, NULL) != GJC_OK);
        }
        OK(gjc_claim_parse_token(text("\xEF\xBB\xBF %s\r\n", token), &name, &generation, &err));
        CHECK_STR(taken(name), names[i]);
        CHECK_INT(generation, 1);
    }
}

TEST(tokens_of_version_1_are_read)
{
    char *name = NULL;
    int64_t generation = 0;
    OK(gjc_claim_parse_token("gjc-claim1._2fwork_2ftree.1.d4d32b67", &name, &generation, &err));
    CHECK_STR(taken(name), "/work/tree");
    FAILS(GJC_ERR_UNSUPPORTED, gjc_claim_parse_token("gjc-claim2.a.1.00000000", &name, &generation, &err));
}
