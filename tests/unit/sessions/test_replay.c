#include "index.h"

#define LOCATOR "\"locator\":{\"cwd\":\"/w/a\",\"worktreeRoot\":\"/w/a\",\"stateRoot\":\"/w/a/.gjc/state\"}"

static char *replaced(const char *whole, const char *part, const char *by)
{
    const char *at = strstr(whole, part);
    CHECK(at);
    return text("%.*s%s%s", (int)(at - whole), whole, by, at + strlen(part));
}

/* The event with another content, and a checksum to match. */
static char *resealed(long sequence, const char *part, const char *by)
{
    const char *event = event_text(sequence, (struct event){0});
    return seal(replaced(text("%.*s}", (int)(strstr(event, ",\"checksum") - event), event), part, by));
}

static void check_corrupt(const char *message, const char *last_sound)
{
    gjc_sessions *sessions = NULL;
    FAILS(GJC_ERR_CORRUPT, read_with(0, 0, &sessions));
    CHECK(!sessions);
    CHECK_HAS(gjc_error_message(err), message);
    CHECK_STR(json_at(gjc_error_details(err), "indexSeq"), last_sound);
}

TEST(known_checksums_hold)
{
    append_text(LOG, "{\"type\":\"host_registered\",\"sessionId\":\"s1\"," LOCATOR
                     ",\"endpointGeneration\":3,\"pid\":4242,\"endpointMtimeMs\":1767225600123.4568,"
                     "\"endpointFileId\":\"2049:131077\",\"version\":4,\"indexSeq\":1,\"ts\":1767225600200,"
                     "\"hostIncarnation\":\"linux:987654\",\"checksum\":"
                     "\"234e2970ac1c40701b3b1db8d27715a7db75494f9df27c6f52c362bb4dd05df2\"}\n");
    CHECK_STR(listed("sessions.0.endpointIncarnation"),
              "c6e717ef84065e75698672a436de5e9bc70fe54e02f0d23822ed28e5d47e57b7");
    /* Unless its process is proven gone, the session occupies the worktree. */
    fault_deny("pidfd_open", NULL, EIO);
    CHECK_STR(occupant_of("/w/a"), "s1");
    append_text(LOG, "{\"type\":\"lifecycle_terminal\",\"sessionId\":\"s1\"," LOCATOR
                     ",\"endpointGeneration\":3,\"pid\":4242,\"hostIncarnation\":\"linux:987654\","
                     "\"endpointMtimeMs\":1767225600123.4568,\"terminalUncertain\":true,"
                     "\"forcedStaleRelease\":true,\"version\":4,\"indexSeq\":2,\"ts\":1767225900000,"
                     "\"checksum\":\"6795a140bae381733cde0aca6c224d43c44e332483949df9755e69659df7f1b7\"}\n");
    CHECK_STR(occupant_of("/w/a"), "free");
    CHECK_STR(listed("indexSeq"), "2");
}

TEST(a_missing_index_is_empty_and_stays_missing)
{
    make_directories("agent");
    CHECK_STR(listed("sessions"), "[]");
    CHECK_STR(list_directory("agent"), "");
    write_file(LOG, "");
    write_file(SNAPSHOT, snapshot_of(1, 0));
    CHECK_STR(listed("indexSeq"), "0");
}

TEST(the_agent_directory_is_found_as_gjc_finds_it)
{
    write_file(LOG, log_of(1, 2));
    setenv("GJC_CODING_AGENT_DIR", absolute("agent"), 1);
    gjc_sessions *sessions = NULL;
    OK(gjc_sessions_read(NULL, 0, &sessions, &err));
    CHECK_INT(gjc_sessions_count(sessions), 2);
    gjc_sessions_free(sessions);
}

