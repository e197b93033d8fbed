/* Walking from a directory up through its ancestors. */
#ifndef GJC_PATHS_ANCESTORS_H
#define GJC_PATHS_ANCESTORS_H

#include "base/path.h"

#define gjc_paths_ascend gjc_path_ascend

#endif
