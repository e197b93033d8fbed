#include "shared_operations.h"

#include "base/scope.h"
#include "sessions/rows.h"

GJC_DEFINE_AUTO(gjc_receipt);
GJC_DEFINE_AUTO(gjc_sessions_options);

#define AT(name) text("%s/%s", in, name)

/* Several blocks of the disk, so that a torn write would show. */
static char *users_text(void)
{
    return text("%9000s", "mine");
}

static char *with_block(const char *line)
{
    return text("%s\n# >>> tool >>>\n%s\n# <<< tool <<<\n", users_text(), line);
}

static gjc_status set_block(const char *in, const char *line, gjc_error **error)
{
    GJC_AUTO(gjc_receipt) receipt = NULL;
    GJC_TRY(gjc_receipt_open(AT("ledger"), "tool", &receipt, error));
    GJC_TRY(gjc_receipt_begin(receipt, PATIENT, error));
    GJC_TRY(gjc_receipt_set_block(receipt, AT("home/rc"), line, strlen(line), NULL, 0, PATIENT, error));
    return gjc_receipt_commit(receipt, error);
}

void prepare_block(const char *in)
{
    write_file(AT("home/rc"), users_text());
    MUST(set_block(in, "old", NULL));
}

gjc_status update_block(const char *in, gjc_error **error)
{
    return set_block(in, "new", error);
}

gjc_status take_block_out(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_receipt) receipt = NULL;
    GJC_AUTO(gjc_report) report = NULL;
    GJC_TRY(gjc_receipt_open(AT("ledger"), "tool", &receipt, error));
    return gjc_receipt_uninstall(receipt, 0, PATIENT, &report, error);
}

static void check_block_is_ours(const char *in)
{
    GJC_AUTO(gjc_receipt) receipt = NULL;
    GJC_AUTO(gjc_report) report = NULL;
    MUST(gjc_receipt_open(AT("ledger"), "tool", &receipt, NULL));
    MUST(gjc_receipt_uninstall(receipt, GJC_RECEIPT_DRY_RUN, 0, &report, NULL));
    CHECK_STR(gjc_report_outcome(report, 0), "removed");
}

enum progress look_block_updated(const char *in)
{
    const bool is_old = strcmp(read_file(AT("home/rc")), with_block("old")) == 0;
    CHECK(is_old || strcmp(read_file(AT("home/rc")), with_block("new")) == 0);
    check_block_is_ours(in);
    return is_old ? OLD : strstr(read_file(AT("ledger/tool.receipt")), "\"previous\"") ? PARTLY : NEW;
}

enum progress look_block_gone(const char *in)
{
    if (strcmp(read_file(AT("home/rc")), users_text()) == 0)
        return exists(AT("ledger/tool.receipt")) ? PARTLY : NEW;
    CHECK(strcmp(read_file(AT("home/rc")), with_block("old")) == 0);
    check_block_is_ours(in);
    return OLD;
}

void prepare_agent(const char *in)
{
    make_directories(AT("agent"));
    make_directories(AT("work/.git"));
}

static gjc_status read_index(const char *in, gjc_sessions **sessions, gjc_error **error)
{
    GJC_AUTO(gjc_sessions_options) options = NULL;
    GJC_TRY(gjc_sessions_options_new(&options, error));
    GJC_TRY(gjc_sessions_options_set_agent_directory(options, AT("agent"), error));
    GJC_TRY(gjc_sessions_options_set_flags(options, GJC_SESSIONS_ALL_VISIBLE, error));
    return gjc_sessions_read(options, 0, sessions, error);
}

gjc_status register_session(const char *in, gjc_error **error)
{
    GJC_AUTO(gjc_sessions) sessions = NULL;
    GJC_TRY(read_index(in, &sessions, error));
    return gjc_sessions_register(sessions, "s", 0, AT("work"), "{\"url\":\"u\",\"token\":\"t\"}", 0, PATIENT,
                                 error);
}

enum progress look_session_registered(const char *in)
{
    GJC_AUTO(gjc_sessions) sessions = NULL;
    MUST(read_index(in, &sessions, NULL));
    if (gjc_sessions_count(sessions) == 0)
        return OLD;
    CHECK_STR(json_at(read_file(AT("work/.gjc/state/sdk/s.json")), "token"), "t");
    return NEW;
}

static gjc_status send_heartbeat(const char *in, uint32_t event, bool compacts, gjc_error **error)
{
    GJC_AUTO(gjc_sessions) sessions = NULL;
    GJC_TRY(read_index(in, &sessions, error));
    if (compacts)
        sessions->compacted_log_size = 1;
    return gjc_sessions_report(sessions, "s", gjc_sessions_pid(sessions, 0), event, PATIENT, error);
}

void prepare_heartbeats(const char *in)
{
    prepare_agent(in);
    MUST(register_session(in, NULL));
    for (int i = 0; i < 3; i++)
        MUST(send_heartbeat(in, GJC_SESSIONS_ACTIVE, i == 0, NULL));
}

gjc_status compact_index(const char *in, gjc_error **error)
{
    return send_heartbeat(in, GJC_SESSIONS_IDLE, true, error);
}

enum progress look_heartbeat_added(const char *in)
{
    GJC_AUTO(gjc_sessions) sessions = NULL;
    char *json = NULL;
    MUST(read_index(in, &sessions, NULL));
    MUST(gjc_sessions_to_json(sessions, &json, NULL));
    const char *index = taken(json);
    const bool is_new = strcmp(json_at(index, "sessions.0.activity.state"), "idle") == 0;
    CHECK_STR(json_at(index, "indexSeq"), is_new ? "5" : "4");
    return is_new ? NEW : OLD;
}
