/* A window descriptor is what each rank publishes about its part of a window. */
#ifndef ORIEL_PATH_DESCRIPTOR_H
#define ORIEL_PATH_DESCRIPTOR_H

#include "group/group.h"
#include "memory/view.h"

typedef enum oriel_flavor {
    ORIEL_FLAVOR_ALLOCATE,
    ORIEL_FLAVOR_SHARED,
    ORIEL_FLAVOR_CREATE,
    ORIEL_FLAVOR_DYNAMIC
} oriel_flavor_t;

/* The hints and facts that concern other ranks. */
enum {
    ORIEL_DESCRIBES_SAME_SIZE = 1 << 0,
    ORIEL_DESCRIBES_SAME_DISP_UNIT = 1 << 1,
    ORIEL_DESCRIBES_NONCONTIGUOUS = 1 << 2,
    ORIEL_DESCRIBES_NIC_ATOMICS = 1 << 3,
    ORIEL_DESCRIBES_DEVICE = 1 << 4,
    ORIEL_DESCRIBES_NIC_CONTROL = 1 << 5, /* it would have the NIC take the locks */
    ORIEL_DESCRIBES_NIC_WORDS = 1 << 6    /* and accumulate integers */
};

/* What a descriptor has keys to. */
typedef enum oriel_part { ORIEL_PART_MEMORY, ORIEL_PART_CONTROL, ORIEL_PART_COUNT } oriel_part_t;

/* Whether the key to memory on a GPU is for cuda_ipc, and then whether it is for no NIC. */
typedef enum oriel_ipc_use { ORIEL_IPC_NEVER, ORIEL_IPC_TOO, ORIEL_IPC_ONLY } oriel_ipc_use_t;

typedef struct oriel_descriptor {
    uint8_t flavor;
    uint8_t flags;
    uint8_t ipc;
    uint32_t key_sizes[ORIEL_PART_COUNT]; /* 0 if there is no such key */
    uint64_t port;
    uint64_t base;
    uint64_t size;
    uint64_t disp_unit;
    uint64_t alignment;
    uint64_t control_base;
    oriel_share_t control;
    oriel_share_t memory;  /* of a dynamic window: the head of its table of regions */
    uint64_t shared_start; /* the part of the window that `memory` leads to */
    uint64_t shared_size;  /* if dynamic, these are its root's address and its entries' key size */
    char keys[];           /* one after the other, each on a word's boundary */
} oriel_descriptor_t;

_Static_assert(sizeof(oriel_vote_t) + sizeof(oriel_descriptor_t) <= ORIEL_RECORD_MAX &&
                   (int)ORIEL_PART_COUNT <= (int)ORIEL_RECORD_KEYS,
               "it must fit in one exchange");

/* Where a key starts in `keys`, or for ORIEL_PART_COUNT where they end. */
static inline size_t oriel_descriptor_key_offset(const oriel_descriptor_t *descriptor, int part)
{
    size_t offset = 0;
    for (int before = 0; before < part; before++) {
        offset += oriel_align_up(descriptor->key_sizes[before], sizeof(uint64_t));
    }
    return offset;
}

static inline oriel_key_t oriel_descriptor_key(const oriel_descriptor_t *descriptor,
                                               oriel_part_t part)
{
    return (oriel_key_t){descriptor->keys + oriel_descriptor_key_offset(descriptor, (int)part),
                         descriptor->key_sizes[part]};
}

#endif
