/* What the programs share: arguments, help, escaped output and exit statuses. */
#ifndef GJC_EXAMPLES_CLI_H
#define GJC_EXAMPLES_CLI_H

#include "system/system.h"

#include <gjc/base.h>

#include <stdbool.h>
#include <stdio.h>

enum {
    CLI_DONE = 0,
    CLI_FAILED = 1,
    CLI_USAGE = 2,
    CLI_BLOCKED = 75,
    CLI_CANNOT_RUN = 126,
    CLI_NOT_FOUND = 127,
    CLI_KILLED = 128, /* plus the signal */
};

#define CLI_MANY 1000000

struct cli_option {
    const char *name;  /* without the dashes; "w|wait" also declares -w, and is "wait" everywhere else */
    const char *value; /* what the help calls its value, or NULL for a flag */
    const char *help;
};

struct cli_command {
    const char *name;
    const char *operands; /* as the help shows them */
    size_t least;
    size_t most;
    const char *options; /* names of those that it takes besides --json and --quiet, with spaces between */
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

/* A time in milliseconds, from a number with a unit such as "1.5s", a bare number of milliseconds, or -1 for
 * no end. Anything else is wrong usage. For cli_seconds() a bare number is seconds, as in flock(1). */
int64_t cli_duration(const char *name, int64_t otherwise);
int64_t cli_seconds(const char *name, int64_t otherwise);
int64_t cli_timeout(int64_t otherwise);

/* Anything but a decimal integer is wrong usage. */
int64_t cli_parse_integer(const char *what, const char *text);

/* The operands after "--", which end with NULL; NULL if there was no "--". */
char *const *cli_after_dashes(void);

/* cli_main() says here whose output it is, and whether errors and reports are JSON. */
void cli_set_output(const char *name, bool json);

/* For --quiet. A timeout is then not reported. Notes, and without --json all else that the functions below
 * print, are held back: they appear only on a failure, or at cli_flush(). What a program writes to stdout
 * itself is not affected, so write only raw data there, and all else to cli_output(). */
void cli_set_quiet(void);
FILE *cli_output(void);

/* Every command that changes something calls this once the change is made, before it prints. Output that
 * cannot be written is then only noted on standard error, and the exit status stays the command's. Without
 * it the output is the command's purpose, and its loss is a failure. A command whose status is its whole
 * answer may call it too. */
void cli_mark_changed(void);

/* For a change that is of no use unless its output arrives. Call cli_mark_changed(), print, and call this. If
 * it gives false, with errno set, undo the change and fail with cli_exit(). */
bool cli_flush(void);

/* For cli_main(). Flushes the output, and gives the exit status. */
int cli_finish_output(int status);

/* Pass &cli_error to a call and its status to cli_check(), which reports a failure and exits. */
extern gjc_error *cli_error;
void cli_check(gjc_status status);

/* Gives whether the status is the harmless one, and then frees cli_error. */
bool cli_forgives(gjc_status harmless, gjc_status status);

/* Reports cli_error and frees it. Gives the exit status that it calls for. */
int cli_report_error(void);

/* The same for a command that could not be started, with the status that a shell would give. */
int cli_report_not_run(void);

/* Reports a failure of the program's own as it would the library's, and exits. */
PRINTF_LIKE(3, 4) _Noreturn void cli_exit(int status, gjc_status cause, const char *format, ...);
#define cli_misuse(...) cli_exit(CLI_USAGE, GJC_ERR_INVALID, __VA_ARGS__)

/* The cause that errno stands for. */
gjc_status cli_cause(void);

/* Exits if memory runs out. Free the text with free(). */
PRINTF_LIKE(1, 2) char *cli_format(const char *format, ...);

/* Sets a variable for the commands that we run, or removes it for NULL. Exits if it cannot. */
void cli_set_variable(const char *name, const char *value);

/* Prints a line on standard error, after the program's name. */
PRINTF_LIKE(1, 2) void cli_note(const char *format, ...);

/* These escape control characters in all that they print; cli_line() then ends the line. */
PRINTF_LIKE(1, 2) void cli_text(const char *format, ...);
PRINTF_LIKE(1, 2) void cli_line(const char *format, ...);

/* Prints a string from the library on a line, and frees it. Gives CLI_DONE. */
int cli_print_json(char *json);

/* Prints one entry of a report, for people. */
void cli_print_report_line(const gjc_report *report, size_t index);

/* Prints a report as --json asks, and frees it. */
void cli_print_report(gjc_report *report);

/* Exits unless the directory exists. To the library a missing one is empty, but it is more likely mistyped.
 */
void cli_require_directory(const char *path);

/* Gives the directory that has a path's last component, and that component in *name unless `name` is NULL.
 * Free both with free(). */
char *cli_split_path(const char *path, char **name);

/* Reads a file, or standard input for "-", and stops soon after `limit` bytes. Free it with free(). */
char *cli_read(const char *path, size_t limit, size_t *length);

/* Whether the data is empty or only white space, as from a failed command or an unset variable. */
bool cli_is_blank(const char *data, size_t size);

/* How to run a command. Only `command` is needed. */
struct cli_run {
    char *const *command; /* it ends with NULL */
    int input;            /* descriptors for its standard input and output; 0 leaves it ours */
    int output;
    const void *input_data; /* unless NULL, its standard input is these bytes instead */
    size_t input_size;

    /* Is given its standard output, up to the end of that, which may come after the command's own. */
    void (*take_output)(void *context, const char *data, size_t size);
    void (*prepare)(void *context); /* runs in the forked child, so not on Windows; it may exit */
    void *context;
    bool dies_with_us; /* it is killed if this program is; on Windows it always is */
};

struct cli_ending {
    int status;          /* as in a shell: its own, 128 plus a signal, 126 or 127 */
    bool was_started;    /* if not, the reason has been printed */
    bool was_killed;     /* by a signal, or on Windows by a crash or Ctrl-C */
    int received_signal; /* the last that this program was sent meanwhile, or 0 */
    int pid;             /* for cli_run_finish() */
};

/* Runs a command to its end, and passes on the signals that would end this program. Those stay blocked, and
 * the command stays a zombie whose pid is not reused, until cli_run_finish(). So release or undo things in
 * between. */
struct cli_ending cli_run(const struct cli_run *run);
void cli_run_finish(const struct cli_ending *ending);

/* Finishes, and gives the status, which is not 0 if this program was sent a signal: the command may have
 * stopped early for it, so its work must not be taken for complete. */
int cli_run_status(const struct cli_ending *ending);

/* cli_run(), and then cli_run_status(). */
int cli_run_to_success(const struct cli_run *run);

#endif
