/* What a process runs, where, and as whom. */
#include "os/linux/procfs.h"

#define DELETED_SUFFIX " (deleted)"
#define EXEC_PAUSE_NS 500000
#define MOST_EXEC_PAUSES 1000

/* Once the first thread has left, only the others show a command line, an executable and a directory. */
static gjc_os_result open_live_thread(const gjc_os_pid_lookup *lookup)
{
    char path[GJC_PROC_PATH_SIZE];
    const bool first_has_left = lookup->facts.state == 'Z';
    gjc_proc_path(path, lookup->listed_pid, first_has_left ? "task" : ".");
    if (!first_has_left)
        return gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_PIN, 0);

    GJC_PROC_LISTING threads = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, path, 0, &threads);
    gjc_os_entry entry;
    while (result >= 0 && (result = gjc_os_listing_next(threads, &entry)) > 0)
        if (gjc_proc_pid_of(entry.name) != lookup->listed_pid)
            return gjc_os_open(gjc_os_listing_fd(threads), entry.name, GJC_OS_DIRECTORY | GJC_OS_PIN, 0);
    return result < 0 ? result : GJC_OS_FAILURE(GJC_OS_NO_PROCESS);
}

/* In the middle of an exec, the command line is empty. A kernel thread or an exiting process has an empty one
 * too, but no executable. */
static gjc_os_result read_arguments(gjc_os_process_details *details, gjc_os_handle thread)
{
    gjc_proc_text line = {0};
    gjc_os_result result = gjc_proc_read(thread, "cmdline", &line);
    for (int pauses = 0; result == 0 && line.length == 0 && pauses < MOST_EXEC_PAUSES &&
                         gjc_os_stat_path(thread, "exe", &(gjc_os_stat){0}) == 0;
         pauses++) {
        (void)gjc_os_poll(NULL, 0, EXEC_PAUSE_NS);
        result = gjc_proc_read(thread, "cmdline", &line);
    }
    details->command_line = line.data;
    details->command_line_length = result == 0 ? line.length : 0;
    return gjc_proc_unless_unlisted(result);
}

static gjc_os_result read_path(gjc_os_handle thread, const char *link, char **path)
{
    char target[GJC_OS_PATH_MAX];
    const int length = gjc_os_read_link(thread, link, target);
    if (length < 0)
        return gjc_os_is_unlisted(length) || gjc_os_is(length, GJC_OS_NAME_TOO_LONG) ? 0 : length;
    /* The kernel marks a name that is gone with a suffix, which a real name may have too. */
    const size_t suffix = strlen(DELETED_SUFFIX);
    if ((size_t)length >= suffix && strcmp(target + (size_t)length - suffix, DELETED_SUFFIX) == 0) {
        gjc_os_stat used = {0};
        gjc_os_stat named = {0};
        gjc_os_result result = gjc_os_stat_path(thread, link, &used);
        if (result == 0)
            result = gjc_os_stat_path(GJC_OS_CWD, target, &named);
        if (result < 0 && !gjc_os_is_unlisted(result) && !gjc_os_is(result, GJC_OS_NAME_TOO_LONG))
            return result;
        if (result < 0 || !gjc_os_same_file(&used, &named))
            target[(size_t)length - suffix] = '\0';
    }
    *path = gjc_os_alloc((size_t)length + 1);
    if (!*path)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    memcpy(*path, target, (size_t)length + 1);
    return 0;
}

static gjc_os_result read_image(gjc_os_process_details *details, gjc_os_handle thread)
{
    const gjc_os_result result = gjc_os_stat_path(thread, "exe", &details->image);
    details->has_image = result == 0;
    return result < 0 && !gjc_os_is_unlisted(result) ? result
                                                     : read_path(thread, "exe", &details->executable);
}

static gjc_os_result read_user(gjc_os_process_details *details, gjc_os_handle thread)
{
    GJC_PROC_TEXT status = {0};
    const gjc_os_result result = gjc_proc_read(thread, "status", &status);
    if (result < 0)
        return gjc_proc_unless_unlisted(result);
    const char *numbers = gjc_proc_field(&status, "\nUid:");
    uint64_t real;
    uint64_t effective;
    if (gjc_proc_next_number(&numbers, &real) && gjc_proc_next_number(&numbers, &effective))
        details->user = (int64_t)effective;
    return 0;
}

gjc_os_result gjc_os_process_details_read(const gjc_os_pid_lookup *lookup, gjc_os_process_details *details)
{
    *details = (gjc_os_process_details){.user = -1};
    GJC_PROC_FD thread = open_live_thread(lookup);
    if (thread < 0)
        return gjc_proc_unless_unlisted(thread);
    gjc_os_result result = read_arguments(details, thread);
    if (result == 0)
        result = read_image(details, thread);
    if (result == 0)
        result = read_path(thread, "cwd", &details->directory);
    return result == 0 ? read_user(details, thread) : result;
}
