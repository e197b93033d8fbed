/* Replaying a session index, beside parsing and hashing its lines with the same libraries and no more. */
#include "support/bench.h"

#include <gjc/sessions.h>

#include <jansson.h>
#include <openssl/evp.h>
#include <sys/stat.h>

#define DIRECTORY "agent/sdk/sessions"

struct shape {
    const char *name;
    size_t events;
    size_t in_snapshot;
    size_t sessions;
    double most;
};

struct index {
    const struct shape *shape;
    gjc_sessions_options *options;
    gjc_sessions *sessions;
    EVP_MD *sha256;
    EVP_MD_CTX *hash;
    char *lines;
    size_t next_event;
};

static void hash(struct index *index, const char *text, size_t length, unsigned char digest[32])
{
    MUST(EVP_DigestInit_ex2(index->hash, index->sha256, NULL) &&
         EVP_DigestUpdate(index->hash, text, length) && EVP_DigestFinal_ex(index->hash, digest, NULL));
}

/* Each session registers, beats, and in the last round closes, but for one in eight that crashes. */
static void format_event(struct index *index, size_t number, char line[1024])
{
    const size_t session = number % index->shape->sessions;
    const bool is_first = number < index->shape->sessions;
    const bool closes = number + index->shape->sessions >= index->shape->events && session % 8 != 0;
    char extra[128];
    if (is_first || closes)
        sprintf(extra, "\"endpointMtimeMs\":%.17g,\"endpointFileId\":\"2049:%zu\"",
                1767225600000.25 + (double)session, 131072 + session);
    else
        sprintf(extra, "\"activity\":{\"state\":\"active\",\"at\":%llu}", 1767225600000ULL + number);
    const size_t project = session % 40;
    int length =
        sprintf(line,
                "{\"type\":\"%s\",\"sessionId\":\"%08x-7c1d-4e55-9a3b-%012zu\",\"locator\":{\"cwd\":"
                "\"/home/user/src/project-%zu\",\"worktreeRoot\":\"/home/user/src/project-%zu\","
                "\"stateRoot\":\"/home/user/src/project-%zu/.gjc/state\"},\"endpointGeneration\":1,"
                "\"pid\":%zu,%s,\"version\":4,\"indexSeq\":%zu,\"ts\":%llu,"
                "\"hostIncarnation\":\"linux:%llu\"}",
                is_first ? "host_registered"
                : closes ? "host_unregistered"
                         : "host_heartbeat",
                (unsigned)(session * 2654435761U), session, project, project, project, 5000000 + session,
                extra, number + 1, 1767225600000ULL + number, 9000000000ULL + session);
    unsigned char digest[32];
    hash(index, line, (size_t)length, digest);
    length += sprintf(line + length - 1, ",\"checksum\":\"") - 1;
    for (size_t i = 0; i < sizeof digest; i++)
        length += sprintf(line + length, "%02x", digest[i]);
    sprintf(line + length, "\"}");
}

static void write_index(struct index *index)
{
    const struct shape *shape = index->shape;
    size_t size;
    FILE *lines = open_memstream(&index->lines, &size);
    FILE *snapshot = fopen(DIRECTORY "/index.snapshot.json", "w");
    FILE *log = fopen(DIRECTORY "/index.jsonl", "w");
    MUST(lines && snapshot && log);
    fprintf(snapshot, "{\"version\":4,\"indexSeq\":%zu,\"events\":[", shape->in_snapshot);
    for (size_t i = 0; i < shape->events; i++) {
        char line[1024];
        format_event(index, i, line);
        fprintf(lines, "%s\n", line);
        if (i < shape->in_snapshot)
            fprintf(snapshot, "%s%s", i ? "," : "", line);
        else
            fprintf(log, "%s\n", line);
    }
    fputs("]}", snapshot);
    MUST(fclose(lines) == 0 && fclose(snapshot) == 0 && fclose(log) == 0);
}

/* From memory, and keeping nothing. */
static void parse_and_hash(void *context)
{
    struct index *index = context;
    for (const char *line = index->lines, *end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
        json_t *event = json_loadb(line, (size_t)(end - line), JSON_DECODE_INT_AS_REAL, NULL);
        MUST(event);
        json_decref(event);
        unsigned char digest[32];
        hash(index, line, (size_t)(end - line), digest);
    }
}

