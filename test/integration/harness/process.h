/* What the kernel says about this process, and what it lets it do. */
#ifndef TEST_HARNESS_PROCESS_H
#define TEST_HARNESS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __has_feature
#define HAS_FEATURE(feature) __has_feature(feature)
#else
#define HAS_FEATURE(feature) 0
#endif

#if defined(__SANITIZE_THREAD__) || HAS_FEATURE(thread_sanitizer)
#define THREAD_SANITIZED 1
#else
#define THREAD_SANITIZED 0
#endif

/* Sanitizers replace malloc() and hold on to freed memory. */
#if defined(__SANITIZE_ADDRESS__) || HAS_FEATURE(address_sanitizer) || THREAD_SANITIZED
#define SANITIZED 1
#else
#define SANITIZED 0
#endif

typedef struct usage {
    size_t heap;     /* Bytes that malloc() has handed out. */
    size_t resident; /* Bytes. */
    size_t mappings;
    size_t descriptors;
    size_t threads;
} usage_t;

/* Under a sanitizer the figures for memory would be its own, and are 0. */
usage_t process_usage(void);

/* How many of this process's mappings have `text` in their line of /proc/self/maps. */
size_t process_count_mappings(const char *text);

/* A load that is meant to race with whoever writes the word, so ThreadSanitizer is not told. */
int64_t process_snoop(const int64_t *word);

/* True if `text` is in some shared mapping of this process. */
bool process_shares_text(const char *text);

/* Makes process_vm_readv/writev fail for this thread and its later ones; false if it cannot. */
bool process_forbid_cross_memory(void);

/* Collective. True if the kernel lets each rank read its neighbour's memory. */
bool process_can_cross_memory(void);

#endif
