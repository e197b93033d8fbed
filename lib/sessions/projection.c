/* From events to one row for each session, by gjc's rules.
 *
 * An identity is a session, state root, generation and incarnation; a slot is the first three. Sorted by
 * those, the events of each session, root, slot and identity lie together, so every rule is a pass over a
 * run. Events with another version's locator, which gjc ignores, form a second run after their session's.
 */
#include "base/error.h"
#include "sessions/directory.h"
#include "sessions/rows.h"

#include <stdlib.h>

enum level {
    SESSION,
    ROOT,
    SLOT,
    IDENTITY
};

struct run {
    const gjc_event **begin;
    const gjc_event **end;
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_down_to(enum level level, const gjc_event *a, const gjc_event *b)
{
    int order = strcmp(a->session_id, b->session_id);
    if (order == 0)
        order = ORDER(a->has_other_locator, b->has_other_locator);
    if (order == 0 && level >= ROOT)
        order = strcmp(a->state_root, b->state_root);
    if (order == 0 && level >= SLOT)
        order = ORDER(a->generation, b->generation);
    if (order != 0 || level < IDENTITY)
        return order;
    const char *left = gjc_event_incarnation(a);
    const char *right = gjc_event_incarnation(b);
    return strcmp(left ? left : "", right ? right : "");
}

static int compare_events(const void *first, const void *second)
{
    const gjc_event *a = *(const gjc_event *const *)first;
    const gjc_event *b = *(const gjc_event *const *)second;
    const int order = compare_down_to(IDENTITY, a, b);
    return order ? order : ORDER(a->sequence, b->sequence);
}

/* Moves the first run of that level from *rest to *run. */
static bool next_run(struct run *rest, enum level level, struct run *run)
{
    run->begin = rest->begin;
    while (rest->begin < rest->end &&
           (rest->begin == run->begin || compare_down_to(level, *run->begin, *rest->begin) == 0))
        rest->begin++;
    run->end = rest->begin;
    return run->begin < run->end;
}

static const gjc_event *last_of_type(struct run run, enum gjc_event_type type)
{
    const gjc_event *last = NULL;
    for (const gjc_event **at = run.begin; at < run.end; at++)
        if ((*at)->type == type && (!last || (*at)->sequence > last->sequence))
            last = *at;
    return last;
}

/* A slot belongs to its last registration. Gives the session without the events of other hosts. */
static struct run drop_superseded(struct run session)
{
    struct run kept = {session.begin, session.begin};
    for (struct run slot; next_run(&session, SLOT, &slot);) {
        const gjc_event *owner = last_of_type(slot, GJC_EVENT_REGISTERED);
        const char *host = owner ? owner->host_incarnation : NULL;
        for (const gjc_event **at = slot.begin; at < slot.end; at++)
            if (!host || !(*at)->host_incarnation || strcmp((*at)->host_incarnation, host) == 0)
                *kept.end++ = *at;
    }
    return kept;
}

/* After the session's last deletion, an identity's events count only once it has registered again. */
static gjc_session_row state_of(struct run identity, const gjc_event *deletion)
{
    gjc_session_row state = {.appeared = INT64_MAX};
    bool is_revived = false;
    for (const gjc_event **at = identity.begin; at < identity.end; at++) {
        const gjc_event *event = *at;
        if (deletion && event->sequence > deletion->sequence) {
            is_revived = is_revived || event->type == GJC_EVENT_REGISTERED;
            if (!is_revived)
                continue;
        }
        if (event->type == GJC_EVENT_HEARTBEAT) {
            state.heartbeat = event;
        } else {
            state.appeared = state.event ? state.appeared : event->sequence;
            state.event = event;
        }
    }
    return state;
}

/* The higher generation wins, then the later event. The winner keeps the earlier appearance. */
static void prefer(gjc_session_row *winner, const gjc_session_row *rival)
{
    const gjc_event *a = winner->event;
    const gjc_event *b = rival->event;
    const int64_t appeared = rival->appeared < winner->appeared ? rival->appeared : winner->appeared;
    if (b &&
        (!a || (a->generation == b->generation ? b->sequence > a->sequence : b->generation > a->generation)))
        *winner = *rival;
    winner->appeared = appeared;
}

static gjc_session_row winner_of(struct run root, const gjc_event *deletion)
{
    gjc_session_row winner = {.appeared = INT64_MAX};
    for (struct run identity; next_run(&root, IDENTITY, &identity);) {
        const gjc_session_row state = state_of(identity, deletion);
        prefer(&winner, &state);
    }
    return winner;
}

/* An interactive gjc registers itself in the agent directory with no endpoint. That claims nothing. */
static gjc_status is_placeholder(const gjc_event *event, const gjc_directory *agent, bool *answer,
                                 gjc_error **error)
{
    *answer = false;
    return event->type == GJC_EVENT_REGISTERED && event->generation == 0
               ? gjc_directory_matches(agent, event->state_root, answer, error)
               : GJC_OK;
}

/* Whether the last row so far is of the same session, which then has events with both kinds of locator. */
static bool has_row(const gjc_sessions *sessions, const gjc_event *event)
{
    return event->has_other_locator && sessions->count > 0 &&
           strcmp(sessions->rows[sessions->count - 1].event->session_id, event->session_id) == 0;
}

/* Leaves row->event NULL if the run gives no row. */
static gjc_status project_session(gjc_sessions *sessions, struct run session, const gjc_directory *agent,
                                  gjc_session_row *row, gjc_error **error)
{
    const size_t earlier_rivals = sessions->rival_count;
    const bool is_second_run = has_row(sessions, *session.begin);
    session = drop_superseded(session);
    const gjc_event *deletion = last_of_type(session, GJC_EVENT_DELETED);
    gjc_session_row overall = {.appeared = INT64_MAX};
    gjc_session_row open = {0};
    gjc_session_row claim = {0};
    size_t open_count = 0;
    size_t claim_count = 0;
    for (struct run root; next_run(&session, ROOT, &root);) {
        const gjc_session_row winner = winner_of(root, deletion);
        prefer(&overall, &winner);
        if (!winner.event || gjc_event_is_terminal(winner.event))
            continue;
        open = winner;
        open_count++;
        bool claims_nothing;
        GJC_TRY(is_placeholder(winner.event, agent, &claims_nothing, error));
        if (claims_nothing)
            continue;
        if (!GJC_GROW(sessions->rivals, sessions->rival_capacity, sessions->rival_count + 1))
            return gjc_fail_memory(error);
        sessions->rivals[sessions->rival_count++] = winner.event;
        claim = winner;
        claim_count++;
    }
    *row = claim_count == 1 ? claim : open_count == 1 ? open : overall;
    row->appeared = overall.appeared;
    row->is_ambiguous = claim_count > 1;
    if (overall.event && overall.event->type == GJC_EVENT_DELETED)
        row->event = NULL;
    if (!row->event || !(row->is_ambiguous || is_second_run))
        sessions->rival_count = earlier_rivals;
    if (is_second_run)
        row->event = NULL;
    return GJC_OK;
}

static int compare_appearances(const void *a, const void *b)
{
    return ORDER(((const gjc_session_row *)a)->appeared, ((const gjc_session_row *)b)->appeared);
}

gjc_status gjc_sessions_project(gjc_sessions *sessions, const char *agent_directory, gjc_error **error)
{
    const gjc_history *history = &sessions->history;
    if (history->count == 0)
        return GJC_OK;
    GJC_AUTO_DIRECTORY agent = {0};
    GJC_TRY(gjc_directory_locate(&agent, agent_directory, error));
    GJC_AUTO_FREE const gjc_event **sorted = gjc_os_alloc(history->count * sizeof(const gjc_event *));
    if (!sorted)
        return gjc_fail_memory(error);
    for (size_t i = 0; i < history->count; i++)
        sorted[i] = &history->events[i];
    qsort(sorted, history->count, sizeof(const gjc_event *), compare_events);

    size_t capacity = 0;
    for (struct run rest = {sorted, sorted + history->count}, session; next_run(&rest, SESSION, &session);) {
        if (!GJC_GROW(sessions->rows, capacity, sessions->count + 1))
            return gjc_fail_memory(error);
        gjc_session_row *row = &sessions->rows[sessions->count];
        GJC_TRY(project_session(sessions, session, &agent, row, error));
        if (row->event)
            row->rank = sessions->count++;
    }
    if (sessions->count == 0)
        return GJC_OK;
    if (!(sessions->by_id = gjc_os_alloc(sessions->count * sizeof(const gjc_session_row *))))
        return gjc_fail_memory(error);
    qsort(sessions->rows, sessions->count, sizeof *sessions->rows, compare_appearances);
    for (size_t i = 0; i < sessions->count; i++)
        sessions->by_id[sessions->rows[i].rank] = &sessions->rows[i];
    return GJC_OK;
}
