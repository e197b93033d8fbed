#include "operations.h"
#include "batch_operations.h"
#include "mailbox_operations.h"
#include "shared_operations.h"
#include "store_operations.h"

#include "base/sha256.h"

GJC_DEFINE_AUTO(gjc_lock);
GJC_DEFINE_AUTO(gjc_lock_info);
GJC_DEFINE_AUTO(gjc_file_identity);
GJC_DEFINE_AUTO(gjc_tree);
GJC_DEFINE_AUTO(gjc_store);
GJC_DEFINE_AUTO(gjc_record);
GJC_DEFINE_AUTO(gjc_claims);
GJC_DEFINE_AUTO(gjc_claim);
GJC_DEFINE_AUTO(gjc_claim_list);
GJC_DEFINE_AUTO(gjc_registry);
GJC_DEFINE_AUTO(gjc_registry_options);
GJC_DEFINE_AUTO(gjc_registry_transaction);
GJC_DEFINE_AUTO(gjc_receipt);
GJC_DEFINE_AUTO(gjc_probe);
GJC_DEFINE_AUTO(gjc_owner_options);
GJC_DEFINE_AUTO(gjc_supervisor);
GJC_DEFINE_AUTO(gjc_catalog);
GJC_DEFINE_AUTO(gjc_catalog_options);
GJC_DEFINE_AUTO(gjc_observation);
GJC_DEFINE_AUTO(gjc_sessions);
GJC_DEFINE_AUTO(gjc_sessions_options);

#define BEYOND_ALL_PIDS 2000000000
#define AT(name) text("%s/%s", in, name)

/* JSON of several blocks, so that a torn write would show. */
static char *value(char letter)
{
    char *json = text("\"%9000s\"", "");
    memset(json + 1, letter, 9000);
    return json;
}

static enum progress which(const char *found, const char *before, const char *after)
{
    if (found && after ? strcmp(found, after) == 0 : found == after)
        return NEW;
    CHECK_STR(found, before);
    return OLD;
}

static void nothing(const char *in)
{
    (void)in;
}

static void prepare_file(const char *in)
{
    write_file(AT("file"), value('o'));
}

static gjc_status replace(const char *in, gjc_error **error)
{
    return gjc_file_replace(AT("file"), value('n'), strlen(value('n')), 0, 0, error);
}

static enum progress look_replaced(const char *in)
{
    return which(read_file(AT("file")), value('o'), value('n'));
}

static gjc_status publish(const char *in, gjc_error **error)
{
    return gjc_file_publish(AT("file"), value('n'), strlen(value('n')), 0, 0, error);
}

static enum progress look_published(const char *in)
{
    return which(read_file(AT("file")), NULL, value('n'));
}

static gjc_status unlink_exactly(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_file_identity) identity = NULL;
    GJC_TRY(gjc_file_identify(AT("file"), 0, &identity, error));
    return gjc_file_unlink(AT("file"), identity, 0, error);
}

static enum progress look_unlinked(const char *in)
{
    return which(read_file(AT("file")), value('o'), NULL);
}

static gjc_status publish_own(const char *in, gjc_error **error)
{
    return gjc_file_publish_from(AT("aside"), AT("file"), 0, error);
}

static gjc_status detach(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_file_identity) identity = NULL;
    GJC_TRY(gjc_file_identify(AT("file"), 0, &identity, error));
    return gjc_file_detach(AT("file"), identity, "aside", 0, error);
}

static enum progress look_detached(const char *in)
{
    const enum progress progress = which(read_file(AT("aside")), NULL, value('o'));
    CHECK_INT(look_unlinked(in), progress);
    return progress;
}

static void prepare_detached(const char *in)
{
    write_file(AT("aside"), value('o'));
}

static gjc_status restore(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_file_identity) identity = NULL;
    GJC_TRY(gjc_file_identify(AT("aside"), 0, &identity, error));
    return gjc_file_restore(AT("file"), identity, "aside", 0, error);
}

/* It passes through a private name. Finishing from there takes a stored identity, which a new mount may void.
 */
