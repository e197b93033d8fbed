/* From events to one row for each session, by gjc's rules.
 *
 * An identity is a session, state root, generation and incarnation; a slot is the first three. Sorted by
 * those, a session's events of each root, slot and identity lie together, so every rule is a pass over a
 * run. Events with another version's locator, which gjc ignores, form a second run.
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
    int order = ORDER(a->has_other_locator, b->has_other_locator);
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

/* Gives `made` its row, unless an earlier run has, and adds to its rivals, which have room. */
static gjc_status project_run(gjc_session *made, struct run session, const gjc_directory *agent,
                              gjc_error **error)
{
    const size_t earlier_rivals = made->rival_count;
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
        made->rivals[made->rival_count++] = winner.event;
        claim = winner;
        claim_count++;
    }
    gjc_session_row row = claim_count == 1 ? claim : open_count == 1 ? open : overall;
    row.appeared = overall.appeared;
    row.is_ambiguous = claim_count > 1;
    if (overall.event && overall.event->type == GJC_EVENT_DELETED)
        row.event = NULL;
    if (!row.event || !(row.is_ambiguous || made->row.event))
        made->rival_count = earlier_rivals;
    if (!made->row.event)
        made->row = row;
    return GJC_OK;
}

/* Fills the row and the rivals of `made` from the last `count` events. The caller frees the rivals after a
 * failure too. */
static gjc_status project_session(const gjc_session *session, size_t count, const gjc_directory *agent,
                                  gjc_session *made, gjc_error **error)
{
    const size_t size = count * sizeof(const gjc_event *);
    GJC_AUTO_FREE const gjc_event **sorted = gjc_os_alloc(size);
    if (!sorted || !(made->rivals = gjc_os_alloc(size)))
        return gjc_fail_memory(error);
    const gjc_event *event = session->last;
    for (size_t i = 0; i < count; i++, event = event->previous)
        sorted[i] = event;
    qsort(sorted, count, sizeof(const gjc_event *), compare_events);
    for (struct run rest = {sorted, sorted + count}, run; next_run(&rest, SESSION, &run);)
        GJC_TRY(project_run(made, run, agent, error));
    if (made->rival_count == 0)
        gjc_os_free(GJC_TAKE(made->rivals));
    return GJC_OK;
}

static void clear_rivals(gjc_session *made)
{
    gjc_os_free(made->rivals);
}

gjc_status gjc_session_compare_rows(const gjc_session *session, size_t count, const char *agent_directory,
                                    bool *is_same, gjc_error **error)
{
    GJC_AUTO_DIRECTORY agent = {0};
    __attribute__((cleanup(clear_rivals))) gjc_session whole = {0};
    __attribute__((cleanup(clear_rivals))) gjc_session part = {0};
    GJC_TRY(gjc_directory_locate(&agent, agent_directory, error));
    GJC_TRY(project_session(session, session->event_count, &agent, &whole, error));
    GJC_TRY(project_session(session, count, &agent, &part, error));
    *is_same = whole.row.event == part.row.event && whole.row.heartbeat == part.row.heartbeat &&
               whole.rival_count == part.rival_count;
    for (size_t i = 0; *is_same && i < whole.rival_count; i++)
        *is_same = whole.rivals[i] == part.rivals[i];
    return GJC_OK;
}

static int compare_appearances(const void *a, const void *b)
{
    return ORDER((*(gjc_session *const *)a)->row.appeared, (*(gjc_session *const *)b)->row.appeared);
}

/* Drops the sessions that lost their row from `first` on, and sorts the rest. */
static void order_rows(gjc_index_state *index, size_t first)
{
    size_t kept = first;
    for (size_t i = first; i < index->count; i++)
        if (index->rows[i]->row.event)
            index->rows[kept++] = index->rows[i];
    index->count = kept;
    if (kept > first)
        qsort(index->rows + first, kept - first, sizeof(gjc_session *), compare_appearances);
    for (size_t i = first; i < kept; i++)
        index->rows[i]->index = i;
}

static gjc_status gather_rivals(gjc_index_state *index, gjc_error **error)
{
    size_t count = 0;
    for (size_t i = 0; i < index->count; i++)
        count += index->rows[i]->rival_count;
    const gjc_event **rivals = gjc_os_alloc((count + 1) * sizeof(const gjc_event *));
    if (!rivals)
        return gjc_fail_memory(error);
    gjc_os_free(index->rivals);
    index->rivals = rivals;
    index->rival_count = 0;
    for (size_t i = 0; i < index->count; i++)
        for (size_t j = 0; j < index->rows[i]->rival_count; j++)
            rivals[index->rival_count++] = index->rows[i]->rivals[j];
    return GJC_OK;
}

/* What projecting the changed sessions leaves to do. Most appends move no earlier row and touch no rival. */
struct changes {
    int64_t last_appeared; /* of the rows from before */
    bool moves_rows;
    bool has_rivals;
};

static gjc_status update_session(gjc_index_state *index, gjc_session *session, const gjc_directory *agent,
                                 struct changes *changes, gjc_error **error)
{
    if (!GJC_GROW(index->rows, index->capacity, index->count + 1))
        return gjc_fail_memory(error);
    gjc_session made = {0};
    const gjc_status status = project_session(session, session->event_count, agent, &made, error);
    GJC_AUTO_FREE const gjc_event **rivals = made.rivals;
    GJC_TRY(status);
    if (session->row.event) {
        changes->moves_rows |= !made.row.event || made.row.appeared != session->row.appeared;
    } else if (made.row.event) {
        changes->moves_rows |= made.row.appeared < changes->last_appeared;
        index->rows[index->count++] = session;
    }
    changes->has_rivals |= session->rival_count > 0 || made.rival_count > 0;
    gjc_os_free(session->rivals);
    session->row = made.row;
    session->rivals = GJC_TAKE(rivals);
    session->rival_count = made.rival_count;
    session->is_changed = false;
    return GJC_OK;
}

gjc_status gjc_sessions_project(gjc_index_state *index, const char *agent_directory, gjc_error **error)
{
    gjc_history *history = &index->history;
    if (!history->changed)
        return GJC_OK;
    GJC_AUTO_DIRECTORY agent = {0};
    GJC_TRY(gjc_directory_locate(&agent, agent_directory, error));
    const size_t earlier = index->count;
    struct changes changes = {.last_appeared = earlier ? index->rows[earlier - 1]->row.appeared : 0};
    gjc_status status = GJC_OK;
    for (; history->changed && status == GJC_OK; history->changed = history->changed->next_changed)
        status = update_session(index, history->changed, &agent, &changes, error);
    order_rows(index, changes.moves_rows ? 0 : earlier);
    return status == GJC_OK && changes.has_rivals ? gather_rivals(index, error) : status;
}
