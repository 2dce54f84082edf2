FUZZ_TARGETS = \
	test/fuzz/fuzz.c \
	test/fuzz/fuzz.h \
	test/fuzz/layout.c \
	test/fuzz/letter.c \
	test/fuzz/message.c \
	test/fuzz/message_seeds.c \
	test/fuzz/rig.c \
	test/fuzz/rig.h \
	test/fuzz/script.h \
	test/fuzz/settings.c

UNIT_TESTS += test/fuzz/replay
test_fuzz_replay_SOURCES = $(FUZZ_TARGETS) test/fuzz/replay.c

# Only contrib/fuzz builds this, with clang.
EXTRA_PROGRAMS = test/fuzz/fuzzer
test_fuzz_fuzzer_SOURCES = $(FUZZ_TARGETS) test/fuzz/libfuzzer.c
test_fuzz_fuzzer_LDFLAGS = -fsanitize=fuzzer

EXTRA_DIST += contrib/fuzz
