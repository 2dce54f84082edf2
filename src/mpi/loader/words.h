/* Arguments as machine words, which fit every MPI's ABI. */
#ifndef ORIEL_MPI_LOADER_WORDS_H
#define ORIEL_MPI_LOADER_WORDS_H

/* WORDS_N(intptr_t) is a list of N parameters, and WORDS_N() passes them on. */
#define NO_WORDS_intptr_t void
#define NO_WORDS_
#define WORDS_0(TYPE) NO_WORDS_##TYPE
#define WORDS_1(TYPE) TYPE a
#define WORDS_2(TYPE) WORDS_1(TYPE), TYPE b
#define WORDS_3(TYPE) WORDS_2(TYPE), TYPE c
#define WORDS_4(TYPE) WORDS_3(TYPE), TYPE d
#define WORDS_5(TYPE) WORDS_4(TYPE), TYPE e
#define WORDS_6(TYPE) WORDS_5(TYPE), TYPE f
#define WORDS_7(TYPE) WORDS_6(TYPE), TYPE g
#define WORDS_8(TYPE) WORDS_7(TYPE), TYPE h
#define WORDS_9(TYPE) WORDS_8(TYPE), TYPE i
#define WORDS_10(TYPE) WORDS_9(TYPE), TYPE j
#define WORDS_11(TYPE) WORDS_10(TYPE), TYPE k
#define WORDS_12(TYPE) WORDS_11(TYPE), TYPE l
#define WORDS_13(TYPE) WORDS_12(TYPE), TYPE m

#endif
