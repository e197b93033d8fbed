/* Former names of os/pid_view.h. */
#ifndef GJC_PROCESS_VIEW_H
#define GJC_PROCESS_VIEW_H

#include "os/pid_view.h"

#define realm context
#define gjc_pid_view gjc_os_pid_view
#define gjc_pid_view_get gjc_os_pid_view_get
#define GJC_INITIAL_PID_NAMESPACE GJC_OS_INITIAL_PID_NAMESPACE

#endif
