/* Many threads with handles of their own, one shared catalog, and forks among them. Its real judge is
 * ThreadSanitizer. */
#include "operations.h"

#include <pthread.h>
#include <stdatomic.h>

#define THREADS 8
#define SKILLS 300

static gjc_catalog *catalog;
static gjc_cancel *cancel;
static atomic_int inside;
static atomic_int working = THREADS;

static void query(size_t number)
{
    gjc_page *page = NULL;
    gjc_catalog *fresh = NULL;
    const gjc_skill *skill = NULL;
    char *json = NULL;
    MUST(gjc_catalog_page(catalog, number % 2 ? "thé" : "skill", 1, 0, &page, NULL));
    CHECK_INT(gjc_page_matching(page), SKILLS);
    gjc_page_free(page);
    MUST(gjc_catalog_page(catalog, text("THÉ %zu.", 100 + number), 0, 0, &page, NULL));
    CHECK_INT(gjc_page_matching(page), 1);
    MUST(gjc_page_to_json(page, &json, NULL));
    gjc_string_free(json);
    MUST(gjc_catalog_find(catalog, text("skill-%zu", number), &skill, NULL));
    MUST(gjc_skill_frontmatter(skill, &json, NULL));
    gjc_string_free(json);
    MUST(gjc_catalog_refresh(catalog, cancel, &fresh, NULL));
    CHECK_INT(gjc_catalog_count(fresh), SKILLS);
    gjc_catalog_free(fresh);
    gjc_page_free(page);
}

static void contend(void)
{
    gjc_lock *lock = NULL;
    MUST(gjc_lock_open("shared.lock", &lock, NULL));
    gjc_lock_set_cancel(lock, cancel);
    for (int i = 0; i < 5; i++) {
        MUST(gjc_lock_acquire(lock, PATIENT, NULL));
        CHECK_INT(inside++, 0);
        sched_yield();
        inside--;
        MUST(gjc_lock_release(lock, NULL));
    }
    gjc_lock_free(lock);
}

static void *work(void *first)
{
    for (size_t i = 0; i < OPERATION_COUNT; i++) {
        const struct operation *operation = &operations[(*(size_t *)first + i) % OPERATION_COUNT];
        query(i);
        contend();
        finish(operation, prepared(operation, "."));
        MUST(read_everything(absolute("reading"), NULL));
    }
    working--;
    return NULL;
}

TEST(threads_and_forks_share_nothing_by_accident)
{
    need_local_file_system();
    for (int i = 0; i < SKILLS; i++)
        write_file(text("skills/skill-%d/SKILL.md", i), text("---\ndescription: Thé number %d.\n---\n", i));
    prepare_reading(absolute("reading"));
    gjc_catalog_options *options = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    OK(gjc_catalog_options_new(&options, &err));
    OK(gjc_catalog_options_add_root(options, "skills", GJC_SOURCE_USER, 1, &err));
    OK(gjc_catalog_options_set_threads(options, 2, &err));
    OK(gjc_catalog_scan(options, &catalog, &err));
    gjc_catalog_options_free(options);
    gjc_lock *inherited = NULL;
    OK(gjc_lock_open("inherited.lock", &inherited, &err));
    OK(gjc_lock_acquire(inherited, 0, &err));

    pthread_t threads[THREADS];
    size_t firsts[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        firsts[i] = 2 * i;
        CHECK(pthread_create(&threads[i], NULL, work, &firsts[i]) == 0);
    }
    /* The child allocates nothing, since a sanitizer's allocator may be locked in it for good. */
    do {
        pid_t child;
        IN_CHILD (child) {
            CHECK_INT(gjc_lock_release(inherited, NULL), GJC_ERR_STATE);
            _exit(0);
        }
        CHECK_INT(finish_child(child), 0);
        sleep_ms(2);
    } while (working > 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    OK(gjc_lock_release(inherited, &err));
    gjc_lock_free(inherited);
    gjc_catalog_free(catalog);
    gjc_cancel_free(cancel);
    CHECK_INT(live_blocks(), 0);
}
