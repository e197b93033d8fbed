/* Timing and tables for the benchmarks. */
#ifndef GJC_BENCH_H
#define GJC_BENCH_H

#include <gjc/base.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A benchmark that measures a failing call measures nothing, so these end it. Give the call &err. */
extern gjc_error *err;
#define MUST(condition) ((condition) ? (void)0 : bench_fail(__FILE__, __LINE__, #condition))
#define OK(call) MUST((call) == GJC_OK)
_Noreturn void bench_fail(const char *file, int line, const char *what);

/* Enters a new directory in `parent` (NULL: TMPDIR), which is removed at exit or by the next call. Gives the
 * name of its file system. */
const char *bench_enter_scratch(const char *parent);

/* A shell command that runs beside the benchmark. Ending it closes its input, and waits for it to succeed. */
typedef struct bench_script {
    pid_t pid;
    int input;
    FILE *output;
} bench_script;
bench_script bench_start_script(const char *command);
void bench_end_script(bench_script script);

double bench_now_ns(void);
double bench_median(double *values, size_t count);

/* Times the operations in turns, so that a drift of the machine touches all alike, and stores for each the
 * median of its rounds' nanoseconds per call. */
typedef void bench_operation(void *context);
void bench_time(size_t count, bench_operation *const operations[], void *context, double nanoseconds[]);

/* The same for calls so long that one is an average already, and a few rounds do. */
void bench_time_slow(size_t count, bench_operation *const operations[], void *context, size_t rounds,
                     double nanoseconds[]);

__attribute__((format(printf, 1, 2))) void bench_table(const char *title, ...);

/* One cell of a table. */
void bench_print_time(double nanoseconds);

/* A row that compares two times. The ratio is ours to the peer's; `most` is its target, or 0 for none. */
void bench_row(const char *what, double ours_ns, const char *peer, double peer_ns, double most);

/* A row for a figure that stands alone. `target` may be NULL. */
void bench_figure(const char *what, double value, const char *unit, const char *target, bool met);

#endif
