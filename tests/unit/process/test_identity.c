#include "helpers.h"

#include "process/identity.h"

#define OTHER_BOOT "0123456789abcdef0123456789abcdef"

TEST(the_text_of_the_first_format_is_read_for_ever)
{
    const char *stored = "gjc1:4242:987654:31337:4026531836:0:18446744073709551615:" OTHER_BOOT;
    gjc_process_id id;
    char written[GJC_PROCESS_ID_SIZE];
    OK(gjc_process_id_parse(stored, &id, &err));
    CHECK(id.pid == 4242 && id.ticks == 987654 && id.serial == 31337 && id.context.machine == UINT64_MAX);
    gjc_process_id_format(&id, written);
    CHECK_STR(written, stored);

    id.pid = INT32_MAX;
    id.ticks = id.serial = id.context.pid_namespace = id.context.clock = UINT64_MAX;
    gjc_process_id_format(&id, written);
    CHECK(strlen(written) < sizeof written);
    gjc_process_id_incarnation(&id, written);
    CHECK_STR(written, "linux:18446744073709551615");
}

TEST(a_saved_identity_reads_like_a_clean_one)
{
    const char *identity = identity_of(getpid());
    CHECK_STR(checked(text("\xef\xbb\xbf%s\r\n", identity)), "alive same_process");
    CHECK_STR(checked(text("\n %s \n\n", identity)), "alive same_process");
}

TEST(a_damaged_identity_is_refused)
{
    const char *identity = identity_of(getpid());
    int32_t verdict;
    for (int length = 0; identity[length]; length++)
        FAILS(GJC_ERR_INVALID, gjc_process_check(text("%.*s", length, identity), &verdict, NULL, &err));
    const char *const pids[] = {
        "0", "-1", "12abc", "", "+5", " 5", "2147483648", "4294967297", "18446744073709551617"};
    for (size_t i = 0; i < COUNT(pids); i++)
        FAILS(GJC_ERR_INVALID,
              gjc_process_check(with_field(identity, ID_PID, pids[i]), &verdict, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_process_check(text("%s:1", identity), &verdict, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_process_check("linux:123", &verdict, NULL, &err));
    FAILS(GJC_ERR_UNSUPPORTED, gjc_process_check("gjc9:anything", &verdict, NULL, &err));
}

TEST(two_texts_may_name_one_process)
{
    gjc_process_id self;
    gjc_process_id other;
    OK(gjc_process_id_self(&self, &err));
    const char *identity = with_field(identity_of(getpid()), ID_INODE, "0");
    OK(gjc_process_id_parse(identity, &other, &err));
    CHECK(gjc_process_id_same(&self, &other));
    const int fields[] = {ID_PID, ID_TICKS, ID_PID_NAMESPACE, ID_CLOCK, ID_BOOT};
    for (size_t i = 0; i < COUNT(fields); i++) {
        const char *value = fields[i] == ID_BOOT ? OTHER_BOOT : "2147483647";
        OK(gjc_process_id_parse(with_field(identity, fields[i], value), &other, &err));
        CHECK(!gjc_process_id_same(&self, &other));
    }
    FAILS(GJC_ERR_NOT_FOUND, gjc_process_id_of(INT32_MAX, &other, &err));
}

TEST(a_reuse_within_one_tick_is_told_by_the_pidfd)
{
    need_pid_steering();
    if (!has_unique_pidfds())
        SKIP("it needs Linux 6.9 and 64 bits");
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t pid = start_sleeper();
        const char *identity = identity_of(pid);
        reuse_pid(pid);
        CHECK_STR(checked(with_field(identity, ID_TICKS, stat_field(pid, 22))), "exited pid_reused");
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_new_host_name_does_not_matter_within_a_boot)
{
    CHECK_STR(checked(with_field(identity_of(getpid()), ID_MACHINE, "1")), "alive same_process");
}
