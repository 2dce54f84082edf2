/* Runs every suite, or those whose names start with the argument: "link", "memory/heap". */
#include "unit/unit.h"

#include <stdio.h>
#include <unistd.h>

enum { TIME_LIMIT_SECONDS = 120 };

static const struct {
    const char *name;
    int (*run)(void);
} suites[] = {
    {"base/bytes", test_bytes},
    {"base/error", test_error},
    {"base/list", test_list},
    {"base/ranges", test_ranges},
    {"base/settings", test_settings},
    {"base/table", test_table},
    {"base/text", test_text},
    {"base/value", test_value},
    {"runtime/location", test_location},
    {"memory/allocator", test_allocator},
    {"memory/arena", test_arena},
    {"memory/capacity", test_capacity},
    {"memory/fd_server", test_fd_server},
    {"memory/heap", test_heap},
    {"memory/huge_pages", test_huge_pages},
    {"memory/maps", test_maps},
    {"memory/pool", test_pool},
    {"memory/range_tree", test_range_tree},
    {"memory/registry", test_registry},
    {"memory/roster", test_roster},
    {"memory/snapshot", test_snapshot},
    {"net/control_message", test_control_message},
    {"net/endpoint", test_endpoint},
    {"net/lane", test_lane},
    {"net/mailbox", test_mailbox},
    {"net/staging", test_staging},
    {"net/standby", test_standby},
    {"net/reader", test_reader},
    {"link/inbox", test_inbox},
    {"link/link", test_link},
    {"group/agreement", test_agreement},
    {"group/group", test_group},
    {"group/schedule", test_schedule},
    {"path/lock_word", test_lock_word},
    {"path/message/record", test_record},
    {"path/message/serve", test_serve},
    {"path/rdma/lock_steps", test_lock_steps},
    {"path/regions", test_regions},
    {"path/signal", test_signal},
    {"path/stripes", test_stripes},
    {"epoch/epoch", test_epoch},
    {"check/rows", test_rows},
    {"check/history", test_history},
    {"profile/digest", test_digest},
    {"api/sync", test_sync},
};

void check_status(oriel_status_t status, oriel_status_t expected, const char *cause,
                  const char *file, int line)
{
    if (status != expected || strstr(oriel_last_error(), cause) == NULL) {
        print_error("%s, \"%s\"; expected %s, \"%s\"\n", oriel_status_name(status),
                    oriel_last_error(), oriel_status_name(expected), cause);
        _fail(file, line);
    }
}

int main(int argc, char **argv)
{
    alarm(TIME_LIMIT_SECONDS);
    /* The user's settings would change the outcomes, and no test needs a network. */
    clearenv();
    setenv("UCX_TLS", "self,tcp", 1);
    setenv("UCX_NET_DEVICES", "lo", 1);

    const char *prefix = argc > 1 ? argv[1] : "";
    int matches = 0;
    int failures = 0;
    for (size_t i = 0; i < ORIEL_COUNT_OF(suites); i++) {
        if (strncmp(suites[i].name, prefix, strlen(prefix)) == 0) {
            matches++;
            failures += suites[i].run() != 0;
        }
    }
    if (matches == 0) {
        fprintf(stderr, "no suite's name starts with '%s'\n", prefix);
    }
    return matches > 0 && failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
