#include <gjc/base.h>

const char *gjc_version(void)
{
    return GJC_VERSION;
}
