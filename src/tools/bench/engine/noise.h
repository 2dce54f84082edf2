/* Seeded random bytes. Any rank can compute any part of another's, so none need be sent. */
#ifndef BENCH_NOISE_H
#define BENCH_NOISE_H

#include <stddef.h>
#include <stdint.h>

/* Word number index of the sequence that seed names. It also serves to derive seeds. */
uint64_t noise_word(uint64_t seed, uint64_t index);

/* Write the size bytes that begin offset bytes into that sequence. */
void noise_fill(void *buffer, size_t size, uint64_t seed, size_t offset);

/* A hash that goes on from an earlier one. */
uint64_t noise_digest(uint64_t digest, const void *buffer, size_t size);

/* The first offset at which two buffers differ, or size. */
size_t first_difference(const void *found, const void *expected, size_t size);

#endif
