/* What the POSIX code needs each system to do with descriptors. None of it but the pipe uses the seam. */
#ifndef GJC_OS_POSIX_DESCRIPTORS_H
#define GJC_OS_POSIX_DESCRIPTORS_H

#include <stdbool.h>
#include <stdint.h>

/* Closes a descriptor, with whatever the system keeps beside it. Safe in a signal handler and after fork. */
void gjc_posix_close(int fd);

/* Makes a new duplicate stand for the same as its original. Gives it, or closes it and gives a failure. */
int gjc_posix_finish_copy(int original, int copy);

/* Makes a pipe whose ends are closed on exec. Gives 0 or a failure. */
int gjc_posix_pipe(int ends[2]);

/* Tags an open file in a way that no other program would. Gives false if that cannot be done. */
bool gjc_posix_tag(int fd);
bool gjc_posix_is_tagged(int fd);

/* Gives a word that the kernel clears for every child, or NULL. */
_Atomic uint32_t *gjc_posix_new_uninherited_word(void);

#endif
