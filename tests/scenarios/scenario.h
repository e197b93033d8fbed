/* What a file in areas/ uses. It has two halves: operations, which run in a party and call the library, and
 * scenarios, which run in the driver and tell parties which operations to perform. */
#ifndef SCENARIOS_SCENARIO_H
#define SCENARIOS_SCENARIO_H

#include "channel.h"

#include <gjc/gjc.h>

#define WORDS_MAX 24

/* The timeout for what should not have to wait. It is long enough for a loaded emulator, and shorter
 * than an NFS client's cache of a directory lasts. */
#define PATIENCE_MS 20000

/* ---- In a party ---- */

/* Statuses of the harness's own. */
#define PLAIN_FAILED (-1)   /* "plain_failed": a call that is not the library's failed */
#define PROGRAM_FAILED (-2) /* "program_failed": a program's exit status was not 0 */
#define PROGRAM_BROKE (-3)  /* "program_broke": it crashed, or called its usage wrong */

struct call {
    const char *const *words; /* the arguments, and then NULL */
    gjc_error *error;         /* if it is set, its message is the answer */
    char answer[LINE_SIZE];
};

struct operation {
    const char *name;
    gjc_status (*perform)(struct call *call);
};

/* The path of this program. The gjc-* programs are beside it. */
extern const char *own_path;

void answer(struct call *call, const char *format, ...) PRINTF_LIKE(2, 3);
int64_t number(const char *text);

/* Answers with errno's text, and returns PLAIN_FAILED. */
gjc_status plain_failure(struct call *call, const char *action);

/* The path in the error of the last operation that timed out. */
const char *timed_out_path(void);

/* For an operation that repeats until the driver calls interrupt(). */
bool is_interrupted(void);

/* ---- In the driver ---- */

enum outcome {
    WORKS,
    RECOVERED,
    NEEDS_BREAK,
    REFUSED,
    SKIPPED,
    WRONG
};

struct party;

struct reply {
    char status[32]; /* as gjc_status_name() gives it */
    char text[LINE_SIZE];
};

/* The parties of a scenario, each a process whose working directory is the scenario's own. */
struct parties {
    struct party *first;
    struct party *second;
    struct party *beside_first; /* on the side of the first */
};

/* Side a is the system under test. A name's ending says where the first and the second party are. */
enum placement {
    ALONE,          /* /a */
    PAIRS,          /* /aa, /ab and /ba */
    PAIRS_NO_FILES, /* the same, and also where the sides share no directory */
};

/* One that returns has the outcome "works". */
struct scenario {
    const char *name;
    void (*run)(const struct parties *parties);
    enum placement placement;
};

/* Ends the scenario. */
_Noreturn void conclude(enum outcome outcome, const char *format, ...) PRINTF_LIKE(2, 3);

/* Has a party perform an operation: its name and arguments, separated by spaces. The scenario ends as WRONG
 * if the party hangs or dies, and as skipped on PLAIN_FAILED. */
struct reply ask(struct party *party, const char *format, ...) PRINTF_LIKE(2, 3);

/* ask(), and then require(). */
struct reply must(struct party *party, const char *format, ...) PRINTF_LIKE(2, 3);

/* ask() in two halves, so that other parties can act in between. */
void begin(struct party *party, const char *format, ...) PRINTF_LIKE(2, 3);
struct reply finish(struct party *party);

/* finish(), for an operation that heeds is_interrupted(). */
struct reply interrupt(struct party *party);

/* Returns when the party's process is gone. */
void kill_party(struct party *party);

/* The timeout for taking what a killed party had. It is short only where the tables expect it to pass, so
 * that a slow machine cannot change the outcome. */
int recovery_timeout(void);

/* must(), for an operation that needs a killed party's lock. The timeout is added as its last argument. If
 * that passes, the party breaks the lock at the error's path with `path_within` appended, and the operation
 * must then succeed. */
struct reply must_take_over(struct party *party, const char *operation, const char *path_within);

/* Ends the scenario as "needs a break" if must_take_over() broke a lock, and otherwise as "recovered". */
_Noreturn void conclude_takeover(void);

bool is(struct reply reply, const char *status);

/* Ends the scenario unless the status is "ok": as WRONG if it says something untrue of an operation that
 * nothing stands in the way of, such as "timeout" or "not_found", and otherwise as refused. */
struct reply require(struct reply reply);

/* The operation had to fail with `status` or `other_status` (or NULL). Success is WRONG, as `fault` says. */
void require_failure(struct reply reply, const char *status, const char *other_status, const char *fault);

/* require(), and WRONG unless the answer is `text`. */
void require_text(struct reply reply, const char *text, const char *subject);

/* Has the party write a plugin bundle of this name, in a directory of the same name. */
void write_bundle(struct party *party, const char *name);

/* Gives the first party, and skips the scenario where cp and mv would fail too. */
struct party *where_copying_works(const struct parties *parties);

/* Has the party write the JSON that a program printed to a file. */
void save_json(struct party *party, const char *path, struct reply reply);

/* ---- Both ---- */

/* Each list ends with an entry of zeros. */
struct area {
    const struct operation *operations;
    const struct scenario *scenarios;
    void (*reset)(void); /* frees a party's handles after each scenario; may be NULL */
};

#endif
