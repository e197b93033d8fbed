/* All that the scenarios need beyond C11 and libgjc. Each operating system has one file in system/. */
#ifndef SCENARIOS_SYSTEM_H
#define SCENARIOS_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A process that we started, with pipes to its standard input and from its standard output. */
struct child {
    intptr_t process; /* 0 if there is none */
    intptr_t input;
    intptr_t output;
};

/* Makes a write to a dead process an error rather than our end, and gives our own standard streams. */
void system_begin(intptr_t *input, intptr_t *output);

/* With `with_errors`, the child's standard error goes to the same pipe as its output. */
bool system_start(const char *const *arguments, bool with_errors, struct child *child);
bool system_start_command_line(const char *line, struct child *child);
void system_close_input(struct child *child);

/* Waits for the child, and returns its exit code, or -1 if it was killed. */
int system_wait(struct child *child);

/* Ends the child without letting it clean up, and waits for it. */
void system_kill(struct child *child);

/* Returns the number of bytes, 0 at the end or on an error, and -1 if none came in time. */
long system_read(intptr_t stream, char *buffer, size_t size, int timeout_ms);
bool system_write(intptr_t stream, const char *data, size_t size);

void system_set_variable(const char *name, const char *value);
int64_t system_pid(void);
void system_sleep(int milliseconds);

/* Makes a directory in the working directory, with the same access rights where it can. */
bool system_make_directory(const char *name);
bool system_enter_directory(const char *path);
bool system_working_directory(char *path, size_t size);

/* Visits each regular file at or beneath `path`. */
void system_each_file(const char *path, void (*visit)(const char *path));

/* Calls `action` while every removal of a file fails. Returns false, without the call, if that cannot be
 * arranged. */
bool system_without_removal(void (*action)(void *), void *argument);

#endif
