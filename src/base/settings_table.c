/* Every setting and hint. To add one, add a row here and a field to oriel_settings_t. */
#include "base/bytes.h"
#include "base/settings.h"

#define FIELD(name) .offset = offsetof(oriel_settings_t, name)
#define WORDS(...) .words = ((const char *const[]){__VA_ARGS__, NULL})
#define YES_OR_NO "true or false"

const oriel_setting_row_t oriel_setting_rows[] = {
    {{"shared_memory", "ORIEL_SHARED_MEMORY", NULL, YES_OR_NO, "true",
      "Whether ranks on one node communicate through shared memory. If false, every other rank is "
      "treated as being on another node."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(shared_memory)},
    {{"path", "ORIEL_PATH", NULL, "auto, cross-memory, rdma or message", "auto",
      "Forces the path of contiguous data to other ranks. Where that path is not possible, data "
      "goes as messages."},
     {ORIEL_VALUE_CHOICE, WORDS("auto", "cross-memory", "rdma", "message")},
     FIELD(path)},
    {{"exchange", "ORIEL_EXCHANGE", NULL, "auto, pmix or ucx", "auto",
      "How the ranks exchange window descriptors when they create a window on the world group. "
      "PMIx never frees published data, so auto switches to UCX after 256 exchanges, and uses only "
      "UCX in a job of more than small_group ranks. The same on all ranks."},
     {ORIEL_VALUE_CHOICE, WORDS("auto", "pmix", "ucx")},
     FIELD(exchange)},
    {{"small_group", "ORIEL_SMALL_GROUP", NULL, "1 to 128", "128",
      "The most ranks that a small group has. In it, each rank keeps its own copy of all addresses "
      "and window descriptors. A larger group keeps one copy on each node, which takes two more "
      "exchanges. The same on all ranks."},
     {ORIEL_VALUE_SIZE, .least = 1, .most = ORIEL_SMALL_GROUP_MAX},
     FIELD(small_group)},
    {{"progress", "ORIEL_PROGRESS", NULL, "thread or off", "thread",
      "Whether a progress thread serves other ranks' operations while the application computes."},
     {ORIEL_VALUE_CHOICE, WORDS("thread", "off")},
     FIELD(progress)},
    {{"numa", "ORIEL_NUMA", "oriel_numa", "local, interleave or a node's number", "local",
      "The NUMA placement of the memory that Oriel allocates."},
     {.kind = ORIEL_VALUE_NUMA},
     FIELD(numa)},
    {{"share_pages", "ORIEL_SHARE_PAGES", "oriel_share_pages", YES_OR_NO, "false",
      "Whether Oriel remaps the whole private pages of a create window as shared memory until the "
      "window is freed, so that ranks on the node reach them by loads and stores."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(share_pages)},
    {{"lanes", "ORIEL_LANES", NULL, "1 to 32", "8",
      "The most lanes that a context opens. Each is a UCX worker with its own lock, slots, "
      "staging memory and progress thread. A context starts with one, and adds more only when its "
      "threads contend."},
     {ORIEL_VALUE_SIZE, .least = 1, .most = ORIEL_LANES_MAX},
     FIELD(lanes)},
    {{"slots", "ORIEL_SLOTS", NULL, "1 to 1M", "4096",
      "How many operations may wait for a reply or for the network at once. Further operations "
      "block until one of them finishes."},
     {ORIEL_VALUE_SIZE, .least = 1, .most = ORIEL_MIB},
     FIELD(slots)},
    {{"staging", "ORIEL_STAGING", NULL, "shared or endpoint", "shared",
      "Whether all peers share one pool of staging memory, or each peer's endpoint has its own "
      "pool."},
     {ORIEL_VALUE_CHOICE, WORDS("shared", "endpoint")},
     FIELD(staging)},
    {{"staging_size", "ORIEL_STAGING_SIZE", NULL, "0 to 64GiB", "8MiB",
      "The size of the shared pool of staging memory. Half is for operations and half for "
      "replies, and each half holds at least one fragment."},
     {ORIEL_VALUE_SIZE, .most = 64 * ORIEL_GIB},
     FIELD(staging_size)},
    {{"staging_peer_size", "ORIEL_STAGING_PEER_SIZE", NULL, "0 to 64GiB", "1MiB",
      "How much staging memory one peer may occupy, which is also the size of an endpoint's own "
      "pool. Half is for operations and half for replies, as in the shared pool."},
     {ORIEL_VALUE_SIZE, .most = 64 * ORIEL_GIB},
     FIELD(staging_peer_size)},
    {{"fragment_size", "ORIEL_FRAGMENT_SIZE", NULL, "256 to 1MiB", "64KiB",
      "The size of a fragment: the most data in one staged message. The same on all ranks."},
     {ORIEL_VALUE_SIZE, .least = 256, .most = ORIEL_MIB},
     FIELD(fragment_size)},
    {{"stall_seconds", "ORIEL_STALL_SECONDS", NULL, "a number of seconds, or 0 for never", "60",
      "How long a call waits before it prints a stall report, which says what it waits for and "
      "from which ranks. The call reports once and goes on waiting."},
     {.kind = ORIEL_VALUE_SECONDS},
     FIELD(stall_time)},
    {{"peer_timeout", "ORIEL_PEER_TIMEOUT", NULL, "a number of seconds, or 0 for never", "0",
      "How long a call waits for a rank that does not answer before it declares that rank failed. "
      "A rank that is computing answers only if it has a progress thread."},
     {.kind = ORIEL_VALUE_SECONDS},
     FIELD(peer_timeout)},
    {{"profile", "ORIEL_PROFILE", NULL, "true, false or a file name that ends in .json", "false",
      "Counts operations, bytes and time, and prints one summary for the job or writes the file: "
      "when the context closes, at a stall, and on SIGTERM."},
     {.kind = ORIEL_VALUE_OUTPUT},
     FIELD(profile)},
    {{"check", "ORIEL_CHECK", NULL, YES_OR_NO, "false",
      "Turns the race checker on, and with it the progress thread. The same on all ranks."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(check)},
    {{"verbose", "ORIEL_VERBOSE", NULL, YES_OR_NO, "false",
      "Whether rank 0 says, at its first window, that Oriel serves it and by which paths. Under "
      "MPI, the cause of every error is then printed too, whatever the error handler."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(verbose)},

    {{NULL, NULL, "no_locks", YES_OR_NO, "false",
      "Promises that this rank takes no lock on the window. Its lock calls are then refused."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(no_locks),
     .changeable = true},
    {{NULL, NULL, "accumulate_ordering", "none, or a list from rar, raw, war and waw",
      "rar,raw,war,waw",
      "The orderings that accumulates need. The value none matters only with NIC atomics, which "
      "may then overlap."},
     {ORIEL_VALUE_SET, WORDS("rar", "raw", "war", "waw")},
     FIELD(accumulate_ordering),
     .changeable = true},
    {{NULL, NULL, "accumulate_ops", "same_op_no_op or same_op", "same_op_no_op",
      "Which operations may update one element concurrently. Oriel keeps any mix atomic, whatever "
      "the value."},
     {ORIEL_VALUE_CHOICE, WORDS("same_op_no_op", "same_op")},
     FIELD(accumulate_ops),
     .changeable = true},
    {{NULL, NULL, "mpi_accumulate_granularity", "a size", "0",
      "The bytes that one accumulate should lock, or 0 to leave that to Oriel. If all ranks give 1 "
      "to 8, a NIC that has atomics does the accumulates on 32- and 64-bit integers, a word at a "
      "time."},
     {ORIEL_VALUE_SIZE, .most = PTRDIFF_MAX},
     FIELD(accumulate_granularity)},
    {{NULL, NULL, "same_size", YES_OR_NO, "false",
      "Promises that all ranks give the same size. Creation fails if they do not."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(same_size)},
    {{NULL, NULL, "same_disp_unit", YES_OR_NO, "false",
      "Promises that all ranks give the same displacement unit. Creation fails if they do not."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(same_disp_unit)},
    {{NULL, NULL, "alloc_shared_noncontig", YES_OR_NO, "false",
      "Lets the ranks' parts of a shared window be non-contiguous, so that each rank places its "
      "own. In effect if all ranks give it."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(alloc_shared_noncontig)},
    {{NULL, NULL, "mpi_minimum_memory_alignment", "a power of two up to 1GiB", "64",
      "The minimum alignment of the memory that the window allocates."},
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
      "The kinds that an allocate window may use; host memory is chosen if it is listed. Kinds "
      "that UCX does not support are dropped, but one must remain."},
     {.kind = ORIEL_VALUE_TEXT},
     FIELD(alloc_kinds)},
    {{NULL, NULL, "oriel_map_nonblocking", YES_OR_NO, "false",
      "Allocates and registers each page at its first use, where UCX supports that. A lack of "
      "memory then shows only at that time."},
     {.kind = ORIEL_VALUE_BOOL},
     FIELD(map_nonblocking)},
    {{NULL, NULL, "mpi_assert_memory_alloc_kinds", "any, or a list as for mpi_memory_alloc_kinds",
      ORIEL_ANY_ALLOC_KIND,
      "Promises that this rank's buffers and attached regions are of these kinds. If all are host "
      "memory, Oriel skips detecting the kind of each buffer. A list with a kind that UCX does "
      "not support is treated as any."},
     {.kind = ORIEL_VALUE_TEXT},
     FIELD(asserted_kinds),
     .changeable = true},
};

const size_t oriel_setting_count = ORIEL_COUNT_OF(oriel_setting_rows);

const oriel_setting_info_t *oriel_setting_info(size_t index)
{
    return index < oriel_setting_count ? &oriel_setting_rows[index].info : NULL;
}
