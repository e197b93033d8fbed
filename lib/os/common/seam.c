#include "os/common/seam.h"

struct gjc_os_seam gjc_os_seam;
