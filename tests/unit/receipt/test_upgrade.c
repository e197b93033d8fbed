/* An upgrade of a tree that a running service also writes to. */
#include "receipts.h"

#include "support/stack.h"

static void install_service(void)
{
    gjc_receipt *receipt = declare("home/srv");
    write_file("home/srv/program", "1");
    write_file("home/srv/seed.db", "seed");
    commit(receipt);
}

static const struct {
    const char *before; /* the upgrade begins */
    const char *during;
    const char *remaining;
} services[] = {
    {"echo a >data.db", "echo b >>data.db", "data.db"},
    {"touch data.db", "echo b >>data.db", "data.db"},
    {"echo a >data.db", "echo b >next; mv next data.db", "data.db"},
    {"echo a >>seed.db", "echo b >>seed.db", "seed.db"},
    {"echo a >log", "echo b >>log; mv log log.1; echo c >log", "log log.1"},
    {"mkdir data", "mkdir data/sub; echo b >data/sub/segment", "data data/sub data/sub/segment"},
    {"echo a >data", "rm data; mkdir data; echo b >data/segment", "data data/segment"},
};

TEST_EACH(what_was_not_ours_never_becomes_ours_by_changing, 2 * COUNT(services))
{
    const size_t service = (size_t)each / 2;
    install_service();
    CHECK_INT(run("cd home/srv; %s", services[service].before).status, 0);
    if (each % 2)
        gjc_receipt_free(declare("home/srv"));
    gjc_receipt *receipt = declare("home/srv");
    write_file("home/srv/program", "2");
    write_file("home/srv/lib/new", "new");
    CHECK_INT(run("cd home/srv; %s", services[service].during).status, 0);
    commit(receipt);
    (void)uninstall(0);
    CHECK_STR(all_in("home/srv"), services[service].remaining);
}

/* Starts a process that enters `directory` and opens `file`, unless that is NULL, and then sleeps. */
static pid_t start_service(const char *directory, const char *file, int flags)
{
    gate *ready = gate_new();
    pid_t service;
    IN_CHILD (service) {
        CHECK(chdir(directory) == 0 && (!file || open(file, flags, 0600) >= 0));
        gate_open(ready);
        sleep_for_ever();
    }
    gate_wait(ready);
    return service;
}

TEST_EACH(what_a_running_service_creates_during_an_upgrade_stays, 3)
{
    install_service();
    const pid_t service =
        each == 0 ? start_service("home/srv", NULL, 0) : start_service(".", "home/srv/program", O_RDONLY);
    gjc_receipt *receipt = declare("home/srv");
    write_file("home/srv/program", "2");
    write_file("home/srv/data/first.db", "rows");
    if (each == 2)
        kill_child(service);
    commit(receipt);
    (void)uninstall(0);
    CHECK_STR(all_in("home/srv"), "data data/first.db");
}

TEST(a_new_file_stays_beside_one_of_the_users_that_changed)
{
    install_service();
    write_file("home/srv/data.db", "a");
    gjc_receipt *receipt = declare("home/srv");
    write_file("home/srv/program", "2");
    write_file("home/srv/lib/new", "new");
    write_file("home/srv/data.db", "ab");
    write_file("home/srv/data.db-wal", "c");
    commit(receipt);
    (void)uninstall(0);
    CHECK_STR(all_in("home/srv"), "data.db data.db-wal");
}

TEST_EACH(a_file_that_a_service_is_writing_at_the_commit_stays, 2)
{
    if (each)
        install_service();
    gjc_receipt *receipt = declare("home/srv");
    write_file("home/srv/program", "2");
    write_file("home/srv/seed.db", "seed, and the first rows");
    start_service(".", "home/srv/seed.db", O_WRONLY);
    start_service(".", "home/srv/program", O_RDONLY);
    commit(receipt);
    (void)uninstall(0);
    CHECK_STR(all_in("home/srv"), "seed.db");
}

TEST(neither_the_installers_shell_nor_a_neighbour_counts_as_a_service)
{
    install_service();
    make_directories("home/srv2");
    start_service("home/srv2", "log", O_WRONLY | O_CREAT);
    CHECK_INT(run("cd home/srv; gjc-receipt install $OLDPWD/ledger app $PWD -- touch new; exit $?").status,
              0);
    (void)uninstall(0);
    CHECK(!exists("home/srv"));
}

TEST(a_ledger_can_be_named_from_inside_the_tree)
{
    install_service();
    CHECK_STR(run("cd home/srv; gjc-receipt install ../../ledger app $PWD -- touch new").err, "");
    CHECK_STR(run("cd home/srv; gjc-receipt uninstall ../../ledger app").err, "");
    CHECK(!exists("home/srv"));
    CHECK_STR(all_in("ledger"), "");
}

static gjc_receipt *declare_with_model(void)
{
    gjc_receipt *receipt = begin();
    OK(gjc_receipt_add(receipt, "home/srv", "source", 0, &err));
    OK(gjc_receipt_declare(receipt, &err));
    return receipt;
}

TEST(an_upgrade_with_a_model_owns_only_what_the_model_has)
{
    install_service();
    write_file("home/srv/program", "patched by hand");
    write_file("source/program", "2");
    gjc_receipt *receipt = declare_with_model();
    write_file("home/srv/program", "2");
    write_file("home/srv/seed.db", "seed, and the first rows");
    write_file("home/srv/seed.db-wal", "more rows");
    commit(receipt);
    (void)uninstall(0);
    CHECK_STR(all_in("home/srv"), "seed.db seed.db-wal");
}

TEST(a_file_that_appeared_between_two_attempts_stays_in_doubt_when_it_changes)
{
    install_service();
    gjc_receipt_free(declare("home/srv"));
    write_file("home/srv/program", "half");
    write_file("home/srv/data.db", "a");
    gjc_receipt *receipt = declare("home/srv");
    write_file("home/srv/program", "2");
    write_file("home/srv/data.db", "ab");
    commit(receipt);
    uninstall_incompletely(0);
    CHECK_STR(all_in("home/srv"), "data.db");
}

TEST(a_directory_that_a_first_attempt_removed_is_not_taken_for_the_users)
{
    install_service();
    write_file("home/srv/mine", "mine");
    gjc_receipt_free(declare("home/srv"));
    remove_tree("home/srv");
    gjc_receipt *receipt = declare("home/srv");
    write_file("home/srv/program", "2");
    commit(receipt);
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("home"), "");
}

TEST(a_file_that_the_user_has_linked_to_is_still_upgraded)
{
    install_service();
    CHECK(link("home/srv/program", "home/srv/mine") == 0);
    gjc_receipt *receipt = declare("home/srv");
    write_file("home/srv/program", "2");
    commit(receipt);
    (void)uninstall(0);
    CHECK_STR(all_in("home/srv"), "mine");
}

static void upgrade_and_uninstall(void *deepest)
{
    gjc_receipt *receipt = declare("home/srv");
    write_file(deepest, "2");
    commit(receipt);
    CHECK_STR(verify(), "");
    gjc_receipt_free(declare("home/srv"));
    CHECK_STR(uninstall(0), "");
}

TEST(the_deepest_tree_fits_a_small_stack)
{
    char *deepest = text("home/srv");
    for (int level = 0; level < 127; level++)
        deepest = text("%s/d", deepest);
    write_file(text("%s/file", deepest), "1");
    adopt("home/srv");
    on_small_stack(upgrade_and_uninstall, text("%s/file", deepest));
    CHECK_STR(all_in("home"), "");
}
