#include "index.h"

#include <gjc/process.h>

#include "base/sha256.h"
#include <time.h>

static long last_sequence;

char *seal(const char *object)
{
    char hex[GJC_SHA256_HEX_SIZE];
    gjc_sha256_hex(object, strlen(object), hex);
    return text("%.*s,\"checksum\":\"%s\"}", (int)strlen(object) - 1, object, hex);
}

char *event_text(long sequence, struct event event)
{
    const char *worktree = event.worktree ? event.worktree : "/w/a";
    return seal(text(
        "{\"type\":\"%s\",\"sessionId\":\"%s\",\"locator\":{\"cwd\":\"%s\",\"worktreeRoot\":\"%s\","
        "\"stateRoot\":\"%s\"},\"endpointGeneration\":%d,\"pid\":%ld%s%s,\"version\":4,"
        "\"indexSeq\":%ld,\"ts\":%lld}",
        event.type ? event.type : "host_registered", event.id ? event.id : "s1", worktree, worktree,
        event.root ? event.root : "/state", event.generation > 0 ? event.generation : event.generation + 1,
        event.pid ? event.pid : NO_PID, event.host ? text(",\"hostIncarnation\":\"%s\"", event.host) : "",
        event.more ? event.more : "", sequence, (long long)event.time_ms));
}

void append_text(const char *path, const char *content)
{
    make_directories("agent/sdk/sessions");
    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    CHECK(fd >= 0);
    CHECK_INT(write(fd, content, strlen(content)), strlen(content));
    close(fd);
}

void append_event(struct event event)
{
    append_text(LOG, text("%s\n", event_text(++last_sequence, event)));
}

void reset_index(void)
{
    unlink(LOG);
    unlink(SNAPSHOT);
    last_sequence = 0;
}

static char *joined(long first, long last, const char *between)
{
    char *all = NULL;
    size_t size;
    FILE *stream = open_memstream(&all, &size);
    for (long i = first; i <= last; i++)
        fprintf(stream, "%s%s", i > first ? between : "",
                event_text(i, (struct event){.id = text("s%ld", i)}));
    fclose(stream);
    return keep(all);
}

char *log_of(long first, long last)
{
    return text("%s\n", joined(first, last, "\n"));
}

char *snapshot_of(long first, long last)
{
    return text("{\"version\":4,\"indexSeq\":%ld,\"events\":[%s]}", last, joined(first, last, ","));
}

gjc_sessions_options *options_with(uint32_t flags)
{
    gjc_sessions_options *options = NULL;
    OK(gjc_sessions_options_new(&options, &err));
    OK(gjc_sessions_options_set_agent_directory(options, "agent", &err));
    OK(gjc_sessions_options_set_flags(options, flags, &err));
    return options;
}

gjc_status read_with(uint32_t flags, int64_t timeout_ms, gjc_sessions **sessions)
{
    gjc_sessions_options *options = options_with(flags);
    const gjc_status status = gjc_sessions_read(options, timeout_ms, sessions, &err);
    gjc_sessions_options_free(options);
    return status;
}

gjc_sessions *read_index(void)
{
    static gjc_sessions *sessions;
    gjc_sessions_free(sessions);
    OK(read_with(GJC_SESSIONS_ALL_VISIBLE, -1, &sessions));
    return sessions;
}

char *listed(const char *path)
{
    char *json = NULL;
    OK(gjc_sessions_to_json(read_index(), &json, &err));
    return json_at(taken(json), path);
}

char *occupant_of(const char *worktree)
{
    const char *id = "unset";
    OK(gjc_sessions_occupant(read_index(), worktree, &id, NULL, &err));
    return text("%s", id ? id : "free");
}

char *incarnation_of(pid_t pid)
{
    return observed_text(pid, gjc_observation_incarnation);
}

int64_t wall_ms(void)
{
    return (int64_t)time(NULL) * 1000;
}
