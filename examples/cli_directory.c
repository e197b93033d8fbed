/* Operands that name a directory. */
#include "cli.h"

#include <gjc/file.h>

void cli_require_directory(const char *path)
{
    gjc_root *root = NULL;
    cli_check(gjc_root_open(path, &root, &cli_error));
    gjc_root_free(root);
}
