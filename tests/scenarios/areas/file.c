#include "scenario.h"

#include <string.h>

static gjc_file_identity *identity;
static gjc_tree *tree;

static void reset(void)
{
    gjc_file_identity_free(identity);
    gjc_tree_free(tree);
    identity = NULL;
    tree = NULL;
}

/* PATH [stored]. A stored identity has been through JSON, and does not keep the file open. */
static gjc_status identify(struct call *call)
{
    char *json = NULL;
    reset();
    gjc_status status = gjc_file_identify(call->words[0], 0, &identity, &call->error);
    if (status != GJC_OK || !call->words[1])
        return status;
    status = gjc_file_identity_to_json(identity, &json, &call->error);
    reset();
    if (status == GJC_OK)
        status = gjc_file_identity_from_json(json, strlen(json), &identity, &call->error);
    gjc_string_free(json);
    return status;
}

/* PATH */
static gjc_status unlink_identified(struct call *call)
{
    const gjc_status status = gjc_file_unlink(call->words[0], identity, 0, &call->error);
    reset();
    return status;
}

/* PATH NAME */
static gjc_status detach(struct call *call)
{
    const gjc_status status = gjc_file_detach(call->words[0], identity, call->words[1], 0, &call->error);
    reset();
    return status;
}

/* PATH */
static gjc_status snapshot(struct call *call)
{
    reset();
    return gjc_tree_snapshot(call->words[0], 0, &tree, &call->error);
}

/* PATH COUNT. Answers with the number of entries that were kept, and with a reason if that is not COUNT. */
static gjc_status remove_tree(struct call *call)
{
    gjc_report *report = NULL;
    const gjc_status status = gjc_tree_remove(call->words[0], tree, 0, &report, &call->error);
    size_t kept = 0;
    for (size_t i = 0; i < gjc_report_count(report); i++)
        kept += strcmp(gjc_report_outcome(report, i), "kept") == 0;
    const char *reason = kept == (size_t)number(call->words[1]) ? NULL : gjc_report_reason(report, 0);
    if (reason)
        answer(call, "%zu: %s: %s", kept, gjc_report_path(report, 0), reason);
    else
        answer(call, "%zu", kept);
    gjc_report_free(report);
    return status;
}

/* PATH TEXT */
static gjc_status publish(struct call *call)
{
    return gjc_file_publish(call->words[0], call->words[1], strlen(call->words[1]), 0644, 0, &call->error);
}

/* PATH TEXT */
static gjc_status replace(struct call *call)
{
    return gjc_file_replace(call->words[0], call->words[1], strlen(call->words[1]), 0644, 0, &call->error);
}

/* PATH */
static gjc_status read_beneath(struct call *call)
{
    gjc_root *root = NULL;
    char *data = NULL;
    size_t size = 0;
    gjc_status status = gjc_root_open(".", &root, &call->error);
    if (status == GJC_OK)
        status = gjc_root_read(root, call->words[0], LINE_SIZE, 0, &data, &size, NULL, &call->error);
    answer(call, "%s", data ? data : "");
    gjc_string_free(data);
    gjc_root_free(root);
    return status;
}

static void unlink_exact(const struct parties *parties)
{
    must(parties->second, "write f old");
    must(parties->first, "file.identify f");
    must(parties->first, "file.unlink f");
    require_text(ask(parties->first, "read f"), "absent", "the unlinked file");
}

static void unlink_after_swap(const struct parties *parties, const char *kind, bool is_open)
{
    must(parties->second, "write f old");
    must(parties->first, "file.identify f %s", kind);
    must(parties->second, "rename f f.bak");
    must(parties->second, "write f new");
    if (is_open)
        must(parties->second, "open f");
    const struct reply reply = ask(parties->first, "file.unlink f");
    require_failure(reply, "mismatch", NULL, "the unlink succeeded on a name that had become another file's");
    require_text(ask(parties->second, "read f"), "new", "the file that took the name");
    require_text(ask(parties->second, "read f.bak"), "old", "the file that was moved away");
}

static void unlink_swapped(const struct parties *parties)
{
    unlink_after_swap(parties, "", false);
}

