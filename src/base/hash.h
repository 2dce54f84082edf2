/* FNV-1a, for names that every rank must derive alike. */
#ifndef ORIEL_BASE_HASH_H
#define ORIEL_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#define ORIEL_HASH_SEED UINT64_C(0xcbf29ce484222325)

static inline uint64_t oriel_hash(uint64_t hash, const void *data, size_t size)
{
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
    }
    return hash;
}

static inline uint64_t oriel_hash_number(uint64_t hash, uint64_t number)
{
    for (int shift = 0; shift < 64; shift += 8) {
        const unsigned char byte = (unsigned char)(number >> shift);
        hash = oriel_hash(hash, &byte, 1);
    }
    return hash;
}

#endif
