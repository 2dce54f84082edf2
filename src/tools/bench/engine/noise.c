#include "tools/bench/engine/noise.h"

#include <string.h>

enum { WORD = sizeof(uint64_t) };

/* SplitMix64, by Steele, Lea and Flood. */
uint64_t noise_word(uint64_t seed, uint64_t index)
{
    uint64_t word = seed + (index + 1) * UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ (word >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ (word >> 27)) * UINT64_C(0x94d049bb133111eb);
    return word ^ (word >> 31);
}

void noise_fill(void *buffer, size_t size, uint64_t seed, size_t offset)
{
    for (size_t done = 0; done < size;) {
        uint64_t word = noise_word(seed, (offset + done) / WORD);
        size_t skipped = (offset + done) % WORD;
        if (skipped == 0 && size - done >= WORD) {
            memcpy((char *)buffer + done, &word, WORD);
            done += WORD;
        } else {
            ((char *)buffer)[done++] = ((const char *)&word)[skipped];
        }
    }
}

uint64_t noise_digest(uint64_t digest, const void *buffer, size_t size)
{
    for (size_t done = 0; done < size; done += WORD) {
        uint64_t word = 0;
        memcpy(&word, (const char *)buffer + done, size - done < WORD ? size - done : WORD);
        digest = noise_word(digest, word);
    }
    return digest;
}

size_t first_difference(const void *found, const void *expected, size_t size)
{
    if (size == 0 || memcmp(found, expected, size) == 0) {
        return size;
    }
    size_t offset = 0;
    while (((const char *)found)[offset] == ((const char *)expected)[offset]) {
        offset++;
    }
    return offset;
}
