/* gjc-file: identify files, and remove, move, write and read exactly the ones that are meant. */
#include "file_commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INPUT_LIMIT ((size_t)1 << 30)
#define DEFAULT_READ_LIMIT (INT64_C(64) << 20)

static int identify(char *const *operands)
{
    gjc_file_identity *identity = NULL;
    char *json = NULL;
    cli_check(gjc_file_identify(operands[0], flags(), &identity, &cli_error));
    cli_check(gjc_file_identity_to_json(identity, &json, &cli_error));
    gjc_file_identity_free(identity);
    return cli_print_json(json);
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
        fprintf(cli_output(), "{\"state\":\"%s\",\"reason\":\"%s\"}\n", states[state], reason);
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
    {"replace", "PATH [SOURCE | -- CMD...]", 1, CLI_MANY, "allow-empty follow mode no-sync",
     "atomically replace PATH by stdin, by moving SOURCE, or by CMD's output if it exits with 0", replace},
    {"commit", "DIR", 1, 1, "allow-empty create expect mode put remove timeout",
     "make all of the changes beneath DIR, or none", commit},
    {"recover", "DIR", 1, 1, "timeout", "finish an interrupted commit; exit 0 only if no file had to be kept",
     recover},
    {"read", "ROOT RELATIVE", 2, 2, "limit no-symlinks one-link owned",
     "print a file beneath ROOT as it is; with --json, its identity", read_beneath},
    {"snapshot", "DIR", 1, 1, "any-type", "print a snapshot of the tree, as JSON", snapshot},
    {"compare-tree", "DIR SNAPSHOT_FILE", 2, 2, "by-content", "exit 0 only if all is intact", compare_tree},
    {"remove-tree", "DIR SNAPSHOT_FILE", 2, 2, "by-content dry-run no-resume no-sync",
     "remove what is as in the snapshot; exit 0 only if nothing is kept", remove_tree},
    {"sweep", "DIR", 1, 1, "dry-run", "remove Gajae Code's empty leftovers and dead writers' staged files",
     sweep},
    {"image", "[PROGRAM]", 0, 1, "", "print a record of a program's image, or of this one's", record_image},
    {"probe", "PATH", 1, 1, "recorded timeout", "say if a program is present, gone, replaced or unknown",
     probe},
    {0},
};

static const struct cli_option options[] = {
    {"allow-empty", NULL, "let empty input, or only white space, replace a file that has content"},
    {"any-type", NULL, "take a file of any type; a symlink stands for itself"},
    {"by-content", NULL, "compare type, mode and content only, so that a faithful copy matches"},
    {"create", "NAME=SOURCE", "as --put, but only if NAME does not exist"},
    {"dry-run", NULL, "report what would be removed, and change nothing"},
    {"expect", "NAME=IDENTITY_FILE", "commit only if NAME, which is put or removed, is that file"},
    {"follow", NULL, "if PATH is a symlink, keep it and replace the file that it leads to"},
    {"limit", "BYTES", "refuse a larger file; 64 MiB by default"},
    {"mode", "OCTAL", "the new file's mode; by default the replaced file's, or 600"},
    {"no-resume", NULL, "do not list the directory for what an interrupted call left there"},
    {"no-symlinks", NULL, "refuse even a symlink that stays beneath ROOT"},
    {"no-sync", NULL, "do not wait for the disk; a power cut may undo or tear the change"},
    {"one-link", NULL, "refuse a file that has another hard link"},
    {"owned", NULL, "refuse a file that another user owns or may write"},
    {"put", "NAME=SOURCE", "create or replace NAME by a copy of SOURCE, or of stdin for -"},
    {"recorded", NULL, "PATH holds what the image command printed"},
    {"remove", "NAME", "remove the file or symlink NAME, if it exists"},
    {"timeout", "TIME", "give up after this long; by default 1s for probe, else 30s; -1 for never"},
    {0},
};

int main(int argc, char **argv)
{
    static const struct cli_program program = {"gjc-file", "act on exactly the file that is meant", commands,
                                               options};
    return cli_main(&program, argc, argv);
}
