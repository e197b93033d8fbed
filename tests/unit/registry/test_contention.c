/* Eight processes add and remove plugins while some are killed, and two of them are gjc. */
#include "plugins.h"

#include "support/gjc_peer.h"

#include <jansson.h>
#include <stdatomic.h>

enum {
    WORKERS = 8,
    PEERS = 2,
    PLUGINS = 3, /* of each worker */
    CHANGES = 40,
    KILLS = 40,
};

enum state {
    ABSENT,
    PRESENT,
    IN_DOUBT, /* a change was begun, and has not been acknowledged */
};

static struct shared {
    atomic_int states[WORKERS][PLUGINS];
    atomic_int changes[WORKERS];
    atomic_bool killing_is_over;
} * shared;

static char *name_of(int worker, int plugin)
{
    return text("w%d-%d", worker, plugin);
}

static bool is_registered(const char *name)
{
    return strstr(read_json(GJC_REGISTRY_RAW), text("\"name\":\"%s\"", name)) != NULL;
}

/* gjc's update: lock, read, change, write to a temporary file and rename. It uses no code of the library. */
static void change_as_gjc(const char *name, bool adds)
{
    const char *token = peer_acquire_patiently(LOCK, 60000);
    json_t *registry = json_load_file(REGISTRY, 0, NULL);
    CHECK(token && registry);
    json_t *plugins = json_object_get(registry, "plugins");
    for (size_t i = 0; i < json_array_size(plugins); i++)
        if (strcmp(json_string_value(json_object_get(json_array_get(plugins, i), "name")), name) == 0)
            json_array_remove(plugins, i);
    if (adds)
        json_array_append_new(plugins, json_loads(bare_entry(name, absolute(name)), 0, NULL));
    const char *temporary = text(REGISTRY ".tmp-%d", getpid());
    CHECK(json_dump_file(registry, temporary, JSON_INDENT(2)) == 0 && rename(temporary, REGISTRY) == 0);
    json_decref(registry);
    CHECK(peer_release(LOCK, token));
}

static void work(int worker, uint64_t seed)
{
    while (!shared->killing_is_over || shared->changes[worker] < CHANGES) {
        const int plugin = (int)random_below(&seed, PLUGINS);
        const char *name = name_of(worker, plugin);
        atomic_int *state = &shared->states[worker][plugin];
        const bool is_present = is_registered(name);
        CHECK_MSG(*state == IN_DOUBT || *state == is_present, "a committed change to %s was lost", name);
        *state = IN_DOUBT;
        if (worker < PEERS)
            change_as_gjc(name, !is_present);
        else
            OK(transact(is_present ? gjc_registry_transaction_remove : gjc_registry_transaction_add, name,
                        NULL, &err));
        *state = is_present ? ABSENT : PRESENT;
        shared->changes[worker]++;
        if (worker < PEERS)
            sleep_ms(5);
    }
}

static pid_t start_worker(int worker, uint64_t *seed)
{
    const uint32_t own_seed = random_below(seed, UINT32_MAX);
    pid_t pid;
    IN_CHILD (pid)
        work(worker, own_seed);
    return pid;
}

/* In a container nothing proves that gjc's holder is dead, so its lock would stay for good. */
static bool recovers_gjcs_locks(void)
{
    pid_t dead;
    IN_CHILD (dead)
        write_file("left.lock", peer_token(getpid()));
    CHECK_INT(finish_child(dead), 0);
    gjc_lock *lock = NULL;
    OK(gjc_lock_open("left.lock", &lock, &err));
    const gjc_status status = gjc_lock_acquire(lock, 0, NULL);
    gjc_lock_free(lock);
    return status == GJC_OK;
}

TEST(no_committed_change_is_lost)
{
    need_local_file_system();
    set_up();
    skip_syncs();
    shared = shared_memory(sizeof *shared);
    write_registry("");
    const int first_victim = recovers_gjcs_locks() ? 0 : PEERS;
    uint64_t seed = 6;
    pid_t pids[WORKERS];
    for (int worker = 0; worker < WORKERS; worker++)
        for (int plugin = 0; plugin < PLUGINS; plugin++)
            write_bundle(name_of(worker, plugin), name_of(worker, plugin), text("t%d%d", worker, plugin),
                         "code");
    for (int worker = 0; worker < WORKERS; worker++)
        pids[worker] = start_worker(worker, &seed);

    for (int i = 0; i < KILLS; i++) {
        sleep_ms(random_below(&seed, 20));
        /* Every other victim is whoever holds the lock. */
        const char *token = i % 2 ? read_file(LOCK) : NULL;
        int victim = first_victim + (int)random_below(&seed, (uint32_t)(WORKERS - first_victim));
        for (int worker = first_victim; token && worker < WORKERS; worker++)
            victim = pids[worker] == strtol(token, NULL, 10) ? worker : victim;
        CHECK(kill(pids[victim], SIGKILL) == 0);
        CHECK_INT(finish_child(pids[victim]), 128 + SIGKILL);
        pids[victim] = start_worker(victim, &seed);
    }
    shared->killing_is_over = true;
    for (int worker = 0; worker < WORKERS; worker++)
        CHECK_INT(finish_child(pids[worker]), 0);

    gjc_registry_transaction_free(begin(GJC_REGISTRY_PROJECT));
    for (int worker = 0; worker < WORKERS; worker++) {
        for (int plugin = 0; plugin < PLUGINS; plugin++) {
            const char *name = name_of(worker, plugin);
            const int state = shared->states[worker][plugin];
            CHECK(state == IN_DOUBT || state == is_registered(name));
            CHECK_STR(tree_of(text(ROOT "/%s", name)),
                      worker >= PEERS && is_registered(name) ? tree_of(name) : "");
        }
    }
    CHECK_STR(summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_EFFECTIVE),
              summary(GJC_REGISTRY_PROJECT, GJC_REGISTRY_RAW));
    CHECK(!exists(ROOT "/.kept"));
}

TEST(two_scopes_never_both_take_one_tool)
{
    set_up();
    write_bundle("a", "a", "t", "");
    write_bundle("b", "b", "t", "");
    gjc_registry_transaction *transaction = begin(GJC_REGISTRY_USER);
    OK(gjc_registry_transaction_add(transaction, "a", &err));
    CHECK_INT(run("gjc-registry add b --timeout 20").status, 75);
    commit(transaction);
    CHECK_HAS(run("gjc-registry add b").err, "the plugin a has already");
}
