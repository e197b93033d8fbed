/* The programs' shared code, through a small program of the test's own. */
#include "../../../examples/cli.h"
#include "support/test.h"

#include <inttypes.h>

static int show(char *const *operands)
{
    (void)operands;
    cli_line("%d %" PRId64 " %" PRId64, cli_flag("nonblock"), cli_seconds("wait", 7), cli_timeout(8));
    return CLI_DONE;
}

/* Ends as its operand says. */
static int end(char *const *operands)
{
    cli_line("text");
    cli_note("note");
    if (strcmp(operands[0], "timeout") == 0)
        cli_exit(CLI_BLOCKED, GJC_ERR_TIMEOUT, "too late");
    if (strcmp(operands[0], "flush") == 0)
        return cli_flush() ? CLI_DONE : CLI_FAILED;
    return strcmp(operands[0], "failure") == 0 ? CLI_FAILED : CLI_DONE;
}

static void count_output(void *total, const char *data, size_t size)
{
    (void)data;
    *(size_t *)total += size;
}

/* Gives the command a megabyte, and prints how much came back. */
static int filter(char *const *operands)
{
    static const char input[1 << 20];
    size_t total = 0;
    const int status = cli_run_to_success(&(struct cli_run){.command = operands,
                                                            .input_data = input,
                                                            .input_size = sizeof input,
                                                            .take_output = count_output,
                                                            .context = &total});
    cli_line("%zu", total);
    return status;
}

static int describe(char *const *operands)
{
    const struct cli_ending ending = cli_run(&(struct cli_run){.command = operands, .output = STDERR_FILENO});
    cli_line("started %d killed %d zombie %d", ending.was_started, ending.was_killed,
             kill(ending.pid, 0) == 0);
    cli_run_finish(&ending);
    return ending.status;
}

static struct outcome call(const char *const *arguments)
{
    static const struct cli_command commands[] = {{"show", "", 0, 0, "nonblock wait timeout", "", show},
                                                  {"end", "HOW", 1, 1, "", "", end},
                                                  {"filter", "CMD...", 1, CLI_MANY, "", "", filter},
                                                  {"describe", "CMD...", 1, CLI_MANY, "", "", describe},
                                                  {0}};
    static const struct cli_option options[] = {
        {"n|nonblock", NULL, ""}, {"w|wait", "SECONDS", ""}, {"timeout", "TIME", ""}, {0}};
    static const struct cli_program program = {"sample", "", commands, options};
    char *argv[16] = {text("sample")};
    int argc = 1;
    for (; arguments[argc - 1]; argc++)
        argv[argc] = text("%s", arguments[argc - 1]);
    pid_t pid;
    IN_CHILD (pid) {
        CHECK(freopen("out", "w", stdout) && dup2(open("err", O_WRONLY | O_CREAT | O_TRUNC, 0600), 2) == 2);
        _exit(cli_main(&program, argc, argv));
    }
    const int status = finish_child(pid);
    return (struct outcome){status, read_file("out"), read_file("err")};
}

#define CALL(...) call((const char *const[]){__VA_ARGS__, NULL})

TEST(short_options_may_be_apart_joined_or_grouped)
{
    CHECK_STR(CALL("show").out, "0 7 8\n");
    CHECK_STR(CALL("show", "-n", "-w", "2").out, "1 2000 8\n");
    CHECK_STR(CALL("show", "-nnnnnnnnw.5").out, "1 500 8\n");
    CHECK_STR(CALL("show", "--nonblock", "--wait=1m").out, "1 60000 8\n");
    CHECK_HAS(CALL("show", "-nx").err, "unknown option -nx");
    CHECK_HAS(CALL("show", "-w", "-n").err, "--wait needs a value");
    CHECK_HAS(CALL("end", "-n", "x").err, "end does not take --nonblock");
    CHECK_HAS(CALL("-h").out, "\n  -w, --wait SECONDS\n");
    CHECK_HAS(CALL("-V").out, GJC_VERSION);
}

TEST(times_take_a_unit)
{
    static const char *const good[][2] = {
        {"250", "250"},     {"-1", "-1"},
        {"0s", "0"},        {"5ms", "5"},
        {"1.5s", "1500"},   {"2m", "120000"},
        {"0.1h", "360000"}, {"1d", "86400000"},
        {"0.00001s", "1"},  {"99999999999999999999d", "9223372036854775807"}};
    for (size_t i = 0; i < COUNT(good); i++)
        CHECK_STR(CALL("show", "--timeout", good[i][0]).out, text("0 7 %s\n", good[i][1]));
    static const char *const bad[] = {"", "s", ".s", "0.5", "5x", "5 s", "-2", "-1s", "1e3", "1m30s"};
    for (size_t i = 0; i < COUNT(bad); i++)
        CHECK_INT(CALL("show", "--timeout", bad[i]).status, CLI_USAGE);
}

static void check_outcome(struct outcome outcome, int status, const char *out, const char *errors)
{
    CHECK_STR(outcome.out, out);
    CHECK_STR(outcome.err, errors);
    CHECK_INT(outcome.status, status);
}

TEST(quiet_silences_success_and_timeouts_only)
{
    check_outcome(CALL("end", "well"), 0, "text\n", "sample: note\n");
    check_outcome(CALL("end", "-q", "well"), 0, "", "");
    check_outcome(CALL("end", "-q", "timeout"), CLI_BLOCKED, "", "");
    check_outcome(CALL("end", "-q", "failure"), 1, "text\n", "sample: note\n");
    check_outcome(CALL("end", "-q", "flush"), 0, "text\n", "");
    check_outcome(CALL("end", "-q", "--json", "well"), 0, "text\n", "");
    check_outcome(run("gjc-lock run a.lock -- gjc-lock run -q --timeout 10ms a.lock -- true"), 75, "", "");
    check_outcome(run("echo 1 | gjc-store put -q s scope key && gjc-lock run -q a.lock -- echo ran"), 0,
                  "ran\n", "");
}

TEST(a_command_gets_input_and_gives_output)
{
    check_outcome(CALL("filter", "cat"), 0, "1048576\n", "");
    check_outcome(CALL("filter", "--", "sh", "-c", "exit 3"), 3, "0\n", "");
    check_outcome(CALL("filter", "--", "sh", "-c", "(sleep 0.1; printf late) &"), 0, "4\n", "");
}

TEST(statuses_are_a_shells)
{
    write_file("plain", "");
    check_outcome(CALL("describe", "echo", "hello"), 0, "started 1 killed 0 zombie 1\n", "hello\n");
    check_outcome(CALL("describe", "--", "sh", "-c", "kill -9 $$"), 137, "started 1 killed 1 zombie 1\n", "");
    check_outcome(CALL("describe", "--", "sh", "-c", "exit 127"), 127, "started 1 killed 0 zombie 1\n", "");
    const struct outcome absent = CALL("describe", "./absent");
    CHECK_INT(absent.status, 127);
    CHECK_HAS(absent.out, "started 0");
    CHECK_HAS(absent.err, "cannot run ./absent");
    CHECK_INT(CALL("describe", "./plain").status, 126);
}

TEST(a_signal_is_passed_on_and_is_no_success)
{
    const char *script = "trap ': >told; exit 0' TERM; kill $PPID; while :; do sleep 0.01; done";
    CHECK_INT(CALL("filter", "--", "sh", "-c", script).status, 128 + SIGTERM);
    CHECK(exists("told"));
}
