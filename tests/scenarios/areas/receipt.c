#include "scenario.h"

#include <string.h>

static gjc_receipt *receipt;

static void reset(void)
{
    gjc_receipt_free(receipt);
    receipt = NULL;
}

static gjc_status open_receipt(struct call *call)
{
    return receipt ? GJC_OK : gjc_receipt_open("ledger", "tool", &receipt, &call->error);
}

/* PATH... */
static gjc_status declare(struct call *call)
{
    gjc_status status = open_receipt(call);
    if (status == GJC_OK)
        status = gjc_receipt_begin(receipt, PATIENCE_MS, &call->error);
    for (const char *const *path = call->words; *path && status == GJC_OK; path++)
        status = gjc_receipt_add(receipt, *path, NULL, 0, &call->error);
    return status == GJC_OK ? gjc_receipt_declare(receipt, &call->error) : status;
}

static gjc_status commit(struct call *call)
{
    return gjc_receipt_commit(receipt, &call->error);
}

/* [force] TIMEOUT */
static gjc_status uninstall(struct call *call)
{
    const bool is_forced = call->words[1] != NULL;
    gjc_report *report = NULL;
    gjc_status status = open_receipt(call);
    if (status == GJC_OK)
        status = gjc_receipt_uninstall(receipt, is_forced ? GJC_RECEIPT_FORCE : 0,
                                       number(call->words[is_forced]), &report, &call->error);
    gjc_report_free(report);
    return status;
}

/* FILE TEXT */
static gjc_status block(struct call *call)
{
    gjc_status status = open_receipt(call);
    if (status == GJC_OK)
        status = gjc_receipt_begin(receipt, PATIENCE_MS, &call->error);
    if (status == GJC_OK)
        status = gjc_receipt_set_block(receipt, call->words[0], call->words[1], strlen(call->words[1]), NULL,
                                       0, PATIENCE_MS, &call->error);
    return status == GJC_OK ? commit(call) : status;
}

/* A receipt holds absolute paths, which differ between the sides, so it is used on one side only. */
static void uninstall_swapped(const struct parties *parties)
{
    must(parties->first, "receipt.declare ours theirs");
    must(parties->first, "write ours old");
    must(parties->first, "write theirs old");
    must(parties->first, "receipt.commit");
    must(parties->second, "rename theirs theirs.bak");
    must(parties->second, "write theirs new");
    must(parties->first, "receipt.uninstall %d", PATIENCE_MS);
    require_text(ask(parties->second, "read theirs"), "new", "the user's file");
    require_text(ask(parties->first, "read ours"), "absent", "the installed file");
}

static void block_swapped(const struct parties *parties)
{
    must(parties->first, "write rc old");
    must(parties->first, "receipt.block rc ours");
    must(parties->second, "rename rc rc.bak");
    must(parties->second, "write rc new");
    must(parties->first, "receipt.block rc newer");
    must(parties->first, "receipt.uninstall %d", PATIENCE_MS);
    require_text(ask(parties->first, "read rc"), "new", "the user's file");
}

static void killed(const struct parties *parties)
{
    must(parties->first, "receipt.declare ours");
    must(parties->first, "write ours half");
    kill_party(parties->first);
    must_take_over(parties->beside_first, "receipt.uninstall force", "");
    require_text(ask(parties->beside_first, "read ours"), "absent", "the unfinished file");
    conclude_takeover();
}

const struct area receipt_area = {
    (const struct operation[]){{"receipt.declare", declare},
                               {"receipt.commit", commit},
                               {"receipt.uninstall", uninstall},
                               {"receipt.block", block},
                               {0}},
    (const struct scenario[]){
        {"receipt.uninstall_swapped", uninstall_swapped, PAIRS},
        {"receipt.block_swapped", block_swapped, PAIRS},
        {"receipt.killed", killed, ALONE},
        {0},
    },
    reset,
};
