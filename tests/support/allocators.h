/* Brings the allocations of jansson and libyaml to the seam, as "json_alloc" and "yaml_alloc". */
#ifndef GJC_TESTS_ALLOCATORS_H
#define GJC_TESTS_ALLOCATORS_H

void allocators_install(void);

#endif
