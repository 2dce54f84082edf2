/* Messages that a test writes itself, whether they make sense or not. */
#ifndef TEST_UNIT_MESSAGE_H
#define TEST_UNIT_MESSAGE_H

#include "link/wire.h"
#include "path/message/record.h"

typedef struct message {
    size_t size;
    size_t attachment_size;
    char bytes[4096];
    char attachment[1024];
} message_t;

/* Adds bytes, padded as on the wire. */
void message_add(message_t *message, const void *bytes, size_t size);
void message_add_word(message_t *message, uint64_t word);
void message_add_record(message_t *message, oriel_record_t record);
void message_attach(message_t *message, const void *bytes, size_t size);

oriel_reader_t message_reader(const message_t *message);

/* Hands over a misaligned copy with nothing after it, which is gone when the handler returns. */
void message_deliver(const message_t *message, oriel_lane_t *lane, oriel_handler_t handler);

#endif
