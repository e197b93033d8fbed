/* Reading and changing a registry, beside jansson's bare parse, the bare system calls and node. */
#include "support/bench.h"

#include <gjc/registry.h>

#include <fcntl.h>
#include <jansson.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define ROOT ".gjc/gjc-plugins"
#define REGISTRY ROOT "/registry.json"

struct sample {
    char *text;
    size_t length;
    size_t entries;
    bool is_enabled;
};

static void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    MUST(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* A tool with a schema, a hook with a grant and a server: about 3 KB in the registry. */
static void write_bundle(const char *directory, const char *name)
{
    char path[256];
    char manifest[1024];
    MUST(mkdir(directory, 0777) == 0);
    snprintf(path, sizeof path, "%s/tool.js", directory);
    write_text(path, "export default () => 1;\n");
    snprintf(path, sizeof path, "%s/hook.js", directory);
    write_text(path, "export default () => 2;\n");
    snprintf(
        manifest, sizeof manifest,
        "{\"kind\":\"gajae-code-plugin\",\"name\":\"%s\",\"version\":\"1.0.0\",\"tools\":[{\"name\":\"%s\","
        "\"path\":\"tool.js\",\"description\":\"Measures the depth.\",\"schema\":{\"type\":\"object\","
        "\"properties\":{\"m\":{\"type\":\"number\"}}}}],\"hooks\":[{\"name\":\"%s\",\"event\":\"tool_call\","
        "\"target\":\"read\",\"phase\":\"before\",\"path\":\"hook.js\",\"capabilities\":[\"tool\"]}],"
        "\"mcpServers\":{\"%s\":{\"url\":\"https://maps.example/mcp\"}}}",
        name, name, name, name);
    snprintf(path, sizeof path, "%s/gajae-plugin.json", directory);
    write_text(path, manifest);
}

static gjc_registry *read_as(int32_t mode)
{
    gjc_registry *registry = NULL;
    OK(gjc_registry_read(NULL, GJC_REGISTRY_PROJECT, mode, &registry, &err));
    return registry;
}

/* Discovery registers the new bundles. */
static void grow_to(struct sample *sample, size_t entries)
{
    for (; sample->entries < entries; sample->entries++) {
        char directory[64];
        snprintf(directory, sizeof directory, ROOT "/plugin-%zu", sample->entries);
        write_bundle(directory, directory + sizeof ROOT);
    }
    gjc_registry *registry = read_as(GJC_REGISTRY_MIGRATING);
    MUST(gjc_registry_count(registry) == entries && !gjc_registry_unsaved(registry));
    MUST(!gjc_registry_failure_code(registry, 0));
    gjc_registry_free(registry);

    struct stat status;
    FILE *file = fopen(REGISTRY, "re");
    MUST(file && fstat(fileno(file), &status) == 0);
    free(sample->text);
    sample->length = (size_t)status.st_size;
    sample->text = malloc(sample->length);
    MUST(sample->text && fread(sample->text, 1, sample->length, file) == sample->length);
    MUST(syncfs(fileno(file)) == 0 && fclose(file) == 0);
}

static void read_raw(void *context)
{
    (void)context;
    gjc_registry_free(read_as(GJC_REGISTRY_RAW));
}

static void read_effective(void *context)
{
    (void)context;
    gjc_registry_free(read_as(GJC_REGISTRY_EFFECTIVE));
}

/* From memory, so reading the file counts against us alone. */
static void parse(void *context)
{
    const struct sample *sample = context;
    json_t *value = json_loadb(sample->text, sample->length, 0, NULL);
    MUST(value);
    json_decref(value);
}

static gjc_registry_transaction *begin(void)
{
    gjc_registry_transaction *transaction = NULL;
    OK(gjc_registry_begin(NULL, GJC_REGISTRY_PROJECT, 0, 0, &transaction, &err));
    return transaction;
}

static void commit(gjc_registry_transaction *transaction)
{
    OK(gjc_registry_transaction_commit(transaction, NULL, &err));
    gjc_registry_transaction_free(transaction);
}

static void toggle(void *context)
{
    struct sample *sample = context;
    gjc_registry_transaction *transaction = begin();
    OK((sample->is_enabled ? gjc_registry_transaction_disable
                           : gjc_registry_transaction_enable)(transaction, "plugin-5", NULL, &err));
    sample->is_enabled = !sample->is_enabled;
    commit(transaction);
}

/* It takes no lock, and writes the bytes that it has, so producing the text counts against us alone. */
static void parse_and_write(void *context)
{
    const struct sample *sample = context;
    parse(context);
    const int file = open(ROOT "/bare.tmp", O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    MUST(write(file, sample->text, sample->length) == (ssize_t)sample->length && fsync(file) == 0);
    MUST(close(file) == 0 && rename(ROOT "/bare.tmp", ROOT "/bare.json") == 0);
    const int directory = open(ROOT, O_RDONLY | O_CLOEXEC);
    MUST(fsync(directory) == 0 && close(directory) == 0);
}

static void add_and_remove(void *context)
{
    (void)context;
    gjc_registry_transaction *transaction = begin();
    OK(gjc_registry_transaction_add(transaction, "visitor", &err));
    commit(transaction);
    transaction = begin();
    OK(gjc_registry_transaction_remove(transaction, "visitor", &err));
    commit(transaction);
}

static bool run(char *const *command)
{
    posix_spawn_file_actions_t actions;
    pid_t pid;
    int status = -1;
    MUST(posix_spawn_file_actions_init(&actions) == 0);
    MUST(posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0);
    if (posix_spawnp(&pid, command[0], &actions, NULL, command, environ) == 0)
        MUST(waitpid(pid, &status, 0) == pid);
    posix_spawn_file_actions_destroy(&actions);
    return status == 0;
}

static void list_raw(void *context)
{
    (void)context;
    MUST(run((char *[]){"gjc-registry", "list", "--raw", "--json", NULL}));
}

static void list_checked(void *context)
{
    (void)context;
    MUST(run((char *[]){"gjc-registry", "list", "--json", NULL}));
}

static void list_in_node(void *context)
{
    (void)context;
    MUST(run((char *[]){"node", "list.js", NULL}));
}

static void time_fresh_processes(void)
{
    write_text("list.js",
               "const fs = require('fs');\n"
               "fs.writeSync(1, JSON.stringify(JSON.parse(fs.readFileSync('" REGISTRY "', 'utf8'))));\n");
    if (!run((char *[]){"node", "list.js", NULL})) {
        puts("\nSKIP: node is not installed, so fresh processes are not timed.");
        return;
    }
    double times[3];
    bench_time(3, (bench_operation *[]){list_raw, list_checked, list_in_node}, NULL, times);
    bench_table("A fresh process reads 10 entries");
    bench_row("`gjc-registry list --raw`", times[0], "node reads, parses and prints", times[2], 0.1);
    bench_row("`gjc-registry list`, which also hashes every bundle", times[1], "the same", times[2], 0);
}

int main(void)
{
    static const size_t sizes[] = {10, 1000, 10000};
    const char *file_system = bench_enter_scratch(NULL);
    MUST(setenv("GJC_CODING_AGENT_DIR", "agent", 1) == 0 && mkdir("agent", 0777) == 0 &&
         mkdir(".gjc", 0777) == 0 && mkdir(ROOT, 0777) == 0);
    write_bundle("visitor", "visitor");
    struct sample sample = {.is_enabled = true};
    double per_entry[3] = {0};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        grow_to(&sample, sizes[i]);
        if (i == 0)
            time_fresh_processes();
        bench_operation *const operations[] = {read_raw,        parse,          toggle,
                                               parse_and_write, read_effective, add_and_remove};
        double times[COUNT(operations)];
        if (i < 2) {
            bench_time(4, operations, &sample, times);
            bench_time(2, operations + 4, &sample, times + 4);
        } else {
            bench_time_slow(4, operations, &sample, 3, times);
            bench_time_slow(2, operations + 4, &sample, 1, times + 4);
        }
        bench_table("A registry of %zu entries (%zu KB) on %s", sizes[i], sample.length / 1000, file_system);
        bench_row("raw read", times[0], "jansson's bare parse", times[1], 1.3);
        bench_row("transaction", times[2], "bare parse, write and two fsyncs", times[3], 1.3);
        bench_row("effective read, which hashes every bundle", times[4], "jansson's bare parse", times[1], 0);
        bench_row("copying a bundle in, then removing it", times[5], "two bare transactions", 2 * times[3],
                  0);
        const double now[3] = {times[0] / (double)sizes[i], times[2] / (double)sizes[i],
                               times[1] / (double)sizes[i]};
        if (i == 2) {
            bench_row("raw read, for each entry", now[0], "at 1000 entries", per_entry[0], 0);
            bench_row("transaction, for each entry", now[1], "at 1000 entries", per_entry[1], 0);
            bench_row("(jansson's bare parse, for each entry)", now[2], "at 1000 entries", per_entry[2], 0);
        }
        memcpy(per_entry, now, sizeof now);
    }
    free(sample.text);
    return 0;
}
