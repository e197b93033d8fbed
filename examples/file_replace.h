/* gjc-file's commands that write one file: publish and replace. */
#ifndef GJC_EXAMPLES_FILE_REPLACE_H
#define GJC_EXAMPLES_FILE_REPLACE_H

#include "file_common.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* The file is staged only after the first block, so that a short listing of its directory does not show it.
 */
static inline void stage_input(struct input *input, const char *path, uint32_t more_flags)
{
    check_batch(gjc_batch_begin_file(path, given_mode(), flags() | more_flags, &batch, &cli_error));
    append_input(input);
}

static inline int commit_file(const char *result, const char *path)
{
    check_batch(gjc_batch_commit(batch, &cli_error));
    end_batch();
    return finish(result, path);
}

static inline int write_standard_input(const char *path, bool replaces)
{
    struct input input = {stdin, "standard input", 0};
    (void)given_mode();
    read_block(&input);
    if (replaces)
        refuse_emptying(&input, path);
    stage_input(&input, path, replaces ? 0 : GJC_BATCH_ABSENT);
    return commit_file(replaces ? "replaced" : "published", path);
}

static inline pid_t start_command(char *const *command, FILE **output)
{
    int ends[2];
    signal(SIGCHLD, SIG_DFL);
    const pid_t child = pipe2(ends, O_CLOEXEC) == 0 && (*output = fdopen(ends[0], "r")) != NULL ? fork() : -1;
    if (child < 0)
        cli_exit(CLI_FAILED, cli_cause(), "cannot start %s: %s", command[0], strerror(errno));
    if (child == 0) {
        if (dup2(ends[1], STDOUT_FILENO) >= 0)
            execvp(command[0], command);
        cli_exit(errno == ENOENT ? 127 : 126, cli_cause(), "cannot run %s: %s", command[0], strerror(errno));
    }
    close(ends[1]);
    return child;
}

static inline int write_output(const char *path, char *const *command)
{
    /* A path that cannot be written should not cost a run of the command. */
    check_batch(gjc_batch_begin_file(path, given_mode(), flags(), &batch, &cli_error));
    end_batch();
    struct input input = {NULL, "the command's output", 0};
    const pid_t child = start_command(command, &input.file);
    read_block(&input);
    if (input.length == sizeof block)
        stage_input(&input, path, 0);
    int end;
    if (waitpid(child, &end, 0) != child)
        fail_reading("the command's exit status");
    const int status = WIFEXITED(end) ? WEXITSTATUS(end) : 128 + WTERMSIG(end);
    if (status != 0) {
        end_batch();
        /* With these two, the child or its shell has given the reason. */
        if (status != 126 && status != 127)
            cli_exit(status, GJC_ERR_REFUSED, "%s ended with status %d, so %s was not changed", command[0],
                     status, path);
    } else if (!batch) {
        refuse_emptying(&input, path);
        stage_input(&input, path, 0);
    }
    fclose(input.file);
    return status != 0 ? status : commit_file("replaced", path);
}

static inline int write_file(char *const *operands, bool replaces)
{
    if (!operands[1])
        return write_standard_input(operands[0], replaces);
    if (cli_flag("mode"))
        cli_misuse("--mode does not go with a SOURCE, which keeps its own");
    cli_check((replaces ? gjc_file_replace_from : gjc_file_publish_from)(operands[0], operands[1], flags(),
                                                                         &cli_error));
    return finish(replaces ? "replaced" : "published", operands[0]);
}

static inline int publish(char *const *operands)
{
    return write_file(operands, false);
}

static inline int replace(char *const *operands)
{
    const bool has_command = cli_after_dashes() == operands + 1;
    if (has_command ? !operands[1] : operands[1] && operands[2])
        cli_misuse("replace takes PATH, PATH SOURCE or PATH -- CMD...");
    return has_command ? write_output(operands[0], operands + 1) : write_file(operands, true);
}

#endif
