/* gjc-receipt. */
#include "receipts.h"

TEST(it_records_verifies_and_uninstalls)
{
    write_file("home/tree/a", "a");
    write_file("home/edited", "1");
    write_file("home/gone", "1");
    CHECK_STR(run("gjc-receipt record ledger app home/tree home/edited home/gone --note '{\"v\":1}'").out,
              "recorded app\n");
    CHECK_INT(run("cd / && gjc-receipt verify '%s' app", absolute("ledger")).status, 0);
    CHECK_STR(json_at(run("gjc-receipt show ledger app").out, "note.v"), "1");
    CHECK_STR(run("gjc-receipt list ledger").out, "installed app\n");

    write_file("home/edited", "2");
    CHECK(unlink("home/gone") == 0);
    struct outcome result = run("gjc-receipt verify ledger app");
    CHECK_INT(result.status, 1);
    CHECK_HAS(result.out, "home/edited: it differs in sha256\n");
    const char *rehearsed = run("gjc-receipt uninstall --dry-run --json ledger app").out;
    result = run("gjc-receipt uninstall ledger app --json");
    CHECK_INT(result.status, 0);
    CHECK_STR(result.out, rehearsed);
    CHECK_HAS(json_at(result.out, "removed.0"), "home/tree/a");
    CHECK_HAS(json_at(result.out, "kept.0"), "home/edited");
    CHECK_HAS(json_at(result.out, "missing.0"), "home/gone");

    result = run("gjc-receipt uninstall ledger app");
    CHECK_INT(result.status, 0);
    CHECK_HAS(result.err, "no path is on record for app");
    CHECK_INT(run("gjc-receipt verify ledger app").status, 1);
}

TEST(it_declares_before_it_runs_an_installer)
{
    write_file("source/a", "a");
    make_directories("home");
    CHECK_INT(run("gjc-receipt install ledger app home/lib/app --shared home/rc --directory home/logs -- "
                  "sh -c 'grep -q unfinished " RECORD " && mkdir home/lib home/logs && touch home/rc && "
                  "cp -r source home/lib/app'")
                  .status,
              0);
    CHECK_STR(uninstall(0), "shared home/rc");
    CHECK_STR(all_in("home"), "rc");
}

TEST(what_an_installer_prints_stays_out_of_the_json)
{
    const struct outcome result = run("gjc-receipt install --json ledger app file -- echo chatter");
    CHECK_STR(result.err, "chatter\n");
    CHECK_STR(json_at(result.out, "state"), "installed");
    CHECK_STR(run("gjc-receipt install ledger app file -- echo chatter").out, "chatter\nrecorded app\n");
}

TEST(a_refusal_names_its_cause)
{
    write_file("home/a", "a");
    write_file("home/b", "b");
    CHECK_HAS(run("gjc-receipt record ledger app .").err, "the path '.' does not end in a name");
    adopt("home/a home/b");
    CHECK_INT(run("sed -i 's/owned/Owned/2' " RECORD).status, 0);
    CHECK_HAS(run("gjc-receipt verify ledger app").err, "has no valid \"paths[1].kind\"");
}

TEST(a_killed_or_failed_installer_can_be_undone)
{
    need_local_file_system();
    write_file("source/a", "a");
    make_directories("home");
    CHECK(run("gjc-receipt install ledger app home/app --model source -- "
              "sh -c 'cp -r source home/app; kill -KILL $PPID'")
              .status != 0);
    CHECK_INT(run("gjc-receipt uninstall ledger app").status, 0);
    CHECK_STR(all_in("home"), "");

    CHECK_INT(run("gjc-receipt install ledger app home/app -- sh -c 'echo > home/app; exit 3'").status, 3);
    const struct outcome result = run("gjc-receipt uninstall ledger app --json");
    CHECK_INT(result.status, 1);
    CHECK_HAS(json_at(result.out, "kept.0"), "home/app");
    CHECK_STR(json_at(result.err, "status"), "incomplete");
    CHECK_INT(run("gjc-receipt uninstall ledger app --force").status, 0);
    CHECK_STR(all_in("."), "home ledger source source/a");
}

