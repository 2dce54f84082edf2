DATATYPE_TEST_LDADD = test/unit/datatype/libcommon.la $(LDADD)

if HAVE_CMOCKA
check_LTLIBRARIES += test/unit/datatype/libcommon.la
endif
test_unit_datatype_libcommon_la_SOURCES = \
	test/support/random_type.c \
	test/support/random_type.h \
	test/support/reals.h \
	test/unit/datatype/common.c \
	test/unit/datatype/common.h
# Flags of its own keep its objects apart from those of other users of test/support.
test_unit_datatype_libcommon_la_CPPFLAGS = $(AM_CPPFLAGS)

UNIT_TESTS += test/unit/datatype/bounds
test_unit_datatype_bounds_LDADD = $(DATATYPE_TEST_LDADD)
UNIT_TESTS += test/unit/datatype/errors
test_unit_datatype_errors_LDADD = $(DATATYPE_TEST_LDADD)
UNIT_TESTS += test/unit/datatype/kernels
test_unit_datatype_kernels_LDADD = $(DATATYPE_TEST_LDADD)
UNIT_TESTS += test/unit/datatype/layout
test_unit_datatype_layout_LDADD = $(DATATYPE_TEST_LDADD)
UNIT_TESTS += test/unit/datatype/memory
test_unit_datatype_memory_LDADD = $(DATATYPE_TEST_LDADD)
test_unit_datatype_memory_LDFLAGS = -Wl,--wrap=malloc,--wrap=reallocarray,--wrap=free
UNIT_TESTS += test/unit/datatype/property
test_unit_datatype_property_LDADD = $(DATATYPE_TEST_LDADD)
UNIT_TESTS += test/unit/datatype/runs
test_unit_datatype_runs_LDADD = $(DATATYPE_TEST_LDADD)
