#include "unit/message.h"

#include "unit/unit.h"

void message_add(message_t *message, const void *bytes, size_t size)
{
    assert_true(message->size + oriel_wire_size(size) <= sizeof(message->bytes));
    memcpy(message->bytes + message->size, bytes, size);
    message->size += oriel_wire_size(size);
}

void message_add_word(message_t *message, uint64_t word)
{
    message_add(message, &word, sizeof(word));
}

void message_add_record(message_t *message, oriel_record_t record)
{
    message_add(message, &record, sizeof(record));
}

void message_attach(message_t *message, const void *bytes, size_t size)
{
    assert_true(size <= sizeof(message->attachment));
    memcpy(message->attachment, bytes, size);
    message->attachment_size = size;
}

oriel_reader_t message_reader(const message_t *message)
{
    return (oriel_reader_t){.next = message->bytes,
                            .left = message->size,
                            .attachment = message->attachment,
                            .attachment_size = message->attachment_size};
}

void message_deliver(const message_t *message, oriel_lane_t *lane, oriel_handler_t handler)
{
    size_t size = 1 + message->attachment_size + message->size;
    char *copy = malloc(size);
    if (copy == NULL) {
        abort();
    }
    oriel_reader_t reader = message_reader(message);
    reader.attachment = memcpy(copy + 1, message->attachment, message->attachment_size);
    reader.next = memcpy(copy + 1 + message->attachment_size, message->bytes, message->size);
    oriel_lane_enter(lane);
    handler(lane, &reader);
    oriel_lane_leave(lane);
    explicit_bzero(copy, size);
    free(copy);
}
