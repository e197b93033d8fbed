/* gjc-file: identify files, and remove, move, write and read exactly the ones that are meant. */
#include "cli.h"

#include <gjc/file.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define RECORD_LIMIT ((size_t)64 << 10)
#define INPUT_LIMIT ((size_t)1 << 30)
#define DEFAULT_READ_LIMIT (INT64_C(64) << 20)

static uint32_t flags(void)
{
    static const struct {
        const char *option;
        uint32_t flag;
    } table[] = {
        {"any-type", GJC_FILE_ANY_TYPE},
        {"no-sync", GJC_FILE_NO_SYNC},
        {"no-symlinks", GJC_FILE_NO_SYMLINKS},
        {"one-link", GJC_FILE_ONE_LINK},
        {"owned", GJC_FILE_OWNED},
        {"by-content", GJC_FILE_BY_CONTENT},
        {"dry-run", GJC_FILE_DRY_RUN},
        {"no-resume", GJC_FILE_NO_RESUME},
    };
    uint32_t given = 0;
    for (size_t i = 0; i < sizeof table / sizeof table[0]; i++)
        given |= cli_flag(table[i].option) ? table[i].flag : 0;
    return given;
}

static int finish(const char *result, const char *path)
{
    cli_mark_changed();
    if (cli_flag("json"))
        printf("{\"result\":\"%s\"}\n", result);
    else
        cli_line("%s %s", result, path);
    return CLI_DONE;
}

/* The library is given only the text, so its error cannot say which operand is at fault. */
static void check_record(gjc_status status, const char *file, const char *command)
{
    if (status != GJC_OK && !cli_flag("json"))
        cli_note("%s must hold what gjc-file %s prints", strcmp(file, "-") == 0 ? "standard input" : file,
                 command);
    cli_check(status);
}

static int identify(char *const *operands)
{
    gjc_file_identity *identity = NULL;
    char *json = NULL;
    cli_check(gjc_file_identify(operands[0], flags(), &identity, &cli_error));
    cli_check(gjc_file_identity_to_json(identity, &json, &cli_error));
    gjc_file_identity_free(identity);
    return cli_print_json(json);
}

static gjc_file_identity *read_identity(const char *file)
{
    size_t length = 0;
    char *json = cli_read(file, RECORD_LIMIT, &length);
    gjc_file_identity *identity = NULL;
    check_record(gjc_file_identity_from_json(json, length, &identity, &cli_error), file, "identify");
    free(json);
    return identity;
}

static int verify(char *const *operands)
{
    gjc_file_identity *identity = read_identity(operands[1]);
    cli_check(gjc_file_verify(operands[0], identity, &cli_error));
    gjc_file_identity_free(identity);
    return finish("verified", operands[0]);
}

static int unlink_exactly(char *const *operands)
{
    gjc_file_identity *identity = read_identity(operands[1]);
    cli_check(gjc_file_unlink(operands[0], identity, flags(), &cli_error));
    gjc_file_identity_free(identity);
    return finish("removed", operands[0]);
}

static int detach(char *const *operands)
{
    gjc_file_identity *identity = read_identity(operands[1]);
    cli_check(gjc_file_detach(operands[0], identity, operands[2], flags(), &cli_error));
    gjc_file_identity_free(identity);
    return finish("detached", operands[0]);
}

static int restore(char *const *operands)
{
    gjc_file_identity *identity = read_identity(operands[1]);
    cli_check(gjc_file_restore(operands[0], identity, operands[2], flags(), &cli_error));
    gjc_file_identity_free(identity);
    return finish("restored", operands[0]);
}

static gjc_status write_input(const char *path, bool replaces)
{
    const char *digits = cli_value("mode");
    const unsigned long mode = digits ? strtoul(digits, NULL, 8) : 0;
    if (digits && (digits[strspn(digits, "01234567")] || mode == 0 || mode > 0777))
        cli_misuse("--mode must be octal, from 1 to 777, not '%s'", digits);
    size_t size = 0;
    char *data = cli_read("-", INPUT_LIMIT, &size);
    if (size > INPUT_LIMIT)
        cli_exit(CLI_FAILED, GJC_ERR_LIMIT, "the input is larger than the limit of 1 GiB");
    struct stat old;
    if (replaces && (size == 0 || (size == 1 && data[0] == '\n')) && !cli_flag("allow-empty") &&
        lstat(path, &old) == 0 && S_ISREG(old.st_mode) && old.st_size > 0)
        cli_exit(CLI_FAILED, GJC_ERR_REFUSED, "the input is empty, so %s was kept; --allow-empty empties it",
                 path);
    const gjc_status status = (replaces ? gjc_file_replace : gjc_file_publish)(
        path, data, size, (uint32_t)mode, flags(), &cli_error);
    free(data);
    return status;
}

