#include "binding.h"

#include "support/bench.h"

#include <gjc/gjc.h>

#define VALUE "{\"state\":\"running\",\"attempt\":3}"

static gjc_lock *file_lock, *kernel_lock;
static gjc_store *store;
static gjc_claims *claims;
static gjc_mailbox *mailbox;
static gjc_root *root;
static gjc_process *self;
static gjc_catalog *catalog;

static void lock_file(void)
{
    OK(gjc_lock_acquire(file_lock, -1, &err));
    OK(gjc_lock_release(file_lock, &err));
}

static void lock_new(void)
{
    gjc_lock *lock = NULL;
    OK(gjc_lock_open("c-new.lock", &lock, &err));
    OK(gjc_lock_acquire(lock, -1, &err));
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
}

static void lock_kernel(void)
{
    OK(gjc_lock_acquire(kernel_lock, -1, &err));
    OK(gjc_lock_release(kernel_lock, &err));
}

static void put(void)
{
    OK(gjc_store_put(store, "scope", "key", VALUE, strlen(VALUE), GJC_STORE_ANY, 0, -1, NULL, &err));
}

static void get(void)
{
    gjc_record *record = NULL;
    OK(gjc_store_get(store, "scope", "key", &record, &err));
    gjc_value *value = NULL;
    OK(gjc_value_parse(gjc_record_value(record), strlen(gjc_record_value(record)), &value, &err));
    gjc_value_free(value);
    gjc_record_free(record);
}

static void transact(void)
{
    gjc_store_transaction *transaction = NULL;
    OK(gjc_store_begin(store, "scope", "key", -1, &transaction, &err));
    OK(gjc_store_transaction_put(transaction, VALUE, strlen(VALUE), &err));
    OK(gjc_store_transaction_commit(transaction, 0, &err));
    gjc_store_transaction_free(transaction);
}

static void claim(void)
{
    gjc_claim *taken = NULL;
    OK(gjc_claims_take(claims, "name", NULL, NULL, 0, 0, -1, &taken, &err));
    OK(gjc_claims_release(claims, "name", gjc_claim_generation(taken), NULL, 0, -1, &err));
    gjc_claim_free(taken);
}

static void mail(void)
{
    gjc_message *message = NULL;
    OK(gjc_mailbox_send(mailbox, VALUE, strlen(VALUE), NULL, 0, -1, NULL, &err));
    OK(gjc_mailbox_receive(mailbox, -1, &message, &err));
    OK(gjc_message_acknowledge(message, &err));
    gjc_message_free(message);
}

static void replace(void)
{
    OK(gjc_file_replace("file", VALUE, strlen(VALUE), 0, 0, &err));
}

static void read_file(void)
{
    char *data = NULL;
    size_t size = 0;
    OK(gjc_root_read(root, "file", 1000, 0, &data, &size, NULL, &err));
    gjc_string_free(data);
}

static void identify(void)
{
    gjc_file_identity *identity = NULL;
    OK(gjc_file_identify("file", 0, &identity, &err));
    gjc_file_identity_free(identity);
}

static void observe(void)
{
    gjc_observation *observation = NULL;
    OK(gjc_process_observe(gjc_process_pid(self), &observation, &err));
    gjc_observation_free(observation);
}

static void check(void)
{
    int32_t verdict = 0;
    OK(gjc_process_check(gjc_process_identity(self), &verdict, NULL, &err));
}

static void find(void)
{
    const gjc_skill *skill = NULL;
    OK(gjc_catalog_find(catalog, "tea", &skill, &err));
}

static const struct {
    const char *name;
    void (*run)(void);
} operations[] = {
    {"lock_file", lock_file},
    {"lock_new", lock_new},
    {"lock_kernel", lock_kernel},
    {"put", put},
    {"get", get},
    {"transact", transact},
    {"claim", claim},
    {"mail", mail},
    {"replace", replace},
    {"read_file", read_file},
    {"identify", identify},
    {"check", check},
    {"observe", observe},
    {"find", find},
};

static void open_handles(void)
{
    OK(gjc_lock_open("c-file.lock", &file_lock, &err));
    OK(gjc_lock_open("c-kernel.lock", &kernel_lock, &err));
    OK(gjc_lock_set_mode(kernel_lock, GJC_LOCK_MODE_KERNEL, &err));
    OK(gjc_store_open("store", &store, &err));
    OK(gjc_claims_open("claims", &claims, &err));
    OK(gjc_mailbox_open("mail", "c", &mailbox, &err));
    OK(gjc_root_open(".", &root, &err));
    OK(gjc_process_open(getpid(), &self, &err));
    gjc_catalog_options *options = NULL;
    OK(gjc_catalog_options_new(&options, &err));
    OK(gjc_catalog_options_set_policy(options, GJC_POLICY_DISABLED, &err));
    OK(gjc_catalog_options_add_bundled(options, "tea", "Makes tea.", NULL, &err));
    OK(gjc_catalog_scan(options, &catalog, &err));
    gjc_catalog_options_free(options);
}

static double time_operation(const char *name, long count)
{
    size_t index = 0;
    while (strcmp(operations[index].name, name) != 0)
        MUST(++index < COUNT(operations));
    const double start = bench_now_ns();
    for (long i = 0; i < count; i++)
        operations[index].run();
    return (bench_now_ns() - start) / (double)count;
}

static void answer(int leader, char *request)
{
    const char *words[6];
    for (size_t i = 0; i < COUNT(words); i++)
        words[i] = request ? strsep(&request, "\t\n") : "";
    if (strcmp(words[0], "time") == 0)
        MUST(dprintf(leader, "%f\n", time_operation(words[1], strtol(words[2], NULL, 10))) > 0);
    else
        bench_row(words[1], strtod(words[2], NULL), words[3], strtod(words[4], NULL), strtod(words[5], NULL));
}

int bench_binding(const char *title, const char *command)
{
    bench_table("%s on %s", title, bench_enter_scratch(NULL));
    const bench_script leader = bench_start_script(command);
    open_handles();
    for (char request[512]; fgets(request, sizeof request, leader.output);)
        answer(leader.input, request);
    bench_end_script(leader);
    return 0;
}
