/* The running program's own file, and the context in which paths are resolved. */
#ifndef GJC_OS_IMAGE_H
#define GJC_OS_IMAGE_H

#include "os/fs.h"

/* Where the system tells the running program's file, for messages. */
extern const char gjc_os_own_image_source[];

/* Pins the file that this process runs, even if it has been deleted, and writes the path that it has or last
 * had. Gives GJC_OS_ABSENT if the system does not tell. */
gjc_os_result gjc_os_open_own_image(char path[GJC_OS_PATH_MAX]);

/* Writes a text that is equal for two threads of one boot if absolute paths mean the same to both. It is
 * empty if the system does not tell. */
#define GJC_OS_PATH_VIEW_SIZE 64
gjc_os_result gjc_os_path_view(char view[GJC_OS_PATH_VIEW_SIZE]);

#endif
