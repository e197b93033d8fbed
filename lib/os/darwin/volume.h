/* What kind of volume a file is on. */
#ifndef GJC_OS_DARWIN_VOLUME_H
#define GJC_OS_DARWIN_VOLUME_H

#include "os/result.h"

/* Gives 1 for a local volume of APFS or HFS+, else 0 or a failure. */
gjc_os_result gjc_volume_is_native(gjc_os_handle fd);

/* Gives 1 if the volume says that it has this VOL_CAP_INT_ capability, else 0 or a failure. */
gjc_os_result gjc_volume_can(gjc_os_handle fd, uint32_t capability);

#endif