TEST(a_refusal_records_nothing)
{
    write_file("file", "x");
    const struct outcome result = run("gjc-receipt record ledger app file missing");
    CHECK_INT(result.status, 1);
    CHECK_HAS(result.err, "missing: No such file");
    CHECK_INT(run("gjc-receipt record ledger app file --note nonsense").status, 1);
    CHECK_INT(run("gjc-receipt install ledger app file -- rm file").status, 1);
    CHECK_INT(run("gjc-receipt record ledger app").status, 2);
    CHECK_INT(run("gjc-receipt install ledger app new").status, 2);
    CHECK_INT(run("gjc-receipt install ledger app new --model a --model b -- true").status, 2);
    CHECK_STR(all_in("."), "file ledger");

    gjc_receipt *holder = begin();
    CHECK_INT(run("gjc-receipt record ledger app file --timeout 0").status, 75);
    gjc_receipt_free(holder);
}

TEST(lost_output_does_not_hide_a_change)
{
    write_file("file", "x");
    CHECK_INT(run("gjc-receipt record ledger app file >/dev/full").status, 0);
    CHECK_INT(run("gjc-receipt uninstall --dry-run ledger app >/dev/full").status, 1);
    CHECK_INT(run("gjc-receipt uninstall ledger app >/dev/full").status, 0);
    CHECK(!exists("file"));
}

TEST(a_ledger_that_is_missing_is_an_error)
{
    install_sample();
    CHECK_INT(run("gjc-receipt list legder").status, 1);
    const struct outcome result = run("gjc-receipt uninstall --json legder app");
    CHECK_INT(result.status, 1);
    CHECK_STR(json_at(result.err, "status"), "not_found");
    CHECK(!exists("legder"));
}

TEST(a_terminated_install_keeps_the_lock_until_its_installer_has_ended)
{
    write_file("installer",
               "trap 'gjc-receipt uninstall --timeout 0 ledger app; echo $? >rival; exit 0' TERM\n"
               "kill $PPID\n"
               "for i in $(seq 200); do sleep 0.1; done\n");
    CHECK_INT(run("gjc-receipt install ledger app file -- sh installer").status, 128 + SIGTERM);
    CHECK_STR(read_file("rival"), "75\n");
    CHECK_STR(state(), "unfinished app");
}

TEST(an_installer_does_not_outlive_a_killed_install)
{
    write_file("installer", "kill -9 $PPID; sleep 1; echo late >file\n");
    /* The pipe ends when the installer and its sleep have. */
    run("gjc-receipt install ledger app file -- sh installer | cat");
    CHECK(!exists("file"));
    CHECK_STR(state(), "unfinished app");
}

TEST_EACH(the_lock_lasts_while_a_killed_installers_descendant_runs, 2)
{
    need_local_file_system();
    write_file("worker", "until [ -e go ]; do sleep 0.01; done; echo late >file\n");
    write_file("installer",
               text("sh worker >/dev/null 2>&1 &\nkill -%s $PPID; wait\n", each ? "TERM" : "KILL"));
    CHECK(run("gjc-receipt install ledger app file -- sh installer").status != 0);
    CHECK_INT(run("gjc-receipt uninstall --force --timeout 0 ledger app").status, 75);
    write_file("go", "");
    CHECK_INT(run("gjc-receipt uninstall --force --timeout 20000 ledger app").status, 0);
    CHECK_STR(all_in("."), "go installer ledger worker");
}

TEST_EACH(a_service_that_an_installer_starts_runs_on_without_the_lock, 2)
{
    write_file("installer", text("sleep 1000 >/dev/null 2>&1 &\necho $! >pid; exit %d\n", each));
    CHECK_INT(run("gjc-receipt install ledger app file -- sh installer").status, each);
    CHECK_INT(run("gjc-receipt uninstall --timeout 0 ledger app").status, 0);
    CHECK_INT(run("kill $(cat pid)").status, 0);
}
