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
    ORIEL_DESCRIBES_DEVICE = 1 << 4
};

typedef struct oriel_descriptor {
    oriel_vote_t vote;
    uint8_t flavor;
    uint8_t flags;
    uint32_t key_size; /* 0 if there is no key */
    uint64_t port;
    uint64_t base;
    uint64_t size;
    uint64_t disp_unit;
    uint64_t alignment;
    oriel_share_t control;
    oriel_share_t memory;  /* of a dynamic window: the head of its table of regions */
    uint64_t shared_start; /* the part of the window that `memory` leads to */
    uint64_t shared_size;
    char key[]; /* if every rank's key fits */
} oriel_descriptor_t;

_Static_assert(sizeof(oriel_descriptor_t) <= ORIEL_RECORD_MAX, "it must fit in an exchange");

#endif
