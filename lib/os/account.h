/* The account database. */
#ifndef GJC_OS_ACCOUNT_H
#define GJC_OS_ACCOUNT_H

#include "os/fs.h"

/* Writes the effective user's home directory. Gives GJC_OS_ABSENT if the database has no such user. */
gjc_os_result gjc_os_account_home(char home[GJC_OS_PATH_MAX]);

#endif
