/*
 * Reading a message that has arrived. Its parts are padded to 8 bytes and may be misaligned. The
 * last part may be an attachment, which the sender did not have to copy into the message.
 */
#ifndef ORIEL_NET_READER_H
#define ORIEL_NET_READER_H

#include "base/bytes.h"

/* The part of a message that has not been read yet. */
typedef struct oriel_reader {
    const char *next;
    size_t left;
    const char *attachment;
    size_t attachment_size;
} oriel_reader_t;

static inline size_t oriel_wire_size(size_t size)
{
    return oriel_align_up(size, sizeof(uint64_t));
}

/* Steps over `size` bytes and returns them, or NULL if the message is too short. */
static inline const char *oriel_reader_take(oriel_reader_t *reader, size_t size)
{
    if (oriel_wire_size(size) > reader->left) {
        return NULL;
    }
    const char *bytes = reader->next;
    reader->next += oriel_wire_size(size);
    reader->left -= oriel_wire_size(size);
    return bytes;
}

static inline bool oriel_reader_copy(oriel_reader_t *reader, void *to, size_t size)
{
    const char *bytes = oriel_reader_take(reader, size);
    if (bytes != NULL) {
        memcpy(to, bytes, size);
    }
    return bytes != NULL;
}

/* Like oriel_reader_take(), but data that would start at the message's end is the attachment. */
static inline const char *oriel_reader_take_data(oriel_reader_t *reader, size_t size)
{
    if (reader->left == 0 && reader->attachment_size == size) {
        return reader->attachment;
    }
    return oriel_reader_take(reader, size);
}

#endif
