/* Times each operation through C, its program, Python and Node. tests/bench sets the variables.
 * Usage: interfaces [TEXT]. With TEXT, only the operations whose descriptions contain it are timed. */
#include "operations.h"

#include "support/bench.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define ROUNDS 7
#define ROUND_NS 2e7
#define WARM_UP_NS 1e8
#define WORDS_MAX 4096

enum way {
    IN_C,
    IN_PROGRAM,
    IN_PYTHON,
    IN_NODE,
    WAY_COUNT
};

static bench_script scripts[WAY_COUNT];

/* How many processes of our programs have been started. */
static size_t starts;

const char *run_program(const char *format, ...)
{
    char *command = NULL;
    va_list arguments;
    va_start(arguments, format);
    MUST(vasprintf(&command, format, arguments) > 0 && command);
    va_end(arguments);
    char *words[WORDS_MAX + 1] = {NULL};
    size_t count = 0;
    for (char *rest = command; rest; count++) {
        MUST(count < WORDS_MAX);
        words[count] = strsep(&rest, " ");
        starts += strncmp(words[count], "gjc-", 4) == 0;
    }

    int output[2];
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    MUST(pipe2(output, O_CLOEXEC) == 0 && posix_spawn_file_actions_init(&actions) == 0 &&
         posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "input", O_RDONLY | O_CREAT, 0600) == 0 &&
         posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO) == 0 &&
         posix_spawnp(&child, words[0], &actions, NULL, words, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    close(output[1]);
    free(command);

    static char first[256];
    static char rest[65536];
    const ssize_t length = read(output[0], first, sizeof first - 1);
    MUST(length >= 0);
    first[length] = '\0';
    first[strcspn(first, " \n")] = '\0';
    while (read(output[0], rest, sizeof rest) > 0)
        continue;
    close(output[0]);
    int status = 0;
    MUST(waitpid(child, &status, 0) == child && status == 0);
    return first;
}

/* Gives the nanoseconds of one call, from so many calls. A script is asked "NAME SIZE COUNT". */
static double time_calls(const operation *timed, size_t size, enum way way, size_t count)
{
    double nanoseconds = 0;
    if (way == IN_C || way == IN_PROGRAM) {
        const double start = bench_now_ns();
        for (size_t i = 0; i < count; i++)
            (way == IN_C ? timed->in_c : timed->in_program)();
        nanoseconds = (bench_now_ns() - start) / (double)count;
    } else {
        char answer[64];
        MUST(dprintf(scripts[way].input, "%s %zu %zu\n", timed->name, size, count) > 0);
        MUST(fgets(answer, sizeof answer, scripts[way].output));
        nanoseconds = strtod(answer, NULL);
    }
    if (timed->reset)
        timed->reset();
    return nanoseconds;
}

/* Gives how many calls make a round. */
static size_t warm_up(const operation *timed, size_t size, enum way way)
{
    size_t count = 1;
    for (const double end = bench_now_ns() + WARM_UP_NS; bench_now_ns() < end;) {
        const double each = time_calls(timed, size, way, count);
        count = timed->reset ? 1 : (size_t)(ROUND_NS / each) + 1;
    }
    return count;
}

static double time_empty_start(void)
{
    const double start = bench_now_ns();
    run_program("gjc-lock --version");
    return bench_now_ns() - start;
}

/* The ways take turns, so that a drift of the machine touches all alike. */
static void print_row(const operation *timed, size_t size)
{
    size_t counts[WAY_COUNT] = {0};
    for (enum way way = IN_C; way < WAY_COUNT; way++)
        if (way != IN_PROGRAM || timed->in_program)
            counts[way] = warm_up(timed, size, way);
    double times[WAY_COUNT][ROUNDS] = {{0}};
    double start_times[ROUNDS] = {0};
    for (size_t round = 0; round < ROUNDS; round++) {
        starts = 0;
        for (enum way way = IN_C; way < WAY_COUNT; way++)
            if (counts[way] > 0)
                times[way][round] = time_calls(timed, size, way, counts[way]);
        const size_t started = starts;
        for (size_t i = 0; i < started; i++)
            start_times[round] += time_empty_start() / (double)counts[IN_PROGRAM];
    }

    const double in_c = bench_median(times[IN_C], ROUNDS);
    printf("| %s |", size == timed->sizes[0] ? timed->description : "the same");
    if (timed->unit)
        printf(" %zu %s", size, timed->unit);
    printf(" |");
    bench_print_time(in_c);
    if (timed->in_program)
        printf(" %.2f", bench_median(times[IN_PROGRAM], ROUNDS) / (in_c + bench_median(start_times, ROUNDS)));
    printf(" | %.2f | %.2f |\n", bench_median(times[IN_PYTHON], ROUNDS) / in_c,
           bench_median(times[IN_NODE], ROUNDS) / in_c);
    fflush(stdout);
}

/* Each row has a directory, NAME-SIZE, which the scripts enter too. */
static void time_operation(const operation *timed, size_t size)
{
    char directory[64];
    snprintf(directory, sizeof directory, "%s-%zu", timed->name, size);
    MUST(mkdir(directory, 0700) == 0 && chdir(directory) == 0);
    operations_open(size);
    if (timed->prepare)
        timed->prepare();
    print_row(timed, size);
    operations_close();
    MUST(chdir("..") == 0);
}

int main(int count, char **arguments)
{
    /* A transaction takes descriptors for each key. */
    struct rlimit descriptors;
    MUST(getrlimit(RLIMIT_NOFILE, &descriptors) == 0);
    descriptors.rlim_cur = descriptors.rlim_max;
    MUST(setrlimit(RLIMIT_NOFILE, &descriptors) == 0);

    printf("\n### C's time on %s, and each other interface's ratio to it\n\n", bench_enter_scratch(NULL));
    printf("| | Input | C | Program | Python | Node |\n|---|---|---|---|---|---|\n");
    fflush(stdout);
    scripts[IN_PYTHON] =
        bench_start_script("exec python3 \"$GJC_SOURCE/tests/benchmarks/interfaces/main.py\"");
    scripts[IN_NODE] = bench_start_script("exec node \"$GJC_SOURCE/tests/benchmarks/interfaces/main.mjs\"");
    for (const operation *each = operations; each < operations + operation_count; each++)
        for (size_t i = 0; i < (each->unit ? 2 : 1); i++)
            if (count < 2 || strstr(each->description, arguments[1]))
                time_operation(each, each->sizes[i]);
    bench_end_script(scripts[IN_NODE]);
    bench_end_script(scripts[IN_PYTHON]);
    return 0;
}
