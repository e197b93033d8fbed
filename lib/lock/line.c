#include "lock/line.h"

#include "base/cancel.h"

#include <stdatomic.h>

/* With several leaders, the second is already waiting when the first takes the lock, and a slow leader does
 * not hold up the others. */
#define LEADERS 3

/* How often the timekeeper looks for waits that were cancelled. */
#define TICK_NS (50 * GJC_MILLISECOND)

/* How late a leader or the timekeeper may be before another does its work. */
#define OVERDUE_NS (250 * GJC_MILLISECOND)

/* A blocked follower wakes this often, since its own thread may be the one that should step the timekeeper.
 */
#define LONGEST_SLEEP_NS (2000 * GJC_MILLISECOND)

/* The timekeeper signals at most this many pollers at a time. The rest of the event's capacity is for waking
 * new leaders and the next timekeeper. */
#define MOST_SIGNALLED (GJC_OS_POLLERS_PER_EVENT / 2)

typedef struct gjc_line {
    struct gjc_line *next; /* in its bucket */
    uint64_t fork_epoch;
    gjc_line_member followers; /* the head of a ring */
    size_t leaders;
    int64_t leaders_due_ns;
    gjc_line_member *timekeeper;
    int64_t tick_ns;             /* when the timekeeper wakes; no sleeping follower's deadline is earlier */
    _Atomic gjc_os_handle event; /* always set, to signal pollers with; or -1 */
    size_t signalled;
    size_t bucket;
    bool is_kernel;
    char path[];
} gjc_line;

/* Not a gjc_map: linking a line in here allocates nothing, so it cannot fail under the global lock. */
static gjc_line *buckets[256];
static atomic_size_t line_count;

static gjc_line *find(gjc_line_key key, uint64_t fork_epoch)
{
    gjc_line *line = buckets[key.place->path_hash % GJC_COUNT(buckets)];
    while (line && (line->fork_epoch != fork_epoch || line->is_kernel != key.is_kernel ||
                    strcmp(line->path, key.place->path) != 0))
        line = line->next;
    return line;
}

static gjc_line *new_line(gjc_line_key key, uint64_t fork_epoch)
{
    const size_t size = strlen(key.place->path) + 1;
    gjc_line *line = gjc_os_alloc(sizeof *line + size);
    if (!line)
        return NULL;
    line->fork_epoch = fork_epoch;
    line->followers.next = line->followers.previous = &line->followers;
    line->event = -1;
    line->bucket = key.place->path_hash % GJC_COUNT(buckets);
    line->is_kernel = key.is_kernel;
    memcpy(line->path, key.place->path, size);
    return line;
}

static bool has_followers(const gjc_line *line)
{
    return line->followers.next != &line->followers;
}

static bool leaders_are_overdue(const gjc_line *line, int64_t now_ns)
{
    return now_ns - OVERDUE_NS > line->leaders_due_ns;
}

static bool is_full(const gjc_line *line, int64_t now_ns)
{
    return (line->leaders >= LEADERS || has_followers(line)) && !leaders_are_overdue(line, now_ns);
}

static void append(gjc_line *line, gjc_line_member *member)
{
    member->line = line;
    member->next = &line->followers;
    member->previous = line->followers.previous;
    member->previous->next = member->next->previous = member;
}

/* Gives false if the follower could not be woken now. */
static bool call(gjc_line *line, gjc_line_member *member)
{
    if (member->is_asleep && member->poller && !member->is_signalled) {
        if (gjc_os_poller_signal(member->poller, line->event) < 0)
            return false;
        member->is_signalled = true;
        line->signalled++;
    }
    if (member->is_asleep && !member->poller && !member->is_called)
        gjc_os_flag_set(&member->is_called);
    member->is_called = 1;
    return true;
}

/* A new timekeeper is sought from the end, since that follower will stay longest. */
static void remove_follower(gjc_line *line, gjc_line_member *member, bool may_call)
{
    member->previous->next = member->next;
    member->next->previous = member->previous;
    if (line->timekeeper && line->timekeeper != member)
        return;
    line->timekeeper = NULL;
    for (gjc_line_member *successor = line->followers.previous; may_call && successor != &line->followers;
         successor = successor->previous) {
        if (successor->is_asleep && call(line, successor)) {
            line->timekeeper = successor;
            line->tick_ns = gjc_os_monotonic_ns();
            return;
        }
    }
}

static bool promote_first(gjc_line *line)
{
    gjc_line_member *first = line->followers.next;
    if (!has_followers(line) || !call(line, first))
        return false;
    remove_follower(line, first, true);
    first->is_leader = true;
    line->leaders++;
    line->leaders_due_ns = gjc_os_monotonic_ns();
    return true;
}

static void fill_leaders(gjc_line *line)
{
    while (line->leaders < LEADERS && promote_first(line))
        continue;
}

static void keep_time(gjc_line *line, gjc_line_member *keeper, int64_t now_ns)
{
    line->timekeeper = keeper;
    line->tick_ns = now_ns + TICK_NS;
    for (gjc_line_member *member = line->followers.next; member != &line->followers; member = member->next) {
        if (!member->is_asleep || member->is_called)
            continue;
        int64_t due_ns = gjc_cancel_is_triggered(member->deadline.cancel) ? now_ns : member->deadline.end_ns;
        if (due_ns <= now_ns)
            due_ns = line->signalled < MOST_SIGNALLED && call(line, member) ? GJC_FOREVER
                                                                            : now_ns + GJC_MILLISECOND;
        line->tick_ns = due_ns < line->tick_ns ? due_ns : line->tick_ns;
    }
    if (leaders_are_overdue(line, now_ns))
        (void)promote_first(line);
    fill_leaders(line);
}

