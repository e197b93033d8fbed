/* A full bucket forgets its oldest key. Among 10,000 keys a bucket gets 20 on average, and the chance that it
 * gets 64 is below 1e-14. */
#include "mailbox/keys.h"

#include "base/checksum.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"

#define KEYS "keys"
#define BUCKETS 512
#define BUCKET_ENTRIES 64
#define ENTRY_SIZE 32
#define BUCKET_SIZE ((size_t)BUCKET_ENTRIES * ENTRY_SIZE)
#define SEQUENCE_AT 16
#define CHECKSUM_AT 24

struct bucket {
    uint64_t sequence; /* of the key that was looked for, or 0 */
    bool is_damaged;
    uint64_t oldest_offset; /* of a free entry, or else the oldest */
    uint64_t oldest_sequence;
};

gjc_log_key gjc_mail_key_of(const char *text)
{
    char hex[GJC_SHA256_HEX_SIZE];
    uint8_t hash[sizeof(gjc_log_key)];
    gjc_sha256_hex(text, strlen(text), hex);
    gjc_hex_decode(hex, sizeof hash, hash);
    return (gjc_log_key){
        {gjc_log_load((const char *)hash), gjc_log_load((const char *)hash + GJC_LOG_WORD) | 1}};
}

static gjc_status search(const gjc_mail_file *file, gjc_log_key key, struct bucket *bucket, gjc_error **error)
{
    const uint64_t offset = key.words[0] % BUCKETS * BUCKET_SIZE;
    char bytes[BUCKET_SIZE];
    GJC_TRY(gjc_mail_file_read(file, offset, bytes, sizeof bytes, error));
    *bucket = (struct bucket){.oldest_offset = offset, .oldest_sequence = UINT64_MAX};
    for (size_t at = 0; at < sizeof bytes; at += ENTRY_SIZE) {
        const char *entry = bytes + at;
        const uint64_t sequence = gjc_log_load(entry + SEQUENCE_AT);
        if (memcmp(entry, (const char[ENTRY_SIZE]){0}, ENTRY_SIZE) != 0 &&
            gjc_log_load(entry + CHECKSUM_AT) != gjc_checksum(0, entry, CHECKSUM_AT)) {
            bucket->is_damaged = true;
            continue;
        }
        if (gjc_log_load(entry) == key.words[0] && gjc_log_load(entry + GJC_LOG_WORD) == key.words[1])
            bucket->sequence = sequence;
        if (sequence < bucket->oldest_sequence) {
            bucket->oldest_sequence = sequence;
            bucket->oldest_offset = offset + at;
        }
    }
    return GJC_OK;
}

/* A shared mount can hide a new name from a lookup, but not from a creation. */
static gjc_status open_keys(const gjc_mailbox *mailbox, gjc_mail_file **file, gjc_error **error)
{
    return gjc_mail_file_provide(mailbox->path, KEYS, 0, mailbox->settings.is_local, file, error);
}

gjc_status gjc_mail_keys_find(const gjc_mailbox *mailbox, gjc_log_key key, uint64_t *sequence,
                              gjc_error **error)
{
    GJC_AUTO(gjc_mail_file) file = NULL;
    struct bucket bucket;
    GJC_TRY(open_keys(mailbox, &file, error));
    GJC_TRY(search(file, key, &bucket, error));
    if (bucket.sequence == 0 && bucket.is_damaged)
        return gjc_fail(error, GJC_ERR_CORRUPT, file->path,
                        "%s is damaged, so the key may have been used; remove that file to forget all keys",
                        file->path);
    *sequence = bucket.sequence;
    return GJC_OK;
}

gjc_status gjc_mail_keys_add(const gjc_mailbox *mailbox, gjc_log_key key, uint64_t sequence,
                             gjc_error **error)
{
    GJC_AUTO(gjc_mail_file) file = NULL;
    GJC_TRY(open_keys(mailbox, &file, error));
    struct bucket bucket;
    GJC_TRY(search(file, key, &bucket, error));
    if (bucket.sequence == 0 && (bucket.oldest_sequence < sequence || bucket.oldest_sequence == UINT64_MAX)) {
        /* Whoever writes the first entry makes the file's name durable, since its creator may have died. */
        gjc_os_stat status;
        if (gjc_os_stat_fd(file->handle.fd, &status) < 0 || status.size == 0)
            GJC_TRY(gjc_path_sync_or_fail(mailbox->path, error));
        char entry[ENTRY_SIZE];
        gjc_log_store(entry, key.words[0]);
        gjc_log_store(entry + GJC_LOG_WORD, key.words[1]);
        gjc_log_store(entry + SEQUENCE_AT, sequence);
        gjc_log_store(entry + CHECKSUM_AT, gjc_checksum(0, entry, CHECKSUM_AT));
        GJC_TRY(gjc_mail_file_write(file, bucket.oldest_offset, entry, sizeof entry, error));
    }
    return gjc_mail_file_sync(file, error);
}
