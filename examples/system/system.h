/* What the programs need of the system besides libgjc. Paths and other text are UTF-8 on Windows too. A call
 * that fails sets errno. */
#ifndef GJC_EXAMPLES_SYSTEM_H
#define GJC_EXAMPLES_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* To mingw's compiler, "printf" means Microsoft's formats. */
#ifdef __MINGW_PRINTF_FORMAT
#define PRINTF_LIKE(text, first) __attribute__((format(__MINGW_PRINTF_FORMAT, text, first)))
#else
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#endif

/* Makes the arguments UTF-8 and the standard streams binary, and keeps files from taking the numbers of
 * closed ones. Exits if it cannot. */
void system_start(int *argc, char ***argv);

/* Flushes all streams, undoes what system_start() did to a console, and exits at once. */
_Noreturn void system_exit(int status);

extern const char system_separators[]; /* of a path's components */

/* For reading. A command that we run does not inherit it. */
FILE *system_open(const char *path);

struct system_file {
    bool is_directory;
    bool is_regular;
    uint64_t inode;
    uint64_t size;
    uint64_t modified; /* only for comparing */
};

/* Follows symlinks. */
bool system_stat(const char *path, struct system_file *file);

/* The one absolute spelling of a path that exists, with forward slashes. Free it with free(). */
char *system_real_path(const char *path);

/* A stream that gathers text. After system_close_text(), free `text` with free(), also if that failed. */
struct system_text {
    FILE *stream;
    char *text;
    size_t length;
};

bool system_open_text(struct system_text *text);
bool system_close_text(struct system_text *text);

/* For the commands that we run. NULL removes the variable. */
bool system_set_variable(const char *name, const char *value);

/* Whether our parent left this descriptor, which is above 2, open for us. */
bool system_is_inherited(int fd);

/* False if standard output is known to be closed, or to have no reader. */
bool system_can_write_output(void);

int64_t system_milliseconds(void); /* of a clock that is never set */

void system_raise_file_limit(void);

/* Each of these does nothing where the system has no such signal. */
void system_survive_lost_output(void);
void system_ignore_hangup(void);
void system_keep_exit_statuses(void); /* which an inherited SIG_IGN for SIGCHLD would discard */

/* Handles each request to end that is not ignored: TERM, INT and HUP, or a console's events as INT. */
void system_catch_endings(void (*handler)(int signal_number));

struct system_signal {
    const char *name; /* without "SIG" */
    int32_t number;
};

extern const struct system_signal system_signals[]; /* it ends with an empty item */
extern const int32_t system_highest_signal;

#endif
