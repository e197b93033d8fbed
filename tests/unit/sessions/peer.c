#include "peer.h"

#include <sys/syscall.h>

#define NO_REPLACE 1

static bool move(const char *from, const char *to)
{
    return syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, NO_REPLACE) == 0;
}

char *peer_info(pid_t pid)
{
    return text("{\"pid\":%d,\"start_time\":\"unknown\",\"start_time_format\":\"utc-v1\",\"timestamp\":1,"
                "\"owner_token\":\"t\"}",
                pid);
}

static bool is_dead(const char *directory)
{
    const char *info = read_file(text("%s/info", directory));
    return info && *info && kill((pid_t)strtol(json_at(info, "pid"), NULL, 10), 0) != 0 && errno == ESRCH;
}

static void clear_removing(void)
{
    unlink(REMOVING "/info");
    rmdir(REMOVING);
}

void peer_lock(void)
{
    const char *pending = text(INDEX_LOCK ".pending.%d.peer", getpid());
    write_file(text("%s/info", pending), peer_info(getpid()));
    for (const int64_t give_up = now_ms() + 20000;; sleep_ms(1)) {
        CHECK_MSG(now_ms() < give_up, "the peer never got the lock");
        if (!exists(REMOVING) && move(pending, INDEX_LOCK)) {
            if (!exists(REMOVING))
                return;
            CHECK(move(INDEX_LOCK, pending));
        } else if (is_dead(REMOVING) || (is_dead(INDEX_LOCK) && move(INDEX_LOCK, REMOVING))) {
            clear_removing();
        }
    }
}

void peer_unlock(void)
{
    CHECK_INT(strtol(json_at(read_file(INDEX_LOCK "/info"), "pid"), NULL, 10), getpid());
    CHECK(move(INDEX_LOCK, REMOVING));
    CHECK_INT(truncate(REMOVING "/info", 0), 0);
    clear_removing();
}

long peer_check(void)
{
    const char *snapshot = read_file(SNAPSHOT);
    long last = snapshot ? strtol(strstr(snapshot, "\"indexSeq\":") + strlen("\"indexSeq\":"), NULL, 10) : 0;
    for (const char *line = read_file(LOG), *end; line && *line; line = end + 1) {
        CHECK((end = strchr(line, '\n')) != NULL);
        if (end == line)
            continue;
        const char *event = text("%.*s", (int)(end - line), line);
        CHECK_STR(seal(text("%.*s}", (int)(strstr(event, ",\"checksum\"") - event), event)), event);
        CHECK_INT(strtol(json_at(event, "indexSeq"), NULL, 10), ++last);
    }
    return last;
}

static void replace(const char *path, const char *content)
{
    write_file(INDEX_DIRECTORY "/temporary", content);
    CHECK_INT(rename(INDEX_DIRECTORY "/temporary", path), 0);
}

void peer_rotate(void)
{
    const long last = peer_check();
    const char *events = "";
    char *rest = NULL;
    for (char *line = strtok_r(read_file(LOG), "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        events = text("%s%s%s", events, *events ? "," : "", line);
    const char *old = exists(SNAPSHOT) ? strchr(read_file(SNAPSHOT), '[') + 1 : "]}";
    const int kept = (int)strlen(old) - 2;
    replace(SNAPSHOT, text("{\"version\":4,\"indexSeq\":%ld,\"events\":[%.*s%s%s]}", last, kept, old,
                           kept > 0 && *events ? "," : "", events));
    replace(LOG, "");
}
