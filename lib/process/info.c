#include "process/info.h"

#include "base/error.h"
#include "base/json_writer.h"
#include "process/handle.h"

#include <inttypes.h>

static gjc_os_result split_arguments(gjc_process_info *info)
{
    const char *line = info->details.command_line;
    size_t capacity = 0;
    for (size_t at = 0; at < info->details.command_line_length; at += strlen(line + at) + 1) {
        if (!GJC_GROW(info->arguments, capacity, info->argument_count + 1))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        info->arguments[info->argument_count++] = line + at;
    }
    return 0;
}

gjc_os_result gjc_process_info_read(const gjc_os_pid_lookup *lookup, gjc_process_info **info)
{
    GJC_AUTO(gjc_process_info) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    *made = (gjc_process_info){.id = gjc_process_id_from_lookup(lookup),
                               .facts = lookup->facts,
                               .has_parent = lookup->view.list == GJC_OS_LIST_OURS};
    gjc_os_result result = gjc_os_process_details_read(lookup, &made->details);
    if (result == 0)
        result = split_arguments(made);
    if (result < 0)
        return result;
    /* Look the pid up again: if it was reused, the details may be another process's. */
    GJC_AUTO_LOOKUP again = gjc_os_pid_look_up(lookup->pid);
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
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(pid);
    /* Judge after the lookup: if the process is still alive, the lookup found that same process. */
    const gjc_judgement judgement = gjc_target_judge_here(&process->target);
    gjc_os_result result =
        judgement.verdict == GJC_PROCESS_EXITED ? GJC_OS_FAILURE(GJC_OS_NO_PROCESS) : lookup.failure;
    if (result == 0 && judgement.verdict == GJC_PROCESS_UNCERTAIN)
        return gjc_fail_judged(error, "inspect", pid, judgement);
    if (result == 0 && !lookup.has_facts)
        return gjc_fail_uncertain(error, "inspect", pid, lookup.reason);
    if (result == 0)
        result = gjc_process_info_read(&lookup, info);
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
    return info ? info->details.executable : NULL;
}

const char *gjc_process_info_directory(const gjc_process_info *info)
{
    return info ? info->details.directory : NULL;
}

int64_t gjc_process_info_user(const gjc_process_info *info)
{
    return info ? info->details.user : -1;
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
    write_if_known(&writer, "parent", info->has_parent ? info->facts.parent : -1);
    gjc_json_path(&writer, "name", info->facts.name);
    gjc_json_text(&writer, "identity", identity[0] ? identity : NULL);
    gjc_json_begin_array(&writer, "arguments");
    for (size_t i = 0; i < info->argument_count; i++)
        gjc_json_path(&writer, NULL, info->arguments[i]);
    gjc_json_end_array(&writer);
    gjc_json_path(&writer, "executable", info->details.executable);
    gjc_json_path(&writer, "directory", info->details.directory);
    write_if_known(&writer, "user", info->details.user);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_process_info_free(gjc_process_info *info)
{
    if (!info)
        return;
    gjc_os_process_details_clear(&info->details);
    gjc_os_free(info->arguments);
    gjc_os_free(info);
}
