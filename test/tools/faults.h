/* Faults between oriel-bench and the real library, which its checks have to find. */
#ifndef TEST_TOOLS_FAULTS_H
#define TEST_TOOLS_FAULTS_H

#include <stdbool.h>

/*
 * none    Nothing is wrong.
 * lose    Every operation does nothing.
 * once    The third operation does nothing.
 * short   A put, get or accumulate leaves out its last byte or element.
 * astray  Puts and gets land 8 bytes further on.
 * spill   A strided put also writes the byte at offset 8.
 * silent  A notified put moves its data and tells nothing.
 * stall   Rank 1 stops for a while, as stall.h describes.
 * nap     The third operation takes a second.
 * drag    Each operation of rank 2 takes a millisecond.
 * hang    The third operation never ends.
 * mute    A put with a datatype and a counter moves its data and counts nothing.
 *
 * Returns false for any other name.
 */
bool fault_select(const char *name);

#endif
