/* The commands of the gjc-* programs that no other scenario runs. */
#include "scenario.h"

#include <inttypes.h>
#include <string.h>

static void require_mention(struct reply reply, const char *word)
{
    if (!strstr(reply.text, word))
        conclude(WRONG, "the output lacks \"%s\": %s", word, reply.text);
}

static void lock_break(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    must(party, "run - gjc-lock break --force moved");
    require_text(ask(party, "read moved"), "absent", "the file that was broken");
    must(party, "run - gjc-lock run --key k . -- scenarios exit");
}

static void file_moves(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    save_json(party, "identity", must(party, "run - gjc-file identify moved"));
    must(party, "run - gjc-file verify moved identity");
    must(party, "run - gjc-file detach moved identity aside");
    must(party, "run - gjc-file restore moved identity aside");
    must(party, "run - gjc-file publish f moved");
    require_text(ask(party, "read f"), "text", "the file that was moved three times");
    must(party, "run - gjc-file replace --allow-empty f -- scenarios exit");
    require_text(ask(party, "read f"), "", "the command's output");
}

static void file_trees(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    must(party, "mkdir d");
    must(party, "write d/f text");
    save_json(party, "snapshot", must(party, "run - gjc-file snapshot d"));
    must(party, "run - gjc-file sweep d");
    must(party, "run - gjc-file compare-tree d snapshot");
    must(party, "run - gjc-file remove-tree d snapshot");
    require_text(ask(party, "read d/f"), "absent", "a file of the removed tree");
}

static void file_images(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    save_json(party, "image", must(party, "run - gjc-file image scenarios"));
    require_mention(must(party, "run - gjc-file probe --timeout %d --recorded image", PATIENCE_MS),
                    "present");
}

static void store_scopes(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    must(party,
         "run [{\"key\":\"k\",\"value\":1},{\"key\":\"l\",\"value\":\"two\"}] gjc-store commit store old");
    must(party, "run - gjc-store move store old new");
    must(party, "run - gjc-store repair store new");
    require_mention(must(party, "run - gjc-store get store new l"), "two");
    require_text(must(party, "run - gjc-store scopes store"), "new", "the list of scopes");
    require_failure(ask(party, "run - gjc-store watch --timeout 50 store new"), "timeout", NULL,
                    "a scope changed by itself");
    must(party, "run - gjc-store erase --all store new");
}

static void claim_life(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    const int64_t pid = number(must(party, "pid").text);
    must(party, "run - gjc-claim take --unconfirmed --pid %" PRId64 " claims mine", pid);
    const struct reply generation = must(party, "claim.get mine");
    static const char *const commands[] = {"confirm", "check", "update --payload 7", "heartbeat"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        must(party, "run - gjc-claim %s --generation %s claims mine", commands[i], generation.text);
    must(party, "run - gjc-claim transfer --pid %" PRId64 " --generation %s claims mine", pid,
         generation.text);
    must(party, "run - gjc-claim run claims other -- scenarios exit");
    must(party, "run - gjc-claim same-owner claims mine mine");
    must(party, "run - gjc-claim sweep --forget claims");
    must(party, "run - gjc-claim repair --all claims");
    require_mention(must(party, "run - gjc-claim get claims mine"), "alive");
    require_mention(must(party, "run - gjc-claim inherited claims"), "mine");
}

static void receipt_reports(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    must(party, "run ours gjc-receipt block ledger tool moved");
    require_mention(must(party, "run - gjc-receipt show ledger tool"), "moved");
    require_mention(must(party, "run - gjc-receipt list ledger"), "tool");
}

static void registry_changes(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    write_bundle(party, "one");
    must(party, "run - gjc-registry compile one");
    must(party, "run - gjc-registry add one");
    must(party, "run - gjc-registry replace one");
    must(party, "run - gjc-registry enable one");
    must(party, "run - gjc-registry fingerprint one");
    require_mention(must(party, "run - gjc-registry list"), "one");
    if (strstr(must(party, "run - gjc-registry remove one").text, "kept"))
        conclude(WRONG, "the removal kept a file that was recorded");
}

static void register_session(struct party *party, int64_t pid)
{
    must(party, "run - gjc-sessions register --agent-dir . --pid %" PRId64 " --endpoint endpoint mine .",
         pid);
}

static void session_life(const struct parties *parties)
{
    struct party *party = where_copying_works(parties);
    const int64_t pid = number(must(party, "pid").text);
    must(party, "write endpoint {\"url\":\"u\",\"token\":\"t\"}");
    register_session(party, pid);
    must(party, "run - gjc-sessions heartbeat --agent-dir . --pid %" PRId64 " mine", pid);
    must(party, "run - gjc-sessions endpoint --agent-dir . mine");
    require_mention(ask(party, "run - gjc-sessions occupant --agent-dir . ."), "mine");
    must(party, "run - gjc-sessions unregister --agent-dir . --pid %" PRId64 " mine", pid);
    require_mention(must(party, "run - gjc-sessions list --agent-dir ."), "mine");

    register_session(party, number(must(parties->beside_first, "pid").text));
    kill_party(parties->beside_first);
    must(party, "run - gjc-sessions remove-endpoint --all-visible --agent-dir . mine");
    require_text(ask(party, "read .gjc/state/sdk/mine.json"), "absent", "a dead session's endpoint file");
    must(party, "run - gjc-sessions release --agent-dir . --force mine");
}

static void skill_reports(const struct parties *parties)
{
    struct party *party = parties->first;
    must(party, "mkdir tea");
    must(party, "skills.write tea/SKILL.md");
    must(party, "run - gjc-skills validate tea");
    must(party, "run - gjc-skills diagnostics --root .");
    must(party, "run - gjc-skills roots --root .");
    must(party, "run - gjc-skills show --root . tea");
    require_mention(must(party, "run - gjc-skills discover --root ."), "Tea.");
    /* An SMB server sets the time of a file some while after its write, which counts as a change. */
    must(party, "mkdir empty");
    require_failure(ask(party, "run - gjc-skills watch --root empty --timeout 50"), "timeout", NULL,
                    "a skill changed by itself");
}

const struct area commands_area = {
    (const struct operation[]){{0}},
    (const struct scenario[]){
        {"lock.commands", lock_break, ALONE},
        {"file.move_commands", file_moves, ALONE},
        {"file.tree_commands", file_trees, ALONE},
        {"file.image_commands", file_images, ALONE},
        {"store.commands", store_scopes, ALONE},
        {"claim.commands", claim_life, ALONE},
        {"receipt.commands", receipt_reports, ALONE},
        {"registry.commands", registry_changes, ALONE},
        {"sessions.commands", session_life, ALONE},
        {"skills.commands", skill_reports, ALONE},
        {0},
    },
    NULL,
};