static int publish(char *const *operands)
{
    if (operands[1] && cli_flag("mode"))
        cli_misuse("--mode does not go with a SOURCE, which keeps its own");
    cli_check(operands[1] ? gjc_file_publish_from(operands[0], operands[1], flags(), &cli_error)
                          : write_input(operands[0], false));
    return finish("published", operands[0]);
}

static int replace(char *const *operands)
{
    cli_check(write_input(operands[0], true));
    return finish("replaced", operands[0]);
}

static int read_beneath(char *const *operands)
{
    const int64_t limit = cli_integer("limit", DEFAULT_READ_LIMIT);
    if (limit < 0)
        cli_misuse("--limit must not be negative");
    gjc_root *root = NULL;
    gjc_file_identity *identity = NULL;
    char *data = NULL;
    char *json = NULL;
    size_t size = 0;
    cli_check(gjc_root_open(operands[0], &root, &cli_error));
    cli_check(gjc_root_read(root, operands[1], (uint64_t)limit < SIZE_MAX ? (size_t)limit : SIZE_MAX, flags(),
                            &data, &size, cli_flag("json") ? &identity : NULL, &cli_error));
    if (identity)
        cli_check(gjc_file_identity_to_json(identity, &json, &cli_error));
    else
        fwrite(data, 1, size, stdout);
    gjc_file_identity_free(identity);
    gjc_string_free(data);
    gjc_root_free(root);
    return json ? cli_print_json(json) : CLI_DONE;
}

static int snapshot(char *const *operands)
{
    gjc_tree *tree = NULL;
    char *json = NULL;
    cli_check(gjc_tree_snapshot(operands[0], flags(), &tree, &cli_error));
    cli_check(gjc_tree_to_json(tree, &json, &cli_error));
    gjc_tree_free(tree);
    return cli_print_json(json);
}

static int walk(char *const *operands, bool removes)
{
    size_t length = 0;
    char *json = cli_read(operands[1], INPUT_LIMIT, &length);
    gjc_tree *tree = NULL;
    gjc_report *report = NULL;
    check_record(gjc_tree_from_json(json, length, &tree, &cli_error), operands[1], "snapshot");
    free(json);
    cli_check(
        (removes ? gjc_tree_remove : gjc_tree_compare)(operands[0], tree, flags(), &report, &cli_error));
    gjc_tree_free(tree);
    bool differs = false;
    for (size_t i = 0; i < gjc_report_count(report); i++) {
        const char *outcome = gjc_report_outcome(report, i);
        differs |= removes ? strcmp(outcome, "kept") == 0 : strcmp(outcome, "intact") != 0;
    }
    if (removes && !cli_flag("dry-run"))
        cli_mark_changed();
    cli_print_report(report);
    return differs ? CLI_FAILED : CLI_DONE;
}

static int compare_tree(char *const *operands)
{
    return walk(operands, false);
}

static int remove_tree(char *const *operands)
{
    return walk(operands, true);
}

static int sweep(char *const *operands)
{
    gjc_report *report = NULL;
    cli_check(gjc_file_sweep(operands[0], flags(), &report, &cli_error));
    if (!cli_flag("dry-run"))
        cli_mark_changed();
    cli_print_report(report);
    return CLI_DONE;
}

static int record_image(char *const *operands)
{
    gjc_image *image = NULL;
    char *json = NULL;
    cli_check(operands[0] ? gjc_image_identify(operands[0], &image, &cli_error)
                          : gjc_image_self(&image, &cli_error));
    cli_check(gjc_image_to_json(image, &json, &cli_error));
    gjc_image_free(image);
    return cli_print_json(json);
}

