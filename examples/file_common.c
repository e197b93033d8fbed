/* What the commands of gjc-file share. */
#include "file_commands.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint32_t flags(void)
{
    static const struct {
        const char *option;
        uint32_t flag;
    } table[] = {
        {"any-type", GJC_FILE_ANY_TYPE}, {"no-sync", GJC_FILE_NO_SYNC}, {"no-symlinks", GJC_FILE_NO_SYMLINKS},
        {"one-link", GJC_FILE_ONE_LINK}, {"owned", GJC_FILE_OWNED},     {"by-content", GJC_FILE_BY_CONTENT},
        {"dry-run", GJC_FILE_DRY_RUN},   {"follow", GJC_BATCH_FOLLOW},  {"no-resume", GJC_FILE_NO_RESUME},
    };
    uint32_t given = 0;
    for (size_t i = 0; i < sizeof table / sizeof table[0]; i++)
        given |= cli_flag(table[i].option) ? table[i].flag : 0;
    return given;
}

int finish(const char *result, const char *path)
{
    cli_mark_changed();
    if (cli_flag("json"))
        fprintf(cli_output(), "{\"result\":\"%s\"}\n", result);
    else
        cli_line("%s %s", result, path);
    return CLI_DONE;
}

void check_record(gjc_status status, const char *file, const char *command)
{
    if (status != GJC_OK && !cli_flag("json"))
        cli_note("%s must hold what gjc-file %s prints", strcmp(file, "-") == 0 ? "standard input" : file,
                 command);
    cli_check(status);
}

gjc_file_identity *read_identity(const char *file)
{
    size_t length = 0;
    char *json = cli_read(file, RECORD_LIMIT, &length);
    gjc_file_identity *identity = NULL;
    check_record(gjc_file_identity_from_json(json, length, &identity, &cli_error), file, "identify");
    free(json);
    return identity;
}

uint32_t given_mode(void)
{
    const char *digits = cli_value("mode");
    const unsigned long mode = digits ? strtoul(digits, NULL, 8) : 0;
    if (digits && (digits[strspn(digits, "01234567")] || mode == 0 || mode > 0777))
        cli_misuse("--mode must be octal, from 1 to 777, not '%s'", digits);
    return (uint32_t)mode;
}

gjc_batch *batch;

void end_batch(void)
{
    gjc_batch_free(batch);
    batch = NULL;
}

void check_batch(gjc_status status)
{
    if (status != GJC_OK)
        end_batch();
    cli_check(status);
}

_Noreturn void fail_reading(const char *source)
{
    const int number = errno;
    const gjc_status cause = cli_cause();
    end_batch();
    cli_exit(CLI_FAILED, cause, "cannot read %s: %s", source, strerror(number));
}

char block[INPUT_BLOCK_SIZE];

void read_block(struct input *input)
{
    input->length = fread(block, 1, sizeof block, input->file);
    if (ferror(input->file))
        fail_reading(input->name);
}

bool is_blank_input(const struct input *input)
{
    return input->length < sizeof block && cli_is_blank(block, input->length);
}

void append_input(struct input *input)
{
    for (; input->length > 0; read_block(input))
        check_batch(gjc_batch_append(batch, block, input->length, &cli_error));
}

bool is_blank_file(const char *path)
{
    struct system_file found;
    char content[BUFSIZ];
    if (!system_stat(path, &found) || !found.is_regular || found.size > sizeof content)
        return false;
    FILE *file = system_open(path);
    if (!file)
        return found.size == 0;
    const size_t length = fread(content, 1, sizeof content, file);
    fclose(file);
    return length == found.size && cli_is_blank(content, length);
}

/* Empty input is far more often a failed command or an unset variable than a wish to empty the file. */
void refuse_emptying(const char *path)
{
    struct system_file old;
    if (cli_flag("allow-empty") || !system_stat(path, &old) || !old.is_regular || is_blank_file(path))
        return;
    end_batch();
    cli_exit(CLI_FAILED, GJC_ERR_REFUSED, "the input is empty, so %s was kept; --allow-empty empties it",
             path);
}
