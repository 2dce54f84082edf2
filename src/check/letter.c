#include "check/letter.h"

#include "net/reader.h"

#include <stdlib.h>

void oriel_draft_add(oriel_draft_t *draft, const void *bytes, size_t size)
{
    size_t end = draft->size + oriel_wire_size(size);
    if (end > draft->capacity && !draft->is_cut) {
        size_t capacity = oriel_max(2 * end, ORIEL_KIB);
        char *larger = realloc(draft->bytes, capacity);
        draft->is_cut = larger == NULL;
        draft->bytes = larger != NULL ? larger : draft->bytes;
        draft->capacity = larger != NULL ? capacity : draft->capacity;
    }
    if (!draft->is_cut && size > 0) {
        memset(draft->bytes + end - sizeof(uint64_t), 0, sizeof(uint64_t));
        memcpy(draft->bytes + draft->size, bytes, size);
        draft->size = end;
    }
}

void oriel_draft_clear(oriel_draft_t *draft)
{
    free(draft->bytes);
    *draft = (oriel_draft_t){0};
}
