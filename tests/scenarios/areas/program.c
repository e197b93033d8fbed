/* The gjc-* programs. Their main commands should work wherever a file can be written, read and renamed. */
#include "roles.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define EXIT_WRONG_USAGE 2
#define EXIT_TIMED_OUT 75

static struct child child;
static struct channel channel;

static void reset(void)
{
    system_kill(&child);
}

/* The word "scenarios" stands for this program, and the first word for a program beside it. */
static bool start_program(const char *const *words)
{
    char path[LINE_SIZE];
    const char *arguments[WORDS_MAX + 1] = {path};
    const char *slash = strrchr(own_path, '/');
    (void)snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - own_path) : 0, own_path, words[0]);
    for (size_t i = 1; words[i]; i++)
        arguments[i] = strcmp(words[i], "scenarios") == 0 ? own_path : words[i];
    /* gjc-registry also locks the user's registry, which must not be the real one. */
    system_set_variable("GJC_CODING_AGENT_DIR", "agent");
    if (!system_start(arguments, true, &child))
        return false;
    channel = channel_to_child(&child);
    return true;
}

/* Ends the program's input, and adds its output to the answer. */
static gjc_status finish_program(struct call *call)
{
    char line[LINE_SIZE];
    system_close_input(&child);
    while (channel_receive(&channel, line, -1) == ARRIVED) {
        const size_t used = strlen(call->answer);
        (void)snprintf(call->answer + used, sizeof call->answer - used, "%s%.2000s", used ? " " : "", line);
    }
    const int code = system_wait(&child);
    if (code == EXIT_TIMED_OUT)
        return GJC_ERR_TIMEOUT;
    if (code < 0 || code == EXIT_WRONG_USAGE)
        return PROGRAM_BROKE;
    return code == 0 ? GJC_OK : PROGRAM_FAILED;
}

/* INPUT PROGRAM [ARGUMENT]..., where the input "-" stands for none. */
static gjc_status run(struct call *call)
{
    if (!start_program(call->words + 1))
        return plain_failure(call, "start of a program");
    if (strcmp(call->words[0], "-") != 0)
        system_write(child.input, call->words[0], strlen(call->words[0]));
    return finish_program(call);
}

/* PROGRAM [ARGUMENT]..., which must in turn run a party. Returns once that party answers. */
static gjc_status start(struct call *call)
{
    if (!start_program(call->words))
        return plain_failure(call, "start of a program");
    channel_send(&channel, "reset");
    if (channel_receive(&channel, call->answer, -1) == ARRIVED && strcmp(call->answer, "ok ") == 0)
        return GJC_OK;
    const gjc_status status = finish_program(call);
    return status == GJC_OK ? PROGRAM_FAILED : status;
}

/* Answers with the party's pid. */
static gjc_status own_pid(struct call *call)
{
    answer(call, "%" PRId64, system_pid());
    return GJC_OK;
}

struct party *where_copying_works(const struct parties *parties)
{
    must(parties->first, "write copy text");
    must(parties->first, "rename copy moved");
    must(parties->first, "read moved");
    return parties->first;
}

void save_json(struct party *party, const char *path, struct reply reply)
{
    for (char *space = strchr(reply.text, ' '); space; space = strchr(space, ' '))
        *space = '\t';
    must(party, "write %s %s", path, reply.text);
}

static void lock_commands(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    for (int round = 0; round < 2; round++) {
        must(party, "run - gjc-lock run a.lock -- scenarios exit");
        require_text(ask(party, "read a.lock"), "absent", "the lock file after the command");
    }
    must(party, "run - gjc-lock status a.lock");
}

static void file_commands(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    must(party, "run one gjc-file publish f");
    must(party, "run two gjc-file replace f");
    require_text(ask(party, "read f"), "two", "the replaced file");
    must(party, "run - gjc-file read . f");
    save_json(party, "identity", must(party, "run - gjc-file identify f"));
    must(party, "run - gjc-file unlink f identity");
    require_text(ask(party, "read f"), "absent", "the unlinked file");
}

static void store_commands(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    must(party, "run 1 gjc-store put store scope k");
    must(party, "run 2 gjc-store put store scope k");
    require_text(ask(party, "store.get k"), "2", "the record");
    must(party, "run - gjc-store list store scope");
    must(party, "run - gjc-store erase store scope k");
    require_failure(ask(party, "store.get k"), "not_found", NULL, "an erased record is there");
}

static void claim_commands(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    must(party, "run - gjc-claim take --pid %" PRId64 " claims n", number(must(party, "pid").text));
    const struct reply generation = must(party, "claim.get n");
    must(party, "run - gjc-claim list claims");
    must(party, "run - gjc-claim release --generation %s claims n", generation.text);
}

static void receipt_commands(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    must(party, "run - gjc-receipt install ledger tool f -- scenarios exit");
    must(party, "run - gjc-receipt record ledger other moved");
    must(party, "run - gjc-receipt verify ledger other");
    must(party, "run - gjc-receipt uninstall ledger other");
    require_text(ask(party, "read moved"), "absent", "the uninstalled file");
}

static void registry_commands(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    write_bundle(party, "one");
    must(party, "run - gjc-registry add one");
    must(party, "run - gjc-registry disable one");
    must(party, "run - gjc-registry verify one");
    must(party, "run - gjc-registry remove one");
}

static void process_commands(const struct parties *parties)
{
    struct party *party = parties->first;
    must(party, "run - gjc-proc spawn --wait -- scenarios exit");
    const struct reply identity = must(party, "process.self");
    const struct reply verdict = must(party, "run - gjc-proc check %s", identity.text);
    if (strncmp(verdict.text, "alive", strlen("alive")) != 0)
        conclude(strstr(verdict.text, "exited") ? WRONG : REFUSED, "a running process is %s", verdict.text);
    must(party, "run - gjc-proc list");
}

static void spawn_detached(const struct parties *parties)
{
    const struct reply reply = ask(parties->first, "run - gjc-proc spawn -- scenarios create started");
    for (int tries = 0; !is(reply, "ok") && tries < 10; tries++) {
        system_sleep(50);
        if (strcmp(must(parties->second, "read started").text, "absent") != 0)
            conclude(WRONG, "the child ran, and yet: %s", reply.text);
    }
    require(reply);
}

const struct area program_area = {
    (const struct operation[]){
        {"run", run}, {"program.start", start}, {"program.finish", finish_program}, {"pid", own_pid}, {0}},
    (const struct scenario[]){
        {"program.lock", lock_commands, ALONE},
        {"program.file", file_commands, ALONE},
        {"program.store", store_commands, ALONE},
        {"program.claim", claim_commands, ALONE},
        {"program.receipt", receipt_commands, ALONE},
        {"program.registry", registry_commands, ALONE},
        {"program.spawn", spawn_detached, ALONE},
        {"program.proc", process_commands, ALONE},
        {0},
    },
    reset,
};
