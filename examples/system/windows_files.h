/* What the Windows files of the programs share. */
#ifndef GJC_EXAMPLES_WINDOWS_FILES_H
#define GJC_EXAMPLES_WINDOWS_FILES_H

#include <stdio.h>

/* Free the results with free(). A lone surrogate is kept, in the three bytes that libgjc uses for it. */
wchar_t *windows_widen(const char *text);
char *windows_narrow(const wchar_t *text);

/* For writing and reading. It is deleted with its last handle. */
FILE *windows_open_temporary_file(void);

#endif
