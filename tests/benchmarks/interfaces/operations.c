/* Each operation's input, and its form in C and in the programs. */
#include "operations.h"

#include "support/bench.h"

#include <gjc/gjc.h>

#include <sys/stat.h>

#define VALUE "{\"state\":\"running\",\"attempt\":3}"
#define PIECE 4096

static size_t size;
static char **keys;
static const char **scopes;
static gjc_lock *lock;
static gjc_store *store;
static gjc_claims *claims;
static gjc_mailbox *mailbox;
static gjc_watch *watch;

/* What the file "input" has. */
static char *input;
static size_t input_length;

void operations_open(size_t new_size)
{
    size = new_size;
    MUST((keys = calloc(size + 1, sizeof *keys)) && (scopes = calloc(size + 1, sizeof *scopes)));
    for (size_t i = 0; i < size; i++) {
        MUST(asprintf(&keys[i], "key-%zu", i) > 0);
        scopes[i] = "scope";
    }
    OK(gjc_lock_open("lock", &lock, &err));
    OK(gjc_store_open("store", &store, &err));
    OK(gjc_claims_open("claims", &claims, &err));
    OK(gjc_mailbox_open("mail", "box", &mailbox, &err));
    OK(gjc_watch_new(&watch, &err));
}

void operations_close(void)
{
    for (size_t i = 0; i < size; i++)
        free(keys[i]);
    free(keys);
    free(scopes);
    gjc_lock_free(lock);
    gjc_store_free(store);
    gjc_claims_free(claims);
    gjc_mailbox_free(mailbox);
    gjc_watch_free(watch);
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    MUST(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Makes the input from so many items, in which each # stands for the item's number. */
static void make_input(const char *start, const char *item, const char *separator, const char *end)
{
    free(input);
    FILE *text = open_memstream(&input, &input_length);
    MUST(text);
    fputs(start, text);
    for (size_t i = 0; i < size; i++) {
        fputs(i > 0 ? separator : "", text);
        for (const char *at = item; *at; at++)
            *at == '#' ? fprintf(text, "%zu", i) : fputc(*at, text);
    }
    MUST(fputs(end, text) >= 0 && fclose(text) == 0);
    write_file("input", input);
}

static void make_value(void)
{
    make_input("[", "{\"id\":#,\"title\":\"Résumé #\",\"parent\":null,\"tags\":[\"a\",\"b\"]}", ",", "]");
}

static void make_pieces(void)
{
    char piece[PIECE + 1] = {0};
    make_input("", memset(piece, 'x', PIECE), "", "");
}

static void use_kernel_mode(void)
{
    OK(gjc_lock_set_mode(lock, GJC_LOCK_MODE_KERNEL, &err));
}

static void use_shared_mode(void)
{
    OK(gjc_lock_set_mode(lock, GJC_LOCK_MODE_SHARED, &err));
}

/* A slot costs nothing until it has been used. */
static void use_slots(void)
{
    gjc_lock **holders = calloc(size, sizeof(gjc_lock *));
    MUST(holders);
    for (size_t i = 0; i < size; i++) {
        OK(gjc_lock_open("lock", &holders[i], &err));
        OK(gjc_lock_set_slots(holders[i], (uint32_t)size, &err));
        OK(gjc_lock_acquire(holders[i], 0, &err));
    }
    for (size_t i = 0; i < size; i++)
        gjc_lock_free(holders[i]);
    free(holders);
    OK(gjc_lock_set_slots(lock, (uint32_t)size, &err));
}

static void hold(void)
{
    OK(gjc_lock_acquire(lock, -1, &err));
    OK(gjc_lock_release(lock, &err));
}

static void kernel_program(void)
{
    run_program("gjc-lock run --kernel lock -- gjc-lock --version");
}

static void shared_program(void)
{
    run_program("gjc-lock run --shared lock -- gjc-lock --version");
}

static void slots_program(void)
{
    run_program("gjc-lock run --slots %zu lock -- gjc-lock --version", size);
}

static void put(const char *scope, const char *key, const char *value)
{
    OK(gjc_store_put(store, scope, key, value, strlen(value), GJC_STORE_ANY, 0, -1, NULL, &err));
}

static void transact(void)
{
    gjc_store_transaction *transaction = NULL;
    OK(gjc_store_begin_all(store, scopes, (const char *const *)keys, size, -1, &transaction, &err));
    for (size_t i = 0; i < size; i++) {
        OK(gjc_store_transaction_select(transaction, i, &err));
        OK(gjc_store_transaction_put(transaction, VALUE, strlen(VALUE), &err));
    }
    OK(gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
}

static void make_changes(void)
{
    make_input("[", "{\"key\":\"key-#\",\"value\":" VALUE "}", ",", "]");
}

static void make_two_changes(void)
{
    make_input("[{\"key\":\"a\",\"value\":1},{\"key\":\"b\",\"value\":[", "{\"id\":#,\"parent\":null}", ",",
               "]}]");
}

static void commit(void)
{
    gjc_value *result = NULL;
    OK(gjc_store_commit(store, "scope", input, input_length, 0, -1, &result, &err));
    gjc_value_free(result);
}

static void commit_program(void)
{
    run_program("gjc-store commit store scope");
}

static void make_record(void)
{
    make_value();
    put("scope", "key", input);
}

static void parse(const gjc_record *record)
{
    gjc_value *value = NULL;
    OK(gjc_value_parse(gjc_record_value(record), strlen(gjc_record_value(record)), &value, &err));
    gjc_value_free(value);
}

static void get(void)
{
    gjc_record *record = NULL;
    OK(gjc_store_get(store, "scope", "key", &record, &err));
    parse(record);
    gjc_record_free(record);
}

static void get_program(void)
{
    run_program("gjc-store get --json store scope key");
}

static void make_records(void)
{
    for (size_t i = 0; i < size; i++)
        put("scope", keys[i], VALUE);
}

static void list(void)
{
    gjc_store_listing *listing = NULL;
    OK(gjc_store_list_after(store, "scope", "key", 0, &listing, &err));
    for (int64_t offset = 0; offset >= 0;) {
        gjc_store_page *page = NULL;
        OK(gjc_store_listing_page(listing, offset, 0, &page, &err));
        for (size_t i = 0; i < gjc_store_page_count(page); i++)
            parse(gjc_store_page_record(page, i));
        offset = gjc_store_page_next_offset(page);
        gjc_store_page_free(page);
    }
    gjc_store_listing_free(listing);
}

static void list_program(void)
{
    run_program("gjc-store list --json --after key store scope");
}

static void make_scopes(void)
{
    for (size_t i = 0; i < size; i++)
        put(keys[i], "key", VALUE);
}

static void list_scopes(void)
{
    gjc_value *found = NULL;
    OK(gjc_store_scopes(store, &found, &err));
    gjc_value_free(found);
}

static void scopes_program(void)
{
    run_program("gjc-store scopes store");
}

static void change_rules(int32_t change, const char *text)
{
    gjc_value *set = NULL;
    OK(gjc_rules_change(store, "scope", "rules", change, text, -1, &set, &err));
    gjc_value_free(set);
}

/* The input is then a copy of the set. */
static void make_rules(void)
{
    make_input("{\"version\":1,\"dropped\":[],\"entries\":[",
               "{\"rule\":\"Bash(tool-# *)\",\"replica\":\"0123456789abcdef01234567\",\"counter\":1#}", ",",
               "]}");
    change_rules(GJC_RULES_MERGE, input);
}

static void add_and_delete(void)
{
    change_rules(GJC_RULES_ADD, "rule");
    change_rules(GJC_RULES_DELETE, "rule");
    gjc_value *set = NULL;
    OK(gjc_rules_drop_tombstones(store, "scope", "rules", 0, -1, &set, &err));
    gjc_value_free(set);
}

static void merge(void)
{
    change_rules(GJC_RULES_MERGE, input);
}

static void hand_on(void)
{
    gjc_claim *taken = NULL;
    gjc_claim *handed = NULL;
    OK(gjc_claims_take(claims, "name", NULL, input, input_length, GJC_CLAIM_WAIT, -1, &taken, &err));
    OK(gjc_claims_transfer(claims, "name", gjc_claim_generation(taken), NULL, 0, -1, &handed, &err));
    OK(gjc_claims_release(claims, "name", gjc_claim_generation(handed), NULL, 0, -1, &err));
    gjc_claim_free(taken);
    gjc_claim_free(handed);
}

static void hand_on_program(void)
{
    const char *token =
        run_program("gjc-claim take --wait --token --payload - --pid %d claims name", getpid());
    token = run_program("gjc-claim transfer --token --pid %d claims %s", getpid(), token);
    run_program("gjc-claim release claims %s", token);
}

static void make_claims(void)
{
    for (size_t i = 0; i < size; i++) {
        gjc_claim *taken = NULL;
        OK(gjc_claims_take(claims, keys[i], NULL, VALUE, strlen(VALUE), 0, -1, &taken, &err));
        gjc_claim_free(taken);
    }
}

static void sweep(void)
{
    gjc_report *report = NULL;
    OK(gjc_claims_sweep(claims, 0, -1, &report, &err));
    gjc_report_free(report);
}

static void sweep_program(void)
{
    run_program("gjc-claim sweep claims");
}

static void mail(void)
{
    gjc_message *message = NULL;
    OK(gjc_mailbox_send(mailbox, input, input_length, NULL, 0, -1, NULL, &err));
    OK(gjc_mailbox_receive(mailbox, -1, &message, &err));
    OK(gjc_message_acknowledge(message, &err));
    gjc_message_free(message);
}

static void mail_program(void)
{
    run_program("gjc-mail send mail box");
    run_program("gjc-mail receive mail box");
}

static void make_mailboxes(void)
{
    for (size_t i = 0; i < size; i++) {
        gjc_mailbox *each = NULL;
        OK(gjc_mailbox_open("mail", keys[i], &each, &err));
        OK(gjc_mailbox_send(each, VALUE, strlen(VALUE), NULL, 0, -1, NULL, &err));
        gjc_mailbox_free(each);
    }
}

static void list_mailboxes(void)
{
    gjc_value *found = NULL;
    OK(gjc_mailbox_list("mail", &found, &err));
    gjc_value_free(found);
}

static void mailboxes_program(void)
{
    run_program("gjc-mail list mail");
}

static void make_batch_options(void)
{
    write_file("source", VALUE);
    make_input("", "--put key-#=source", " ", "");
}

static void batch(void)
{
    gjc_batch *changes = NULL;
    OK(gjc_batch_begin(".", -1, NULL, &changes, NULL, &err));
    for (size_t i = 0; i < size; i++)
        OK(gjc_batch_put(changes, keys[i], VALUE, strlen(VALUE), 0, NULL, 0, &err));
    OK(gjc_batch_commit(changes, &err));
    gjc_batch_free(changes);
}

static void batch_program(void)
{
    run_program("gjc-file commit %s .", input);
}

static void stream(void)
{
    gjc_batch *file = NULL;
    OK(gjc_batch_begin_file("file", 0, 0, &file, &err));
    for (size_t i = 0; i < size; i++)
        OK(gjc_batch_append(file, input + i * PIECE, PIECE, &err));
    OK(gjc_batch_commit(file, &err));
    gjc_batch_free(file);
}

static void stream_program(void)
{
    run_program("gjc-file replace file");
}

static void replace_from(void)
{
    write_file("source", VALUE);
    OK(gjc_file_replace_from("file", "source", 0, &err));
}

static void replace_from_program(void)
{
    write_file("source", VALUE);
    run_program("gjc-file replace file source");
}

static void watch_keys(void)
{
    for (size_t i = 0; i < size; i++)
        OK(gjc_store_watch(store, "scope", keys[i], watch, (int64_t)i, &err));
    put("scope", keys[0], VALUE);
    int64_t tag = 0;
    OK(gjc_watch_next(watch, -1, &tag, &err));
    for (size_t i = 0; i < size; i++)
        gjc_watch_remove(watch, (int64_t)i);
}

static void make_script(void)
{
    make_input("", "sleep 60 &", "\n", "\n");
}

static void contain(void)
{
    gjc_spawn_options *options = NULL;
    gjc_process *group = NULL;
    gjc_process *shell = NULL;
    gjc_report *report = NULL;
    OK(gjc_spawn_options_new(&options, &err));
    OK(gjc_spawn_options_set_flags(options, GJC_SPAWN_CONTAINED | GJC_SPAWN_HELD, &err));
    OK(gjc_process_spawn((const char *const[]){"sh", "input", NULL}, options, &group, &err));
    OK(gjc_process_open(gjc_process_pid(group), &shell, &err));
    OK(gjc_process_release(group, &err));
    OK(gjc_process_wait(shell, -1, &err));
    OK(gjc_process_stop(&group, 1, 0, 1000, -1, &report, &err));
    gjc_report_free(report);
    gjc_process_free(shell);
    gjc_process_free(group);
    gjc_spawn_options_free(options);
}

static void contain_program(void)
{
    run_program("gjc-proc run -- sh input");
}

static void make_skills(void)
{
    run_program("mkdir -p .git home .agents/skills");
    for (size_t i = 0; i < size; i++) {
        char path[64];
        char text[256];
        snprintf(path, sizeof path, ".agents/skills/%s", keys[i]);
        MUST(mkdir(path, 0700) == 0);
        snprintf(path, sizeof path, ".agents/skills/%s/SKILL.md", keys[i]);
        snprintf(text, sizeof text,
                 "---\nname: %s\ndescription: Makes tea. Use it when asked for tea.\n---\nBoil.\n", keys[i]);
        write_file(path, text);
    }
}

static void scan(void)
{
    gjc_catalog_options *options = NULL;
    gjc_catalog *catalog = NULL;
    gjc_page *page = NULL;
    OK(gjc_catalog_options_new(&options, &err));
    OK(gjc_catalog_options_set_layouts(options, GJC_LAYOUT_ALL, &err));
    OK(gjc_catalog_options_set_home(options, "home", &err));
    OK(gjc_catalog_scan(options, &catalog, &err));
    OK(gjc_catalog_page(catalog, NULL, 0, 50, &page, &err));
    MUST(gjc_catalog_count(catalog) == size);
    gjc_page_free(page);
    gjc_catalog_free(catalog);
    gjc_catalog_options_free(options);
}

static void scan_program(void)
{
    run_program("gjc-skills discover --json --layout all --home home --threads 1");
}

static void validate(void)
{
    gjc_value *result = NULL;
    OK(gjc_skills_validate(".agents/skills", 0, &result, &err));
    gjc_value_free(result);
}

static void validate_program(void)
{
    run_program("gjc-skills validate .agents/skills");
}

static gjc_sessions *read_sessions(void)
{
    gjc_sessions_options *options = NULL;
    gjc_sessions *sessions = NULL;
    OK(gjc_sessions_options_new(&options, &err));
    OK(gjc_sessions_options_set_agent_directory(options, "agent", &err));
    OK(gjc_sessions_read(options, -1, &sessions, &err));
    gjc_sessions_options_free(options);
    return sessions;
}

static void make_sessions(void)
{
    run_program("mkdir agent work");
    gjc_sessions *sessions = read_sessions();
    for (size_t i = 0; i < size; i++)
        OK(gjc_sessions_register(sessions, keys[i], 0, "work", NULL, GJC_SESSIONS_SHARE, -1, &err));
    gjc_sessions_free(sessions);
    run_program("cp -a agent first");
}

static void restore_sessions(void)
{
    run_program("rm -r agent");
    run_program("cp -a first agent");
    run_program("sync -f agent");
}

static void host(void)
{
    gjc_sessions *sessions = read_sessions();
    OK(gjc_sessions_register(sessions, "new", 0, "work", NULL, GJC_SESSIONS_SHARE, -1, &err));
    OK(gjc_sessions_report(sessions, "new", 0, GJC_SESSIONS_ACTIVE, -1, &err));
    OK(gjc_sessions_report(sessions, "new", 0, GJC_SESSIONS_UNREGISTER, -1, &err));
    gjc_sessions_free(sessions);
}

static void host_program(void)
{
    run_program("gjc-sessions register --agent-dir agent --pid %d --share new work", getpid());
    run_program("gjc-sessions heartbeat --agent-dir agent --pid %d new", getpid());
    run_program("gjc-sessions unregister --agent-dir agent --pid %d new", getpid());
}

static gjc_receipt *begin_install(void)
{
    gjc_receipt *receipt = NULL;
    OK(gjc_receipt_open("ledger", "tool", &receipt, &err));
    OK(gjc_receipt_begin(receipt, -1, &err));
    return receipt;
}

static void make_profile(void)
{
    make_input("", "export VARIABLE_#=value", "\n", "\n");
    write_file("profile", input);
    write_file("input", VALUE);
}

static void block(void)
{
    gjc_receipt *receipt = begin_install();
    gjc_report *report = NULL;
    OK(gjc_receipt_set_block(receipt, "profile", VALUE, strlen(VALUE), NULL, 0, -1, &err));
    OK(gjc_receipt_commit(receipt, &err));
    OK(gjc_receipt_uninstall(receipt, 0, -1, &report, &err));
    gjc_report_free(report);
    gjc_receipt_free(receipt);
}

static void block_program(void)
{
    run_program("gjc-receipt block ledger tool profile");
    run_program("gjc-receipt uninstall ledger tool");
}

static void make_install(void)
{
    make_skills();
    run_program("gjc-receipt install --model .agents ledger tool tree -- cp -a .agents tree");
}

static void upgrade(void)
{
    gjc_receipt *receipt = begin_install();
    OK(gjc_receipt_add(receipt, "tree", ".agents", 0, &err));
    OK(gjc_receipt_declare(receipt, &err));
    OK(gjc_receipt_commit(receipt, &err));
    gjc_receipt_free(receipt);
}

static void upgrade_program(void)
{
    run_program("gjc-receipt install --model .agents ledger tool tree -- gjc-lock --version");
}

static void make_repository(void)
{
    make_input("", "d", "/", "");
    run_program("mkdir -p .git %s", input);
    write_file(".git/HEAD", "ref: refs/heads/main\n");
}

static void find_repository(void)
{
    gjc_value *found = NULL;
    OK(gjc_repository_find(input, &found, &err));
    gjc_value_free(found);
}

/* clang-format off */
const operation operations[] = {
    {"kernel", "kernel lock: acquire + release", NULL, {0}, use_kernel_mode, hold, kernel_program, NULL},
    {"shared", "shared lock: acquire + release", NULL, {0}, use_shared_mode, hold, shared_program, NULL},
    {"slots", "a slot: acquire + release", "slots used", {2, 300}, use_slots, hold, slots_program, NULL},
    {"transact", "store: a transaction", "keys", {2, 300}, NULL, transact, NULL, NULL},
    {"commit", "store: commit a list", "keys", {2, 300}, make_changes, commit, commit_program, NULL},
    {"commit", "store: commit two keys", "objects", {3, 50000}, make_two_changes, commit, commit_program, NULL},
    {"get", "store: get, and parse the value", "objects", {2, 20000}, make_record, get, get_program, NULL},
    {"list", "store: list after a key, and parse", "keys", {5, 5000}, make_records, list, list_program, NULL},
    {"scopes", "store: list the scopes", "scopes", {3, 700}, make_scopes, list_scopes, scopes_program, NULL},
    {"rules", "rules: add + delete + drop tombstones", "rules", {5, 7000}, make_rules, add_and_delete, NULL, NULL},
    {"merge", "rules: merge a copy", "rules", {5, 7000}, make_rules, merge, NULL, NULL},
    {"hand_on", "claim: waiting take + transfer + release", "objects", {2, 7000}, make_value, hand_on,
     hand_on_program, NULL},
    {"sweep", "claims: sweep", "live claims", {3, 1500}, make_claims, sweep, sweep_program, NULL},
    {"mail", "mailbox: send + receive + acknowledge", "× 4 KiB", {1, 1500}, make_pieces, mail, mail_program, NULL},
    {"mailboxes", "mailboxes: list", "mailboxes", {3, 400}, make_mailboxes, list_mailboxes, mailboxes_program, NULL},
    {"batch", "a batch", "files", {3, 300}, make_batch_options, batch, batch_program, NULL},
    {"stream", "a streamed file", "× 4 KiB", {1, 5000}, make_pieces, stream, stream_program, NULL},
    {"replace_from", "write a file, and rename it over another", NULL, {0}, NULL, replace_from,
     replace_from_program, NULL},
    {"watch", "watch: add, put, be told, remove", "keys", {2, 700}, make_records, watch_keys, NULL, NULL},
    {"contain", "contained spawn + stop", "children", {2, 100}, make_script, contain, contain_program, NULL},
    {"scan", "skills: scan every layout", "skills", {5, 2000}, make_skills, scan, scan_program, NULL},
    {"validate", "skills: validate", "skills", {5, 2000}, make_skills, validate, validate_program, NULL},
    {"host", "sessions: read + register + heartbeat + unregister", "sessions", {5, 2000}, make_sessions, host,
     host_program, restore_sessions},
    {"block", "receipt: install a block + uninstall", "lines", {20, 100000}, make_profile, block, block_program, NULL},
    {"upgrade", "receipt: upgrade a tree", "files", {5, 1000}, make_install, upgrade, upgrade_program, NULL},
    {"repository", "find the repository", "levels", {2, 60}, make_repository, find_repository, NULL, NULL},
};
/* clang-format on */
const size_t operation_count = COUNT(operations);