static enum progress look_restored(const char *in)
{
    const char *name = list_directory(in);
    if (name[0] == '.')
        CHECK(rename(AT(name), AT("aside")) == 0);
    return look_detached(in) == NEW ? OLD : NEW;
}

static void write_tree(const char *in, const char *name)
{
    write_file(text("%s/%s/a", in, name), value('a'));
    write_file(text("%s/%s/deep/b", in, name), value('b'));
}

static void prepare_tree(const char *in)
{
    write_tree(in, "model");
    write_tree(in, "tree");
    write_file(AT("tree/mine"), "mine");
}

static gjc_status remove_exactly(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_tree) tree = NULL;
    GJC_AUTO(gjc_report) report = NULL;
    GJC_TRY(gjc_tree_snapshot(AT("model"), 0, &tree, error));
    return gjc_tree_remove(AT("tree"), tree, GJC_FILE_BY_CONTENT, &report, error);
}

static enum progress look_thinned(const char *in)
{
    CHECK_STR(read_file(AT("tree/mine")), "mine");
    return strcmp(list_directory(AT("tree")), "mine") == 0     ? NEW
           : exists(AT("tree/a")) && exists(AT("tree/deep/b")) ? OLD
                                                               : PARTLY;
}

static void prepare_stale_lock(const char *in)
{
    write_file(AT("a.lock"), "");
    CHECK(chmod(AT("a.lock"), 01644) == 0);
}

static gjc_status use_lock(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_lock) lock = NULL;
    GJC_TRY(gjc_lock_open(AT("a.lock"), &lock, error));
    GJC_TRY(gjc_lock_acquire(lock, 0, error));
    return gjc_lock_release(lock, error);
}

static enum progress look_unlocked(const char *in)
{
    return exists(AT("a.lock")) ? OLD : NEW;
}

static gjc_status put_as(const char *in, const char *key, char letter, gjc_error **error)
{
    GJC_AUTO(gjc_store) store = NULL;
    GJC_TRY(gjc_store_open(AT("store"), &store, error));
    return gjc_store_put(store, "from", key, value(letter), strlen(value(letter)), GJC_STORE_ANY, 0, PATIENT,
                         NULL, error);
}

static char *stored(const char *in, const char *scope, const char *key)
{
    GJC_AUTO(gjc_store) store = NULL;
    GJC_AUTO(gjc_record) record = NULL;
    MUST(gjc_store_open(AT("store"), &store, NULL));
    const gjc_status status = gjc_store_get(store, scope, key, &record, NULL);
    if (status == GJC_ERR_NOT_FOUND)
        return NULL;
    MUST(status);
    return text("%s", gjc_record_value(record));
}

static void prepare_records(const char *in)
{
    MUST(put_as(in, "k", 'o', NULL));
    MUST(put_as(in, "l", 'o', NULL));
}

static gjc_status put(const char *in, gjc_error **error)
{
    return put_as(in, "k", 'n', error);
}

static enum progress look_created(const char *in)
{
    return which(stored(in, "from", "k"), NULL, value('n'));
}

static enum progress look_updated(const char *in)
{
    return which(stored(in, "from", "k"), value('o'), value('n'));
}

static gjc_status erase(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_store) store = NULL;
    GJC_TRY(gjc_store_open(AT("store"), &store, error));
    return gjc_store_erase(store, "from", "k", GJC_STORE_ANY, 0, PATIENT, NULL, error);
}

static enum progress look_erased(const char *in)
{
    return which(stored(in, "from", "k"), value('o'), NULL);
}

static gjc_status move(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_store) store = NULL;
    GJC_TRY(gjc_store_open(AT("store"), &store, error));
    return gjc_store_move_scope(store, "from", "to", 0, PATIENT, NULL, error);
}

static enum progress look_moved(const char *in)
{
    int steps = 0;
    for (const char *const *key = (const char *const[]){"k", "l", NULL}; *key; key++) {
        const bool has_left = which(stored(in, "from", *key), value('o'), NULL) == NEW;
        const bool has_come = which(stored(in, "to", *key), NULL, value('o')) == NEW;
        CHECK_MSG(has_come || !has_left, "the record %s is in neither scope", *key);
        steps += has_left + has_come;
    }
    return steps == 0 ? OLD : steps == 4 ? NEW : PARTLY;
}

