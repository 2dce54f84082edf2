/* What all the suites share. */
#ifndef TEST_UNIT_UNIT_H
#define TEST_UNIT_UNIT_H

#include "base/bytes.h"
#include "base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Runs an array of tests under its file's name, and yields how many failed. */
#define RUN_SUITE(tests) cmocka_run_group_tests_name(__FILE__, tests, NULL, NULL)

/* A test between the set_up() and tear_down() of its file. */
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#define assert_ok(status) check_status(status, ORIEL_OK, "", __FILE__, __LINE__)

/* The call has failed with `expected`, and its sentence contains `cause`. */
#define assert_refused(status, expected, cause)                                                    \
    check_status(status, expected, cause, __FILE__, __LINE__)

void check_status(oriel_status_t status, oriel_status_t expected, const char *cause,
                  const char *file, int line);

int test_bytes(void);
int test_error(void);
int test_list(void);
int test_ranges(void);
int test_settings(void);
int test_table(void);
int test_text(void);
int test_value(void);
int test_location(void);
int test_allocator(void);
int test_arena(void);
int test_capacity(void);
int test_fd_server(void);
int test_heap(void);
int test_huge_pages(void);
int test_maps(void);
int test_pool(void);
int test_range_tree(void);
int test_registry(void);
int test_roster(void);
int test_snapshot(void);
int test_control_message(void);
int test_endpoint(void);
int test_lane(void);
int test_mailbox(void);
int test_staging(void);
int test_reader(void);
int test_inbox(void);
int test_link(void);
int test_agreement(void);
int test_group(void);
int test_schedule(void);
int test_lock_steps(void);
int test_lock_word(void);
int test_record(void);
int test_serve(void);
int test_regions(void);
int test_signal(void);
int test_standby(void);
int test_stripes(void);
int test_epoch(void);
int test_rows(void);
int test_history(void);
int test_digest(void);
int test_sync(void);

#endif
