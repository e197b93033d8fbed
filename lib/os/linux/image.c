#include "os/image.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* An emulator answers only the first with its guest's path. Only the second works after the main thread has
 * exited. */
const char gjc_os_own_image_source[] = "/proc/self/exe";
#define THREADS_IMAGE "/proc/thread-self/exe"
#define DELETED " (deleted)"

/* The kernel appends a suffix to a deleted image's path, but a real name may also end like that. */
static int drop_deleted_suffix(char *path, int image)
{
    const size_t length = strlen(path);
    char *suffix = path + (length > strlen(DELETED) ? length - strlen(DELETED) : 0);
    if (strcmp(suffix, DELETED) != 0)
        return 0;
    gjc_os_stat running;
    gjc_os_stat named;
    int result = gjc_os_stat_origin(image, &running, &(gjc_os_origin){0});
    if (result < 0)
        return result;
    result = running.links == 0 ? -ENOENT : gjc_os_stat_link(GJC_OS_CWD, path, &named);
    if (result < 0 && result != -ENOENT && result != -ENOTDIR && result != -ENAMETOOLONG)
        return result;
    if (result < 0 || !gjc_os_same_file(&named, &running))
        *suffix = '\0';
    return 0;
}

gjc_os_result gjc_os_open_own_image(char path[GJC_OS_PATH_MAX])
{
    const char *link = gjc_os_own_image_source;
    int result = gjc_os_read_link(GJC_OS_CWD, link, path);
    if (result == -ENOENT)
        result = gjc_os_read_link(GJC_OS_CWD, link = THREADS_IMAGE, path);
    const int image = result < 0 ? result : gjc_os_open(GJC_OS_CWD, link, GJC_OS_PIN, 0);
    if (image < 0 || (result = drop_deleted_suffix(path, image)) == 0)
        return image;
    gjc_os_close(image);
    return result;
}

gjc_os_result gjc_os_path_view(char view[GJC_OS_PATH_VIEW_SIZE])
{
    gjc_os_stat mounts;
    gjc_os_stat root;
    view[0] = '\0';
    int result = gjc_os_stat_path(GJC_OS_CWD, "/proc/thread-self/ns/mnt", &mounts);
    if (result < 0)
        return result == -ENOENT || result == -EACCES ? 0 : result;
    result = gjc_os_stat_path(GJC_OS_CWD, "/", &root);
    if (result == 0)
        snprintf(view, GJC_OS_PATH_VIEW_SIZE, "%" PRIu64 ":%" PRIu64 ":%" PRIu64, mounts.inode, root.device,
                 root.inode);
    return result;
}