TEST(the_log_continues_the_snapshot)
{
    write_file(SNAPSHOT, snapshot_of(3, 5));
    static const long ranges[][2] = {{6, 7}, {1, 7}, {5, 7}, {2, 5}};
    for (size_t i = 0; i < COUNT(ranges); i++) {
        write_file(LOG, log_of(ranges[i][0], ranges[i][1]));
        CHECK_INT(gjc_sessions_count(read_index()), ranges[i][1] - 2);
    }
    write_file(LOG, log_of(7, 8));
    check_corrupt("at line 1", "5");
    write_file(LOG, log_of(1, 4));
    check_corrupt("ends before the snapshot", "5");
    write_file(LOG, text("%s%s", log_of(1, 4), log_of(6, 7)));
    check_corrupt("at line 5", "5");
    write_file(LOG, text("%s%s", log_of(6, 7), log_of(7, 7)));
    check_corrupt("at line 3", "7");
}

TEST(a_damaged_log_is_corrupt)
{
    const char *cases[][2] = {
        {"{\"type\":\n", "line 3: it is not valid JSON"},
        {"null\n", "line 3: its checksum"},
        {"{}\n", "line 3: its checksum"},
        {replaced(log_of(3, 3), "s3", "s9"), "line 3: its checksum"},
        {log_of(4, 4), "line 3: its \"indexSeq\""},
        {text("%s\n", resealed(3, "\"indexSeq\":3", "\"indexSeq\":\"3\"")), "line 3: it has no valid"},
        {event_text(3, (struct event){0}), "line 3: it is unfinished"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_file(LOG, text("%s%s", log_of(1, 2), cases[i][0]));
        check_corrupt(cases[i][1], "2");
        CHECK_STR(gjc_error_path(err), absolute(LOG));
    }
}

TEST(a_damaged_snapshot_is_corrupt)
{
    const char *sound = snapshot_of(1, 3);
    const char *cases[][2] = {
        {"", "not valid JSON"},
        {"[]", "no list"},
        {text("%.500s", sound), "not valid JSON"},
        {replaced(sound, "s2", "s9"), "event 2: its checksum"},
        {replaced(sound, "},{\"type", "}{\"type"), "not valid JSON"},
        {replaced(sound, "]}", ",]}"), "not valid JSON"},
        {replaced(sound, "\"indexSeq\":3", "\"indexSeq\":4"), "not that of its last event"},
        {replaced(sound, "]}", text(",%s]}", event_text(3, (struct event){0}))), "event 4: its \"indexSeq\""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_file(SNAPSHOT, cases[i][0]);
        check_corrupt(cases[i][1], "0");
    }
}

TEST_EACH(no_changed_byte_gives_other_rows, 2)
{
    const char *path = each ? SNAPSHOT : LOG;
    char *content = each ? snapshot_of(1, 2) : log_of(1, 2);
    write_file(path, content);
    const char *rows = listed("sessions");
    for (char *byte = content; *byte; byte++) {
        *byte ^= 1;
        write_file(path, content);
        gjc_sessions *sessions = NULL;
        const gjc_status status = read_with(0, 0, &sessions);
        /* The snapshot's own "version" has no checksum. */
        if (status == GJC_OK && each && byte - content < 12)
            CHECK_STR(listed("sessions"), rows);
        else
            CHECK_MSG(status == GJC_ERR_CORRUPT || status == GJC_ERR_UNSUPPORTED, "at %s", byte);
        gjc_sessions_free(sessions);
        *byte ^= 1;
    }
}

TEST(other_spellings_of_the_same_events_read_alike)
{
    write_file(LOG, log_of(1, 3));
    const char *rows = listed("sessions");
    write_file(LOG, text("\xEF\xBB\xBF%s\r\n\n%s", replaced(log_of(1, 1), "\n", "\r\n"),
                         replaced(replaced(log_of(2, 3), "\"s2\"", " \"s\\u0032\" "), ":1,", ":1.0,")));
    CHECK_STR(listed("sessions"), rows);
    unlink(LOG);
    const char *sound = snapshot_of(1, 3);
    const char *snapshots[] = {
        text("\xEF\xBB\xBF%s\r\n", sound),
        replaced(sound, "},{\"type", "},\n  {\"type"),
        replaced(replaced(sound, "\"indexSeq\":3,", ""), "]}", "],\"indexSeq\":3}"),
        replaced(sound, "]}", "],\"later\":[]}"),
        replaced(sound, "\"indexSeq\":3,", "\"indexSeq\":3,\"later\":{\"a\":1,\"events\":[]},"),
    };
    for (size_t i = 0; i < COUNT(snapshots); i++) {
        write_file(SNAPSHOT, snapshots[i]);
        CHECK_STR(listed("sessions"), rows);
    }
}

TEST(unknown_members_are_hashed_and_ignored)
{
    const char *event =
        event_text(2, (struct event){.more = text(",\"later\":%s", seal("{\"a\":\"\\u001b\xC3\xA9\"}"))});
    write_file(SNAPSHOT, replaced(replaced(snapshot_of(1, 1), "]}", text(",%s]}", event)), "\"indexSeq\":1",
                                  "\"indexSeq\":2"));
    CHECK_STR(listed("sessions.0.indexSeq"), "2");
}

TEST(another_version_is_unsupported_even_after_damage)
{
    gjc_sessions *sessions = NULL;
    const char *later = resealed(2, "\"version\":4", "\"version\":5");
    const char *logs[] = {text("%s%s\n", log_of(1, 1), later), text("damage\n%s\n", later),
                          text("%s\n", resealed(1, "\"version\":4", "\"version\":2"))};
    for (size_t i = 0; i < COUNT(logs); i++) {
        write_file(LOG, logs[i]);
        FAILS(GJC_ERR_UNSUPPORTED, read_with(GJC_SESSIONS_SALVAGE, 0, &sessions));
        CHECK_STR(gjc_error_code(err), "unsupported_state_version");
    }
    write_file(LOG, text("%s\n", resealed(1, "\"sessionId\":\"s1\"", "\"sessionId\":1")));
    FAILS(GJC_ERR_UNSUPPORTED, read_with(0, 0, &sessions));
    write_file(LOG, text("\n%s\n", resealed(1, "s1", "\\ud800")));
    FAILS(GJC_ERR_UNSUPPORTED, read_with(0, 0, &sessions));
    CHECK_HAS(gjc_error_message(err), "at line 2");
    unlink(LOG);
    const char *snapshots[] = {"{\"version\":5}", replaced(snapshot_of(1, 1), "4", "5"),
                               replaced(snapshot_of(1, 1), "]}", text(",%s]}", later))};
    for (size_t i = 0; i < COUNT(snapshots); i++) {
        write_file(SNAPSHOT, snapshots[i]);
        FAILS(GJC_ERR_UNSUPPORTED, read_with(0, 0, &sessions));
    }
}

TEST(other_locators_are_counted_in_a_warning)
{
    write_file(LOG, text("%s\n%s\n%s\n", resealed(1, "\"version\":4", "\"version\":1"),
                         resealed(2, "\"cwd\"", "\"repo\""), resealed(3, "\"cwd\"", "\"a\":1,\"cwd\"")));
    CHECK_STR(listed("indexSeq"), "3");
    CHECK_STR(listed("sessions.0.indexSeq"), "1");
    CHECK_HAS(listed("warnings.0"), ": 2");
}

TEST(salvage_gives_rows_but_decides_nothing)
{
    write_file(LOG, text("%sdamage\n%s", log_of(1, 2), log_of(3, 4)));
    gjc_sessions *sessions = NULL;
    OK(read_with(GJC_SESSIONS_SALVAGE, 0, &sessions));
    CHECK_INT(gjc_sessions_count(sessions), 2);
    CHECK_HAS(gjc_sessions_damage(sessions), "line 3");
    const char *id = NULL;
    gjc_endpoint *endpoint = NULL;
    FAILS(GJC_ERR_CORRUPT, gjc_sessions_occupant(sessions, "/w/a", &id, NULL, &err));
    FAILS(GJC_ERR_CORRUPT, gjc_sessions_find(sessions, "s3", &(size_t){0}, &err));
    FAILS(GJC_ERR_CORRUPT, gjc_endpoint_read(sessions, "s1", &endpoint, &err));
    FAILS(GJC_ERR_CORRUPT, gjc_endpoint_remove(sessions, "s1", NULL, &err));
    gjc_sessions_free(sessions);

    write_file(SNAPSHOT, replaced(snapshot_of(1, 4), "s4", "s9"));
    OK(read_with(GJC_SESSIONS_SALVAGE, 0, &sessions));
    CHECK_INT(gjc_sessions_count(sessions), 2);
    CHECK_HAS(gjc_sessions_damage(sessions), "event 4");
    gjc_sessions_free(sessions);
}

TEST_EACH(what_cannot_be_read_is_not_empty, 2)
{
    const char *path = each ? SNAPSHOT : LOG;
    gjc_sessions *sessions = NULL;
    make_directories("agent/sdk/sessions");
    CHECK(mkfifo(path, 0600) == 0);
    FAILS(GJC_ERR_WRONG_TYPE, read_with(0, 0, &sessions));
    unlink(path);
    write_file(path, "");
    CHECK(truncate(path, 256 * 1024 * 1024 + 1) == 0);
    FAILS(GJC_ERR_LIMIT, read_with(0, 0, &sessions));
    fault_deny(NULL, path, EACCES);
    FAILS(GJC_ERR_PERMISSION, read_with(0, 0, &sessions));
}

TEST(wrong_arguments_are_refused)
{
    make_directories("agent");
    gjc_sessions *sessions = NULL;
    FAILS(GJC_ERR_INVALID, read_with(0, -2, &sessions));
    FAILS(GJC_ERR_INVALID, read_with(0, 0, NULL));
    gjc_sessions_options *options = options_with(0);
    FAILS(GJC_ERR_INVALID, gjc_sessions_options_set_flags(options, 4, &err));
    gjc_sessions_options_free(options);
    FAILS(GJC_ERR_INVALID, gjc_sessions_row_to_json(read_index(), 0, &(char *){NULL}, &err));
    FAILS(GJC_ERR_INVALID, gjc_sessions_occupant(read_index(), "", &(const char *){NULL}, NULL, &err));
    CHECK(!gjc_sessions_id(NULL, 0) && !gjc_sessions_flags(read_index(), 0) && !gjc_endpoint_token(NULL));
}

static gjc_status read_and_list(char **json)
{
    gjc_sessions_options *options = NULL;
    gjc_sessions *sessions = NULL;
    char *row = NULL;
    gjc_status status = gjc_sessions_options_new(&options, &err);
    if (status == GJC_OK)
        status = gjc_sessions_options_set_agent_directory(options, "agent", &err);
    if (status == GJC_OK)
        status = gjc_sessions_read(options, 0, &sessions, &err);
    if (status == GJC_OK)
        status = gjc_sessions_row_to_json(sessions, 0, &row, &err);
    if (status == GJC_OK)
        status = gjc_sessions_to_json(sessions, json, &err);
    gjc_string_free(row);
    gjc_sessions_free(sessions);
    gjc_sessions_options_free(options);
    return status;
}

TEST_EACH(a_fault_is_neither_damage_nor_fewer_rows, 2)
{
    write_file(SNAPSHOT, text("%s%s", snapshot_of(1, 2), each ? " " : ""));
    write_file(LOG, text("%s\n", event_text(3, (struct event){.type = "host_heartbeat",
                                                              .more = ",\"activity\":{\"at\":1}"})));
    const char *rows = listed("sessions");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *json = NULL;
        const gjc_status status = FAULTED(&sweep, read_and_list(&json));
        if (status == GJC_OK)
            CHECK_STR(json_at(taken(json), "sessions"), rows);
        else
            CHECK(status == GJC_ERR_NO_MEMORY || status == GJC_ERR_IO);
    }
}