/* Gives the time at which the follower must wake by itself, or GJC_FOREVER. */
static int64_t fall_asleep(gjc_line_member *member, const gjc_deadline *deadline, const gjc_os_poller *poller)
{
    gjc_line *line = member->line;
    const int64_t now_ns = gjc_os_monotonic_ns();
    gjc_os_global_lock();
    member->is_asleep = true;
    member->poller = poller;
    member->deadline = *deadline;
    if (!member->is_leader) {
        if (!line->timekeeper || now_ns - (line->timekeeper == member ? 0 : OVERDUE_NS) >= line->tick_ns)
            keep_time(line, member, now_ns);
        else if (deadline->end_ns < line->tick_ns) {
            line->timekeeper = member;
            line->tick_ns = deadline->end_ns;
        }
    }
    const bool is_due = member->is_leader || (member->is_called && !member->is_signalled);
    const int64_t due_ns = is_due ? now_ns : line->timekeeper == member ? line->tick_ns : GJC_FOREVER;
    gjc_os_global_unlock();
    return due_ns;
}

static void wake_up(gjc_line_member *member)
{
    if (member->is_signalled) {
        gjc_os_poller_unsignal(member->poller, member->line->event);
        member->line->signalled--;
    }
    member->is_signalled = false;
    member->is_asleep = false;
    member->is_called = 0;
}

bool gjc_line_follows(gjc_line_member *member, gjc_line_key key)
{
    if (!member->line && line_count == 0)
        return false;
    const uint64_t fork_epoch = gjc_os_fork_epoch();
    gjc_os_global_lock();
    gjc_line *line = member->line ? NULL : find(key, fork_epoch);
    if (line && is_full(line, gjc_os_monotonic_ns()))
        append(line, member);
    if (member->line)
        wake_up(member);
    const bool follows = member->line && !member->is_leader;
    gjc_os_global_unlock();
    return follows;
}

bool gjc_line_enter(gjc_line_member *member, gjc_line_key key, int64_t due_ns)
{
    const uint64_t fork_epoch = gjc_os_fork_epoch();
    GJC_AUTO_FREE gjc_line *spare = member->line ? NULL : new_line(key, fork_epoch);
    gjc_os_global_lock();
    gjc_line *line = member->line ? member->line : find(key, fork_epoch);
    if (!line && spare) {
        line = GJC_TAKE(spare);
        line->next = buckets[line->bucket];
        buckets[line->bucket] = line;
        line_count++;
    }
    if (line && !member->line && is_full(line, gjc_os_monotonic_ns())) {
        append(line, member);
    } else if (line && !member->line) {
        member->line = line;
        member->is_leader = true;
        line->leaders++;
    }
    if (line && member->is_leader && due_ns > line->leaders_due_ns)
        line->leaders_due_ns = due_ns;
    const bool follows = line && !member->is_leader;
    gjc_os_global_unlock();
    return follows;
}

gjc_os_result gjc_line_sleep(gjc_line_member *member, const gjc_deadline *deadline)
{
    const int64_t due_ns = fall_asleep(member, deadline, NULL);
    const int64_t delay_ns = (due_ns < deadline->end_ns ? due_ns : deadline->end_ns) - gjc_os_monotonic_ns();
    return gjc_os_flag_wait(&member->is_called, delay_ns < LONGEST_SLEEP_NS ? delay_ns : LONGEST_SLEEP_NS);
}

static gjc_os_result make_event(gjc_line *line)
{
    GJC_AUTO_FD gjc_os_handle event = gjc_os_event_new();
    if (event < 0)
        return event;
    gjc_os_event_set(event);
    if (atomic_compare_exchange_strong(&line->event, &(gjc_os_handle){-1}, event))
        (void)gjc_take_fd(&event);
    return 0;
}

gjc_os_result gjc_line_arm(gjc_line_member *member, const gjc_deadline *deadline, gjc_os_poller *poller)
{
    const gjc_os_result result = member->line->event < 0 ? make_event(member->line) : 0;
    if (result < 0)
        return result;
    const int64_t due_ns = fall_asleep(member, deadline, poller);
    if (due_ns != GJC_FOREVER)
        return gjc_os_poller_arm(poller, (const gjc_os_handle[GJC_OS_POLLER_MAX]){-1, -1, -1, -1},
                                 due_ns - gjc_os_monotonic_ns());
    gjc_os_poller_trim(poller);
    return 0;
}

void gjc_line_disarm(gjc_line_member *member)
{
    if (!member->line)
        return;
    gjc_os_global_lock();
    wake_up(member);
    gjc_os_global_unlock();
}

void gjc_line_leave(gjc_line_member *member)
{
    gjc_line *line = member->line;
    if (!line)
        return;
    const bool is_ours = line->fork_epoch == gjc_os_fork_epoch();
    gjc_os_global_lock();
    if (is_ours)
        wake_up(member);
    if (member->is_leader)
        line->leaders--;
    else
        remove_follower(line, member, is_ours);
    if (is_ours)
        fill_leaders(line);
    const bool is_empty = line->leaders == 0 && !has_followers(line);
    if (is_empty) {
        gjc_line **link = &buckets[line->bucket];
        while (*link != line)
            link = &(*link)->next;
        *link = line->next;
        line_count--;
    }
    gjc_os_global_unlock();
    *member = (gjc_line_member){0};
    if (is_empty) {
        gjc_os_close(line->event);
        gjc_os_free(line);
    }
}
