/* Reading a whole file. */
#include "cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

char *cli_read(const char *path, size_t limit, size_t *length)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : system_open(path);
    char *text = NULL;
    size_t room = 0;
    *length = 0;
    for (size_t count = 1; file && count > 0 && *length <= limit; *length += count) {
        if (room <= *length + BUFSIZ) {
            room = 2 * (room + BUFSIZ);
            char *larger = realloc(text, room);
            if (!larger)
                cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
            text = larger;
        }
        count = fread(text + *length, 1, BUFSIZ, file);
        text[*length + count] = '\0';
    }
    if (!file || ferror(file) || (file != stdin && fclose(file) != 0))
        cli_exit(CLI_FAILED, cli_cause(), "cannot read %s: %s", file == stdin ? "standard input" : path,
                 strerror(errno));
    return text;
}

bool cli_is_blank(const char *data, size_t size)
{
    while (size > 0 && data[size - 1] != '\0' && strchr(" \t\r\n", data[size - 1]))
        size--;
    return size == 0;
}
