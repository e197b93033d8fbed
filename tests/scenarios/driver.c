/* Runs the scenarios, and prints a line for each: pass, skip or FAIL, name, outcome and message, with tabs
 * between them. */
#include "roles.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIDE_SILENCE_MS (3 * HANG_MS)

#define FORMAT_INTO(buffer, format)                                 \
    do {                                                            \
        va_list arguments;                                          \
        va_start(arguments, format);                                \
        (void)vsnprintf(buffer, sizeof(buffer), format, arguments); \
        va_end(arguments);                                          \
    } while (0)

static struct side {
    const char *command;
    struct child child;
    struct channel channel;
} sides[2];

/* A party's process serves one scenario after another, since starting one is slow under emulation. */
struct party {
    struct side *side;
    int index;
    bool entered;
};

static struct {
    const char *name;
    char directory[32];
    struct party parties[PARTIES_MAX];
    jmp_buf end;
    enum outcome outcome;
    char message[LINE_SIZE];
    bool has_broken;
    struct reply before_break;
} current;

static bool unshared;
static int passed, failed, skipped;

static void stop_sides(void)
{
    for (struct side *side = sides; side < sides + 2; side++) {
        char line[LINE_SIZE];
        if (side->child.process == 0)
            continue;
        channel_send(&side->channel, "quit");
        system_close_input(&side->child);
        channel_receive(&side->channel, line, PATIENCE_MS);
        system_kill(&side->child);
    }
}

static _Noreturn void give_up(const struct side *side, const char *cause)
{
    printf("FAIL\tharness\tWRONG\tside %c: %s\n", side == sides ? 'a' : 'b', cause);
    stop_sides();
    exit(1);
}

static struct reply receive(struct side *side)
{
    char line[LINE_SIZE];
    struct reply reply;
    if (channel_receive(&side->channel, line, SIDE_SILENCE_MS) != ARRIVED)
        give_up(side, "it does not answer");
    (void)snprintf(reply.text, sizeof reply.text, "%s", split_word(line));
    (void)snprintf(reply.status, sizeof reply.status, "%.31s", line);
    return reply;
}

static struct reply request(const struct party *party, const char *verb, const char *text)
{
    channel_send(&party->side->channel, "%s %d %s", verb, party->index, text);
    const struct reply reply = receive(party->side);
    if (getenv("GJC_SCENARIOS_TRACE"))
        (void)fprintf(stderr, "  %c%d %s %s -> %s %s\n", party->side == sides ? 'a' : 'b', party->index, verb,
                      text, reply.status, reply.text);
    return reply;
}

void conclude(enum outcome outcome, const char *format, ...)
{
    FORMAT_INTO(current.message, format);
    current.outcome = outcome;
    longjmp(current.end, 1);
}

static struct reply checked_request(const struct party *party, const char *verb, const char *text)
{
    const struct reply reply = request(party, verb, text);
    if (is(reply, "lost") || is(reply, "program_broke"))
        conclude(WRONG, "%s: %s", text, reply.text);
    if (is(reply, "plain_failed"))
        conclude(SKIPPED, "%s", reply.text);
    return reply;
}

static struct reply tell(struct party *party, const char *verb, const char *text)
{
    if (!party->entered) {
        char line[LINE_SIZE];
        (void)snprintf(line, sizeof line, "enter %s", current.directory);
        party->entered = true;
        checked_request(party, "ask", line);
    }
    return checked_request(party, verb, text);
}

struct reply ask(struct party *party, const char *format, ...)
{
    char line[LINE_SIZE];
    FORMAT_INTO(line, format);
    return tell(party, "ask", line);
}

struct reply must(struct party *party, const char *format, ...)
{
    char line[LINE_SIZE];
    FORMAT_INTO(line, format);
    return require(tell(party, "ask", line));
}

void begin(struct party *party, const char *format, ...)
{
    char line[LINE_SIZE];
    FORMAT_INTO(line, format);
    tell(party, "send", line);
}

struct reply finish(struct party *party)
{
    return tell(party, "receive", "");
}

struct reply interrupt(struct party *party)
{
    return tell(party, "ask", "interrupt");
}

void kill_party(struct party *party)
{
    request(party, "kill", "");
    party->entered = false;
}

int recovery_timeout(void)
{
    return is_expected(current.name, NEEDS_BREAK) ? 500 : PATIENCE_MS;
}

struct reply must_take_over(struct party *party, const char *operation, const char *path_within)
{
    current.before_break = ask(party, "%s %d", operation, recovery_timeout());
    current.has_broken = is(current.before_break, "timeout");
    if (!current.has_broken)
        return require(current.before_break);
    must(party, "lock.break_obstacle %s", path_within);
    return must(party, "%s %d", operation, PATIENCE_MS);
}

void conclude_takeover(void)
{
    conclude(current.has_broken ? NEEDS_BREAK : RECOVERED, "%s",
             current.has_broken ? current.before_break.text : "");
}

bool is(struct reply reply, const char *status)
{
    return strcmp(reply.status, status) == 0;
}

