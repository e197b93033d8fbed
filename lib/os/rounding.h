/* A host may have changed its thread's floating-point rounding, and with it how digits and doubles convert.
 */
#ifndef GJC_OS_ROUNDING_H
#define GJC_OS_ROUNDING_H

/* Rounds to nearest until the end of the scope. */
#define GJC_OS_ROUND_TO_NEAREST()                                                       \
    __attribute__((cleanup(gjc_os_rounding_restore), unused)) const int host_rounding = \
        gjc_os_rounding_reset()

int gjc_os_rounding_reset(void);
void gjc_os_rounding_restore(const int *mode);

#endif
