#include "os/linux/mount.h"
#include "os/posix/seam.h"
