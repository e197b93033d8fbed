#include "os/holders.h"
#include "os/mount.h"
