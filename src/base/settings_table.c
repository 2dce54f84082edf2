/* Every setting and hint. To add one, add a row here and a field to oriel_settings_t. */
#include "base/bytes.h"
#include "base/settings.h"

#define FIELD(name) .offset = offsetof(oriel_settings_t, name)
#define WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})
#define YES_OR_NO "true or false"

static const oriel_setting_row_t rows[] = {
    {{"shared_memory", "ORIEL_SHARED_MEMORY", NULL, YES_OR_NO, "true",
      "Whether ranks on one node reach each other through memory. If false, every other rank "
      "counts as being on another node."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(shared_memory)},
    {{"path", "ORIEL_PATH", NULL, "auto, cross-memory, rdma or message", "auto",
      "Forces the path of contiguous data to other ranks. Where that path is not possible, data "
      "goes as messages."},
     {ORIEL_VALUE_CHOICE, WORDS("auto", "cross-memory", "rdma", "message")},
     FIELD(path)},
    {{"exchange", "ORIEL_EXCHANGE", NULL, "auto, pmix or ucx", "auto",
      "How the world group's windows publish their keys. PMIx never deletes a key, so auto moves "
      "to UCX after 256 exchanges, or sooner beyond 256 ranks. The same on all ranks."},
     {ORIEL_VALUE_CHOICE, WORDS("auto", "pmix", "ucx")},
     FIELD(exchange)},
    {{"progress", "ORIEL_PROGRESS", NULL, "thread or off", "thread",
      "Whether a thread serves other ranks while the application computes."},
     {ORIEL_VALUE_CHOICE, WORDS("thread", "off")},
     FIELD(progress)},
    {{"numa", "ORIEL_NUMA", "oriel_numa", "local, interleave or a node's number", "local",
      "Where the memory that Oriel allocates is placed."},
     {.kind = ORIEL_VALUE_NUMA},
     FIELD(numa)},
    {{"share_pages", "ORIEL_SHARE_PAGES", "oriel_share_pages", YES_OR_NO, "false",
      "Whether the whole private pages in a create window become shared memory while it lives, "
      "which gives them the direct path."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(share_pages)},
    {{"slots", "ORIEL_SLOTS", NULL, "1 to 1M", "4096",
      "How many operations may wait for a reply or for the network at once."},
     {ORIEL_VALUE_SIZE, .least = 1, .most = ORIEL_MIB},
     FIELD(slots)},
    {{"staging", "ORIEL_STAGING", NULL, "shared or endpoint", "shared",
      "Whether all peers share one pool of staging memory, or each endpoint has its own."},
     {ORIEL_VALUE_CHOICE, WORDS("shared", "endpoint")},
     FIELD(staging)},
    {{"staging_size", "ORIEL_STAGING_SIZE", NULL, "0 to 64GiB", "8MiB",
      "The shared pool of staging memory: half for operations and half for replies, each at least "
      "one fragment."},
     {ORIEL_VALUE_SIZE, .most = 64 * ORIEL_GIB},
     FIELD(staging_size)},
    {{"staging_peer_size", "ORIEL_STAGING_PEER_SIZE", NULL, "0 to 64GiB", "1MiB",
      "How much staging memory one peer may occupy, which is also the size of an endpoint's own "
      "pool. It is divided in the same way."},
     {ORIEL_VALUE_SIZE, .most = 64 * ORIEL_GIB},
     FIELD(staging_peer_size)},
    {{"fragment_size", "ORIEL_FRAGMENT_SIZE", NULL, "256 to 1MiB", "64KiB",
      "The most data in one staged message. The same on all ranks."},
     {ORIEL_VALUE_SIZE, .least = 256, .most = ORIEL_MIB},
     FIELD(fragment_size)},
    {{"stall_seconds", "ORIEL_STALL_SECONDS", NULL, "a number of seconds, or 0 for never", "60",
      "After how long a wait says, once, what it waits for and from whom. It then goes on "
      "waiting."},
     {.kind = ORIEL_VALUE_SECONDS},
     FIELD(stall_time)},
    {{"peer_timeout", "ORIEL_PEER_TIMEOUT", NULL, "a number of seconds, or 0 for never", "0",
      "After how long a rank that a call waits for, and that answers nothing, counts as failed. "
      "A rank that computes answers only if it has a progress thread."},
     {.kind = ORIEL_VALUE_SECONDS},
     FIELD(peer_timeout)},
    {{"profile", "ORIEL_PROFILE", NULL, "true, false or a file name that ends in .json", "false",
      "Counts operations, bytes and waiting for each window, and prints a table or writes the file "
      "when the context closes."},
     {.kind = ORIEL_VALUE_OUTPUT},
     FIELD(profile)},

    {{NULL, NULL, "no_locks", YES_OR_NO, "false",
      "Promises that this rank takes no lock on the window; one is then refused."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(no_locks),
     .changeable = true},
    {{NULL, NULL, "accumulate_ordering", "none, or a list from rar, raw, war and waw",
      "rar,raw,war,waw",
      "The orderings that accumulates need. Only NIC atomics gain from none: they then overlap."},
     {ORIEL_VALUE_SET, WORDS("rar", "raw", "war", "waw")},
     FIELD(accumulate_ordering),
     .changeable = true},
    {{NULL, NULL, "accumulate_ops", "same_op_no_op or same_op", "same_op_no_op",
      "Which operations may meet on one element. Any mix is atomic whatever it says."},
     {ORIEL_VALUE_CHOICE, WORDS("same_op_no_op", "same_op")},
     FIELD(accumulate_ops),
     .changeable = true},
    {{NULL, NULL, "same_size", YES_OR_NO, "false",
      "Promises that all ranks give one size. Creation fails if they do not."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(same_size)},
    {{NULL, NULL, "same_disp_unit", YES_OR_NO, "false",
      "Promises that all ranks give one displacement unit. Creation fails if they do not."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(same_disp_unit)},
    {{NULL, NULL, "alloc_shared_noncontig", YES_OR_NO, "false",
      "Lets each rank place its own part of a shared window. In effect if all ranks give it."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(alloc_shared_noncontig)},
    {{NULL, NULL, "mpi_minimum_memory_alignment", "a power of two up to 1GiB", "64",
      "The least alignment of the memory that the window allocates."},
     {ORIEL_VALUE_ALIGNMENT, .least = 1, .most = ORIEL_GIB},
     FIELD(alignment)},
    {{NULL, NULL, "oriel_nic_atomics", YES_OR_NO, "false",
      "Promises that every accumulate is a sum, and, or, xor, replace, read or compare-and-swap of "
      "one aligned 32- or 64-bit integer, so that the NIC may apply it. In effect if all ranks "
      "give it and the window is not dynamic."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(nic_atomics)},
    {{NULL, NULL, "oriel_notices", "1 to 1M", "64",
      "How many notices this rank's queue holds; rounded up to a power of two."},
     {ORIEL_VALUE_SIZE, .least = 1, .most = ORIEL_MIB},
     FIELD(notices)},
    {{NULL, NULL, "oriel_memory_kind",
      "auto, host, cuda, cuda-managed, rocm or another of UCX's memory types", "auto",
      "The kind of this rank's memory. With auto, the kind of the caller's memory is detected, and "
      "host memory is allocated unless mpi_memory_alloc_kinds leaves it out."},
     {.kind = ORIEL_VALUE_TEXT},
     FIELD(memory_kind)},
    {{NULL, NULL, "mpi_memory_alloc_kinds",
      "a list from mpi, system, cuda, cuda:device, cuda:managed, rocm and so on",
      ORIEL_HOST_ALLOC_KINDS,
      "The kinds that an allocate window may choose from, host memory first. Those that this UCX "
      "lacks are dropped, but one must be left."},
     {.kind = ORIEL_VALUE_TEXT},
     FIELD(alloc_kinds)},
    {{NULL, NULL, "oriel_map_nonblocking", YES_OR_NO, "false",
      "Leaves pages and their registration to first use, where UCX can. A lack of memory then "
      "shows only at that time."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(map_nonblocking)},
    {{NULL, NULL, "mpi_assert_memory_alloc_kinds", "any, or a list as for mpi_memory_alloc_kinds",
      ORIEL_ANY_ALLOC_KIND,
      "Promises that this rank's buffers and attached regions are of these kinds. If all are host "
      "memory, no buffer's kind is detected. A list with a kind that this UCX lacks counts as "
      "any."},
     {.kind = ORIEL_VALUE_TEXT},
     FIELD(asserted_kinds),
     .changeable = true},
};

const oriel_setting_row_t *oriel_setting_row(size_t index)
{
    return index < ORIEL_COUNT_OF(rows) ? &rows[index] : NULL;
}

const oriel_setting_info_t *oriel_setting_info(size_t index)
{
    return index < ORIEL_COUNT_OF(rows) ? &rows[index].info : NULL;
}
