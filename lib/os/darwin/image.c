#include "os/image.h"

#include "os/darwin/notes.h"
#include "os/darwin/processes.h"
#include "os/darwin/vnode.h"
#include "os/system.h"

#include <crt_externs.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

const char gjc_os_own_image_source[] = "proc_pidinfo()";

/* The file is the one that is mapped where the program's header lies. Its path may lead to another by now. */
gjc_os_result gjc_os_open_own_image(char path[GJC_OS_PATH_MAX])
{
    struct proc_regionwithpathinfo region;
    const int result = gjc_darwin_ask(gjc_os_pid(), PROC_PIDREGIONPATHINFO,
                                      (uintptr_t)_NSGetMachExecuteHeader(), &region, sizeof region);
    if (result < 0 || region.prp_vip.vip_path[0] != '/')
        return result < 0 && result != -EPERM ? result : -ENOENT;
    snprintf(path, GJC_OS_PATH_MAX, "%s", region.prp_vip.vip_path);
    const struct vinfo_stat *mapped = &region.prp_vip.vip_vi.vi_stat;
    const int64_t born_ns = gjc_posix_nanoseconds(mapped->vst_birthtime, mapped->vst_birthtimensec);
    const gjc_note note = {.kind = GJC_NOTE_STAND_IN,
                           .file = {gjc_vnode_stat(mapped), {.has_birth = born_ns > 0, .born_ns = born_ns}}};
    return gjc_note_attach(gjc_os_open(GJC_OS_CWD, "/", GJC_OS_PIN | GJC_OS_DIRECTORY, 0), note);
}

/* There are no mount namespaces, so only a chroot makes a difference. */
gjc_os_result gjc_os_path_view(char view[GJC_OS_PATH_VIEW_SIZE])
{
    gjc_os_stat root;
    view[0] = '\0';
    const int result = gjc_os_stat_path(GJC_OS_CWD, "/", &root);
    if (result == 0)
        snprintf(view, GJC_OS_PATH_VIEW_SIZE, "%" PRIu64 ":%" PRIu64, root.device, root.inode);
    return result;
}