static gjc_status erase_all(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_store) store = NULL;
    GJC_TRY(gjc_store_open(AT("store"), &store, error));
    return gjc_store_erase_scope(store, "from", 0, PATIENT, NULL, error);
}

static enum progress look_emptied(const char *in)
{
    const enum progress first = look_erased(in);
    return first == which(stored(in, "from", "l"), value('o'), NULL) ? first : PARTLY;
}

static void prepare_damage(const char *in)
{
    prepare_records(in);
    write_file(AT("store/from/k.row"), value('d'));
}

static gjc_status repair(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_store) store = NULL;
    GJC_TRY(gjc_store_open(AT("store"), &store, error));
    return gjc_store_repair(store, "from", NULL, 0, PATIENT, NULL, error);
}

static enum progress look_repaired(const char *in)
{
    CHECK_STR(stored(in, "from", "l"), value('o'));
    const char *name = strstr(list_directory(AT("store/from")), "k.row");
    CHECK(name);
    CHECK_STR(read_file(text("%s/store/from/%.*s", in, (int)strcspn(name, " "), name)), value('d'));
    return exists(AT("store/from/k.row")) ? OLD : which(stored(in, "from", "k"), NULL, NULL);
}

static gjc_status take(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_claims) claims = NULL;
    GJC_AUTO(gjc_claim) claim = NULL;
    GJC_TRY(gjc_claims_open(AT("claims"), &claims, error));
    return gjc_claims_take(claims, "name", NULL, value('n'), strlen(value('n')), 0, PATIENT, &claim, error);
}

static enum progress look_taken(const char *in)
{
    GJC_AUTO(gjc_claims) claims = NULL;
    GJC_AUTO(gjc_claim) claim = NULL;
    MUST(gjc_claims_open(AT("claims"), &claims, NULL));
    const gjc_status status = gjc_claims_get(claims, "name", &claim, NULL);
    CHECK(status == GJC_OK || status == GJC_ERR_NOT_FOUND);
    return which(gjc_claim_payload(claim), NULL, value('n'));
}

static void prepare_claim(const char *in)
{
    MUST(take(in, NULL));
}

static gjc_status release(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_claims) claims = NULL;
    GJC_TRY(gjc_claims_open(AT("claims"), &claims, error));
    return gjc_claims_release(claims, "name", 1, "done", 0, PATIENT, error);
}

static enum progress look_released(const char *in)
{
    GJC_AUTO(gjc_claims) claims = NULL;
    GJC_AUTO(gjc_claim_list) list = NULL;
    MUST(gjc_claims_open(AT("claims"), &claims, NULL));
    MUST(gjc_claims_list(claims, NULL, GJC_CLAIM_RELEASED, &list, NULL));
    CHECK_INT(gjc_claim_list_count(list), 1);
    return which(gjc_claim_release_reason(gjc_claim_list_claim(list, 0)), NULL, "done");
}

void write_bundle(const char *directory, const char *name)
{
    write_file(text("%s/note.md", directory), value('b'));
    write_file(text("%s/gajae-plugin.json", directory),
               text("{\"kind\":\"gajae-code-plugin\",\"name\":\"%s\",\"version\":\"1\","
                    "\"system_appendix\":[{\"name\":\"note\",\"path\":\"note.md\"}]}",
                    name));
}

static gjc_status registry_options(const char *in, gjc_registry_options **options, gjc_error **error)
{
    GJC_TRY(gjc_registry_options_new(options, error));
    GJC_TRY(gjc_registry_options_set_project(*options, in, error));
    return gjc_registry_options_set_agent_directory(*options, AT("agent"), error);
}

gjc_status change_registry(const char *in, const char *bundle, const char *removed, gjc_error **error)
{
    GJC_AUTO(gjc_registry_options) options = NULL;
    GJC_AUTO(gjc_registry_transaction) change = NULL;
    GJC_TRY(registry_options(in, &options, error));
    GJC_TRY(gjc_registry_begin(options, GJC_REGISTRY_PROJECT, 0, PATIENT, &change, error));
    if (bundle)
        GJC_TRY(gjc_registry_transaction_add(change, bundle, error));
    if (removed)
        GJC_TRY(gjc_registry_transaction_remove(change, removed, error));
    return gjc_registry_transaction_commit(change, NULL, error);
}

