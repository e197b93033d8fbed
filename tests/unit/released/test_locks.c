/* Lock files whose holders are gone. */
#include "samples.h"

#include <gjc/lock.h>

TEST_EACH(a_lock_names_its_holder_and_is_recovered, 3)
{
    static const char *const paths[] = {"plain.lock", "nested.lock", "keyed/%57ork%2ftree%201.lock"};
    need_local_file_system();
    unpack("1.0.0/locks");
    const char *token = read_file(paths[each]);
    gjc_lock_info *info = NULL;
    OK(gjc_lock_inspect(paths[each], &info, &err));
    CHECK_INT(gjc_lock_info_state(info), GJC_LOCK_STALE);
    CHECK_STR(
        text("%lld-%s%s", (long long)gjc_lock_info_pid(info), gjc_lock_info_host(info), strrchr(token, '-')),
        token);
    gjc_lock_info_free(info);

    gjc_lock *lock = NULL;
    OK(each == 2 ? gjc_lock_open_key("keyed", "Work/tree 1", &lock, &err)
                 : gjc_lock_open(paths[each], &lock, &err));
    OK(gjc_lock_acquire(lock, 5000, &err));
    CHECK_INT(gjc_lock_info_pid(gjc_lock_recovered(lock)), strtol(token, NULL, 10));
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    CHECK(!exists(paths[each]));
}
