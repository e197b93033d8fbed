#include "base/checksum.h"

#include <string.h>

/* Each step can be undone, so damage within one word always shows. */
static uint64_t mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return sum ^ sum >> 32;
}

static uint64_t little_endian(const char *data, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, data, size);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

uint64_t gjc_checksum(uint64_t sum, const char *data, size_t size)
{
    size_t at = 0;
    for (; size - at >= sizeof sum; at += sizeof sum)
        sum = mix(sum, little_endian(data + at, sizeof sum));
    if (at < size)
        sum = mix(sum, little_endian(data + at, size - at));
    return mix(sum, size);
}
