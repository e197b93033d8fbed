#include "process/info.h"

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "process/handle.h"

#include <inttypes.h>

#define DELETED_SUFFIX " (deleted)"

/* Once the first thread has left, only the others show a command line, an executable and a directory. */
static gjc_os_result open_live_thread(const gjc_sighting *sighting)
{
    char path[GJC_PROC_PATH_SIZE];
    const bool is_headless = sighting->stat.state == 'Z';
    gjc_proc_path(path, sighting->procfs_pid, is_headless ? "task" : ".");
    if (!is_headless)
        return gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_PIN, 0);

    GJC_AUTO(gjc_os_listing) threads = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, path, 0, &threads);
    gjc_os_entry entry;
    while (result >= 0 && (result = gjc_os_listing_next(threads, &entry)) > 0)
        if (gjc_proc_pid_of(entry.name) != sighting->procfs_pid)
            return gjc_os_open(gjc_os_listing_fd(threads), entry.name, GJC_OS_DIRECTORY | GJC_OS_PIN, 0);
    return result < 0 ? result : GJC_OS_FAILURE(GJC_OS_NO_PROCESS);
}

static gjc_os_result read_arguments(gjc_process_info *info, int thread)
{
    gjc_buffer *line = &info->command_line;
    const gjc_os_result result = gjc_proc_read(thread, "cmdline", line);
    if (result < 0)
        return gjc_proc_is_unseen(result) ? 0 : result;
    size_t capacity = 0;
    for (size_t at = 0; at < line->length; at += strlen(line->data + at) + 1) {
        if (!GJC_GROW(info->arguments, capacity, info->argument_count + 1))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        info->arguments[info->argument_count++] = line->data + at;
    }
    return 0;
}

