/* A thread that is cancelled inside a call finishes the call, and so leaves no lock or half of a change. */
#include "operations.h"

#include <pthread.h>

struct job {
    gjc_status (*run)(const char *in, gjc_error **error);
    const char *in;
    gjc_status status;
    bool has_returned;
};

/* The request is there from the start, so any cancellation point would act on it. */
static void *run_cancelled(void *given)
{
    struct job *job = given;
    pthread_cancel(pthread_self());
    job->status = job->run(job->in, NULL);
    job->has_returned = true;
    pthread_testcancel();
    return NULL;
}

static void check_returns(gjc_status (*run)(const char *, gjc_error **), const char *in)
{
    struct job job = {.run = run, .in = in};
    pthread_t thread;
    void *ending = NULL;
    CHECK_INT(pthread_create(&thread, NULL, run_cancelled, &job), 0);
    CHECK_INT(pthread_join(thread, &ending), 0);
    CHECK(job.has_returned);
    MUST(job.status);
    CHECK(ending == PTHREAD_CANCELED);
}

TEST_EACH(every_change_is_finished, OPERATION_COUNT)
{
    const char *in = prepared(&operations[each], ".");
    check_returns(operations[each].run, in);
    CHECK_INT(operations[each].look(in), NEW);
}

TEST(every_read_is_finished)
{
    prepare_reading(absolute("reading"));
    check_returns(read_everything, absolute("reading"));
}

static gjc_status wait_in_each_way(const char *path, gjc_error **error)
{
    gjc_lock *holder = NULL;
    gjc_lock *waiter = NULL;
    gjc_watch *watch = NULL;
    gjc_cancel *cancel = NULL;
    int64_t tag;
    MUST(gjc_lock_open(path, &holder, error));
    MUST(gjc_lock_open(path, &waiter, error));
    MUST(gjc_lock_acquire(holder, 0, error));
    CHECK_INT(gjc_lock_acquire(waiter, 20, error), GJC_ERR_TIMEOUT);
    MUST(gjc_watch_new(&watch, error));
    MUST(gjc_lock_watch(waiter, watch, 1, error));
    MUST(gjc_lock_release(holder, error));
    MUST(gjc_watch_next(watch, PATIENT, &tag, error));
    MUST(gjc_cancel_new(&cancel, error));
    gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    gjc_watch_free(watch);
    gjc_lock_free(waiter);
    gjc_lock_free(holder);
    return GJC_OK;
}

TEST(a_wait_is_finished)
{
    check_returns(wait_in_each_way, "a.lock");
}

static gjc_status control_children(const char *program, gjc_error **error)
{
    static const uint32_t flags[] = {0, GJC_SPAWN_CONTAINED, GJC_SPAWN_HELD};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        gjc_spawn_options *options = NULL;
        gjc_process *child = NULL;
        MUST(gjc_spawn_options_new(&options, error));
        MUST(gjc_spawn_options_set_flags(options, flags[i], error));
        MUST(gjc_process_spawn((const char *[]){program, "60", NULL}, options, &child, error));
        if (flags[i] != GJC_SPAWN_HELD)
            MUST(gjc_process_stop(&child, 1, 0, PATIENT, PATIENT, NULL, error));
        gjc_process_free(child);
        gjc_spawn_options_free(options);
    }
    return GJC_OK;
}

TEST(a_spawn_and_a_stop_are_finished)
{
    check_returns(control_children, "sleep");
}

static gjc_status scan_with_threads(const char *root, gjc_error **error)
{
    gjc_catalog_options *options = NULL;
    gjc_catalog *catalog = NULL;
    MUST(gjc_catalog_options_new(&options, error));
    MUST(gjc_catalog_options_add_root(options, root, GJC_SOURCE_USER, 1, error));
    MUST(gjc_catalog_options_set_threads(options, 2, error));
    const gjc_status status = gjc_catalog_scan(options, &catalog, error);
    gjc_catalog_free(catalog);
    gjc_catalog_options_free(options);
    return status;
}

TEST(a_scan_with_threads_is_finished)
{
    for (int i = 0; i < 300; i++)
        write_file(text("skills/skill-%d/SKILL.md", i), "---\ndescription: Tea.\n---\n");
    check_returns(scan_with_threads, "skills");
}
