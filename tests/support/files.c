#include "support/test.h"

#include "os/mount.h"

#include <dirent.h>

void make_directories(const char *path)
{
    char *prefix = strdup(path);
    CHECK(prefix);
    for (char *slash = prefix; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        mkdir(prefix, 0777);
    }
    free(prefix);
    CHECK_MSG(mkdir(path, 0777) == 0 || errno == EEXIST, "mkdir %s: %s", path, strerror(errno));
}

void write_bytes(const char *path, const void *content, size_t size)
{
    const char *slash = strrchr(path, '/');
    if (slash && slash > path)
        make_directories(text("%.*s", (int)(slash - path), path));
    FILE *file = fopen(path, "we");
    CHECK_MSG(file, "cannot write %s: %s", path, strerror(errno));
    CHECK(fwrite(content, 1, size, file) == size);
    CHECK(fclose(file) == 0);
}

void write_file(const char *path, const char *content)
{
    write_bytes(path, content, strlen(content));
}

char *read_file(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    char *content = NULL;
    size_t size;
    FILE *copy = open_memstream(&content, &size);
    CHECK(copy);
    char block[4096];
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
        fwrite(block, 1, count, copy);
    fclose(file);
    fclose(copy);
    return keep(content);
}

bool exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

static int is_child(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

char *list_directory(const char *path)
{
    struct dirent **entries;
    const int count = scandir(path, &entries, is_child, alphasort);
    CHECK_MSG(count >= 0, "cannot list %s: %s", path, strerror(errno));
    char *names = NULL;
    size_t size;
    FILE *out = open_memstream(&names, &size);
    CHECK(out);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%s%s", i > 0 ? " " : "", entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    fclose(out);
    return keep(names);
}

char *absolute(const char *path)
{
    return text("%s/%s", (char *)keep(getcwd(NULL, 0)), path);
}

static void remove_at(int directory, const char *name)
{
    if (unlinkat(directory, name, 0) == 0 || errno == ENOENT)
        return;
    if (fchmodat(directory, name, 0700, 0) != 0 && errno == ENOENT)
        return;
    DIR *listing = fdopendir(openat(directory, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing)) != NULL;)
        if (is_child(entry))
            remove_at(dirfd(listing), entry->d_name);
    closedir(listing);
    unlinkat(directory, name, AT_REMOVEDIR);
}

void remove_tree(const char *path)
{
    remove_at(AT_FDCWD, path);
}

bool on_local_file_system(void)
{
    const int here = open(".", O_PATH | O_CLOEXEC);
    const int result = gjc_os_is_local(here);
    close(here);
    CHECK(result >= 0);
    return result;
}

void need_local_file_system(void)
{
    if (!on_local_file_system())
        SKIP("it needs a local file system");
}
