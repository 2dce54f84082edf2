# One program holds the suites of all layers but the datatypes; main.c lists them.
UNIT_TESTS += test/unit/layers
test_unit_layers_SOURCES = \
	test/support/random_type.c \
	test/support/random_type.h \
	test/unit/base/bytes.c \
	test/unit/base/error.c \
	test/unit/base/list.c \
	test/unit/base/ranges.c \
	test/unit/base/settings.c \
	test/unit/base/text.c \
	test/unit/base/value.c \
	test/unit/group/group.c \
	test/unit/loopback.c \
	test/unit/loopback.h \
	test/unit/main.c \
	test/unit/memory/arena.c \
	test/unit/memory/fd_server.c \
	test/unit/memory/heap.c \
	test/unit/memory/pool.c \
	test/unit/memory/registry.c \
	test/unit/message.c \
	test/unit/message.h \
	test/unit/notify/queue.c \
	test/unit/rma/serve.c \
	test/unit/rma/stripes.c \
	test/unit/rma/task.c \
	test/unit/runtime/location.c \
	test/unit/sync/epoch.c \
	test/unit/sync/lock_word.c \
	test/unit/transport/inbox.c \
	test/unit/transport/link.c \
	test/unit/transport/note.c \
	test/unit/transport/port.c \
	test/unit/transport/wire.c \
	test/unit/unit.h \
	test/unit/window/regions.c
test_unit_layers_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/test