/* By the effective registry, so that a bundle that was left lying about would count. */
bool is_registered(const char *in, const char *name)
{
    GJC_AUTO(gjc_registry_options) options = NULL;
    GJC_AUTO(gjc_registry) registry = NULL;
    MUST(registry_options(in, &options, NULL));
    MUST(gjc_registry_read(options, GJC_REGISTRY_PROJECT, GJC_REGISTRY_EFFECTIVE, &registry, NULL));
    for (size_t i = 0; i < gjc_registry_count(registry); i++) {
        if (strcmp(gjc_registry_name(registry, i), name) == 0) {
            CHECK_STR(gjc_registry_failure_message(registry, i), NULL);
            return true;
        }
    }
    return false;
}

static void prepare_bundle(const char *in)
{
    write_bundle(AT("bundle"), "tide");
}

static gjc_status add_plugin(const char *in, gjc_error **error)
{
    return change_registry(in, AT("bundle"), NULL, error);
}

/* A bundle's move that was cut short is settled by the next transaction, and never the other way. */
static enum progress look_added(const char *in)
{
    const bool is_there = is_registered(in, "tide");
    MUST(change_registry(in, NULL, NULL, NULL));
    CHECK_INT(is_registered(in, "tide"), is_there);
    CHECK_STR(read_file(AT(".gjc/gjc-plugins/tide/note.md")), is_there ? value('b') : NULL);
    return is_there ? NEW : OLD;
}

static void prepare_plugin(const char *in)
{
    prepare_bundle(in);
    MUST(add_plugin(in, NULL));
}

static gjc_status remove_plugin(const char *in, gjc_error **error)
{
    return change_registry(in, NULL, "tide", error);
}

static enum progress look_removed(const char *in)
{
    return look_added(in) == NEW ? OLD : NEW;
}

static void prepare_upgrade(const char *in)
{
    prepare_plugin(in);
    write_file(AT("bundle/note.md"), value('n'));
}

static gjc_status replace_plugin(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_registry_options) options = NULL;
    GJC_AUTO(gjc_registry_transaction) change = NULL;
    GJC_TRY(registry_options(in, &options, error));
    GJC_TRY(gjc_registry_begin(options, GJC_REGISTRY_PROJECT, 0, PATIENT, &change, error));
    GJC_TRY(gjc_registry_transaction_replace(change, AT("bundle"), error));
    return gjc_registry_transaction_commit(change, NULL, error);
}

/* Once it is settled, the entry and the files are of one version. */
static enum progress look_upgraded(const char *in)
{
    MUST(change_registry(in, NULL, NULL, NULL));
    CHECK(is_registered(in, "tide"));
    const char *note = read_file(AT(".gjc/gjc-plugins/tide/note.md"));
    const enum progress progress = which(note, value('b'), value('n'));
    char hash[GJC_SHA256_HEX_SIZE];
    gjc_sha256_hex(note, strlen(note), hash);
    CHECK_HAS(read_file(AT(".gjc/gjc-plugins/registry.json")), hash);
    return progress;
}

static void prepare_install(const char *in)
{
    write_tree(in, "tree");
}

static gjc_status record(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_receipt) receipt = NULL;
    GJC_TRY(gjc_receipt_open(AT("ledger"), "tool", &receipt, error));
    GJC_TRY(gjc_receipt_begin(receipt, PATIENT, error));
    GJC_TRY(gjc_receipt_add(receipt, AT("tree"), NULL, GJC_RECEIPT_ADOPT, error));
    return gjc_receipt_commit(receipt, error);
}

static enum progress look_recorded(const char *in)
{
    GJC_AUTO(gjc_report) report = NULL;
    MUST(gjc_receipt_list(AT("ledger"), &report, NULL));
    const char *state = gjc_report_outcome(report, 0);
    return state && strcmp(state, "uninstalling") == 0 ? PARTLY : which(state, NULL, "installed");
}

static void prepare_receipt(const char *in)
{
    prepare_install(in);
    MUST(record(in, NULL));
}

