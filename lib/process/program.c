/* Does a process run a given program? */
#include "base/path.h"
#include "base/text.h"
#include "process/info.h"

#define KERNEL_NAME_MAX 15

static bool is_named(const char *path, const char *name)
{
    return path && strcmp(gjc_path_name(path), name) == 0;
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
    const char *own = info->stat.name;
    if (is_named(gjc_process_info_argument(info, 0), name) || is_named(info->executable, name) ||
        runs_javascript(info, name))
        return 1;
    if (strlen(own) != KERNEL_NAME_MAX)
        return strcmp(own, name) == 0;
    if (!gjc_text_starts_with(name, own))
        return 0;

    /* The kernel may have cut the name. The whole is that of the program or, after "#!", of the script. */
    const char *const wholes[] = {gjc_process_info_argument(info, 0), info->executable, script_of(info)};
    for (size_t i = 0; i < GJC_COUNT(wholes); i++)
        if (wholes[i] && gjc_text_starts_with(gjc_path_name(wholes[i]), own))
            return is_named(wholes[i], name);
    return strcmp(own, name) == 0 ? 1 : GJC_OS_FAILURE(GJC_OS_DENIED);
}

/* The very file or, since an upgrade replaces that, one that was started from its path. */
static gjc_os_result has_executable(const gjc_process_info *info, const char *path)
{
    if (!info->has_image)
        return GJC_OS_FAILURE(GJC_OS_DENIED);
    gjc_os_stat wanted;
    char resolved[GJC_OS_PATH_MAX];
    gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &wanted);
    if (result == 0 && gjc_os_same_file(&wanted, &info->image))
        return 1;
    if (result == 0)
        result = gjc_os_real_path(path, resolved);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT) && !gjc_os_is(result, GJC_OS_NOT_DIRECTORY))
        return result;
    return info->executable && strcmp(info->executable, result < 0 ? path : resolved) == 0;
}

gjc_os_result gjc_process_runs(const gjc_sighting *sighting, const char *program)
{
    GJC_AUTO(gjc_process_info) info = NULL;
    const gjc_os_result result = gjc_process_info_read(sighting, &info);
    if (result < 0)
        return result;
    return strchr(program, '/') ? has_executable(info, program) : has_name(info, program);
}
