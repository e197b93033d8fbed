/* Root at work in a service user's directory. */
#include "locks.h"

#include <pwd.h>

TEST_EACH(what_root_leaves_belongs_to_the_directorys_owner, 2)
{
    need_local_file_system();
    const struct passwd *user = getpwnam("nobody");
    if (!is_the_systems_root() || !user)
        SKIP("it needs root, and the user nobody");
    make_directories(DIRECTORY);
    CHECK(chown(DIRECTORY, user->pw_uid, user->pw_gid) == 0);
    static const char *const paths[] = {DIRECTORY "/new/held.lock", DIRECTORY "/new/spare.lock"};
    pid_t child;
    IN_CHILD (child) {
        umask(077);
        if (each)
            fault_deny("create_unnamed", NULL, EOPNOTSUPP);
        gjc_lock *locks[2];
        for (size_t i = 0; i < COUNT(locks); i++)
            OK(gjc_lock_open(paths[i], &locks[i], &err));
        OK(gjc_lock_acquire(locks[0], 0, &err));
        for (int use = 0; use < 2; use++) {
            OK(gjc_lock_acquire(locks[1], 0, &err));
            OK(gjc_lock_release(locks[1], &err));
        }
        raise(SIGKILL);
    }
    CHECK_INT(finish_child(child), 128 + SIGKILL);
    CHECK_HAS(list_directory(DIRECTORY "/new"), ".spare held.lock");
    CHECK_STR(run("find " DIRECTORY " ! -user nobody").out, "");
    IN_CHILD (child) {
        CHECK(drop_root());
        for (size_t i = 0; i < COUNT(paths); i++) {
            gjc_lock *lock = NULL;
            OK(gjc_lock_open(paths[i], &lock, &err));
            OK(gjc_lock_acquire(lock, 0, &err));
            gjc_lock_free(lock);
        }
    }
    CHECK_INT(finish_child(child), 0);
    CHECK_STR(list_directory(DIRECTORY "/new"), "");
}