static gjc_status uninstall(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_receipt) receipt = NULL;
    GJC_AUTO(gjc_report) report = NULL;
    GJC_TRY(gjc_receipt_open(AT("ledger"), "tool", &receipt, error));
    return gjc_receipt_uninstall(receipt, 0, PATIENT, &report, error);
}

static enum progress look_uninstalled(const char *in)
{
    const enum progress receipt = look_recorded(in);
    if (receipt != OLD)
        return receipt == NEW && exists(AT("tree/a")) && exists(AT("tree/deep/b")) ? OLD : PARTLY;
    CHECK_STR(list_directory(in), "ledger");
    return NEW;
}

static gjc_status look_up(const char *in, gjc_probe **probe, int32_t *state, gjc_error **error)
{
    GJC_TRY(gjc_probe_open(AT("cache"), "prober", "1", probe, error));
    return gjc_probe_lookup(*probe, "/bin/sh", state, error);
}

static gjc_status remember(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_probe) probe = NULL;
    int32_t state;
    GJC_TRY(look_up(in, &probe, &state, error));
    return gjc_probe_store(probe, GJC_PROBE_SUCCESS, value('n'), strlen(value('n')), error);
}

static enum progress look_remembered(const char *in)
{
    GJC_AUTO(gjc_probe) probe = NULL;
    int32_t state;
    MUST(look_up(in, &probe, &state, NULL));
    return which(gjc_probe_fact(probe), NULL, value('n'));
}

static gjc_status supervise(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_owner_options) options = NULL;
    GJC_AUTO(gjc_supervisor) supervisor = NULL;
    GJC_TRY(gjc_owner_options_new(&options, error));
    const char *const variables[][2] = {{"GJC_TMUX_OWNER_STATE_DIR", in},
                                        {"GJC_COORDINATOR_SESSION_ID", "s"},
                                        {"GJC_TMUX_OWNER_GENERATION", "g"},
                                        {"GJC_MANAGED_OWNER_RUN_ID", "r"},
                                        {"GJC_MANAGED_OWNER_INCARNATION", "i"}};
    for (size_t i = 0; i < COUNT(variables); i++)
        GJC_TRY(gjc_owner_options_set_variable(options, variables[i][0], variables[i][1], error));
    GJC_TRY(gjc_supervisor_start((const char *const[]){"sh", "-c", "ulimit -c 0; kill -ABRT $$", NULL},
                                 options, NULL, &supervisor, error));
    return gjc_supervisor_wait(supervisor, PATIENT, NULL, error);
}

static enum progress look_supervised(const char *in)
{
    enum progress progress = OLD;
    char *names = exists(AT("s/owner-lifecycle")) ? list_directory(AT("s/owner-lifecycle")) : NULL;
    for (const char *name; (name = strsep(&names, " ")) != NULL;) {
        if (name[0] != 'c' && name[0] != 's')
            continue;
        CHECK_STR(json_at(read_file(text("%s/s/owner-lifecycle/%s", in, name)), "run_id"), "r");
        CHECK_MSG(name[0] == 'c' || progress != OLD, "there is a receipt without a binding");
        progress = name[0] == 'c' ? PARTLY : NEW;
    }
    return progress;
}

static void write_session(const char *in, pid_t pid)
{
    const char *members =
        text("\"type\":\"host_registered\",\"sessionId\":\"s\",\"locator\":{\"cwd\":\"/\","
             "\"worktreeRoot\":\"/\",\"stateRoot\":\"%s\"},\"endpointGeneration\":1,\"pid\":%d,"
             "\"endpointMtimeMs\":1000,\"version\":4,\"indexSeq\":1,\"ts\":1700000000000",
             in, pid);
    char checksum[GJC_SHA256_HEX_SIZE];
    gjc_sha256_hex(text("{%s}", members), strlen(members) + 2, checksum);
    write_file(AT("agent/sdk/sessions/index.jsonl"), text("{%s,\"checksum\":\"%s\"}\n", members, checksum));
}

