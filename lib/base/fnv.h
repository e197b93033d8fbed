/* 64-bit FNV-1a, for finding accidental damage without the cost of starting libcrypto. */
#ifndef GJC_BASE_FNV_H
#define GJC_BASE_FNV_H

#include <stddef.h>
#include <stdint.h>

#define GJC_FNV_START UINT64_C(0xCBF29CE484222325)

static inline uint64_t gjc_fnv_add(uint64_t hash, const char *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)data[i]) * UINT64_C(0x100000001B3);
    return hash;
}

#endif
