/* The seam: every system call and allocation announces itself here, so that a test can fail it or stop
 * before it. The hooks are hidden from the shared library's users and are NULL outside tests. */
#ifndef GJC_OS_COMMON_SEAM_H
#define GJC_OS_COMMON_SEAM_H

struct gjc_os_seam {
    /* Returns 0 to let the call run, or the system's code to fail it with. `path` is NULL where the call has
     * none. */
    int (*before)(const char *call, const char *path);
    /* Told +1 for each block allocated and -1 for each freed. */
    void (*count_blocks)(int change);
};

extern struct gjc_os_seam gjc_os_seam;

static inline int gjc_os_injected(const char *call, const char *path)
{
    return gjc_os_seam.before ? gjc_os_seam.before(call, path) : 0;
}

#endif