static gjc_status read_sessions(const char *in, gjc_sessions **sessions, gjc_error **error)
{
    GJC_AUTO(gjc_sessions_options) options = NULL;
    GJC_TRY(gjc_sessions_options_new(&options, error));
    GJC_TRY(gjc_sessions_options_set_agent_directory(options, AT("agent"), error));
    GJC_TRY(gjc_sessions_options_set_flags(options, GJC_SESSIONS_ALL_VISIBLE, error));
    return gjc_sessions_read(options, 0, sessions, error);
}

static void prepare_endpoint(const char *in)
{
    write_session(in, BEYOND_ALL_PIDS);
    write_file(AT("sdk/s.json"), text("{\"version\":1,\"sessionId\":\"s\",\"pid\":%d}", BEYOND_ALL_PIDS));
    CHECK(utimensat(AT_FDCWD, AT("sdk/s.json"), (struct timespec[]){{1, 0}, {1, 0}}, 0) == 0);
}

static gjc_status remove_endpoint(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_sessions) sessions = NULL;
    GJC_TRY(read_sessions(in, &sessions, error));
    return gjc_endpoint_remove(sessions, "s", NULL, error);
}

static enum progress look_disconnected(const char *in)
{
    return exists(AT("sdk/s.json")) ? OLD : *list_directory(AT("sdk")) ? PARTLY : NEW;
}

const struct operation operations[OPERATION_COUNT] = {
    {"replace a file", prepare_file, replace, look_replaced, true},
    {"publish a file", nothing, publish, look_published, true},
    {"unlink a file", prepare_file, unlink_exactly, look_unlinked, true},
    {"publish a finished file", prepare_file, publish_own, look_detached, true},
    {"detach a file", prepare_file, detach, look_detached, true},
    {"restore a file", prepare_detached, restore, look_restored, true},
    {"remove a tree", prepare_tree, remove_exactly, look_thinned, true},
    {"recover a lock", prepare_stale_lock, use_lock, look_unlocked, false},
    {"create a record", nothing, put, look_created, true},
    {"update a record", prepare_records, put, look_updated, true},
    {"commit several records", prepare_keys, commit_keys, look_keys_committed, true},
    {"upgrade a scope", prepare_first_format, upgrade_scope, look_scope_upgraded, true},
    {"erase a record", prepare_records, erase, look_erased, true},
    {"move a scope", prepare_records, move, look_moved, true},
    {"erase a scope", prepare_records, erase_all, look_emptied, true},
    {"repair a record", prepare_damage, repair, look_repaired, true},
    {"take a claim", nothing, take, look_taken, true},
    {"release a claim", prepare_claim, release, look_released, true},
    {"add a plugin", prepare_bundle, add_plugin, look_added, true},
    {"remove a plugin", prepare_plugin, remove_plugin, look_removed, true},
    {"replace a plugin", prepare_upgrade, replace_plugin, look_upgraded, true},
    {"record an install", prepare_install, record, look_recorded, true},
    {"uninstall", prepare_receipt, uninstall, look_uninstalled, true},
    {"remember a probe", nothing, remember, look_remembered, false},
    {"supervise a child", nothing, supervise, look_supervised, true},
    {"remove an endpoint", prepare_endpoint, remove_endpoint, look_disconnected, true},
    {"update a marked block", prepare_block, update_block, look_block_updated, true},
    {"take a marked block out", prepare_block, take_block_out, look_block_gone, true},
    {"register a session", prepare_agent, register_session, look_session_registered, true},
    {"compact the session index", prepare_heartbeats, compact_index, look_heartbeat_added, true},
    BATCH_OPERATIONS,
    MAILBOX_OPERATIONS,
};

char *prepared(const struct operation *operation, const char *parent)
{
    char *in = absolute(text("%s/XXXXXX", parent));
    CHECK(mkdtemp(in));
    operation->prepare(in);
    CHECK_INT(operation->look(in), OLD);
    return in;
}

void finish(const struct operation *operation, const char *in)
{
    gjc_error *error = NULL;
    CHECK_MSG(operation->look(in) == NEW || operation->run(in, &error) == GJC_OK, "cannot %s again: %s",
              operation->name, gjc_error_message(error));
    CHECK_INT(operation->look(in), NEW);
}