static void replay(void *context)
{
    const struct index *index = context;
    gjc_sessions *sessions = NULL;
    OK(gjc_sessions_read(index->options, 0, &sessions, &err));
    MUST(gjc_sessions_count(sessions) == index->shape->sessions);
    gjc_sessions_free(sessions);
}

static void find_occupant(void *context)
{
    const char *id = "";
    OK(gjc_sessions_occupant(((struct index *)context)->sessions, "/home/user/src/project-8", &id, NULL,
                             &err));
    MUST(!id);
}

static void make_json(void *context)
{
    char *json = NULL;
    OK(gjc_sessions_to_json(((struct index *)context)->sessions, &json, &err));
    gjc_string_free(json);
}

/* The append is not synced, so that the time is the refresh's. */
static void append_and_refresh(void *context)
{
    struct index *index = context;
    char line[1024];
    format_event(index, index->next_event++, line);
    FILE *log = fopen(DIRECTORY "/index.jsonl", "a");
    MUST(log && fprintf(log, "%s\n", line) > 0 && fclose(log) == 0);
    OK(gjc_sessions_refresh(index->sessions, 0, &err));
}

static void time_refresh(struct index *index)
{
    static const struct shape shapes[] = {
        {"an append and a refresh, after 100 events", 100, 50, 10, 0},
        {"an append and a refresh, after 25,000 events", 25000, 20000, 2500, 0}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        index->shape = &shapes[i];
        write_index(index);
        free(index->lines);
        OK(gjc_sessions_refresh(index->sessions, 0, &err));
        /* From here on the sessions only send heartbeats. */
        index->shape = &(struct shape){.events = SIZE_MAX, .sessions = shapes[i].sessions};
        index->next_event = shapes[i].events;
        double time;
        bench_time(1, (bench_operation *const[]){append_and_refresh}, index, &time);
        bench_figure(shapes[i].name, time / 1e3, "µs", NULL, false);
    }
    index->shape = NULL;
}

int main(void)
{
    static const struct shape shapes[] = {
        {"25,000 events of 2,500 sessions, in the log", 25000, 0, 2500, 1.3},
        {"the same, 20,000 of them in the snapshot", 25000, 20000, 2500, 1.3},
        {"25,000 events of 25,000 sessions, in the snapshot", 25000, 25000, 25000, 1.3},
        {"25,000 events of one session", 25000, 0, 1, 1.3},
        {"100 events of 10 sessions", 100, 50, 10, 0},
        {"100,000 events of 10,000 sessions", 100000, 90000, 10000, 0},
    };
    bench_table("Session index, on %s", bench_enter_scratch(NULL));
    MUST(mkdir("agent", 0700) == 0 && mkdir("agent/sdk", 0700) == 0 && mkdir(DIRECTORY, 0700) == 0);
    struct index index = {.sha256 = EVP_MD_fetch(NULL, "SHA2-256", NULL), .hash = EVP_MD_CTX_new()};
    OK(gjc_sessions_options_new(&index.options, &err));
    OK(gjc_sessions_options_set_agent_directory(index.options, "agent", &err));
    OK(gjc_sessions_options_set_flags(index.options, GJC_SESSIONS_ALL_VISIBLE, &err));
    double times[2];
    for (size_t i = 0; i < COUNT(shapes); i++) {
        index.shape = &shapes[i];
        write_index(&index);
        bench_time(2, (bench_operation *const[]){replay, parse_and_hash}, &index, times);
        bench_row(shapes[i].name, times[0], "jansson and SHA-256 on each line", times[1], shapes[i].most);
        free(index.lines);
        if (i == 0)
            OK(gjc_sessions_read(index.options, 0, &index.sessions, &err));
    }
    bench_time(2, (bench_operation *const[]){find_occupant, make_json}, &index, times);
    bench_figure("the occupant of a worktree with 63 crashed sessions, of 2,500", times[0] / 1e6, "ms", NULL,
                 false);
    bench_figure("2,500 rows as JSON", times[1] / 1e6, "ms", NULL, false);
    time_refresh(&index);
    gjc_sessions_free(index.sessions);
    gjc_sessions_options_free(index.options);
    EVP_MD_CTX_free(index.hash);
    EVP_MD_free(index.sha256);
    return 0;
}
