/* The bytes of a mailbox's log and of its state file. docs/internals/mailboxes.md describes them. */
#ifndef GJC_MAILBOX_FORMAT_H
#define GJC_MAILBOX_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A record starts at a multiple of this, so neither half of its header lies across two disk sectors. */
#define GJC_LOG_ALIGNMENT 64
#define GJC_LOG_HEADER_SIZE 128
#define GJC_LOG_SEGMENT_SIZE 262144
#define GJC_LOG_SEQUENCE_MAX (UINT64_C(1) << 61)

/* The second half of a header is changed in place, one field at a time. */
#define GJC_LOG_ACKNOWLEDGED_AT 64
#define GJC_LOG_DELIVERIES_AT 72
#define GJC_LOG_PASSED_AT 80
#define GJC_LOG_NEXT_AT 88

#define GJC_LOG_WORD 8
#define GJC_LOG_POSITION_SIZE 40

/* The fields of the state file. */
#define GJC_STATE_HEAD_AT 0
#define GJC_STATE_SYNCED_AT 64
#define GJC_STATE_WANTED_AT 128
#define GJC_STATE_RETURNED_AT 136
#define GJC_STATE_REMOVING_AT 144
#define GJC_STATE_SIZE 152

/* A place in the log. All zeros is "unknown", and comes before every other. */
typedef struct gjc_log_position {
    uint64_t segment; /* the sequence number that the segment starts with */
    uint64_t offset;
    uint64_t sequence; /* of the message that is here, or will be */
    uint64_t bytes;    /* of all messages before it */
} gjc_log_position;

enum gjc_log_kind {
    GJC_LOG_BAD,     /* no sound record: it is damaged, or was not written completely */
    GJC_LOG_MESSAGE, /* these three are stored */
    GJC_LOG_END,     /* the next record will overwrite this one */
    GJC_LOG_SEAL,    /* the log goes on in the next segment */
    GJC_LOG_MISSING, /* the segment does not exist */
};

typedef struct gjc_log_key {
    uint64_t words[2]; /* of the key's hash; zeros for no key */
} gjc_log_key;

typedef struct gjc_log_record {
    enum gjc_log_kind kind;
    gjc_log_position at;
    uint64_t synced; /* the messages before this one were on disk when the record was written */
    uint32_t size;
    uint64_t body_checksum;
    gjc_log_key key;

    uint64_t acknowledgement; /* the word that acknowledges this record and no other */
    bool is_acknowledged;
    uint32_t deliveries;
    bool was_passed;       /* a receiver went on to later messages before this one's first delivery */
    gjc_log_position next; /* unless unknown, all the messages between this one and there are acknowledged */
} gjc_log_record;

uint64_t gjc_log_load(const char *bytes);
void gjc_log_store(char *bytes, uint64_t word);

void gjc_log_encode_position(gjc_log_position position, char bytes[GJC_LOG_POSITION_SIZE]);
gjc_log_position gjc_log_decode_position(const char bytes[GJC_LOG_POSITION_SIZE]);

/* Encodes the fields up to `key`, as for a record that has not been delivered. */
void gjc_log_encode_header(const gjc_log_record *record, char bytes[GJC_LOG_HEADER_SIZE]);

/* A header is sound only at the place for which it was written, so a copy inside a message is never one. */
gjc_log_record gjc_log_decode_header(const char bytes[GJC_LOG_HEADER_SIZE], uint64_t segment,
                                     uint64_t offset);

uint64_t gjc_log_deliveries_word(uint32_t deliveries);

/* The place after a message, or the start of the segment after a seal. */
gjc_log_position gjc_log_after(const gjc_log_record *record);

static inline gjc_log_position gjc_log_segment_start(uint64_t sequence, uint64_t bytes)
{
    return (gjc_log_position){.segment = sequence, .sequence = sequence, .bytes = bytes};
}

/* A segment is made at this size. Only a first message that does not fit makes it larger. Most mailboxes see
 * few messages, so the first segment is small. */
static inline uint64_t gjc_log_capacity(uint64_t segment)
{
    return segment == 1 ? GJC_LOG_SEGMENT_SIZE / 8 : GJC_LOG_SEGMENT_SIZE;
}

static inline bool gjc_log_is_before(gjc_log_position a, gjc_log_position b)
{
    return a.segment != b.segment ? a.segment < b.segment : a.offset < b.offset;
}

static inline bool gjc_log_has_key(gjc_log_key key)
{
    return (key.words[0] | key.words[1]) != 0;
}

/* Messages are delivered in order, so none after an untouched one has been delivered. */
static inline bool gjc_log_is_untouched(const gjc_log_record *record)
{
    return record->deliveries == 0 && !record->was_passed;
}

#endif
