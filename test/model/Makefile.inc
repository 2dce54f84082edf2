# Random programs against a sequential model. The lines model-* of test/integration/configurations
# run a few; contrib/checks/model runs many, and contrib/checks/model-faults shows what they catch.

check_PROGRAMS += test/model/programs
test_model_programs_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_model_programs_LDADD = test/integration/libharness.la liboriel.la
test_model_programs_LDFLAGS = -no-install
test_model_programs_SOURCES = \
	$(RACE_FINDINGS) \
	test/integration/reference.c \
	test/model/issue.c \
	test/model/main.c \
	test/model/operation.c \
	test/model/plant.c \
	test/model/program.c \
	test/model/program.h \
	test/model/run.c \
	test/model/sides.c \
	test/model/sides.h \
	test/support/random_type.c