static int probe(char *const *operands)
{
    static const char *const states[] = {"unknown", "present", "gone", "replaced"};
    gjc_image *image = NULL;
    size_t length = 0;
    char *json = cli_flag("recorded") ? cli_read(operands[0], RECORD_LIMIT, &length) : NULL;
    if (json)
        check_record(gjc_image_from_json(json, length, &image, &cli_error), operands[0], "image");
    else
        cli_check(gjc_image_open(operands[0], &image, &cli_error));
    free(json);
    int32_t state = GJC_IMAGE_UNKNOWN;
    const char *reason = NULL;
    cli_check(gjc_image_probe(image, cli_timeout(1000), &state, &reason, &cli_error));
    if (cli_flag("json"))
        printf("{\"state\":\"%s\",\"reason\":\"%s\"}\n", states[state], reason);
    else
        cli_line("%s %s (%s)", states[state], gjc_image_path(image), reason);
    gjc_image_free(image);
    return CLI_DONE;
}

static const struct cli_command commands[] = {
    {"identify", "PATH", 1, 1, "any-type", "print the file's identity, as JSON", identify},
    {"verify", "PATH IDENTITY_FILE", 2, 2, "", "check that PATH is that file, or say what differs", verify},
    {"unlink", "PATH IDENTITY_FILE", 2, 2, "no-resume no-sync", "remove PATH only if it is that file",
     unlink_exactly},
    {"detach", "PATH IDENTITY_FILE NAME", 3, 3, "no-resume no-sync", "rename that file to NAME, beside it",
     detach},
    {"restore", "PATH IDENTITY_FILE NAME", 3, 3, "no-resume no-sync", "undo a detach, unless PATH is taken",
     restore},
    {"publish", "PATH [SOURCE]", 1, 2, "mode no-sync", "create PATH from stdin, or move SOURCE there",
     publish},
    {"replace", "PATH", 1, 1, "allow-empty mode no-sync", "create or atomically replace PATH from stdin",
     replace},
    {"read", "ROOT RELATIVE", 2, 2, "limit no-symlinks one-link owned",
     "print a file beneath ROOT as it is; with --json, its identity", read_beneath},
    {"snapshot", "DIR", 1, 1, "any-type", "print a snapshot of the tree, as JSON", snapshot},
    {"compare-tree", "DIR SNAPSHOT_FILE", 2, 2, "by-content", "exit 0 only if all is intact", compare_tree},
    {"remove-tree", "DIR SNAPSHOT_FILE", 2, 2, "by-content dry-run no-resume no-sync",
     "remove what is as in the snapshot; exit 0 only if nothing is kept", remove_tree},
    {"sweep", "DIR", 1, 1, "dry-run", "remove gjc's empty leftovers and dead writers' staged files", sweep},
    {"image", "[PROGRAM]", 0, 1, "", "print a record of a program's image, or of this one's", record_image},
    {"probe", "PATH", 1, 1, "recorded timeout", "say if a program is present, gone, replaced or unknown",
     probe},
    {0},
};

static const struct cli_option options[] = {
    {"allow-empty", NULL, "let empty input, or one empty line, replace a file that has content"},
    {"any-type", NULL, "take a file of any type; a symlink stands for itself"},
    {"by-content", NULL, "compare type, mode and content only, so that a faithful copy matches"},
    {"dry-run", NULL, "report what would be removed, and change nothing"},
    {"limit", "BYTES", "refuse a larger file; 64 MiB by default"},
    {"mode", "OCTAL", "the new file's mode; by default the replaced file's, or 600"},
    {"no-resume", NULL, "do not list the directory for what an interrupted call left there"},
    {"no-symlinks", NULL, "refuse even a symlink that stays beneath ROOT"},
    {"no-sync", NULL, "do not wait for the disk; a power cut may undo or tear the change"},
    {"one-link", NULL, "refuse a file that has another hard link"},
    {"owned", NULL, "refuse a file that another user owns or may write"},
    {"recorded", NULL, "PATH holds what the image command printed"},
    {"timeout", "MS", "answer unknown after this long; 1000 by default, -1 for never"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct cli_program program = {"gjc-file", "act on exactly the file that is meant", commands,
                                               options};
    return cli_main(&program, argc, argv);
}
