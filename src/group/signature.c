#include "group/signature.h"

#include "datatype/element.h"

#include <inttypes.h>

void oriel_text_add_signature(oriel_text_t *text, const oriel_signature_t *signature)
{
    uint64_t count = signature->count;
    const char *bytes = count == 1 ? "byte" : "bytes";
    if (signature->kind == ORIEL_ALLGATHER && count == 0) {
        oriel_text_add(text, "a barrier");
    } else if (signature->kind == ORIEL_ALLGATHER) {
        oriel_text_add(text, "an all-gather of %" PRIu64 " %s", count, bytes);
    } else if (signature->kind == ORIEL_BROADCAST) {
        oriel_text_add(text, "a broadcast of %" PRIu64 " %s from rank %d", count, bytes,
                       signature->root);
    } else if (signature->element < ORIEL_ELEMENT_COUNT && signature->op < ORIEL_OP_COUNT) {
        oriel_text_add(text, "an all-reduce of %" PRIu64 " %s with %s", count,
                       oriel_elements[signature->element].name, oriel_op_name(signature->op));
    } else {
        oriel_text_add(text, "an unknown call");
    }
}
