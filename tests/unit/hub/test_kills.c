/* Agents use the hub while they and their hooks are killed at random. */
#include "support/test.h"

#include "support/replaying.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <time.h>

enum {
    AGENTS = 3,
    MESSAGES = 20, /* from each agent to the next */
    KILLED = 128 + SIGKILL,
};

static struct world {
    atomic_int sent[AGENTS]; /* the sends that were seen to succeed */
    atomic_int in_worktree;  /* a pid, or 0 */
    atomic_int killed_hooks;
    atomic_int leases;
} * world;

static const char *program;
static uint64_t seed;
static int64_t hook_us = 4000; /* about how long one takes */

static int64_t now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Runs a hook until it is not killed. */
static void run_hook(int agent, const char *command, const char *const *rest)
{
    const char *arguments[10] = {program, command, "h", text("agent-%d", agent)};
    for (size_t i = 0; rest && rest[i]; i++)
        arguments[4 + i] = rest[i];
    const char *output = strcmp(command, "receive") == 0 ? text("inbox-%d", agent) : "/dev/null";
    for (;;) {
        const int64_t start_us = now_us();
        const pid_t hook = fork();
        CHECK(hook >= 0);
        if (hook == 0) {
            dup2(open(output, O_WRONLY | O_APPEND | O_CREAT, 0600), STDOUT_FILENO);
            dup2(open("errors", O_WRONLY | O_APPEND | O_CREAT, 0600), STDERR_FILENO);
            execv(program, (char *const *)arguments);
            _exit(127);
        }
        const bool kills = random_below(&seed, 2);
        if (kills) {
            usleep(random_below(&seed, (uint32_t)hook_us));
            kill(hook, SIGKILL);
        }
        const int status = finish_child(hook);
        if (!kills && strcmp(command, "turn") == 0)
            hook_us = now_us() - start_us + 1;
        if (status == 0)
            return;
        CHECK_MSG(status == KILLED, "hub %s exited with %d: %s", command, status, read_file("errors"));
        world->killed_hooks++;
    }
}

static void use_worktree(int agent)
{
    run_hook(agent, "lease", (const char *[]){"tree", "--timeout", "60s", NULL});
    const pid_t before = atomic_exchange(&world->in_worktree, getpid());
    if (before != 0) {
        /* An agent is reaped only at the end, so its pid stays its own. */
        gjc_observation *observation = NULL;
        OK(gjc_process_observe(before, &observation, &err));
        CHECK_MSG(gjc_observation_status(observation) == GJC_OBSERVED_ABSENT, "the worktree has two owners");
        gjc_observation_free(observation);
    }
    world->leases++;
    sleep_ms(5);
    CHECK_INT(atomic_exchange(&world->in_worktree, 0), getpid());
    if (random_below(&seed, 3))
        run_hook(agent, "return", (const char *[]){"tree", NULL});
    else
        run_hook(agent, "end", NULL);
}

static pid_t start_agent(int agent)
{
    const uint32_t own_seed = random_below(&seed, UINT32_MAX);
    pid_t pid;
    IN_CHILD (pid) {
        seed = own_seed;
        for (int next; (next = world->sent[agent]) < MESSAGES; world->sent[agent]++) {
            const char *words = text("%d", next);
            run_hook(agent, "turn", (const char *[]){"--pid", text("%d", getpid()), NULL});
            run_hook(agent, "send",
                     (const char *[]){text("agent-%d", (agent + 1) % AGENTS), words, "--once", words, NULL});
            run_hook(agent, "receive", NULL);
            use_worktree(agent);
        }
    }
    return pid;
}

/* Gives false while it runs. It is left a zombie. */
static bool has_ended(pid_t pid, int options)
{
    siginfo_t end = {0};
    CHECK(waitid(P_PID, (id_t)pid, &end, WEXITED | WNOWAIT | options) == 0);
    CHECK_MSG(end.si_pid == 0 || end.si_status == (end.si_code == CLD_EXITED ? 0 : SIGKILL),
              "an agent failed");
    return end.si_pid != 0;
}

/* Message n was given the number n + 1 and no other, so none was lost, sent twice or overtaken. */
static bool has_received_all(int agent)
{
    CHECK_INT(run("hub turn -q h agent-%d --pid %d && hub receive h agent-%d >>inbox-%d", agent, getpid(),
                  agent, agent)
                  .status,
              0);
    const char *expected = "";
    for (int n = 0; n < MESSAGES; n++)
        expected = text("%s%d from agent-%d: %d\n", expected, n + 1, (agent + AGENTS - 1) % AGENTS, n);
    return strcmp(run("sort -u inbox-%d | sort -n", agent).out, expected) == 0;
}

TEST_EACH(no_message_is_lost_and_no_worktree_has_two_owners, 2)
{
    work_in_memory();
    seed = 19 + (uint64_t)each;
    world = shared_memory(sizeof *world);
    program = strtok(run("command -v hub").out, "\n");
    CHECK(mkdir("tree", 0700) == 0);
    pid_t agents[AGENTS];
    for (int i = 0; i < AGENTS; i++)
        CHECK_INT(run("hub start h agent-%d --pid $$", i).status, 0);
    for (int i = 0; i < AGENTS; i++)
        agents[i] = start_agent(i);

    /* Kills are paced by progress, so a slow machine sees as many. A killed agent's hook runs on. */
    int killed_agents = 0;
    for (int leases = 0; (leases += 1 + (int)random_below(&seed, 4)) < AGENTS * MESSAGES;) {
        EVENTUALLY(world->leases >= leases ||
                   (has_ended(agents[0], WNOHANG) && has_ended(agents[1], WNOHANG) &&
                    has_ended(agents[2], WNOHANG)));
        sleep_ms(random_below(&seed, 10));
        const int victim = (int)random_below(&seed, AGENTS);
        killed_agents += !has_ended(agents[victim], WNOHANG);
        CHECK(kill(agents[victim], SIGKILL) == 0 && has_ended(agents[victim], 0));
        agents[victim] = start_agent(victim);
    }
    for (int i = 0; i < AGENTS; i++)
        CHECK_INT(finish_child(agents[i]), 0);

    /* A dead agent's hook may hold a message for a moment longer. */
    for (int i = 0; i < AGENTS; i++)
        EVENTUALLY(has_received_all(i));
    printf("KILLED %d agents and %d hooks\n", killed_agents, world->killed_hooks);
    CHECK(killed_agents > 0 && world->killed_hooks > 0);
}
