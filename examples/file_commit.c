/* gjc-file's commands that change several files: commit and recover. */
#include "file_commands.h"

#include <stdlib.h>
#include <string.h>

#define BATCH_TIMEOUT_MS 30000

static void *allocated(void *memory)
{
    if (memory)
        return memory;
    end_batch();
    cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
}

static char *path_of(const gjc_value *value)
{
    char *path = NULL;
    check_batch(gjc_value_to_path(value, &path, &cli_error));
    return path;
}

static void print_kept(const gjc_value *outcomes, void (*print)(const char *, ...))
{
    const gjc_value *reasons = gjc_value_member(outcomes, "reasons");
    for (size_t i = 0; i < gjc_value_count(reasons); i++) {
        const gjc_value *item = gjc_value_item(reasons, i);
        char *path = path_of(gjc_value_member(item, "path"));
        char *copy = gjc_value_member(item, "copy") ? path_of(gjc_value_member(item, "copy")) : NULL;
        print("kept %s: %s%s%s", path, gjc_value_text(gjc_value_member(item, "reason")),
              copy ? "; the commit's content is beside it, in " : "", copy ? copy : "");
        gjc_string_free(path);
        gjc_string_free(copy);
    }
}

static void print_recovered(const gjc_value *recovered, const char *directory,
                            void (*print)(const char *, ...))
{
    print("%s an interrupted commit in %s", gjc_value_text(gjc_value_member(recovered, "state")), directory);
    print_kept(recovered, print);
}

static void check_step(gjc_status status)
{
    if (status == GJC_ERR_INCOMPLETE && !cli_flag("json"))
        print_kept(gjc_error_value(cli_error), cli_note);
    check_batch(status);
}

static gjc_value *begin_batch(const char *directory)
{
    gjc_value *recovered = NULL;
    check_step(
        gjc_batch_begin(directory, cli_timeout(BATCH_TIMEOUT_MS), NULL, &batch, &recovered, &cli_error));
    return recovered;
}

int recover(char *const *operands)
{
    gjc_value *recovered = begin_batch(operands[0]);
    end_batch();
    cli_mark_changed();
    char *json = NULL;
    if (recovered && cli_flag("json")) {
        cli_check(gjc_value_to_json(recovered, &json, &cli_error));
        cli_print_json(json);
    } else if (recovered) {
        print_recovered(recovered, operands[0], cli_line);
    } else if (cli_flag("json")) {
        fputs("{\"state\":\"clean\",\"applied\":[],\"kept\":[],\"remaining\":[],\"reasons\":[]}\n",
              cli_output());
    } else {
        cli_line("nothing to recover in %s", operands[0]);
    }
    const bool has_kept = gjc_value_count(gjc_value_member(recovered, "kept")) > 0;
    gjc_value_free(recovered);
    return has_kept ? CLI_FAILED : CLI_DONE;
}

struct change {
    char *name;
    const char *source; /* NULL for a removal */
    uint32_t flags;
    gjc_file_identity *expected;
};

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct change *)a)->name, ((const struct change *)b)->name);
}

static size_t count_values(const char *option)
{
    size_t count = 0;
    while (cli_nth_value(option, count))
        count++;
    return count;
}

/* Splits NAME=FILE at its first equals sign. */
static struct change read_pair(const char *option, size_t nth, uint32_t condition)
{
    static bool has_standard_input;
    const char *pair = cli_nth_value(option, nth);
    const char *equals = strchr(pair, '=');
    if (!equals || equals == pair || !equals[1])
        cli_misuse("--%s takes NAME=FILE, not '%s'", option, pair);
    if (strcmp(equals, "=-") == 0 && has_standard_input)
        cli_misuse("standard input can be read only once");
    has_standard_input |= strcmp(equals, "=-") == 0;
    return (struct change){cli_format("%.*s", (int)(equals - pair), pair), equals + 1, condition, NULL};
}

static struct change *read_changes(size_t *count)
{
    const size_t total = count_values("put") + count_values("create") + count_values("remove");
    if (total == 0)
        cli_misuse("commit needs --put, --create or --remove");
    struct change *changes = allocated(calloc(total, sizeof *changes));
    for (size_t i = 0; cli_nth_value("put", i); i++)
        changes[(*count)++] = read_pair("put", i, 0);
    for (size_t i = 0; cli_nth_value("create", i); i++)
        changes[(*count)++] = read_pair("create", i, GJC_BATCH_ABSENT);
    for (size_t i = 0; cli_nth_value("remove", i); i++)
        changes[(*count)++].name = allocated(strdup(cli_nth_value("remove", i)));
    qsort(changes, total, sizeof *changes, compare_names);
    for (size_t i = 0; cli_nth_value("expect", i); i++) {
        const struct change pair = read_pair("expect", i, 0);
        struct change *change = bsearch(&pair, changes, total, sizeof *changes, compare_names);
        if (!change || change->expected || change->flags)
            cli_misuse("--expect %s needs one --put or --remove of that name", pair.name);
        change->expected = read_identity(pair.source);
        free(pair.name);
    }
    return changes;
}

static void put_change(const char *directory, const struct change *change, uint32_t mode)
{
    const bool is_piped = strcmp(change->source, "-") == 0;
    struct input input = {is_piped ? stdin : system_open(change->source),
                          is_piped ? "standard input" : change->source, 0};
    if (!input.file)
        fail_reading(input.name);
    read_block(&input);
    check_batch(
        gjc_batch_put(batch, change->name, NULL, 0, mode, change->expected, change->flags, &cli_error));
    char *path = NULL;
    if (is_blank_input(&input))
        refuse_emptying(allocated(asprintf(&path, "%s/%s", directory, change->name) < 0 ? NULL : path));
    free(path);
    append_input(&input);
    if (!is_piped)
        fclose(input.file);
}

int commit(char *const *operands)
{
    const uint32_t mode = given_mode();
    size_t count = 0;
    struct change *changes = read_changes(&count);
    /* Standard error is told at once, since this commit may still fail. */
    gjc_value *recovered = begin_batch(operands[0]);
    char *json = NULL;
    if (recovered && cli_flag("json"))
        check_batch(gjc_value_to_json(recovered, &json, &cli_error));
    else if (recovered)
        print_recovered(recovered, operands[0], cli_note);
    gjc_value_free(recovered);
    if (json)
        fprintf(stderr, "{\"recovered\":%s}\n", json);

    for (struct change *change = changes; change < changes + count; change++) {
        if (change->source)
            put_change(operands[0], change, mode);
        else
            check_batch(gjc_batch_remove(batch, change->name, change->expected, 0, &cli_error));
        gjc_file_identity_free(change->expected);
        free(change->name);
    }
    free(changes);
    check_step(gjc_batch_commit(batch, &cli_error));
    end_batch();
    if (!json)
        return finish("committed", operands[0]);
    cli_mark_changed();
    fprintf(cli_output(), "{\"result\":\"committed\",\"recovered\":%s}\n", json);
    gjc_string_free(json);
    return CLI_DONE;
}
