/* gjc-file's commands that write one file: publish and replace. */
#include "file_commands.h"

#include <string.h>

static void begin_file(const char *path, uint32_t more_flags)
{
    check_batch(gjc_batch_begin_file(path, given_mode(), flags() | more_flags, &batch, &cli_error));
}

static int commit_file(const char *result, const char *path)
{
    check_batch(gjc_batch_commit(batch, &cli_error));
    end_batch();
    return finish(result, path);
}

static int write_standard_input(const char *path, bool replaces)
{
    struct input input = {stdin, "standard input", 0};
    (void)given_mode();
    read_block(&input);
    if (replaces && is_blank_input(&input))
        refuse_emptying(path);
    /* Only after the first block, so that a short listing of the directory does not show the staged file. */
    begin_file(path, replaces ? 0 : GJC_BATCH_ABSENT);
    append_input(&input);
    return commit_file(replaces ? "replaced" : "published", path);
}

/* The first block of a command's output is held back, as that of standard input is. */
struct output {
    const char *path;
    struct input held;
};

static void stage_output(const struct output *output)
{
    begin_file(output->path, 0);
    check_batch(gjc_batch_append(batch, block, output->held.length, &cli_error));
}

static void take_output(void *context, const char *data, size_t size)
{
    struct output *output = context;
    if (!batch && size <= sizeof block - output->held.length) {
        memcpy(block + output->held.length, data, size);
        output->held.length += size;
        return;
    }
    if (!batch)
        stage_output(output);
    check_batch(gjc_batch_append(batch, data, size, &cli_error));
}

static int write_output(const char *path, char *const *command)
{
    /* A path that cannot be written should not cost a run of the command. */
    begin_file(path, 0);
    end_batch();
    struct output output = {.path = path};
    const struct cli_ending ending =
        cli_run(&(struct cli_run){.command = command, .take_output = take_output, .context = &output});
    /* A command may stop early for a signal, and still exit with 0. */
    const int status =
        ending.status == 0 && ending.received_signal ? CLI_KILLED + ending.received_signal : ending.status;
    if (status != 0)
        end_batch();
    cli_run_finish(&ending);
    if (!ending.was_started)
        return status;
    if (status != 0)
        cli_exit(status, GJC_ERR_REFUSED, "%s ended with status %d, so %s was not changed", command[0],
                 status, path);
    if (!batch) {
        if (is_blank_input(&output.held))
            refuse_emptying(path);
        stage_output(&output);
    }
    return commit_file("replaced", path);
}

static int write_file(char *const *operands, bool replaces)
{
    if (!operands[1])
        return write_standard_input(operands[0], replaces);
    if (cli_flag("mode"))
        cli_misuse("--mode does not go with a SOURCE");
    if (replaces && is_blank_file(operands[1]))
        refuse_emptying(operands[0]);
    cli_check((replaces ? gjc_file_replace_from : gjc_file_publish_from)(operands[0], operands[1], flags(),
                                                                         &cli_error));
    return finish(replaces ? "replaced" : "published", operands[0]);
}

int publish(char *const *operands)
{
    return write_file(operands, false);
}

int replace(char *const *operands)
{
    const bool has_command = cli_after_dashes() == operands + 1;
    if (has_command ? !operands[1] : operands[1] && operands[2])
        cli_misuse("replace takes PATH, PATH SOURCE or PATH -- CMD...");
    return has_command ? write_output(operands[0], operands + 1) : write_file(operands, true);
}
