/* What all areas do alike with their directory: when it is missing, and when root finds a symlink in it. */
#include "support/test.h"

#include <gjc/claim.h>
#include <gjc/mailbox.h>
#include <gjc/receipt.h>
#include <gjc/store.h>

#define SERVICE 65534

static void check_reads(const char *directory, gjc_status of_all, gjc_status of_one)
{
    gjc_store *store = NULL;
    gjc_store_listing *listing = NULL;
    OK(gjc_store_open(directory, &store, &err));
    FAILS(of_all, gjc_store_list(store, "s", &listing, &err));
    FAILS(of_all, gjc_store_erase_scope(store, "s", 0, 0, NULL, &err));
    FAILS(of_one, gjc_store_get(store, "s", "k", &(gjc_record *){NULL}, &err));
    gjc_store_listing_free(listing);
    gjc_store_free(store);

    gjc_claims *claims = NULL;
    OK(gjc_claims_open(directory, &claims, &err));
    FAILS(of_all, gjc_claims_sweep(claims, 0, 0, NULL, &err));
    FAILS(of_one, gjc_claims_get(claims, "n", &(gjc_claim *){NULL}, &err));
    gjc_claims_free(claims);

    gjc_receipt *receipt = NULL;
    gjc_report *listed = NULL;
    gjc_report *removed = NULL;
    OK(gjc_receipt_open(directory, "n", &receipt, &err));
    FAILS(of_all, gjc_receipt_list(directory, &listed, &err));
    FAILS(of_all, gjc_receipt_uninstall(receipt, 0, 0, &removed, &err));
    FAILS(of_one, gjc_receipt_verify(receipt, &(gjc_report *){NULL}, &err));
    CHECK_INT(gjc_report_count(listed) + gjc_report_count(removed), 0);
    gjc_report_free(listed);
    gjc_report_free(removed);
    gjc_receipt_free(receipt);

    gjc_value *mailboxes = NULL;
    FAILS(of_all, gjc_mailbox_list(directory, &mailboxes, &err));
    gjc_value_free(mailboxes);
}

TEST(a_directory_is_empty_before_its_first_write)
{
    check_reads("new", GJC_OK, GJC_ERR_NOT_FOUND);
    check_reads("new/state", GJC_OK, GJC_ERR_NOT_FOUND);
    CHECK_STR(list_directory("."), "");
}

TEST(a_directory_behind_a_dangling_symlink_is_not_empty)
{
    CHECK(symlink("unmounted", "link") == 0);
    check_reads("link", GJC_ERR_IO, GJC_ERR_IO);
    check_reads("link/", GJC_ERR_IO, GJC_ERR_IO);
    check_reads("link/state", GJC_ERR_IO, GJC_ERR_IO);
}

#define PUT "echo 1 | gjc-store put home/db s k"
#define COMMIT "echo '[{\"key\":\"a\",\"value\":1},{\"key\":\"b\",\"value\":1}]' | gjc-store commit home/db s"
#define CLAIM "gjc-claim run home/c n -- true"
#define SEND "echo 1 | gjc-mail send home/mail box"
#define RECORD "touch home/f; gjc-receipt record home/ledger n home/f"
#define REGISTRY "GJC_CODING_AGENT_DIR=$PWD/home/agent gjc-registry --scope user "
#define ADD REGISTRY "add bundle"
#define REGISTER "gjc-sessions register s home --pid $PPID --agent-dir home/agent --endpoint endpoint"

/* After `first`, the service moves `link` away and puts a symlink there. Then root runs `second`. */
static const struct {
    const char *first;
    const char *link;
    const char *second;
} redirections[] = {
    {PUT, "home/db", PUT},
    {PUT, "home/db/s", PUT},
    {PUT, "home/db/s", "gjc-store erase home/db s --all"},
    {PUT, "home/db/s", "gjc-store move home/db s t"},
    {PUT "; echo rubbish >home/db/s/k.row", "home/db/s", "gjc-store repair home/db s"},
    {PUT, "home/db/s/.locks", PUT},
    {PUT, "home/db/s/.floor", "gjc-store erase home/db s k"},
    {COMMIT, "home/db/.commits", COMMIT},
    {CLAIM, "home/c/claims.store", CLAIM},
    {CLAIM, "home/c/claims.store/owners.locks", CLAIM},
    {SEND, "home/mail/box.mailbox", SEND},
    {"gjc-mail configure home/mail box --lock-files; " SEND, "home/mail/box.mailbox/locks", SEND},
    {RECORD, "home/ledger", RECORD},
    {RECORD, "home/ledger", "gjc-receipt uninstall home/ledger n"},
    {ADD, "home/agent/gjc-plugins", REGISTRY "remove p"},
    {ADD, "home/agent/gjc-plugins/registry.json", REGISTRY "disable p"},
    {REGISTER, "home/agent/sdk/sessions", REGISTER},
    {REGISTER, "home/agent/sdk/sessions/index.jsonl", REGISTER},
    {REGISTER, "home/.gjc/state/sdk", REGISTER},
};

static void redirect(size_t index, const char *target)
{
    const char *link = redirections[index].link;
    if (!is_the_systems_root())
        SKIP("it needs root and another user");
    write_file("bundle/gajae-plugin.json",
               "{\"kind\":\"gajae-code-plugin\",\"name\":\"p\",\"version\":\"1\"}");
    write_file("endpoint", "{\"url\":\"u\",\"token\":\"t\"}");
    CHECK_STR(run("mkdir -p home/agent private && chown -R %d home", SERVICE).err, "");
    const struct outcome first = run("%s", redirections[index].first);
    CHECK_MSG(first.status == 0, "%s", first.err);
    CHECK(rename(link, target) == 0 && symlink(absolute(target), link) == 0);
    CHECK(lchown(link, SERVICE, SERVICE) == 0);
}

TEST_EACH(root_changes_nothing_of_its_own_through_a_users_symlink, COUNT(redirections))
{
    static const char describe[] = "find private -printf '%p %s %T@ %C@\\n'";
    redirect((size_t)each, "private/target");
    CHECK_INT(run("chown -R 0 private").status, 0);
    const char *before = run("%s", describe).out;
    const struct outcome second = run("%s", redirections[each].second);
    CHECK_STR(run("%s", describe).out, before);
    CHECK_INT(second.status, 1);
    const bool is_in_project = strstr(redirections[each].link, "/.gjc/");
    CHECK_HAS(second.err, is_in_project ? "outside the project" : "another user's symlink");
}

TEST_EACH(root_follows_a_users_symlink_to_that_users_own_place, COUNT(redirections))
{
    redirect((size_t)each, "home/target");
    const struct outcome second = run("%s", redirections[each].second);
    CHECK_MSG(second.status == 0, "%s", second.err);
}

TEST(a_users_symlink_counts_behind_one_of_roots_and_before_a_missing_name)
{
    redirect(0, "private/target");
    CHECK_INT(run("chown -R 0 private; ln -s home/db ours").status, 0);
    CHECK_HAS(run("echo 1 | gjc-store put ours/new/db s k").err, "another user's symlink");
    CHECK(!exists("private/target/new"));
    CHECK_INT(run("chown -h 0 home/db; echo 1 | gjc-store put ours/new/db s k").status, 0);
}
