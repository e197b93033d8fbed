/* Keeps the addon loaded. The linker of macOS has no option for that. */
#include <dlfcn.h>

__attribute__((constructor)) static void pin(void)
{
    static const char inside = 0;
    Dl_info addon;
    if (dladdr(&inside, &addon))
        (void)dlopen(addon.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
