#include "os/rounding.h"

#include <fenv.h>

int gjc_os_rounding_reset(void)
{
    const int mode = fegetround();
    if (mode != FE_TONEAREST)
        fesetround(FE_TONEAREST);
    return mode;
}

void gjc_os_rounding_restore(const int *mode)
{
    if (*mode != FE_TONEAREST)
        fesetround(*mode);
}
