/* Former names of process/recorded_pid.h. */
#ifndef GJC_SESSIONS_CENSUS_H
#define GJC_SESSIONS_CENSUS_H

#include "process/recorded_pid.h"

typedef gjc_pid_index gjc_census;
#define GJC_AUTO_CENSUS GJC_AUTO_PID_INDEX
gjc_status gjc_census_take(gjc_census *census, gjc_error **error);
gjc_status gjc_census_match(gjc_census *census, int64_t pid, const uint64_t *ticks, const char **doubt,
                            gjc_error **error);

#endif
