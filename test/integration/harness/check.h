/* Checks. One that fails prints the rank, the case, the place and the values, and ends the job. */
#ifndef TEST_HARNESS_CHECK_H
#define TEST_HARNESS_CHECK_H

#include <oriel/oriel.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

/* What memory holds until a test writes to it. */
enum { BLANK = 0xA5 };

typedef struct place {
    const char *file;
    int line;
    const char *text;
} place_t;

#define PLACE(text) ((place_t){__FILE__, __LINE__, (text)})

#define CHECK(condition) check_true(PLACE(#condition), (condition))
#define CHECK_EQ(actual, wanted)                                                                   \
    check_equal(PLACE(#actual " == " #wanted), (intmax_t)(actual), (intmax_t)(wanted))
#define CHECK_AT_MOST(actual, limit)                                                               \
    check_at_most(PLACE(#actual " <= " #limit), (intmax_t)(actual), (intmax_t)(limit))
#define CHECK_TEXT(actual, wanted) check_text(PLACE(#actual), (actual), (wanted))
#define CHECK_BYTES(actual, wanted, size) check_bytes(PLACE(#actual), (actual), (wanted), (size))
#define CHECK_BLANK(actual, size) check_blank(PLACE(#actual), (actual), (size))
#define CHECK_PATTERN(actual, size, seed) check_pattern(PLACE(#actual), (actual), (size), (seed))
#define CHECK_OK(call) check_status(PLACE(#call), (call), ORIEL_OK)

/* The call fails with `status`. If it is one of Oriel's, the sentence must name it. */
#define CHECK_REFUSED(call, status) check_refused(PLACE(#call), (call), (status))

/* The sentence of the latest failure has this text, number or address in it. */
#define CHECK_SAYS(text) check_says(PLACE(#text), (text))
#define CHECK_SAYS_NUMBER(number) check_says_number(PLACE(#number), (intmax_t)(number))
#define CHECK_SAYS_ADDRESS(address) check_says_address(PLACE(#address), (uintptr_t)(address))

__attribute__((format(printf, 2, 3))) _Noreturn void check_fail(place_t place, const char *format,
                                                                ...);

/* Says where in its loops this thread is, should a check fail. */
__attribute__((format(printf, 1, 2))) void check_note(const char *format, ...);

/* These two are inline so that analysers see that a failure does not return. */
static inline void check_true(place_t place, bool condition)
{
    if (!condition) {
        check_fail(place, "it is false");
    }
}

static inline void check_status(place_t place, oriel_status_t actual, oriel_status_t wanted)
{
    if (actual != wanted) {
        check_fail(place, "got %s, wanted %s", oriel_status_name(actual),
                   oriel_status_name(wanted));
    }
}

void check_equal(place_t place, intmax_t actual, intmax_t wanted);
void check_at_most(place_t place, intmax_t actual, intmax_t limit);
void check_text(place_t place, const char *actual, const char *wanted);
void check_bytes(place_t place, const void *actual, const void *wanted, size_t size);
void check_blank(place_t place, const void *actual, size_t size);
void check_pattern(place_t place, const void *actual, size_t size, int seed);
void check_refused(place_t place, oriel_status_t actual, oriel_status_t wanted);
void check_says(place_t place, const char *text);
void check_says_number(place_t place, intmax_t number);
void check_says_address(place_t place, uintptr_t address);

/* Bytes that depend on the seed and on their position, so that misplaced data shows. */
void pattern_fill(void *buffer, size_t size, int seed);

/* Heap memory for free(); never NULL. */
void *blank_buffer(size_t size);
void *pattern_buffer(size_t size, int seed);

#endif
