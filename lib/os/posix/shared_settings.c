#include "os/shared_settings.h"

const char gjc_os_shared_settings[] = "/etc";
