/* gjc-mail. */
#include "mail.h"

static void expect(struct outcome outcome, int status, const char *out)
{
    CHECK_MSG(outcome.status == status, "it exited with %d: %s", outcome.status, outcome.err);
    CHECK_STR(outcome.out, out);
}

TEST(bytes_go_through_unchanged)
{
    expect(run("printf 'a\\0\\033\\377' >in && gjc-mail send mail box <in"), 0, "1\n");
    expect(run("gjc-mail send --json --allow-empty --once k mail box </dev/null"), 0,
           "{\"sequence\":\"2\"}\n");
    expect(run("echo again | gjc-mail send --once k mail box"), 0, "2\n");
    expect(run("gjc-mail list mail"), 0, "box: 2 unacknowledged, 0 held, 4 bytes\n");
    expect(run("gjc-mail receive -q mail box | cmp - in"), 0, "");
    expect(run("gjc-mail receive -- mail box"), 0, "");
    expect(run("gjc-mail receive --timeout 20ms mail box"), 75, "");
    CHECK_STR(json_at(run("gjc-mail list --json mail").out, "0.messages"), "0");
}

TEST(a_mistyped_directory_is_not_listed_as_empty)
{
    expect(run("gjc-mail list typo"), 1, "");
}

TEST(a_failed_producer_sends_nothing_and_uses_no_key)
{
    expect(run("false | gjc-mail send --once k mail box"), 1, "");
    CHECK_HAS(run("echo | gjc-mail send --once k mail box").err, "--allow-empty");
    expect(run("printf job | gjc-mail send --once k mail box"), 0, "1\n");
    CHECK_STR(drain(), "job");
}

TEST(a_mistyped_mailbox_is_not_retired)
{
    expect(run("echo job | gjc-mail send -q mail box"), 0, "");
    expect(run("gjc-mail retire typo box"), 1, "");
    expect(run("gjc-mail retire mail typo"), 1, "");
    CHECK_STR(list_directory("."), "mail");
    CHECK_STR(list_directory("mail"), "box.mailbox");
}

TEST(a_command_acknowledges_only_by_succeeding)
{
    expect(run("echo job | gjc-mail send -q mail box"), 0, "");
    expect(run("gjc-mail receive mail box -- sh -c 'exit 3'"), 3, "");
    expect(run("gjc-mail receive mail box -- ./missing"), 127, "");
    expect(run("gjc-mail receive mail box -- sh -c 'kill -9 $$'"), 137, "");
    expect(run("gjc-mail receive mail box -- sh -c 'cat; echo $GJC_MAIL_SEQUENCE $GJC_MAIL_DELIVERIES'"), 0,
           "job\n1 4\n");
    CHECK_STR(drain(), "");
}

TEST(a_message_that_cannot_be_printed_stays)
{
    expect(run("printf job | gjc-mail send -q mail box"), 0, "");
    CHECK_INT(run("gjc-mail receive mail box >/dev/full").status, 1);
    CHECK_INT(run("gjc-mail receive mail box >&-").status, 1);
    CHECK_STR(drain(), "job");
}

TEST(refusals_exit_with_1_and_wrong_usage_with_2)
{
    expect(run("gjc-mail configure --messages 1 --lock-files mail box"), 0, "configured box\n");
    expect(run("echo job | gjc-mail send --need-receiver mail box"), 1, "");
    expect(run("head -c 16777217 /dev/zero | gjc-mail send mail box"), 1, "");
    expect(run("printf one | gjc-mail send mail box"), 0, "1\n");
    CHECK_HAS(run("echo job | gjc-mail send mail box").err, "is full");
    expect(run("gjc-mail retire mail box"), 0, "retired box\n");
    CHECK_HAS(run("echo job | gjc-mail send mail box").err, "is retired");
    expect(run("gjc-mail receive mail box cat"), 2, "");
    expect(run("gjc-mail receive mail box --"), 2, "");
    expect(run("gjc-mail receive mail -- box cat"), 2, "");
    expect(run("gjc-mail configure --bytes 0 mail box"), 2, "");
    expect(run("gjc-mail receive mail box"), 0, "one");
    expect(run("gjc-mail receive mail box"), 1, "");
    write_file("mail/bad.mailbox/settings.json", "?");
    expect(run("gjc-mail list mail"), 1, "box: 0 unacknowledged, 0 held, 0 bytes, retired\n");
}
