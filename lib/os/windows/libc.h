/* The few functions of POSIX that portable code uses and this C library lacks. The build includes this file
 * in every source. */
#ifndef GJC_OS_WINDOWS_LIBC_H
#define GJC_OS_WINDOWS_LIBC_H

#include <stddef.h>

#define memmem gjc_win_memmem
#define memrchr gjc_win_memrchr
#define stpcpy gjc_win_stpcpy

void *gjc_win_memmem(const void *text, size_t length, const void *part, size_t part_length);
void *gjc_win_memrchr(const void *text, int byte, size_t length);
char *gjc_win_stpcpy(char *to, const char *from);

#endif
