# Tests of memory kinds: on a mock of a GPU everywhere, and on a real one where there is one.

DEVICE_TESTS = \
	test/device/host.sh \
	test/device/node.sh \
	test/device/network.sh \
	test/device/ipc.sh \
	test/device/nic.sh \
	test/device/transports.sh \
	test/device/mpi.sh \
	test/device/cuda.sh
TESTS += $(DEVICE_TESTS)
dist_check_SCRIPTS += $(DEVICE_TESTS) test/device/common.sh

# -rpath makes libtool build a shared object, although it is never installed.
check_LTLIBRARIES += test/device/mock.la
test_device_mock_la_CPPFLAGS = -D_GNU_SOURCE $(UCX_CFLAGS)
test_device_mock_la_LDFLAGS = -module -avoid-version -rpath /nowhere
test_device_mock_la_LIBADD = -ldl
test_device_mock_la_SOURCES = \
	test/device/mock/controls.c \
	test/device/mock/copies.c \
	test/device/mock/driver.c \
	test/device/mock/ipc.c \
	test/device/mock/mapping.c \
	test/device/mock/mock.h \
	test/device/mock/nic.c \
	test/device/mock/pages.c \
	test/device/mock/release.c \
	test/device/mock/transport.c

check_PROGRAMS += test/device/suite
test_device_suite_CPPFLAGS = $(PUBLIC_CPPFLAGS)
test_device_suite_LDADD = test/integration/libharness.la liboriel.la -ldl
test_device_suite_LDFLAGS = -no-install
test_device_suite_SOURCES = \
	test/device/accumulates.c \
	test/device/controls.h \
	test/device/detection.c \
	test/device/driver.h \
	test/device/faults.c \
	test/device/fixture.c \
	test/device/fixture.h \
	test/device/gpu.c \
	test/device/gpu.h \
	test/device/host.c \
	test/device/ipc.c \
	test/device/kinds.c \
	test/device/offload.c \
	test/device/staging.c \
	test/device/strides.c \
	test/device/suite.c \
	test/device/transfers.c

if HAVE_OMPI
check_PROGRAMS += test/device/mpi-window
endif
test_device_mpi_window_SOURCES = test/device/gpu.c test/device/mpi.c
test_device_mpi_window_CPPFLAGS = -D_GNU_SOURCE $(OMPI_CFLAGS)
test_device_mpi_window_LDADD = $(OMPI_LIBS) -ldl
