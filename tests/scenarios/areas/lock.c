#include "scenario.h"

#include <stdio.h>

static gjc_lock *lock;

static void reset(void)
{
    gjc_lock_free(lock);
    lock = NULL;
}

/* TIMEOUT. It opens a handle for a.lock unless the party has one, and answers "recovered" or "free". */
static gjc_status acquire(struct call *call)
{
    gjc_status status = lock ? GJC_OK : gjc_lock_open("a.lock", &lock, &call->error);
    if (status == GJC_OK)
        status = gjc_lock_acquire(lock, number(call->words[0]), &call->error);
    answer(call, "%s", gjc_lock_recovered(lock) ? "recovered" : "free");
    return status;
}

/* writer, reader or a number of slots. It replaces the party's handle. */
static gjc_status set_kind(struct call *call)
{
    reset();
    const char kind = call->words[0][0];
    const gjc_status status = gjc_lock_open("a.lock", &lock, &call->error);
    if (status != GJC_OK)
        return status;
    return kind == 'w' || kind == 'r'
               ? gjc_lock_set_mode(lock, kind == 'w' ? GJC_LOCK_MODE_KERNEL : GJC_LOCK_MODE_SHARED,
                                   &call->error)
               : gjc_lock_set_slots(lock, (uint32_t)number(call->words[0]), &call->error);
}

static gjc_status release(struct call *call)
{
    return gjc_lock_release(lock, &call->error);
}

static gjc_status abandon(struct call *call)
{
    return gjc_lock_abandon(lock, &call->error);
}

static gjc_status verify(struct call *call)
{
    return gjc_lock_verify(lock, &call->error);
}

static gjc_status free_handle(struct call *call)
{
    (void)call;
    reset();
    return GJC_OK;
}

static gjc_status break_at(struct call *call, const char *path, uint32_t flags)
{
    gjc_lock_info *info = NULL;
    gjc_status status = gjc_lock_inspect(path, &info, &call->error);
    if (status == GJC_OK)
        status = gjc_lock_break(info, flags, PATIENCE_MS, &call->error);
    gjc_lock_info_free(info);
    return status;
}

/* [force] */
static gjc_status break_lock(struct call *call)
{
    return break_at(call, "a.lock", call->words[0] ? GJC_LOCK_BREAK_FORCE : 0);
}

/* [PATH_WITHIN]. Breaks the lock on which an operation of any area has just timed out. */
static gjc_status break_obstacle(struct call *call)
{
    char path[LINE_SIZE];
    (void)snprintf(path, sizeof path, "%s%s", timed_out_path(), call->words[0] ? call->words[0] : "");
    return break_at(call, path, GJC_LOCK_BREAK_FORCE);
}

static void take_free_lock(struct party *party)
{
    require_text(ask(party, "lock.acquire %d", PATIENCE_MS), "free", "a lock that was released");
}

static void require_excluded(struct party *party)
{
    require_failure(ask(party, "lock.acquire 50"), "timeout", NULL, "a live holder's lock was taken");
}

static void released(const struct parties *parties)
{
    take_free_lock(parties->first);
    must(parties->first, "lock.verify");
    must(parties->first, "lock.release");
    require_text(ask(parties->first, "read a.lock"), "absent", "the lock file after its release");
}

static void twice_in_turn(const struct parties *parties)
{
    for (int round = 0; round < 5; round++) {
        take_free_lock(parties->first);
        must(parties->first, "lock.release");
        if (round < 2)
            must(parties->first, "lock.free");
    }
}

/* From the second round on the handles are reused, and each party has seen the other's file. */
static void exclusion(const struct parties *parties)
{
    for (int round = 0; round < 5; round++) {
        struct party *holder = round % 2 ? parties->second : parties->first;
        take_free_lock(holder);
        require_excluded(round % 2 ? parties->first : parties->second);
        must(holder, "lock.verify");
        must(holder, "lock.release");
    }
}

static void release_to_waiter(const struct parties *parties)
{
    require_excluded(parties->second);
    begin(parties->second, "lock.acquire %d", PATIENCE_MS);
    system_sleep(100);
    must(parties->first, "lock.release");
    require_text(finish(parties->second), "free", "a lock that was released");
    must(parties->second, "lock.release");
}

static void waiter(const struct parties *parties)
{
    take_free_lock(parties->first);
    release_to_waiter(parties);
}

static void open_at_release(const struct parties *parties)
{
    take_free_lock(parties->first);
    must(parties->beside_first, "open a.lock");
    release_to_waiter(parties);
}

