/* What the programs share: arguments, help, escaped output and exit statuses. */
#ifndef GJC_EXAMPLES_CLI_H
#define GJC_EXAMPLES_CLI_H

#include <gjc/base.h>

#include <stdbool.h>

enum {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_USAGE = 2,
    CLI_BLOCKED = 75,
};

#define CLI_MANY 1000000

struct cli_option {
    const char *name;  /* without the dashes */
    const char *value; /* what the help calls its value, or NULL for a flag */
    const char *help;
};

struct cli_command {
    const char *name;
    const char *operands; /* as the help shows them */
    size_t least;
    size_t most;
    const char *options; /* names of those that it takes besides --json, with spaces between */
    const char *help;
    int (*run)(char *const *operands); /* which end with NULL; gives the exit status */
};

struct cli_program {
    const char *name;
    const char *summary;
    const struct cli_command *commands; /* both lists end with an empty item */
    const struct cli_option *options;
};

int cli_main(const struct cli_program *description, int argc, char **argv);

bool cli_flag(const char *name);
const char *cli_value(const char *name);                 /* the last one given, or NULL */
const char *cli_nth_value(const char *name, size_t nth); /* of a repeated option, or NULL */
int64_t cli_integer(const char *name, int64_t otherwise);

/* Milliseconds. Below -1 is wrong usage. */
int64_t cli_duration(const char *name, int64_t otherwise);
int64_t cli_timeout(int64_t otherwise);

/* Anything but a decimal integer is wrong usage. */
int64_t cli_parse_integer(const char *what, const char *text);

/* The operands after "--", which end with NULL; NULL if there was no "--". */
char *const *cli_after_dashes(void);

/* cli_main() says here whose output it is, and whether errors and reports are JSON. */
void cli_set_output(const char *name, bool json);

/* Every command that changes something calls this once the change is made, before it prints. Output that
 * cannot be written is then only noted on standard error, and the exit status stays the command's. Without
 * it the output is the command's purpose, and its loss is a failure. A command whose status is its whole
 * answer may call it too. */
void cli_mark_changed(void);

/* For a change that is of no use unless its output arrives. Call cli_mark_changed(), print, and call this. If
 * it gives false, with errno set, undo the change and fail with cli_exit(). */
bool cli_flush(void);

/* For cli_main(). The first keeps files from taking the numbers of closed standard streams. The second
 * flushes the output, and gives the exit status. */
void cli_reserve_standard_streams(void);
int cli_finish_output(int status);

/* Pass &cli_error to a call and its status to cli_check(), which reports a failure and exits. */
extern gjc_error *cli_error;
void cli_check(gjc_status status);

/* Reports cli_error and frees it. Gives the exit status that it calls for. */
int cli_report_error(void);

/* Reports a failure of the program's own as it would the library's, and exits. */
__attribute__((format(printf, 3, 4))) _Noreturn void cli_exit(int status, gjc_status cause,
                                                              const char *format, ...);
#define cli_misuse(...) cli_exit(CLI_USAGE, GJC_ERR_INVALID, __VA_ARGS__)

/* The cause that errno stands for. */
gjc_status cli_cause(void);

/* Prints a line on standard error, after the program's name. */
__attribute__((format(printf, 1, 2))) void cli_note(const char *format, ...);

/* These escape control characters in all that they print; cli_line() then ends the line. */
__attribute__((format(printf, 1, 2))) void cli_text(const char *format, ...);
__attribute__((format(printf, 1, 2))) void cli_line(const char *format, ...);

/* Prints a string from the library on a line, and frees it. Gives CLI_DONE. */
int cli_print_json(char *json);

/* Prints one entry of a report, for people. */
void cli_print_report_line(const gjc_report *report, size_t index);

/* Prints a report as --json asks, and frees it. */
void cli_print_report(gjc_report *report);

/* Reads a file, or standard input for "-", and stops soon after `limit` bytes. Free it with free(). */
char *cli_read(const char *path, size_t limit, size_t *length);

#endif
