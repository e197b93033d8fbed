#ifndef GJC_OS_SHARED_SETTINGS_H
#define GJC_OS_SHARED_SETTINGS_H

/* The directory in which an administrator keeps programs' settings for all users. */
extern const char gjc_os_shared_settings[];

#endif
