#include "os/linux/procfs.h"

#include <errno.h>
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

static bool is_number(const char *text, uint64_t *number)
{
    return *text >= '0' && gjc_proc_next_number(&text, number) && !*text;
}

bool gjc_os_start_parse(const char *text, uint64_t *ticks)
{
    return is_number(text, ticks);
}

void gjc_os_start_format(uint64_t ticks, char text[GJC_OS_START_SIZE])
{
    snprintf(text, GJC_OS_START_SIZE, "%" PRIu64, ticks);
}

bool gjc_os_started_no_later(uint64_t first_ticks, uint64_t second_ticks)
{
    /* A time namespace can shift a start below zero. The kernel wraps the nanoseconds modulo 2^64, and then
     * divides them into ticks. */
    const uint64_t half = UINT64_MAX / GJC_TICK_NS / 2;
    return (first_ticks > half) == (second_ticks > half) ? first_ticks <= second_ticks : first_ticks > half;
}

int32_t gjc_proc_pid_of(const char *name)
{
    uint64_t pid;
    return is_number(name, &pid) && pid <= INT32_MAX ? (int32_t)pid : 0;
}

void gjc_proc_path(char path[GJC_PROC_PATH_SIZE], int32_t pid, const char *file)
{
    snprintf(path, GJC_PROC_PATH_SIZE, "/proc/%" PRId32 "/%s", pid, file);
}

gjc_os_result gjc_proc_read(gjc_os_handle directory, const char *path, gjc_proc_text *content)
{
    content->length = 0;
    GJC_PROC_FD fd = gjc_os_open(directory, path, GJC_OS_READ, 0);
    if (fd < 0)
        return fd;
    while (content->length <= FILE_LIMIT) {
        if (content->capacity - content->length < 2) {
            const size_t capacity = content->capacity ? content->capacity * 2 : 4096;
            char *data = gjc_os_realloc(content->data, capacity);
            if (!data)
                return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
            *content = (gjc_proc_text){data, content->length, capacity};
        }
        char *end = content->data + content->length;
        const ptrdiff_t count = gjc_os_read(fd, end, content->capacity - content->length - 1);
        if (count <= 0) {
            *end = '\0';
            return (gjc_os_result)count;
        }
        content->length += (size_t)count;
    }
    return -EFBIG;
}

gjc_os_result gjc_proc_read_of(int32_t pid, const char *file, gjc_proc_text *content)
{
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, pid, file);
    return gjc_proc_read(GJC_OS_CWD, path, content);
}

const char *gjc_proc_field(const gjc_proc_text *content, const char *label)
{
    const char *found = content->data ? strstr(content->data, label) : NULL;
    return found ? found + strlen(label) : NULL;
}

const char *gjc_proc_pids_field(const gjc_proc_text *status)
{
    /* A kernel without namespaces has no NSpid. */
    const char *numbers = gjc_proc_field(status, "\nNSpid:");
    return numbers ? numbers : gjc_proc_field(status, "\nTgid:");
}

bool gjc_proc_next_number(const char **cursor, uint64_t *number)
{
    if (!*cursor)
        return false;
    const char *digits = *cursor;
    while (*digits == ' ' || *digits == '\t')
        digits++;
    const char *end = digits;
    uint64_t sum = 0;
    for (; *end >= '0' && *end <= '9'; end++)
        if (__builtin_mul_overflow(sum, 10U, &sum) ||
            __builtin_add_overflow(sum, (unsigned)(*end - '0'), &sum))
            return false;
    *cursor = end;
    if (end > digits)
        *number = sum;
    return end > digits;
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

bool gjc_proc_parse_stat(const char *line, gjc_os_process_facts *facts)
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
    facts->group = next_id(&ids);
    facts->session = next_id(&ids);
    cursor = skip_fields(cursor, FIELD_THREADS - FIELD_PARENT - 1);
    if (!gjc_proc_next_number(&cursor, &threads) || threads > INT32_MAX)
        return false;
    cursor = skip_fields(cursor, FIELD_START - FIELD_THREADS - 1);
    if (!gjc_proc_next_number(&cursor, &facts->ticks) || *cursor != ' ')
        return false;

    size_t length = (size_t)(name_end - name - 1);
    length = length < sizeof facts->name ? length : sizeof facts->name - 1;
    memcpy(facts->name, name + 1, length);
    facts->name[length] = '\0';
    facts->state = name_end[2];
    facts->parent = (int32_t)parent;
    facts->threads = (int32_t)threads;
    /* The state is the first thread's, which may have left before the others. */
    facts->is_zombie = (facts->state == 'Z' || facts->state == 'X') && threads == 1;
    return true;
}

static gjc_os_result read_stat_once(gjc_os_handle directory, const char *path, gjc_os_process_facts *facts,
                                    uint64_t *device)
{
    GJC_PROC_FD fd = gjc_os_open(directory, path, GJC_OS_READ, 0);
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
    if (!gjc_proc_parse_stat(line, facts))
        return -EBADMSG;
    /* A task that is being released shows no threads. */
    return facts->threads == 0 ? GJC_OS_FAILURE(GJC_OS_NO_PROCESS) : 0;
}

gjc_os_result gjc_proc_read_stat(gjc_os_handle directory, const char *path, gjc_os_process_facts *facts,
                                 uint64_t *device)
{
    const gjc_os_result result = read_stat_once(directory, path, facts, device);
    /* When a later thread calls exec, the first one is released and the pid lives on. */
    return gjc_os_is(result, GJC_OS_NO_PROCESS) ? read_stat_once(directory, path, facts, device) : result;
}

gjc_os_result gjc_os_process_facts_of(int32_t pid, gjc_os_process_facts *facts)
{
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, pid, "stat");
    return gjc_proc_read_stat(GJC_OS_CWD, path, facts, NULL);
}

gjc_os_result gjc_proc_read_listed(gjc_os_handle directory, const char *name, gjc_os_process_facts *facts)
{
    char path[GJC_PROC_PATH_SIZE];
    if (strlen(name) + sizeof "/stat" > sizeof path)
        return GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG);
    memcpy(stpcpy(path, name), "/stat", sizeof "/stat");
    return gjc_proc_read_stat(directory, path, facts, NULL);
}

gjc_os_result gjc_proc_hides(uint64_t device)
{
    GJC_PROC_TEXT mounts = {0};
    const gjc_os_result result = gjc_proc_read(GJC_OS_CWD, "/proc/thread-self/mountinfo", &mounts);
    if (result < 0)
        return gjc_os_is_unlisted(result) ? 1 : result;

    /* Its major number is 0. Spaces in paths are escaped, and the file system's options come last. */
    char label[32];
    snprintf(label, sizeof label, " 0:%" PRIu64 " /", (device & 0xFF) | (device >> 12 & 0xFFFFFF00));
    const char *mount = gjc_proc_field(&mounts, label);
    if (!mount)
        return 1;
    mounts.data[(size_t)(mount - mounts.data) + strcspn(mount, "\n")] = '\0';
    const char *options = strrchr(mount, ' ');
    return !options || strstr(options, "hidepid=") != NULL;
}
