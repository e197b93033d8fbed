/* Answers of the system that are easily taken for something else, followed up to the public calls. */
#include "support/test.h"

#include "os/result.h"

#include <gjc/gjc.h>

/* FUSE and 9p may go by name, and then give ENOENT for an open file whose name has passed to another. */
static const char *const questions[] = {"stat_fd",  "stat_origin",    "read",
                                        "is_local", "file_is_locked", "generation"};

TEST_EACH(a_lock_that_is_replaced_under_a_look_is_not_free, COUNT(questions))
{
    gjc_lock *lock;
    OK(gjc_lock_open("lock", &lock, &err));
    OK(gjc_lock_acquire(lock, 0, &err));
    write_file("gjcs", read_file("lock"));
    const char *const paths[] = {"lock", "gjcs"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        gjc_lock_info *info;
        fault_fail_at(questions[each], 1, ENOENT);
        OK(gjc_lock_inspect(paths[i], &info, &err));
        fault_clear();
        CHECK_INT(gjc_lock_info_state(info), GJC_LOCK_HELD);
        gjc_lock_info_free(info);
    }
    gjc_lock_free(lock);
}

TEST_EACH(a_record_that_is_replaced_under_a_read_is_not_absent, COUNT(questions))
{
    gjc_store *store;
    gjc_record *record = NULL;
    OK(gjc_store_open("store", &store, &err));
    OK(gjc_store_put(store, "scope", "key", "1", 1, 0, 0, 0, NULL, &err));
    fault_fail_at(questions[each], 1, ENOENT);
    const gjc_status status = gjc_store_get(store, "scope", "key", &record, NULL);
    CHECK_MSG(record || status == GJC_ERR_IO, "it gave %s", gjc_status_name(status));
    gjc_record_free(record);
    gjc_store_free(store);
}

TEST_EACH(a_file_that_is_replaced_under_a_look_is_not_gone, COUNT(questions))
{
    write_file("program", "#!/bin/sh\n");
    CHECK(chmod("program", 0755) == 0 && symlink("program", "link") == 0);
    gjc_image *image;
    int32_t state;
    OK(gjc_image_open("program", &image, &err));
    fault_deny(questions[each], NULL, ENOENT);
    fault_deny("read_link", NULL, ENOENT);
    OK(gjc_image_probe(image, -1, &state, NULL, &err));
    CHECK(state != GJC_IMAGE_GONE);
    gjc_image_free(image);

    const char *const paths[] = {"program", "link"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        gjc_file_identity *identity = NULL;
        CHECK(gjc_file_identify(paths[i], GJC_FILE_ANY_TYPE, &identity, NULL) != GJC_ERR_NOT_FOUND);
        gjc_file_identity_free(identity);
    }
}

TEST(a_file_system_without_statfs_still_has_locks)
{
    fault_deny("is_local", NULL, ENOSYS);
    gjc_lock *lock;
    struct stat status;
    OK(gjc_lock_open("lock", &lock, &err));
    OK(gjc_lock_acquire(lock, 0, &err));
    CHECK(stat("lock", &status) == 0 && !(status.st_mode & S_ISVTX));
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
}

TEST(pidfds_without_statfs_still_pin_processes)
{
    fault_deny("pidfd_kind", NULL, ENOSYS);
    CHECK_HAS(observed_text(getpid(), gjc_observation_identity), "gjc1:");
}

/* SELinux and AppArmor give EACCES where the kernel itself gives EPERM. */
TEST(a_process_that_a_security_module_shields_is_present)
{
    fault_deny("pidfd_open", NULL, ENOSYS);
    fault_deny("pid_leads", NULL, EACCES);
    fault_deny("pid_exists", NULL, EACCES);
    CHECK_HAS(observed_text(start_sleeper(), gjc_observation_identity), "gjc1:");
}

TEST(a_working_directory_that_is_too_deep_is_called_so)
{
    fault_deny("working_directory", NULL, ERANGE);
    gjc_lock *lock;
    FAILS(GJC_ERR_IO, gjc_lock_open("lock", &lock, &err));
    CHECK_INT(gjc_error_errno(err), ENAMETOOLONG);
}

TEST(codes_that_share_an_outcome_keep_their_own_number)
{
    CHECK(gjc_os_is(-EDQUOT, GJC_OS_NO_SPACE) && gjc_os_is(-ENOSPC, GJC_OS_NO_SPACE));
    CHECK(gjc_os_is(-ENFILE, GJC_OS_NO_HANDLES) && gjc_os_is(-EMFILE, GJC_OS_NO_HANDLES));
    CHECK(gjc_os_is(-ENODEV, GJC_OS_NO_DEVICE) && gjc_os_is(-ENXIO, GJC_OS_NO_DEVICE));
    CHECK(gjc_os_is(-EXDEV, GJC_OS_OTHER_MOUNT) && gjc_os_is(-EFBIG, GJC_OS_FAILED));
    CHECK_INT(gjc_os_native_code(-EDQUOT), EDQUOT);
    CHECK_INT(gjc_os_native_code(GJC_OS_FAILURE(GJC_OS_OUTSIDE)), EXDEV);
}
