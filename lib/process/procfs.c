#include "process/procfs.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

/* Above any command line that the kernel accepts, and any list of children or mounts. */
#define FILE_LIMIT ((size_t)64 << 20)

/* Fields of a stat file, numbered as in proc(5). */
enum {
    FIELD_STATE = 3,
    FIELD_PARENT = 4,
    FIELD_THREADS = 20,
    FIELD_START = 22,
};

int32_t gjc_proc_pid_of(const char *name)
{
    uint64_t pid;
    return gjc_text_to_uint64(name, strlen(name), &pid) && pid <= INT32_MAX ? (int32_t)pid : 0;
}

void gjc_proc_path(char path[GJC_PROC_PATH_SIZE], int32_t pid, const char *file)
{
    snprintf(path, GJC_PROC_PATH_SIZE, "/proc/%" PRId32 "/%s", pid, file);
}

gjc_os_result gjc_proc_read(gjc_os_handle directory, const char *path, gjc_buffer *content)
{
    gjc_buffer_set_length(content, 0);
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(directory, path, GJC_OS_READ, 0);
    return fd < 0 ? fd : gjc_buffer_read(content, fd, FILE_LIMIT);
}

const char *gjc_proc_field(const gjc_buffer *content, const char *label)
{
    const char *found = content->data ? strstr(content->data, label) : NULL;
    return found ? found + strlen(label) : NULL;
}

bool gjc_proc_next_number(const char **cursor, uint64_t *number)
{
    if (!*cursor)
        return false;
    const char *digits = *cursor;
    while (*digits == ' ' || *digits == '\t')
        digits++;
    const char *end = digits;
    while (*end >= '0' && *end <= '9')
        end++;
    *cursor = end;
    return gjc_text_to_uint64(digits, (size_t)(end - digits), number);
}

/* Moves from the space before a field, or the end of the one before it, past `count` fields. */
static const char *skip_fields(const char *cursor, int count)
{
    for (; *cursor; cursor++)
        if (*cursor == ' ' && count-- == 0)
            return cursor;
    return NULL;
}

static int32_t next_id(const char **cursor)
{
    uint64_t id;
    return gjc_proc_next_number(cursor, &id) && id <= INT32_MAX ? (int32_t)id : 0;
}

bool gjc_proc_parse_stat(const char *line, gjc_proc_stat *stat)
{
    /* The name may hold any byte, but no later field holds a parenthesis. */
    const char *name = strchr(line, '(');
    const char *name_end = strrchr(line, ')');
    if (!name || !name_end || name_end < name)
        return false;

    uint64_t parent;
    uint64_t threads;
    const char *cursor = skip_fields(name_end + 1, FIELD_PARENT - FIELD_STATE);
    if (!gjc_proc_next_number(&cursor, &parent) || parent > INT32_MAX)
        return false;
    /* The group and session follow. A task that is being released shows -1 for them. */
    const char *ids = cursor;
    stat->group = next_id(&ids);
    stat->session = next_id(&ids);
    cursor = skip_fields(cursor, FIELD_THREADS - FIELD_PARENT - 1);
    if (!gjc_proc_next_number(&cursor, &threads) || threads > INT32_MAX)
        return false;
    cursor = skip_fields(cursor, FIELD_START - FIELD_THREADS - 1);
    if (!gjc_proc_next_number(&cursor, &stat->ticks) || *cursor != ' ')
        return false;

    size_t length = (size_t)(name_end - name - 1);
    length = length < sizeof stat->name ? length : sizeof stat->name - 1;
    memcpy(stat->name, name + 1, length);
    stat->name[length] = '\0';
    stat->state = name_end[2];
    stat->parent = (int32_t)parent;
    stat->threads = (int32_t)threads;
    return true;
}

static gjc_os_result read_stat_once(gjc_os_handle directory, const char *path, gjc_proc_stat *stat,
                                    uint64_t *device)
{
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(directory, path, GJC_OS_READ, 0);
    if (fd < 0)
        return fd;
    if (device) {
        gjc_os_stat status;
        const gjc_os_result result = gjc_os_stat_fd(fd, &status);
        if (result < 0)
            return result;
        *device = status.device;
    }
    char line[GJC_PROC_STAT_SIZE];
    const ptrdiff_t length = gjc_os_read(fd, line, sizeof line - 1);
    if (length < 0)
        return (int)length;
    line[length] = '\0';
    if (!gjc_proc_parse_stat(line, stat))
        return GJC_OS_FAILURE(GJC_OS_MALFORMED);
    /* A task that is being released shows no threads. */
    return stat->threads == 0 ? GJC_OS_FAILURE(GJC_OS_NO_PROCESS) : 0;
}

gjc_os_result gjc_proc_read_stat(gjc_os_handle directory, const char *path, gjc_proc_stat *stat,
                                 uint64_t *device)
{
    const gjc_os_result result = read_stat_once(directory, path, stat, device);
    /* When a later thread calls exec, the first one is released and the pid lives on. */
    return gjc_os_is(result, GJC_OS_NO_PROCESS) ? read_stat_once(directory, path, stat, device) : result;
}

gjc_os_result gjc_proc_read_stat_of(int32_t pid, gjc_proc_stat *stat)
{
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, pid, "stat");
    return gjc_proc_read_stat(GJC_OS_CWD, path, stat, NULL);
}

gjc_os_result gjc_proc_started_at(int32_t pid, uint64_t ticks)
{
    gjc_proc_stat stat;
    const gjc_os_result result = gjc_proc_read_stat_of(pid, &stat);
    return result < 0 ? result : stat.ticks == ticks;
}

gjc_os_result gjc_proc_read_listed(gjc_os_handle directory, const char *name, gjc_proc_stat *stat)
{
    char path[GJC_PROC_PATH_SIZE];
    if (strlen(name) + sizeof "/stat" > sizeof path)
        return GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG);
    memcpy(stpcpy(path, name), "/stat", sizeof "/stat");
    return gjc_proc_read_stat(directory, path, stat, NULL);
}

gjc_os_result gjc_proc_hides(uint64_t device)
{
    GJC_AUTO_BUFFER mounts = {0};
    const gjc_os_result result = gjc_proc_read(GJC_OS_CWD, "/proc/thread-self/mountinfo", &mounts);
    if (result < 0)
        return gjc_proc_is_unseen(result) ? 1 : result;

    /* Its major number is 0. Spaces in paths are escaped, and the file system's options come last. */
    char label[32];
    snprintf(label, sizeof label, " 0:%" PRIu64 " /", (device & 0xFF) | (device >> 12 & 0xFFFFFF00));
    const char *mount = gjc_proc_field(&mounts, label);
    if (!mount)
        return 1;
    gjc_buffer_set_length(&mounts, (size_t)(mount - mounts.data) + strcspn(mount, "\n"));
    const char *options = strrchr(mount, ' ');
    return !options || strstr(options, "hidepid=") != NULL;
}
