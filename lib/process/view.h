/* Former names of os/pid_view.h and os/linux/procfs.h. */
#ifndef GJC_PROCESS_VIEW_H
#define GJC_PROCESS_VIEW_H

#include "os/linux/procfs.h"

#define realm context
#define procfs list
#define gjc_pid_realm gjc_os_pid_context
#define gjc_pid_view gjc_os_pid_view
#define gjc_pid_view_get gjc_os_pid_view_get
#define GJC_INITIAL_PID_NAMESPACE GJC_OS_INITIAL_PID_NAMESPACE
#define GJC_PROCFS_OURS GJC_OS_LIST_OURS
#define gjc_proc_stat gjc_os_process_facts
#define gjc_proc_is_zombie(facts) ((facts)->is_zombie)

#endif
