# One program holds the suites of all layers but the datatypes; main.c lists them.
UNIT_TESTS += test/unit/layers
test_unit_layers_SOURCES = \
	test/support/random_type.c \
	test/support/random_type.h \
	test/unit/api/sync.c \
	test/unit/base/bytes.c \
	test/unit/base/error.c \
	test/unit/base/list.c \
	test/unit/base/ranges.c \
	test/unit/base/settings.c \
	test/unit/base/table.c \
	test/unit/base/text.c \
	test/unit/base/value.c \
	test/unit/check/history.c \
	test/unit/check/rows.c \
	test/unit/epoch/epoch.c \
	test/unit/group/agreement.c \
	test/unit/group/group.c \
	test/unit/group/schedule.c \
	test/unit/link/inbox.c \
	test/unit/link/link.c \
	test/unit/loopback.c \
	test/unit/loopback.h \
	test/unit/main.c \
	test/unit/memory/allocator.c \
	test/unit/memory/arena.c \
	test/unit/memory/capacity.c \
	test/unit/memory/fd_server.c \
	test/unit/memory/heap.c \
	test/unit/memory/huge_pages.c \
	test/unit/memory/maps.c \
	test/unit/memory/pool.c \
	test/unit/memory/range_tree.c \
	test/unit/memory/registry.c \
	test/unit/memory/roster.c \
	test/unit/memory/snapshot.c \
	test/unit/message.c \
	test/unit/message.h \
	test/unit/net/control_message.c \
	test/unit/net/endpoint.c \
	test/unit/net/lane.c \
	test/unit/net/mailbox.c \
	test/unit/net/reader.c \
	test/unit/net/staging.c \
	test/unit/net/standby.c \
	test/unit/path/lock_word.c \
	test/unit/path/message/record.c \
	test/unit/path/message/serve.c \
	test/unit/path/rdma/lock_steps.c \
	test/unit/path/regions.c \
	test/unit/path/signal.c \
	test/unit/path/stripes.c \
	test/unit/profile/digest.c \
	test/unit/runtime/location.c \
	test/unit/unit.h
test_unit_layers_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/test
