/* 64-bit FNV-1a, for names that processes must agree on. It does not withstand an adversary. */
#ifndef GJC_OS_FNV_H
#define GJC_OS_FNV_H

#include <stddef.h>
#include <stdint.h>

#define GJC_FNV_START UINT64_C(0xCBF29CE484222325)

/* Continues `hash`, which is GJC_FNV_START at first. */
static inline uint64_t gjc_fnv(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001B3);
    return hash;
}

#endif
