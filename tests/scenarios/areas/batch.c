#include "scenario.h"

#include <gjc/batch.h>

#include <string.h>

static gjc_batch *batch;

static void reset(void)
{
    gjc_batch_free(batch);
    batch = NULL;
}

/* TIMEOUT. Answers with the state of what was recovered. */
static gjc_status begin_batch(struct call *call)
{
    gjc_value *recovered = NULL;
    const gjc_status status =
        gjc_batch_begin(".", number(call->words[0]), NULL, &batch, &recovered, &call->error);
    answer(call, "%s", recovered ? gjc_value_text(gjc_value_member(recovered, "state")) : "clean");
    gjc_value_free(recovered);
    return status;
}

/* NAME TEXT [absent] */
static gjc_status put(struct call *call)
{
    return gjc_batch_put(batch, call->words[0], call->words[1], strlen(call->words[1]), 0, NULL,
                         call->words[2] ? GJC_BATCH_ABSENT : 0, &call->error);
}

/* NAME */
static gjc_status remove_file(struct call *call)
{
    return gjc_batch_remove(batch, call->words[0], NULL, 0, &call->error);
}

static gjc_status commit(struct call *call)
{
    const gjc_status status = gjc_batch_commit(batch, &call->error);
    reset();
    return status;
}

static void commit_quietly(void *status)
{
    *(gjc_status *)status = gjc_batch_commit(batch, NULL);
}

/* Stops at the first removal, after the decision, and cannot release the lock either. */
static gjc_status commit_without_removal(struct call *call)
{
    gjc_status status = GJC_OK;
    return system_without_removal(commit_quietly, &status) ? status : plain_failure(call, "fault injection");
}

static gjc_status break_lock(struct call *call)
{
    gjc_lock_info *info = NULL;
    gjc_status status = gjc_lock_inspect(".gjc-batch.lock", &info, &call->error);
    if (status == GJC_OK)
        status = gjc_lock_break(info, GJC_LOCK_BREAK_FORCE, PATIENCE_MS, &call->error);
    gjc_lock_info_free(info);
    return status;
}

static void add_changes(struct party *party, const char *text)
{
    must(party, "batch.begin %d", PATIENCE_MS);
    must(party, "batch.put a %s", text);
    must(party, "batch.put sub/b %s", text);
}

/* Each side has the files in its caches when the other changes them. */
static void in_turn(const struct parties *parties)
{
    add_changes(parties->first, "one");
    must(parties->first, "batch.put c one");
    must(parties->first, "batch.commit");
    add_changes(parties->second, "two");
    must(parties->second, "batch.remove c");
    must(parties->second, "batch.commit");
    add_changes(parties->first, "three");
    must(parties->first, "batch.put c three absent");
    must(parties->first, "batch.commit");
    must(parties->second, "batch.begin %d", PATIENCE_MS);
    require_failure(ask(parties->second, "batch.put c four absent"), "exists", NULL,
                    "it took a file for absent");
    require_text(ask(parties->first, "read sub/b"), "three", "the file in the subdirectory");
}

static void edited_meanwhile(const struct parties *parties)
{
    must(parties->first, "mkdir sub");
    must(parties->first, "write sub/b old");
    add_changes(parties->first, "new");
    must(parties->second, "rename sub/b sub/b.bak");
    must(parties->second, "write sub/b own");
    require_failure(ask(parties->first, "batch.commit"), "conflict", NULL, "it overwrote the other's file");
    require_text(ask(parties->second, "read sub/b"), "own", "the other's file");
    require_text(ask(parties->second, "read a"), "absent", "a file of the failed batch");
}

static void killed(const struct parties *parties)
{
    add_changes(parties->first, "half");
    kill_party(parties->first);
    require_text(must_take_over(parties->second, "batch.begin", ""), "discarded", "the interrupted batch");
    require_text(ask(parties->second, "read a"), "absent", "a file of the interrupted batch");
    conclude_takeover();
}

static void half_applied(const struct parties *parties)
{
    add_changes(parties->second, "old");
    must(parties->second, "batch.put c old");
    must(parties->second, "batch.put sub/d old");
    must(parties->second, "batch.commit");
    add_changes(parties->first, "new");
    must(parties->first, "batch.remove c");
    must(parties->first, "batch.put sub/d new");
    require_failure(ask(parties->first, "batch.commit_without_removal"), "incomplete", NULL,
                    "it removed nothing");
    must(parties->first, "write sub/d own");
    kill_party(parties->first);
    struct reply reply = ask(parties->second, "batch.begin 500");
    if (is(reply, "timeout")) {
        must(parties->second, "batch.break");
        reply = ask(parties->second, "batch.begin %d", PATIENCE_MS);
    }
    require_text(reply, "finished", "the interrupted batch");
    require_text(ask(parties->second, "read a"), "new", "the file that was in place");
    require_text(ask(parties->second, "read c"), "absent", "the removed file");
    require_text(ask(parties->second, "read sub/b"), "new", "the file that remained");
    require_text(ask(parties->second, "read sub/d"), "own", "the file that was edited");
}

static void programs(const struct parties *parties)
{
    must(parties->first, "run one gjc-file replace --follow f");
    must(parties->first, "run two gjc-file commit . --put g=f --put f=-");
    must(parties->first, "run - gjc-file replace f g");
    must(parties->first, "run - gjc-file recover .");
    require_text(ask(parties->first, "read f"), "one", "the file that was moved");
}

const struct area batch_area = {
    (const struct operation[]){{"batch.begin", begin_batch},
                               {"batch.put", put},
                               {"batch.remove", remove_file},
                               {"batch.commit", commit},
                               {"batch.commit_without_removal", commit_without_removal},
                               {"batch.break", break_lock},
                               {0}},
    (const struct scenario[]){
        {"batch.in_turn", in_turn, PAIRS},
        {"batch.edited_meanwhile", edited_meanwhile, PAIRS},
        {"batch.killed", killed, PAIRS},
        {"batch.half_applied", half_applied, PAIRS},
        {"batch.programs", programs, ALONE},
        {0},
    },
    reset,
};
