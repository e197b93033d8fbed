/* Watching claims: their records, and whatever would tell of an owner's death. */
#include "claim/claims.h"

#include "base/deadline.h"
#include "claim/liveness_lock.h"
#include "claim/unconfirmed.h"
#include "os/system.h"

/* For the few changes of which nothing gives notice. */
#define RECHECK_NS (250 * GJC_MILLISECOND)

typedef struct watched {
    gjc_claims claims; /* only its paths */
    gjc_buffer stem;   /* empty for all names */
    gjc_buffer prefix; /* of the name's files */
    gjc_watch_plan *plan;
} watched;

static void watched_free(void *context)
{
    watched *thing = context;
    if (!thing)
        return;
    gjc_buffer_clear(&thing->claims.scope_path);
    gjc_os_free(thing->claims.liveness_directory);
    gjc_buffer_clear(&thing->stem);
    gjc_buffer_clear(&thing->prefix);
    gjc_os_free(thing);
}

GJC_DEFINE_AUTO(watched);

static void plan_recheck(gjc_watch_plan *plan)
{
    gjc_watch_plan_recheck(plan, gjc_os_monotonic_ns() + RECHECK_NS);
}

/* Gives false if no notice of the exit will come, as for a process of another pid namespace or machine. */
static bool plan_exit(gjc_watch_plan *plan, const gjc_process_id *id, gjc_judgement judgement)
{
    gjc_watch_plan_state(plan, &judgement.verdict, sizeof judgement.verdict);
    if (judgement.verdict == GJC_PROCESS_EXITED)
        return true;
    const gjc_judgement origin = gjc_process_id_judge_origin(id);
    if (origin.failure < 0 || judgement.failure < 0)
        plan_recheck(plan);
    if (origin.reason)
        return false;
    /* A group ends with its keeper, unless that was killed. */
    const gjc_process_id outermost = gjc_process_id_keeper(id);
    const bool is_running = gjc_process_id_judge(&outermost).verdict == GJC_PROCESS_ALIVE;
    if (is_running)
        gjc_watch_plan_process(plan, outermost.pid);
    else if (strcmp(judgement.reason, GJC_LOCK_PASSED_ON) != 0)
        plan_recheck(plan);
    return is_running;
}

/* The owner may take its unconfirmed claim again once the taker has exited or, if that is this process, has
 * freed its object. */
static void plan_taker(const watched *thing, const gjc_claim *claim)
{
    (void)plan_exit(thing->plan, &claim->taker, gjc_process_id_judge(&claim->taker));
    gjc_os_stat scope;
    if (claim->taker.pid != gjc_os_pid())
        return;
    if (gjc_os_stat_path(GJC_OS_CWD, thing->claims.scope_path.data, &scope) < 0 ||
        gjc_unconfirmed_is_listed(claim, &scope)) {
        gjc_watch_plan_state(thing->plan, "listed", sizeof "listed");
        plan_recheck(thing->plan);
    }
}

/* Whether a take by this process would get as far as the name's lock, as after a transfer to it. */
static bool is_ours_to_resume(const gjc_claim *claim)
{
    return !(claim->flags & GJC_CLAIM_EXCLUSIVE) && claim->owner.pid == gjc_os_pid() &&
           !gjc_process_id_judge_origin(&claim->owner).reason;
}

/* A take with a timeout of 0 also fails while another process has the name's lock, as a releaser does for a
 * moment after its write. A name that another live owner has leaves this out, or each refused take would wake
 * its own watch. */
static gjc_status plan_lock(const watched *thing, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_store_key_lock_path(thing->claims.scope_path.data, thing->stem.data);
    GJC_AUTO_FREE char *directory = path ? gjc_path_parent(path) : NULL;
    if (!directory)
        return gjc_fail_memory(error);
    gjc_watch_plan_directory(thing->plan, directory, gjc_path_name(path), GJC_WATCH_CLOSES);
    gjc_lock_info *info = NULL;
    GJC_AUTO(gjc_error) problem = NULL;
    const gjc_status status = gjc_lock_inspect(path, &info, &problem);
    const int32_t state = gjc_lock_info_state(info);
    gjc_lock_info_free(info);
    gjc_watch_plan_state(thing->plan, &state, sizeof state);
    if (state == GJC_LOCK_HELD)
        plan_recheck(thing->plan);
    /* A reader may have no access to the locks. */
    return status == GJC_OK || status == GJC_ERR_PERMISSION ? GJC_OK : gjc_error_forward(error, &problem);
}

static gjc_status plan_name(const char *stem, void *context, gjc_error **error)
{
    const watched *thing = context;
    GJC_AUTO(gjc_claim) claim = NULL;
    GJC_AUTO(gjc_error) problem = NULL;
    const gjc_status status = gjc_claims_peek(&thing->claims, stem, &claim, &problem);
    /* A claim that cannot be read has no owner to watch. Its repair is a change of its file. */
    if (status != GJC_OK && !gjc_store_is_about_one_record(status))
        return gjc_error_forward(error, &problem);
    const bool is_free = !claim || (claim->flags & GJC_CLAIM_RELEASED);
    if (status == GJC_OK && thing->stem.data &&
        (is_free || claim->judgement.verdict == GJC_PROCESS_EXITED || is_ours_to_resume(claim)))
        GJC_TRY(plan_lock(thing, error));
    if (is_free)
        return GJC_OK;
    if ((claim->flags & GJC_CLAIM_UNCONFIRMED) && claim->taker.pid != 0)
        plan_taker(thing, claim);
    if (plan_exit(thing->plan, &claim->owner, claim->judgement) || !(claim->flags & GJC_CLAIM_KERNEL_LOCK))
        return GJC_OK;
    return gjc_liveness_lock_plan_watch(thing->claims.liveness_directory, claim, thing->plan, error);
}

static gjc_status plan_claims(void *context, gjc_watch_plan *plan, gjc_error **error)
{
    watched *thing = context;
    const char *scope_path = thing->claims.scope_path.data;
    thing->plan = plan;
    gjc_watch_plan_directory(plan, scope_path, thing->prefix.data, GJC_WATCH_WRITES | GJC_WATCH_PREFIX);
    return thing->stem.data ? plan_name(thing->stem.data, thing, error)
                            : gjc_store_each_stem(scope_path, plan_name, thing, error);
}

gjc_status gjc_claims_watch(const gjc_claims *claims, const char *name, gjc_watch *watch, int64_t tag,
                            gjc_error **error)
{
    static const gjc_watch_source source = {.plan = plan_claims, .free = watched_free, .replans = true};
    GJC_REQUIRE(claims && watch, error);
    GJC_AUTO(watched) thing = gjc_os_alloc(sizeof *thing);
    if (!thing)
        return gjc_fail_memory(error);
    if (name) {
        GJC_TRY(gjc_store_stem(name, "name", &thing->stem, error));
        gjc_buffer_format(&thing->prefix, "%s.", thing->stem.data);
    }
    gjc_buffer_add_text(&thing->claims.scope_path, claims->scope_path.data);
    thing->claims.liveness_directory = gjc_text_copy(claims->liveness_directory);
    if (thing->prefix.failed || thing->claims.scope_path.failed || !thing->claims.liveness_directory)
        return gjc_fail_memory(error);
    return gjc_watch_add(watch, tag, &source, GJC_TAKE(thing), error);
}
