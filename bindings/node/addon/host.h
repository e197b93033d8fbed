/* What depends on the system and on the program that has loaded the addon. */
#ifndef GJC_NODE_HOST_H
#define GJC_NODE_HOST_H

#include <stdint.h>

/* What the library takes for one of JavaScript's descriptors above 2. It refuses the result for a bad one. */
int32_t host_descriptor(int32_t fd);

#endif