struct reply require(struct reply reply)
{
    static const char *const untrue[] = {"timeout",  "not_found", "exists",  "lock_lost", "mismatch",
                                         "conflict", "corrupt",   "invalid", "state"};
    if (is(reply, "ok"))
        return reply;
    for (size_t i = 0; i < sizeof untrue / sizeof *untrue; i++)
        if (is(reply, untrue[i]))
            conclude(WRONG, "%s: %s", reply.status, reply.text);
    if (!reply.text[0])
        conclude(WRONG, "%s, and no message names the cause", reply.status);
    conclude(REFUSED, "%s", reply.text);
}

void require_failure(struct reply reply, const char *status, const char *other_status, const char *fault)
{
    if (is(reply, "ok"))
        conclude(WRONG, "%s", fault);
    if (!is(reply, status) && !(other_status && is(reply, other_status)))
        require(reply);
}

void require_text(struct reply reply, const char *text, const char *subject)
{
    if (strcmp(require(reply).text, text) != 0)
        conclude(WRONG, "%s is \"%s\", not \"%s\"", subject, reply.text, text);
}

static void play(const struct scenario *scenario, const char *placement)
{
    static int count;
    struct side *first = &sides[placement[0] == 'b'];
    struct party *parties = current.parties;
    parties[0] = (struct party){.side = first, .index = 0};
    parties[1] = (struct party){.side = &sides[placement[1] == 'b'], .index = 1};
    parties[2] = (struct party){.side = first, .index = 2};
    if (unshared && scenario->placement == PAIRS && parties[0].side != parties[1].side)
        conclude(SKIPPED, "the sides share no directory");

    /* Side b makes the directory if it can, because side a may lack the right. */
    (void)snprintf(current.directory, sizeof current.directory, "s%d", ++count);
    for (int i = 1; i >= (unshared ? 0 : 1); i--)
        if (!is(request(&(struct party){.side = &sides[i]}, "mkdir", current.directory), "ok"))
            give_up(&sides[i], "it cannot make a directory");
    scenario->run(&(struct parties){&parties[0], &parties[1], &parties[2]});
    conclude(WORKS, "%s", "");
}

static void run_one(const struct scenario *scenario, const char *placement, const char *name)
{
    current.name = name;
    if (setjmp(current.end) == 0)
        play(scenario, placement);
    /* After any other outcome, a party may be in the middle of an operation. */
    for (struct party *party = current.parties; party < current.parties + PARTIES_MAX; party++)
        if (party->entered && (current.outcome > NEEDS_BREAK || !is(request(party, "ask", "reset"), "ok")))
            kill_party(party);

    const char *expected = find_difference(name, current.outcome, current.message);
    const bool is_skip = !expected && current.outcome == SKIPPED;
    printf("%s\t%s\t%s\t%s",
           expected  ? "FAIL"
           : is_skip ? "skip"
                     : "pass",
           name, outcome_names[current.outcome], current.message);
    if (expected)
        printf("\t(expected %s)", expected);
    printf("\n");
    (void)fflush(stdout);
    ++*(expected ? &failed : is_skip ? &skipped : &passed);
}

static bool is_chosen(const char *name, char *const *filters)
{
    for (char *const *filter = filters; *filter; filter++)
        if (strstr(name, *filter) || matches(*filter, name))
            return true;
    return !*filters;
}

static void run_placements(const struct scenario *scenario, char *const *filters)
{
    static const char *const alone[] = {"a", NULL};
    static const char *const pairs[] = {"aa", "ab", "ba", NULL};
    for (const char *const *placement = scenario->placement == ALONE ? alone : pairs; *placement;
         placement++) {
        char name[128];
        (void)snprintf(name, sizeof name, "%s/%s", scenario->name, *placement);
        if (is_chosen(name, filters))
            run_one(scenario, *placement, name);
    }
}

/* Returns the filters that follow the options, or NULL. */
static char **read_options(char **word)
{
    for (; *word && **word == '-'; word++) {
        if (strcmp(*word, "--unshared") == 0)
            unshared = true;
        else if (word[1] && strcmp(*word, "--a") == 0)
            sides[0].command = *++word;
        else if (word[1] && strcmp(*word, "--b") == 0)
            sides[1].command = *++word;
        else if (!word[1] || strcmp(*word, "--expect") != 0 || !read_expected(*++word))
            return NULL;
    }
    return sides[0].command && sides[1].command ? word : NULL;
}

int run_driver(char **arguments)
{
    char *const *filters = read_options(arguments);
    if (!filters) {
        (void)fputs("scenarios: wrong options; run it without arguments for help\n", stderr);
        return 2;
    }
    for (struct side *side = sides; side < sides + 2; side++) {
        if (!system_start_command_line(side->command, &side->child))
            give_up(side, "it cannot be started");
        side->channel = channel_to_child(&side->child);
        const struct reply greeting = receive(side);
        if (!is(greeting, "ok"))
            give_up(side, greeting.text);
    }
    const char *rounds = getenv("GJC_SCENARIOS_ROUNDS");
    for (int64_t left = rounds ? number(rounds) : 1; left > 0; left--)
        for (const struct area *const *area = areas; *area; area++)
            for (const struct scenario *scenario = (*area)->scenarios; scenario->name; scenario++)
                run_placements(scenario, filters);
    if (passed + failed + skipped == 0)
        give_up(sides, "no scenario matches the filter");
    stop_sides();
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    return failed > 0;
}
