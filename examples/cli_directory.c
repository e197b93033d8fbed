/* Operands that name a directory. */
#include "cli.h"

#include <gjc/file.h>

#include <string.h>

void cli_require_directory(const char *path)
{
    gjc_root *root = NULL;
    cli_check(gjc_root_open(path, &root, &cli_error));
    gjc_root_free(root);
}

static bool follows_separator(const char *path, size_t at)
{
    return at > 0 && strchr(system_separators, path[at - 1]);
}

char *cli_split_path(const char *path, char **name)
{
    size_t end = strlen(path);
    while (end > 1 && follows_separator(path, end))
        end--;
    size_t start = end;
    while (start > 0 && !follows_separator(path, start))
        start--;
    if (name)
        *name = cli_format("%.*s", (int)(end - start), path + start);
    /* A root needs its separator: "/" or "C:\". */
    const bool is_root = start == 1 || (start == 3 && path[1] == ':');
    return start == 0 ? cli_format(".") : cli_format("%.*s", (int)(start - !is_root), path);
}