static void hand_over(const struct parties *parties)
{
    must(parties->first, "program.start gjc-lock run a.lock -- scenarios party .");
    require_excluded(parties->second);
    must(parties->first, "program.finish");
    take_free_lock(parties->second);
}

static void break_live(const struct parties *parties)
{
    take_free_lock(parties->first);
    if (is(ask(parties->second, "lock.break"), "ok"))
        conclude(WRONG, "a break without force removed a live holder's lock");
    must(parties->first, "lock.verify");
    require_excluded(parties->second);
}

/* Only the evictors' guard keeps the break from removing the lock of the party that has just recovered it. */
static void break_during_recovery(const struct parties *parties)
{
    take_free_lock(parties->first);
    for (int round = 0; round < 24; round++) {
        must(parties->first, "lock.abandon");
        begin(parties->beside_first, "lock.break");
        system_sleep(round % 8);
        const struct reply acquired = ask(parties->first, "lock.acquire %d", PATIENCE_MS);
        finish(parties->beside_first);
        require(acquired);
        if (!is(ask(parties->first, "lock.verify"), "ok"))
            conclude(WRONG, "a break of a stale lock removed the next holder's");
    }
}

static void killed(const struct parties *parties)
{
    take_free_lock(parties->first);
    require_excluded(parties->second);
    kill_party(parties->first);
    const struct reply reply = ask(parties->second, "lock.acquire %d", recovery_timeout());
    if (!is(reply, "timeout")) {
        require_text(reply, "recovered", "a dead holder's lock");
        must(parties->second, "lock.release");
        conclude(RECOVERED, "%s", "");
    }
    const bool needs_force = !is(ask(parties->second, "lock.break"), "ok");
    if (needs_force)
        must(parties->second, "lock.break force");
    must(parties->second, "lock.acquire %d", PATIENCE_MS);
    conclude(NEEDS_BREAK, "%s%s", needs_force ? "with force; " : "", reply.text);
}

static void take_as(struct party *party, const char *kind)
{
    must(party, "lock.kind %s", kind);
    take_free_lock(party);
}

static void kernel_exclusion(const struct parties *parties)
{
    take_as(parties->first, "writer");
    must(parties->second, "lock.kind reader");
    release_to_waiter(parties);
    take_as(parties->first, "reader");
    take_free_lock(parties->second);
    must(parties->second, "lock.kind writer");
    release_to_waiter(parties);
}

static void kernel_slots(const struct parties *parties)
{
    take_as(parties->first, "2");
    take_as(parties->beside_first, "2");
    must(parties->second, "lock.kind 2");
    release_to_waiter(parties);
}

static void kernel_death(const struct parties *parties)
{
    take_as(parties->first, "writer");
    must(parties->second, "lock.kind writer");
    require_excluded(parties->second);
    kill_party(parties->first);
    require_text(ask(parties->second, "lock.acquire %d", PATIENCE_MS), "recovered", "a dead holder's lock");
}

static void kernel_beside_lock_file(const struct parties *parties)
{
    take_as(parties->first, "writer");
    require_excluded(parties->second);
    if (is(ask(parties->second, "lock.break"), "ok"))
        conclude(WRONG, "a break without force removed the file of a live holder");
    must(parties->first, "lock.verify");
}

const struct area lock_area = {
    (const struct operation[]){{"lock.acquire", acquire},
                               {"lock.kind", set_kind},
                               {"lock.release", release},
                               {"lock.abandon", abandon},
                               {"lock.verify", verify},
                               {"lock.free", free_handle},
                               {"lock.break", break_lock},
                               {"lock.break_obstacle", break_obstacle},
                               {0}},
    (const struct scenario[]){
        {"lock.release", released, ALONE},
        {"lock.twice_in_turn", twice_in_turn, ALONE},
        {"lock.exclusion", exclusion, PAIRS},
        {"lock.waiter", waiter, PAIRS},
        {"lock.open_at_release", open_at_release, PAIRS},
        {"lock.hand_over", hand_over, PAIRS},
        {"lock.break_live", break_live, PAIRS},
        {"lock.break_during_recovery", break_during_recovery, ALONE},
        {"lock.killed", killed, PAIRS},
        {"lock.kernel_exclusion", kernel_exclusion, PAIRS},
        {"lock.kernel_slots", kernel_slots, PAIRS},
        {"lock.kernel_death", kernel_death, PAIRS},
        {"lock.kernel_beside_lock_file", kernel_beside_lock_file, PAIRS},
        {0},
    },
    reset,
};
