/* All areas at once in one directory, while processes are killed and stopped at random. SOAK_SECONDS sets how
 * long; the first worker is never killed, so that growth would show in it. */
#include "operations.h"

#include <stdatomic.h>

#define WORKERS 6
#define REMEMBERED 4096

enum knowledge {
    UNSURE,
    ABSENT,
    PRESENT,
};

static struct {
    atomic_bool is_over;
    atomic_long operations;
    atomic_int in_lock;
    atomic_int in_claim;
    atomic_long committed[REMEMBERED];
    atomic_int registered[WORKERS];
} * world;

static void enter_alone(atomic_int *room, bool may_be_after_a_death)
{
    const int previous = atomic_exchange(room, getpid());
    CHECK_MSG(previous == 0 || may_be_after_a_death, "process %d is inside too", previous);
    sched_yield();
    CHECK_INT(atomic_exchange(room, 0), getpid());
}

static void replace_under_lock(int worker)
{
    gjc_lock *lock = NULL;
    OK(gjc_lock_open("shared/a.lock", &lock, &err));
    for (int use = 0; use < 3; use++) {
        OK(gjc_lock_acquire(lock, PATIENT, &err));
        enter_alone(&world->in_lock, gjc_lock_recovered(lock) != NULL);
        OK(gjc_lock_release(lock, &err));
    }
    gjc_lock_free(lock);
    const char *content = text("%d%9000d", worker, worker);
    OK(gjc_file_replace("shared/file", content, strlen(content), 0, 0, &err));
    content = read_file("shared/file");
    CHECK(strlen(content) == 9001 && content[0] == content[9000]);
}

static void count_in_store(int worker)
{
    (void)worker;
    gjc_store *store = NULL;
    gjc_store_transaction *change = NULL;
    OK(gjc_store_open("shared/store", &store, &err));
    OK(gjc_store_begin(store, "scope", "count", PATIENT, &change, &err));
    const char *old = gjc_record_value(gjc_store_transaction_record(change));
    const long count = (old ? strtol(old, NULL, 10) : 0) + 1;
    const char *json = text("%ld", count);
    OK(gjc_store_transaction_put(change, json, strlen(json), &err));
    OK(gjc_store_transaction_commit(change, 0, &err));
    CHECK_MSG(atomic_exchange(&world->committed[count % REMEMBERED], count) != count,
              "%ld was committed twice", count);
    gjc_store_transaction_free(change);
    gjc_store_free(store);
}

static void take_claim(int worker)
{
    gjc_claims *claims = NULL;
    gjc_claim *claim = NULL;
    OK(gjc_claims_open("shared/claims", &claims, &err));
    const gjc_status status = gjc_claims_take(claims, "name", NULL, NULL, 0,
                                              worker % 2 ? GJC_CLAIM_KERNEL_LOCK : 0, PATIENT, &claim, NULL);
    if (status != GJC_ERR_CONFLICT) {
        MUST(status);
        enter_alone(&world->in_claim, gjc_claim_outcome(claim) == GJC_CLAIM_RECOVERED);
        OK(gjc_claims_release(claims, "name", gjc_claim_generation(claim), NULL, 0, PATIENT, &err));
    }
    gjc_claim_free(claim);
    gjc_claims_free(claims);
}

static void toggle_plugin(int worker)
{
    const char *name = text("plugin%d", worker);
    const bool is_there = is_registered(absolute("shared"), name);
    const int known = atomic_exchange(&world->registered[worker], UNSURE);
    CHECK_MSG(known == UNSURE || is_there == (known == PRESENT), "a committed change to %s was lost", name);
    OK(change_registry(absolute("shared"), is_there ? NULL : name, is_there ? name : NULL, &err));
    world->registered[worker] = is_there ? ABSENT : PRESENT;
}

static void do_any_alone(int worker)
{
    const struct operation *operation = &operations[world->operations % OPERATION_COUNT];
    const char *own = text("own/%d", worker);
    remove_tree(own);
    make_directories(own);
    finish(operation, prepared(operation, own));
    OK(read_everything(absolute("reading"), &err));
}

static void (*const activities[])(int) = {replace_under_lock, count_in_store, take_claim, toggle_plugin,
                                          do_any_alone};

static long resident_kib(void)
{
    return strtol(strstr(read_file("/proc/self/status"), "\nRssAnon:") + strlen("\nRssAnon:"), NULL, 10);
}

static pid_t start_worker(int worker, uint64_t seed)
{
    pid_t pid;
    IN_CHILD (pid) {
        const long descriptors = open_descriptors();
        const struct kept *mark = kept_so_far();
        long settled = 0;
        for (long round = 0; !world->is_over; round++) {
            activities[random_below(&seed, COUNT(activities))](worker);
            world->operations++;
            CHECK_INT(live_blocks(), 0);
            CHECK_INT(open_descriptors(), descriptors);
            free_kept_since(mark);
            if (round == 1000)
                settled = resident_kib();
        }
        if (worker == 0 && settled) {
            printf("SOAK memory went from %ld to %ld KiB\n", settled, resident_kib());
            CHECK(getenv("SOAK_SECONDS") == NULL || resident_kib() < settled + 1024);
        }
    }
    return pid;
}

TEST(nothing_is_held_twice_lost_left_or_leaked)
{
    need_local_file_system();
    const char *seconds = getenv("SOAK_SECONDS");
    world = shared_memory(sizeof *world);
    prepare_reading(absolute("reading"));
    uint64_t seed = 10;
    pid_t workers[WORKERS];
    for (int i = 0; i < WORKERS; i++) {
        write_bundle(text("plugin%d", i), text("plugin%d", i));
        workers[i] = start_worker(i, (uint64_t)i);
    }

    long kills = 0;
    long stops = 0;
    for (const int64_t end = now_ms() + 1000 * strtol(seconds ? seconds : "3", NULL, 10); now_ms() < end;) {
        sleep_ms(random_below(&seed, 20));
        const int victim = (int)random_below(&seed, WORKERS);
        if (victim > 0 && random_below(&seed, 2)) {
            kill_child(workers[victim]);
            workers[victim] = start_worker(victim, seed);
            kills++;
        } else {
            kill(workers[victim], SIGSTOP);
            sleep_ms(random_below(&seed, 20));
            kill(workers[victim], SIGCONT);
            stops++;
        }
    }
    world->is_over = true;
    for (int i = 0; i < WORKERS; i++)
        CHECK_INT(finish_child(workers[i]), 0);

    /* The next use of each thing clears what the dead left. */
    for (int i = 0; i < WORKERS; i++) {
        for (size_t activity = 0; activity < COUNT(activities); activity++)
            activities[activity](i);
        if (world->registered[i] == PRESENT)
            toggle_plugin(i);
    }
    CHECK_STR(run("cd shared && find . -type f ! -name format-2 ! -path '*/.floor/*' | LC_ALL=C sort").out,
              "./.gjc/gjc-plugins/registry.json\n./claims/claims.store/names/name.row\n./file\n./store/scope/"
              "count.row\n");
    printf("SOAK %ld operations, %ld kills, %ld stops\n", (long)world->operations, kills, stops);
}
