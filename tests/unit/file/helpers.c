#include "helpers.h"

#include "os/mount.h"

#include <ftw.h>

void use_system(int system)
{
    fault_clear();
    if (system >= NO_RENAME_FLAGS) {
        fault_deny("rename_no_replace", NULL, EINVAL);
        fault_deny("rename_exchange", NULL, EINVAL);
        fault_deny("create_unnamed", NULL, EOPNOTSUPP);
        fault_deny("open_beneath", NULL, ENOSYS);
    }
    if (system >= NO_LINKS) {
        fault_deny("link", NULL, EPERM);
        fault_deny("link_unnamed", NULL, EPERM);
    }
    if (system >= NO_ORIGIN) {
        fault_deny("stat_origin", NULL, ENOSYS);
        fault_deny("generation", NULL, ENOTTY);
    }
}

gjc_file_identity *identify(const char *path)
{
    gjc_file_identity *identity = NULL;
    OK(gjc_file_identify(path, GJC_FILE_ANY_TYPE, &identity, &err));
    return identity;
}

char *identity_json(const char *path)
{
    gjc_file_identity *identity = identify(path);
    char *json = NULL;
    OK(gjc_file_identity_to_json(identity, &json, &err));
    gjc_file_identity_free(identity);
    return taken(json);
}

gjc_file_identity *stored(const char *path)
{
    const char *json = identity_json(path);
    gjc_file_identity *identity = NULL;
    OK(gjc_file_identity_from_json(json, strlen(json), &identity, &err));
    return identity;
}

struct stat status_of(const char *path)
{
    struct stat status;
    CHECK_MSG(lstat(path, &status) == 0, "%s is missing", path);
    return status;
}

void set_mtime(const char *path, struct timespec time)
{
    CHECK(utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW) == 0);
}

void swap_in(const char *path, const char *content)
{
    struct stat old;
    write_file("swapped-in", content);
    if (lstat(path, &old) == 0)
        set_mtime("swapped-in", old.st_mtim);
    CHECK(rename("swapped-in", path) == 0);
}

void edit_in_secret(const char *path, const char *content)
{
    const struct stat old = status_of(path);
    write_file(path, content);
    set_mtime(path, old.st_mtim);
}

static void run_in_second_process(void *argument)
{
    void (*const *action)(void) = argument;
    pid_t other;
    IN_CHILD (other) {
        (*action)();
    }
    CHECK_INT(finish_child(other), 0);
}

void race_at(const char *call, long nth, void (*action)(void))
{
    void (**kept)(void) = keep(malloc(sizeof *kept));
    *kept = action;
    fault_run_at(call, nth, run_in_second_process, kept);
}

static bool is_hidden(const char *name)
{
    return strncmp(name, ".fuse_hidden", 12) == 0 || strncmp(name, ".nfs", 4) == 0;
}

char *visible_names(const char *path)
{
    char *visible = "";
    char *rest = NULL;
    for (const char *name = strtok_r(text("%s", list_directory(path)), " ", &rest); name;
         name = strtok_r(NULL, " ", &rest))
        if (!is_hidden(name))
            visible = text("%s%s%s", visible, *visible ? " " : "", name);
    return visible;
}

static const char *wanted_content;
static int copies;

static int count_copy(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)type;
    copies += S_ISREG(status->st_mode) && !is_hidden(path + position->base) &&
              strcmp(read_file(path), wanted_content) == 0;
    return 0;
}

int copies_of(const char *content)
{
    wanted_content = content;
    copies = 0;
    CHECK(nftw(".", count_copy, 16, FTW_PHYS) == 0);
    return copies;
}

static char trace[4096];

static int record_change(const char *call, const char *path)
{
    (void)path;
    if (strstr(" create write sync rename rename_no_replace link unlink remove_directory ",
               text(" %s ", call)))
        snprintf(trace + strlen(trace), sizeof trace - strlen(trace), "%s%s", *trace ? " " : "", call);
    return 0;
}

void trace_changes(void)
{
    trace[0] = '\0';
    fault_watch(record_change);
}

const char *changes(void)
{
    return trace;
}
