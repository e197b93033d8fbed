/* Printing a command that the user can paste into a shell. */
#include "skills_commands.h"

#include <stdio.h>
#include <string.h>

void print_word(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@%";
    const bool is_plain = *word && word[strspn(word, plain)] == '\0';
    fputs(is_plain ? " " : " '", cli_output());
    while (*word) {
        size_t length = 0;
        while ((unsigned char)word[length] >= ' ' && word[length] != '\'')
            length++;
        cli_text("%.*s", (int)length, word);
        word += length;
        if (*word == '\'')
            fputs("'\\''", cli_output());
        else if (*word)
            fprintf(cli_output(), "'$'\\%03o''", (unsigned)*word);
        word += *word != '\0';
    }
    fputs(is_plain ? "" : "'", cli_output());
}