static gjc_os_result read_path(int thread, const char *link, char **path)
{
    char target[GJC_OS_PATH_MAX];
    const int length = gjc_os_read_link(thread, link, target);
    if (length < 0)
        return gjc_proc_is_unseen(length) || gjc_os_is(length, GJC_OS_NAME_TOO_LONG) ? 0 : length;
    /* The kernel marks a name that is gone with a suffix, which a real name may have too. */
    if (gjc_text_ends_with(target, DELETED_SUFFIX)) {
        gjc_os_stat used = {0};
        gjc_os_stat named = {0};
        gjc_os_result result = gjc_os_stat_path(thread, link, &used);
        if (result == 0)
            result = gjc_os_stat_path(GJC_OS_CWD, target, &named);
        if (result < 0 && !gjc_proc_is_unseen(result) && !gjc_os_is(result, GJC_OS_NAME_TOO_LONG))
            return result;
        if (result < 0 || !gjc_os_same_file(&used, &named))
            target[(size_t)length - strlen(DELETED_SUFFIX)] = '\0';
    }
    *path = gjc_text_copy(target);
    return *path ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

static gjc_os_result read_image(gjc_process_info *info, int thread)
{
    const gjc_os_result result = gjc_os_stat_path(thread, "exe", &info->image);
    info->has_image = result == 0;
    return result < 0 && !gjc_proc_is_unseen(result) ? result : read_path(thread, "exe", &info->executable);
}

static gjc_os_result read_user(gjc_process_info *info, int thread)
{
    GJC_AUTO_BUFFER status = {0};
    const gjc_os_result result = gjc_proc_read(thread, "status", &status);
    if (result < 0)
        return gjc_proc_is_unseen(result) ? 0 : result;
    const char *numbers = gjc_proc_field(&status, "\nUid:");
    uint64_t real;
    uint64_t effective;
    if (gjc_proc_next_number(&numbers, &real) && gjc_proc_next_number(&numbers, &effective))
        info->user = (int64_t)effective;
    return 0;
}

static gjc_os_result read_facts(gjc_process_info *info, const gjc_sighting *sighting)
{
    GJC_AUTO_FD const int thread = open_live_thread(sighting);
    if (thread < 0)
        return gjc_proc_is_unseen(thread) ? 0 : thread;
    gjc_os_result result = read_arguments(info, thread);
    if (result == 0)
        result = read_image(info, thread);
    if (result == 0)
        result = read_path(thread, "cwd", &info->directory);
    return result == 0 ? read_user(info, thread) : result;
}

gjc_os_result gjc_process_info_read(const gjc_sighting *sighting, gjc_process_info **info)
{
    GJC_AUTO(gjc_process_info) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    *made = (gjc_process_info){.id = gjc_process_id_sighted(sighting),
                               .stat = sighting->stat,
                               .has_parent = sighting->view.procfs == GJC_PROCFS_OURS,
                               .user = -1};
    const gjc_os_result result = read_facts(made, sighting);
    if (result < 0)
        return result;
    /* What was read is its own only if it still has the pid. */
    GJC_AUTO_SIGHTING again = gjc_sight(sighting->pid);
    const int32_t verdict = gjc_process_id_match(&made->id, &again).verdict;
    if (verdict != GJC_PROCESS_ALIVE)
        return verdict == GJC_PROCESS_EXITED ? GJC_OS_FAILURE(GJC_OS_NO_PROCESS)
               : again.failure < 0           ? again.failure
                                             : GJC_OS_FAILURE(GJC_OS_DENIED);
    *info = GJC_TAKE(made);
    return 0;
}

gjc_status gjc_process_inspect(gjc_process *process, gjc_process_info **info, gjc_error **error)
{
    GJC_REQUIRE(process && info, error);
    const int64_t pid = gjc_process_pid(process);
    GJC_AUTO_SIGHTING sighting = gjc_sight(pid);
    /* Judged after the look, so that an alive one is the one that was seen. */
    const gjc_judgement judgement = gjc_target_judge_here(&process->target);
    gjc_os_result result =
        judgement.verdict == GJC_PROCESS_EXITED ? GJC_OS_FAILURE(GJC_OS_NO_PROCESS) : sighting.failure;
    if (result == 0 && judgement.verdict == GJC_PROCESS_UNCERTAIN)
        return gjc_fail_judged(error, "inspect", pid, judgement);
    if (result == 0 && !sighting.has_stat)
        return gjc_fail_uncertain(error, "inspect", pid, sighting.reason);
    if (result == 0)
        result = gjc_process_info_read(&sighting, info);
    if (gjc_os_is(result, GJC_OS_NO_PROCESS))
        return gjc_fail(error, GJC_ERR_NOT_FOUND, NULL, "process %" PRId64 " has exited", pid);
    return result < 0 ? gjc_fail_os(error, result, NULL, "cannot inspect process %" PRId64, pid) : GJC_OK;
}

size_t gjc_process_info_argument_count(const gjc_process_info *info)
{
    return info ? info->argument_count : 0;
}

const char *gjc_process_info_argument(const gjc_process_info *info, size_t index)
{
    return index < gjc_process_info_argument_count(info) ? info->arguments[index] : NULL;
}

const char *gjc_process_info_executable(const gjc_process_info *info)
{
    return info ? info->executable : NULL;
}

const char *gjc_process_info_directory(const gjc_process_info *info)
{
    return info ? info->directory : NULL;
}

int64_t gjc_process_info_user(const gjc_process_info *info)
{
    return info ? info->user : -1;
}

static void write_if_known(gjc_json_writer *writer, const char *key, int64_t number)
{
    if (number >= 0)
        gjc_json_integer(writer, key, number);
    else
        gjc_json_text(writer, key, NULL);
}

gjc_status gjc_process_info_to_json(const gjc_process_info *info, char **json, gjc_error **error)
{
    GJC_REQUIRE(info && json, error);
    char identity[GJC_PROCESS_ID_SIZE];
    gjc_process_id_format(&info->id, identity);
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_integer(&writer, "pid", info->id.pid);
    write_if_known(&writer, "parent", info->has_parent ? info->stat.parent : -1);
    gjc_json_path(&writer, "name", info->stat.name);
    gjc_json_text(&writer, "identity", identity[0] ? identity : NULL);
    gjc_json_begin_array(&writer, "arguments");
    for (size_t i = 0; i < info->argument_count; i++)
        gjc_json_path(&writer, NULL, info->arguments[i]);
    gjc_json_end_array(&writer);
    gjc_json_path(&writer, "executable", info->executable);
    gjc_json_path(&writer, "directory", info->directory);
    write_if_known(&writer, "user", info->user);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_process_info_free(gjc_process_info *info)
{
    if (!info)
        return;
    gjc_buffer_clear(&info->command_line);
    gjc_os_free(info->arguments);
    gjc_os_free(info->executable);
    gjc_os_free(info->directory);
    gjc_os_free(info);
}
