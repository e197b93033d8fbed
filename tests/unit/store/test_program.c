#include "stores.h"

#define PRINTS(command, expected) prints(run("%s", command), expected)

static void prints(struct outcome outcome, const char *expected)
{
    CHECK_STR(outcome.err, "");
    CHECK_STR(outcome.out, expected);
    CHECK_INT(outcome.status, 0);
}

static void fails(const char *command, int status, const char *message)
{
    const struct outcome outcome = run("%s", command);
    CHECK_INT(outcome.status, status);
    CHECK_STR(outcome.out, "");
    CHECK_HAS(outcome.err, message);
}

TEST(puts_gets_lists_moves_and_erases)
{
    PRINTS("printf '{\"a\": 1.0}\\n' | gjc-store put db s k --expect 0 --json",
           "{\"rev\":1,\"lineage\":1}\n");
    PRINTS("gjc-store --json get db s k", "{\"key\":\"k\",\"rev\":1,\"lineage\":1,\"value\":{\"a\": 1.0}}\n");
    PRINTS("gjc-store get db s k --raw", "{\"a\": 1.0}\n");
    PRINTS("echo 2 | gjc-store put db s l", "l: rev 1, lineage 1\n");
    PRINTS("gjc-store list db s", "k: rev 1, lineage 1\nl: rev 1, lineage 1\n");
    CHECK_STR(json_at(run("gjc-store list db s --json").out, "records.1.value"), "2");
    CHECK_STR(json_at(run("gjc-store list db s --json --limit 1").out, "nextOffset"), "1");
    CHECK_STR(json_at(run("gjc-store list db s --json --offset 1").out, "records.0.key"), "l");
    PRINTS("gjc-store move db s t", "moved 2 records\n");
    PRINTS("gjc-store erase db t k --expect 2", "erased 1 record\n");
    PRINTS("gjc-store erase db t --all --json", "{\"erased\":1}\n");
    PRINTS("gjc-store list db t --json", "{\"records\":[],\"total\":0}\n");
}

TEST(quiet_leaves_only_failures_and_raw_data)
{
    PRINTS("echo 1 | gjc-store put -q db s k --timeout 2s && gjc-store get -q db s k", "");
    PRINTS("echo '[{\"key\":\"l\",\"value\":2}]' | gjc-store commit -q db s", "");
    PRINTS("gjc-store list -q db s --limit 1 && gjc-store scopes -q db && gjc-store repair -q db s", "");
    PRINTS("gjc-store move -q db s t && gjc-store erase -q db t k && gjc-store get -q db t l --raw", "2");
    PRINTS("gjc-store watch -q db t --timeout 0.01s; echo $?", "75\n");
    fails("gjc-store get -q db t k", 1, "has no record 'k'");
    CHECK_HAS(run("gjc-store --help").out, "--timeout TIME");
}

TEST(control_characters_are_escaped_for_people)
{
    put("s", "\033[2J", "[\r\n\t\"\xC2\x9B\"]");
    PRINTS("gjc-store get db s '\033[2J'", "\\x1b[2J: rev 1, lineage 1\n[\n\t\"\\xc2\\x9b\"]\n");
}

TEST(refusals_say_why)
{
    put("s", "k", "{\"deny\":[1]}");
    fails("gjc-store get db s none", 1, "has no record 'none'");
    fails("echo '{' | gjc-store put db s k", 1, "not valid JSON");
    fails("head -c 17000000 /dev/zero | gjc-store put db s k", 1, "16 MiB");
    fails("echo 1 | gjc-store put db s k --expect 0", 1, "exists already");
    fails("echo 1 | gjc-store put db s k --expect -1", 2, "--expect");
    fails("gjc-store erase db s --all --expect 1", 2, "KEY");
    fails("echo {} | gjc-store put db s k --grow-only deny", 1, "would lose 1");
    gjc_store_transaction *transaction = begin("s", "k", -1);
    fails("gjc-store erase db s k --timeout 5", 75, "timed out");
    gjc_store_transaction_free(transaction);
    CHECK_STR(shown("s", "k"), "1/1 {\"deny\":[1]}");
    PRINTS("echo {} | gjc-store put db s k --grow-only deny --operator", "k: rev 2, lineage 1\n");

    write_file("db/s/k.row", "rubbish");
    fails("gjc-store list db s --json", 1, "k.row is damaged");
    CHECK_HAS(run("gjc-store repair db s").out, "set_aside");
    PRINTS("gjc-store repair db s k", "nothing is damaged\n");
}
