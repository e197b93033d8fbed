#include "support/test.h"

#include "os/posix/seam.h"
#include "support/allocators.h"

#include <dirent.h>
#include <stdatomic.h>

struct rule {
    const char *call;
    const char *path_part;
    long nth;
    bool and_later;
    bool skips_allocations;
    int number; /* -1: what suits the call */
    int signal_number;
    void (*action)(void *);
    void *argument;
    atomic_long seen;
};

static struct rule rules[16];
static size_t rule_count;
static int (*call_watcher)(const char *, const char *);
static atomic_bool fired;
static atomic_long blocks;
static _Thread_local bool acting;

static bool is_allocation(const char *call)
{
    return strstr(call, "alloc") != NULL;
}

static bool applies(const struct rule *rule, const char *call, const char *path)
{
    if (rule->path_part && (!path || !strstr(path, rule->path_part)))
        return false;
    if (rule->call)
        return strcmp(rule->call, call) == 0;
    return !rule->skips_allocations || !is_allocation(call);
}

static int before(const char *call, const char *path)
{
    if (acting)
        return 0;
    acting = true;
    int number = call_watcher ? call_watcher(call, path) : 0;
    for (size_t i = 0; i < rule_count; i++) {
        struct rule *rule = &rules[i];
        if (!applies(rule, call, path))
            continue;
        const long seen = ++rule->seen;
        if (seen < rule->nth || (seen > rule->nth && !rule->and_later))
            continue;
        fired = true;
        if (rule->signal_number)
            kill(getpid(), rule->signal_number);
        if (rule->action)
            rule->action(rule->argument);
        if (rule->number && !number)
            number = rule->number > 0 ? rule->number : is_allocation(call) ? ENOMEM : EIO;
    }
    acting = false;
    return number;
}

static void count_blocks(int change)
{
    /* Relaxed, so that it gives ThreadSanitizer no order between threads that the library lacks. */
    atomic_fetch_add_explicit(&blocks, change, memory_order_relaxed);
}

void faults_install(void)
{
    gjc_os_seam = (struct gjc_os_seam){before, count_blocks};
    allocators_install();
}

static void add_rule(struct rule rule)
{
    CHECK(rule_count < COUNT(rules));
    rules[rule_count++] = rule;
}

void fault_deny(const char *call, const char *path_part, int number)
{
    add_rule(
        (struct rule){.call = call, .path_part = path_part, .nth = 1, .and_later = true, .number = number});
}

void fault_fail_at(const char *call, long nth, int number)
{
    add_rule((struct rule){.call = call, .nth = nth, .number = number});
}

void fault_signal_at(const char *call, long nth, int signal_number)
{
    add_rule(
        (struct rule){.call = call, .nth = nth, .skips_allocations = true, .signal_number = signal_number});
}

void fault_run_at(const char *call, long nth, void (*action)(void *), void *argument)
{
    add_rule((struct rule){
        .call = call, .nth = nth, .skips_allocations = true, .action = action, .argument = argument});
}

void fault_watch(int (*watcher)(const char *call, const char *path))
{
    call_watcher = watcher;
}

bool fault_fired(void)
{
    return fired;
}

void fault_clear(void)
{
    rule_count = 0;
    call_watcher = NULL;
    fired = false;
}

long live_blocks(void)
{
    return blocks;
}

long open_descriptors(void)
{
    DIR *listing = opendir("/proc/self/fd");
    CHECK(listing);
    long count = -1;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;)
        count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}

bool fault_sweep_next(fault_sweep *sweep)
{
    clear_error();
    if (sweep->rounds++ == 0) {
        sweep->blocks = live_blocks();
        sweep->descriptors = open_descriptors();
        sweep->nth = 1;
        return true;
    }
    CHECK_MSG(live_blocks() == sweep->blocks && open_descriptors() == sweep->descriptors,
              "failing call %ld%s leaked %ld blocks and %ld descriptors", sweep->nth,
              sweep->persistent ? " and all after it" : "", live_blocks() - sweep->blocks,
              open_descriptors() - sweep->descriptors);
    if (sweep->fired) {
        sweep->nth++;
        return true;
    }
    CHECK_MSG(sweep->nth > 1, "the operation never reached the seam");
    if (sweep->persistent) {
        printf("FAULT POINTS %s: %ld\n", tcase_name(), sweep->rounds - 3);
        return false;
    }
    sweep->persistent = true;
    sweep->nth = 1;
    return true;
}

void fault_sweep_arm(fault_sweep *sweep)
{
    clear_error();
    add_rule((struct rule){.nth = sweep->nth, .and_later = sweep->persistent, .number = -1});
}

gjc_status fault_sweep_disarm(fault_sweep *sweep, gjc_status status)
{
    sweep->fired = rules[--rule_count].seen >= sweep->nth;
    const char *message = err ? gjc_error_message(err) : "no error";
    CHECK_MSG(gjc_error_status(err) == status && *message, "failing call %ld gave %s, with %s: %s",
              sweep->nth, gjc_status_name(status), gjc_status_name(gjc_error_status(err)), message);
    CHECK_MSG(sweep->fired || status == sweep->expected, "with no fault it gave %s: %s",
              gjc_status_name(status), message);
    return status;
}

bool kill_sweep_next(kill_sweep *sweep)
{
    if (sweep->nth++ == 0 || sweep->killed)
        return true;
    CHECK_MSG(sweep->nth > 2, "the operation never reached the seam");
    printf("KILL POINTS %s: %ld\n", tcase_name(), sweep->nth - 2);
    return false;
}

bool kill_sweep_fork(kill_sweep *sweep)
{
    const pid_t pid = start_child();
    if (pid == 0)
        return true;
    const int status = finish_child(pid);
    CHECK_MSG(status == 0 || status == 128 + SIGKILL, "the child for call %ld exited with %d", sweep->nth,
              status);
    sweep->killed = status != 0;
    return false;
}

void kill_sweep_arm(const kill_sweep *sweep)
{
    fault_signal_at(NULL, sweep->nth, SIGKILL);
}

bool fork_to_kill_at(const char *call, long nth)
{
    const pid_t child = start_child();
    if (child == 0)
        fault_signal_at(call, nth, SIGKILL);
    else
        CHECK_INT(finish_child(child), 128 + SIGKILL);
    return child == 0;
}