static void unlink_swapped_stored(const struct parties *parties)
{
    unlink_after_swap(parties, "stored", false);
}

static void unlink_swapped_open(const struct parties *parties)
{
    unlink_after_swap(parties, "", true);
}

static void unlink_edited(const struct parties *parties)
{
    must(parties->second, "write f old");
    must(parties->first, "file.identify f");
    must(parties->second, "write f new");
    require_failure(ask(parties->first, "file.unlink f"), "mismatch", NULL, "an edited file was destroyed");
    require_text(ask(parties->second, "read f"), "new", "the edited file");
}

static void detach_swapped(const struct parties *parties)
{
    must(parties->second, "write f old");
    must(parties->first, "file.identify f");
    must(parties->second, "rename f f.bak");
    must(parties->second, "write f new");
    require_failure(ask(parties->first, "file.detach f g"), "mismatch", NULL, "another file was moved");
    require_text(ask(parties->second, "file.read f"), "new", "the file that took the name");
    must(parties->first, "file.identify f");
    must(parties->first, "file.detach f g");
    require_text(ask(parties->second, "file.read g"), "new", "the detached file");
}

static void tree_swapped(const struct parties *parties)
{
    must(parties->second, "mkdir d");
    must(parties->second, "write d/f old");
    must(parties->second, "write d/g same");
    must(parties->first, "file.snapshot d");
    must(parties->second, "rename d/f f.bak");
    must(parties->second, "write d/f new");
    require_text(ask(parties->first, "file.remove_tree d 2"), "2", "the number of entries kept");
    require_text(ask(parties->second, "file.read d/f"), "new", "the file that took the name");
    require_failure(ask(parties->second, "file.read d/g"), "not_found", NULL, "a removed file is there");
    must(parties->first, "file.snapshot d");
    require_text(ask(parties->first, "file.remove_tree d 0"), "0", "the number of entries kept");
    require_failure(ask(parties->second, "file.read d/f"), "not_found", NULL, "a removed tree is there");
}

static void publish_freed(const struct parties *parties)
{
    must(parties->first, "file.publish f one");
    require_text(ask(parties->first, "file.read f"), "one", "the published file");
    must(parties->second, "rename f f.bak");
    must(parties->first, "file.publish f two");
    require_text(ask(parties->second, "file.read f"), "two", "the published file");
}

static void publish_taken(const struct parties *parties)
{
    require_text(ask(parties->first, "read f"), "absent", "a file that nobody made");
    must(parties->second, "file.publish f theirs");
    require_failure(ask(parties->first, "file.publish f ours"), "exists", NULL, "a publish replaced a file");
    require_text(ask(parties->second, "read f"), "theirs", "the published file");
}

static void replace_seen(const struct parties *parties)
{
    must(parties->first, "file.replace f one");
    require_text(ask(parties->second, "file.read f"), "one", "the new file");
    must(parties->first, "file.replace f second");
    require_text(ask(parties->second, "file.read f"), "second", "the replaced file");
    must(parties->second, "file.replace f three");
    require_text(ask(parties->first, "file.read f"), "three", "the replaced file");
}

const struct area file_area = {
    (const struct operation[]){{"file.identify", identify},
                               {"file.unlink", unlink_identified},
                               {"file.detach", detach},
                               {"file.snapshot", snapshot},
                               {"file.remove_tree", remove_tree},
                               {"file.publish", publish},
                               {"file.replace", replace},
                               {"file.read", read_beneath},
                               {0}},
    (const struct scenario[]){
        {"file.unlink", unlink_exact, PAIRS},
        {"file.unlink_swapped", unlink_swapped, PAIRS},
        {"file.unlink_swapped_stored", unlink_swapped_stored, PAIRS},
        {"file.unlink_swapped_open", unlink_swapped_open, PAIRS},
        {"file.unlink_edited", unlink_edited, PAIRS},
        {"file.detach_swapped", detach_swapped, PAIRS},
        {"file.tree_swapped", tree_swapped, PAIRS},
        {"file.publish_freed", publish_freed, PAIRS},
        {"file.publish_taken", publish_taken, PAIRS},
        {"file.replace", replace_seen, PAIRS},
        {0},
    },
    reset,
};