void check_outcome(const struct operation *operation, const char *in, gjc_status status)
{
    const enum progress progress = operation->look(in);
    /* A supervisor also fails if it cannot read back what it has written, which then stays. */
    const bool may_be_done =
        status == GJC_ERR_MAYBE_COMMITTED || status == GJC_ERR_INCOMPLETE || operation->run == supervise;
    CHECK_MSG(status == GJC_OK ? progress == NEW : progress != NEW || may_be_done,
              "to %s gave %s, and its progress is %d", operation->name, gjc_status_name(status), progress);
    finish(operation, in);
}

void prepare_reading(const char *in)
{
    prepare_records(in);
    prepare_plugin(in);
    write_file(AT("skills/tea/SKILL.md"), "---\ndescription: Tea.\n---\n");
    write_session(in, getpid());
    prepare_stale_lock(in);
    prepare_receipt(in);
    MUST(take(in, NULL));
}

static gjc_status read_holdings(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_lock_info) info = NULL;
    GJC_TRY(gjc_lock_inspect(AT("a.lock"), &info, error));
    CHECK(gjc_lock_info_state(info) != GJC_LOCK_FREE);

    GJC_AUTO(gjc_claims) claims = NULL;
    GJC_AUTO(gjc_claim_list) list = NULL;
    GJC_TRY(gjc_claims_open(AT("claims"), &claims, error));
    GJC_TRY(gjc_claims_list(claims, NULL, 0, &list, error));
    CHECK_INT(gjc_claim_list_count(list), 1);
    CHECK(gjc_claim_verdict(gjc_claim_list_claim(list, 0), NULL) != GJC_PROCESS_EXITED);

    GJC_AUTO(gjc_receipt) receipt = NULL;
    GJC_AUTO(gjc_report) report = NULL;
    GJC_TRY(gjc_receipt_open(AT("ledger"), "tool", &receipt, error));
    GJC_TRY(gjc_receipt_verify(receipt, &report, error));
    CHECK(gjc_report_count(report) > 0);
    for (size_t i = 0; i < gjc_report_count(report); i++)
        CHECK_HAS("intact unknown", gjc_report_outcome(report, i));
    return GJC_OK;
}

/* What cannot be read may be unknown or an error, but never absent or empty. */
gjc_status read_everything(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_observation) observation = NULL;
    GJC_TRY(gjc_process_observe(getpid(), &observation, error));
    CHECK(gjc_observation_status(observation) != GJC_OBSERVED_ABSENT);

    GJC_AUTO(gjc_catalog_options) scan = NULL;
    GJC_AUTO(gjc_catalog) catalog = NULL;
    GJC_TRY(gjc_catalog_options_new(&scan, error));
    GJC_TRY(gjc_catalog_options_add_root(scan, AT("skills"), GJC_SOURCE_USER, 1, error));
    GJC_TRY(gjc_catalog_scan(scan, &catalog, error));
    CHECK_INT(gjc_catalog_count(catalog) + gjc_report_count(gjc_catalog_diagnostics(catalog)), 1);

    GJC_AUTO(gjc_store) store = NULL;
    GJC_AUTO(gjc_record) found = NULL;
    GJC_TRY(gjc_store_open(AT("store"), &store, error));
    GJC_TRY(gjc_store_get(store, "from", "k", &found, error));

    GJC_AUTO(gjc_registry_options) options = NULL;
    GJC_AUTO(gjc_registry) registry = NULL;
    GJC_TRY(registry_options(in, &options, error));
    GJC_TRY(gjc_registry_read(options, GJC_REGISTRY_BOTH, GJC_REGISTRY_MIGRATING, &registry, error));
    CHECK_INT(gjc_registry_count(registry), 1);
    CHECK_STR(gjc_registry_failure_message(registry, 0), NULL);

    GJC_AUTO(gjc_sessions) sessions = NULL;
    GJC_TRY(read_sessions(in, &sessions, error));
    CHECK_INT(gjc_sessions_count(sessions), 1);
    const char *occupant = NULL;
    GJC_TRY(gjc_sessions_occupant(sessions, "/", &occupant, NULL, error));
    CHECK_STR(occupant, "s");
    return read_holdings(in, error);
}
