#include "mailbox/format.h"

#include "base/checksum.h"

#include <gjc/mailbox.h>

#include <string.h>

#define FIXED_WORDS 8
#define KIND_AT 32
#define POSITION_WORDS 4

uint64_t gjc_log_load(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

void gjc_log_store(char *bytes, uint64_t word)
{
    word = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
    memcpy(bytes, &word, sizeof word);
}

/* Stores the checksum of the words, and then the words. */
static void encode_words(uint64_t seed, const uint64_t *words, size_t count, char *bytes)
{
    for (size_t i = 0; i < count; i++)
        gjc_log_store(bytes + (i + 1) * GJC_LOG_WORD, words[i]);
    gjc_log_store(bytes, gjc_checksum(seed, bytes + GJC_LOG_WORD, count * GJC_LOG_WORD));
}

static bool decode_words(uint64_t seed, const char *bytes, size_t count, uint64_t *words)
{
    for (size_t i = 0; i < count; i++)
        words[i] = gjc_log_load(bytes + (i + 1) * GJC_LOG_WORD);
    return gjc_log_load(bytes) == gjc_checksum(seed, bytes + GJC_LOG_WORD, count * GJC_LOG_WORD);
}

static bool is_possible(gjc_log_position position)
{
    return position.segment > 0 && position.segment <= position.sequence &&
           position.sequence <= GJC_LOG_SEQUENCE_MAX && position.offset % GJC_LOG_ALIGNMENT == 0 &&
           position.offset <= GJC_MESSAGE_MAX + GJC_LOG_SEGMENT_SIZE &&
           (position.offset == 0) == (position.segment == position.sequence);
}

void gjc_log_encode_position(gjc_log_position position, char bytes[GJC_LOG_POSITION_SIZE])
{
    encode_words(0, (const uint64_t[]){position.segment, position.offset, position.sequence, position.bytes},
                 POSITION_WORDS, bytes);
}

gjc_log_position gjc_log_decode_position(const char bytes[GJC_LOG_POSITION_SIZE])
{
    uint64_t words[POSITION_WORDS];
    const bool is_sound = decode_words(0, bytes, POSITION_WORDS, words);
    const gjc_log_position position = {words[0], words[1], words[2], words[3]};
    return is_sound && is_possible(position) ? position : (gjc_log_position){0};
}

static uint64_t seed_of(uint64_t segment, uint64_t offset)
{
    return segment << 32 ^ offset;
}

void gjc_log_encode_header(const gjc_log_record *record, char bytes[GJC_LOG_HEADER_SIZE])
{
    const uint64_t words[FIXED_WORDS - 1] = {
        record->at.sequence,   record->at.bytes,
        record->synced,        (uint64_t)record->kind << 32 | record->size,
        record->body_checksum, record->key.words[0],
        record->key.words[1],
    };
    memset(bytes, 0, GJC_LOG_HEADER_SIZE);
    encode_words(seed_of(record->at.segment, record->at.offset), words, FIXED_WORDS - 1, bytes);
}

uint64_t gjc_log_deliveries_word(uint32_t deliveries)
{
    return (uint64_t)(0U - deliveries) << 32 | deliveries;
}

/* Damage here can cause another delivery, but never a loss. */
static void decode_changing_half(const char *bytes, gjc_log_record *record)
{
    record->acknowledgement = gjc_log_load(bytes) | UINT64_C(0x8000000000000001);
    record->is_acknowledged = gjc_log_load(bytes + GJC_LOG_ACKNOWLEDGED_AT) == record->acknowledgement;
    const uint64_t deliveries = gjc_log_load(bytes + GJC_LOG_DELIVERIES_AT);
    record->deliveries =
        deliveries == gjc_log_deliveries_word((uint32_t)deliveries) ? (uint32_t)deliveries : 1;
    record->was_passed = gjc_log_load(bytes + GJC_LOG_PASSED_AT) != 0;
    const gjc_log_position next = gjc_log_decode_position(bytes + GJC_LOG_NEXT_AT);
    if (gjc_log_is_before(record->at, next) && record->at.sequence < next.sequence)
        record->next = next;
}

gjc_log_record gjc_log_decode_header(const char bytes[GJC_LOG_HEADER_SIZE], uint64_t segment, uint64_t offset)
{
    uint64_t words[FIXED_WORDS - 1];
    const uint64_t kind = gjc_log_load(bytes + KIND_AT) >> 32;
    if (kind < GJC_LOG_MESSAGE || kind > GJC_LOG_SEAL ||
        !decode_words(seed_of(segment, offset), bytes, FIXED_WORDS - 1, words))
        return (gjc_log_record){.kind = GJC_LOG_BAD};
    gjc_log_record record = {
        .at = {.segment = segment, .offset = offset, .sequence = words[0], .bytes = words[1]},
        .synced = words[2],
        .size = (uint32_t)words[3],
        .body_checksum = words[4],
        .key = {{words[5], words[6]}},
    };
    /* A seal at the start of a segment would lead back to that segment. */
    if (!is_possible(record.at) || record.size > (kind == GJC_LOG_MESSAGE ? GJC_MESSAGE_MAX : 0) ||
        (kind == GJC_LOG_SEAL && offset == 0))
        return (gjc_log_record){.kind = GJC_LOG_BAD};
    record.kind = (enum gjc_log_kind)kind;
    if (kind == GJC_LOG_MESSAGE)
        decode_changing_half(bytes, &record);
    return record;
}

gjc_log_position gjc_log_after(const gjc_log_record *record)
{
    gjc_log_position after = record->at;
    if (record->kind == GJC_LOG_SEAL)
        return gjc_log_segment_start(after.sequence, after.bytes);
    after.offset += GJC_LOG_HEADER_SIZE +
                    ((uint64_t)record->size + GJC_LOG_ALIGNMENT - 1) / GJC_LOG_ALIGNMENT * GJC_LOG_ALIGNMENT;
    after.sequence++;
    after.bytes += record->size;
    return after;
}
