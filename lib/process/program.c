/* Does a process run a given program? */
#include "base/path.h"
#include "base/text.h"
#include "process/info.h"
#include "process/names.h"

static bool is_named(const char *path, const char *name)
{
    const size_t length = strlen(name);
    if (!path || gjc_compare_system_names(gjc_path_name(path), name, length) != 0)
        return false;
    const char *rest = gjc_path_name(path) + length;
    return !*rest || gjc_compare_system_names(rest, GJC_OS_PROGRAM_SUFFIX, sizeof GJC_OS_PROGRAM_SUFFIX) == 0;
}

/* An interpreter's first argument that is no option. */
static const char *script_of(const gjc_process_info *info)
{
    for (size_t i = 1; i < info->argument_count; i++)
        if (info->arguments[i][0] != '-')
            return info->arguments[i];
    return NULL;
}

static bool runs_javascript(const gjc_process_info *info, const char *name)
{
    static const char *const runtimes[] = {"node", "nodejs", "bun"};
    static const char *const endings[] = {"", ".js", ".mjs", ".cjs"};
    const char *script = script_of(info);
    if (!script || !gjc_text_starts_with(gjc_path_name(script), name))
        return false;
    for (size_t i = 0; i < GJC_COUNT(runtimes); i++)
        for (size_t j = 0; is_named(info->arguments[0], runtimes[i]) && j < GJC_COUNT(endings); j++)
            if (strcmp(gjc_path_name(script) + strlen(name), endings[j]) == 0)
                return true;
    return false;
}

static gjc_os_result has_name(const gjc_process_info *info, const char *name)
{
    const char *own = info->facts.name;
    if (is_named(gjc_process_info_argument(info, 0), name) || is_named(info->details.executable, name) ||
        runs_javascript(info, name))
        return GJC_PROGRAM_MATCHES;
    if (strlen(own) != gjc_os_process_terms.name_limit)
        return strcmp(own, name) == 0;
    if (!gjc_text_starts_with(name, own))
        return GJC_PROGRAM_DIFFERS;

    /* The name may have been cut. The full name is the program's or, after "#!", the script's. */
    const char *const full_names[] = {gjc_process_info_argument(info, 0), info->details.executable,
                                      script_of(info)};
    for (size_t i = 0; i < GJC_COUNT(full_names); i++)
        if (full_names[i] && gjc_text_starts_with(gjc_path_name(full_names[i]), own))
            return is_named(full_names[i], name);
    return strcmp(own, name) == 0 ? GJC_PROGRAM_MATCHES : GJC_PROGRAM_UNREADABLE;
}

/* Matches the same file or the same path, since an upgrade replaces the file. */
static gjc_os_result has_executable(const gjc_process_info *info, const char *path)
{
    if (!info->details.has_image)
        return GJC_PROGRAM_UNREADABLE;
    gjc_os_stat wanted;
    char resolved[GJC_OS_PATH_MAX];
    gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &wanted);
    if (result == 0 && gjc_os_same_file(&wanted, &info->details.image))
        return GJC_PROGRAM_MATCHES;
    if (result == 0)
        result = gjc_os_real_path(path, resolved);
    if (result < 0 && !gjc_os_is_missing(result))
        return result;
    return info->details.executable && strcmp(info->details.executable, result < 0 ? path : resolved) == 0;
}

gjc_os_result gjc_process_runs(const gjc_os_pid_lookup *lookup, const char *program)
{
    GJC_AUTO(gjc_process_info) info = NULL;
    const gjc_os_result result = gjc_process_info_read(lookup, &info);
    if (result < 0)
        return result;
    return gjc_path_has_separator(program) ? has_executable(info, program) : has_name(info, program);
}
