#include "harness.h"

#include "paths.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdio.h>

static const char usage[] =
    "usage: %s [OPTION]... [[^]PATTERN]...\n"
    "Runs the cases whose set, topic or name matches a shell PATTERN (all by default),\n"
    "except those that match one with a ^.\n"
    "  --list               print the cases instead\n"
    "  --paths A,P[,T]      insist on path A to allocated memory, P to private, over transport T\n"
    "  --far-from RANK      give this rank and the later ones ORIEL_SHARED_MEMORY=0\n"
    "  --hint NAME=VALUE    give this hint to every window that has no other\n"
    "  --alloc-mem          make create and dynamic windows over memory from oriel_alloc_mem\n"
    "  --no-cross-memory    have the kernel refuse process_vm_readv and process_vm_writev\n"
    "  --hosted N           fork N ranks with hosted contexts; launch one rank at most\n"
    "  --joined N           fork N jobs of one rank and join them in a group; use no launcher\n"
    "These two need UCX_VFS_ENABLE=n.\n";

typedef struct options {
    bool list;
    bool no_cross_memory;
    job_kind_t kind;
    int forked_ranks;
    path_plan_t plan;
    char **patterns; /* Ends with NULL. */
} options_t;

static const char *skip_reason;

void skip(const char *reason)
{
    skip_reason = reason;
}

static int parse_rank_count(const char *text)
{
    char *end = NULL;
    long value = strtol(text, &end, 10);
    CHECK(end != text && *end == '\0' && value >= 0 && value <= MAX_RANKS);
    return (int)value;
}

static bool parse_options(int argc, char **argv, options_t *options)
{
    static const struct option known[] = {{"list", no_argument, NULL, 'l'},
                                          {"paths", required_argument, NULL, 'p'},
                                          {"far-from", required_argument, NULL, 'f'},
                                          {"hint", required_argument, NULL, 'i'},
                                          {"alloc-mem", no_argument, NULL, 'a'},
                                          {"no-cross-memory", no_argument, NULL, 'c'},
                                          {"hosted", required_argument, NULL, 'h'},
                                          {"joined", required_argument, NULL, 'j'},
                                          {0}};
    *options = (options_t){.plan.first_far_rank = MAX_RANKS};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        char *rest = optarg;
        if (option == 'l') {
            options->list = true;
        } else if (option == 'p' && strchr(optarg, ',') != NULL) {
            options->plan.allocated = strsep(&rest, ",");
            options->plan.private = strsep(&rest, ",");
            options->plan.transport = rest;
        } else if (option == 'f') {
            options->plan.first_far_rank = parse_rank_count(optarg);
        } else if (option == 'i' && strchr(optarg, '=') != NULL) {
            job.hint.name = strsep(&rest, "=");
            job.hint.value = rest;
        } else if (option == 'a') {
            job.alloc_mem = true;
        } else if (option == 'c') {
            options->no_cross_memory = true;
        } else if (option == 'h' || option == 'j') {
            options->kind = option == 'h' ? JOB_HOSTED : JOB_JOINED;
            options->forked_ranks = parse_rank_count(optarg);
        } else {
            return false;
        }
    }
    options->patterns = argv + optind;
    return true;
}

static bool matches(const char *pattern, const topic_t *topic, const test_case_t *test)
{
    return fnmatch(pattern, topic->set, 0) == 0 || fnmatch(pattern, topic->name, 0) == 0 ||
           fnmatch(pattern, test->name, 0) == 0;
}

static bool is_selected(char **patterns, const topic_t *topic, const test_case_t *test)
{
    bool any_wanted = false;
    bool wanted = false;
    for (; *patterns != NULL; patterns++) {
        if (**patterns != '^') {
            any_wanted = true;
            wanted = wanted || matches(*patterns, topic, test);
        } else if (matches(*patterns + 1, topic, test)) {
            return false;
        }
    }
    return wanted || !any_wanted;
}

/* A misspelt pattern would otherwise drop cases without a word. */
static bool matches_any(const char *pattern, const topic_t *topics, size_t topic_count)
{
    for (const topic_t *topic = topics; topic < topics + topic_count; topic++) {
        for (const test_case_t *test = topic->cases; test->name != NULL; test++) {
            if (matches(pattern + (*pattern == '^'), topic, test)) {
                return true;
            }
        }
    }
    return false;
}

static unsigned lowest_bit(unsigned bits)
{
    return bits & -bits;
}

static void run_variants(const test_case_t *test)
{
    unsigned flavors = job_possible_flavors(test->flavors);
    do {
        unsigned syncs = test->syncs;
        do {
            job.flavor = (flavor_t)lowest_bit(flavors);
            job.sync = (sync_mode_t)lowest_bit(syncs);
            check_note("%s", "");
            test->run();
            syncs &= syncs - 1;
        } while (syncs != 0);
        flavors &= flavors - 1;
    } while (flavors != 0);
    job.flavor = NO_FLAVOR;
    job.sync = NO_SYNC;
}

/* Returns whether the case ran. Its name goes out first, so that a hang or a crash shows it. */
static bool run_case(const topic_t *topic, const test_case_t *test)
{
    job.case_name = test->name;
    skip_reason = NULL;
    if (job.rank == 0) {
        printf("case %s %s\n", topic->name, test->name);
    }
    long start = clock_milliseconds();
    if (job.size < test->min_ranks) {
        skip("it needs more ranks");
    } else if (test->flavors != NO_FLAVOR && job_possible_flavors(test->flavors) == NO_FLAVOR) {
        skip("it needs all ranks on one host");
    } else if (test->needs_progress_thread && job_setting_is("progress", "off")) {
        skip("with progress=off nothing serves a busy target");
    } else {
        run_variants(test);
        barrier();
    }
    if (job.rank == 0 && skip_reason != NULL) {
        printf("skipped %s: %s\n", test->name, skip_reason);
    } else if (job.rank == 0) {
        printf("passed %s in %ld ms\n", test->name, clock_milliseconds() - start);
    }
    return skip_reason == NULL;
}

static size_t visit_cases(const options_t *options, const topic_t *topics, size_t topic_count)
{
    size_t ran = 0;
    for (const topic_t *topic = topics; topic < topics + topic_count; topic++) {
        for (const test_case_t *test = topic->cases; test->name != NULL; test++) {
            if (!is_selected(options->patterns, topic, test)) {
                continue;
            }
            if (options->list) {
                printf("%s %s %s\n", topic->set, topic->name, test->name);
            } else {
                ran += run_case(topic, test);
            }
        }
    }
    return ran;
}

static void start_job(const options_t *options)
{
    const char *launched_rank = getenv("PMIX_RANK");
    if (options->kind != JOB_LAUNCHED) {
        job_fork(options->kind, options->forked_ranks);
    } else if (launched_rank != NULL) {
        job.rank = parse_rank_count(launched_rank);
    }
    if (job.rank >= options->plan.first_far_rank) {
        CHECK(setenv("ORIEL_SHARED_MEMORY", "0", 1) == 0);
    }
    int announced_rank = job.rank;
    job_start();
    CHECK_EQ(job.rank, announced_rank);
}

int harness_main(int argc, char **argv, const topic_t *topics, size_t topic_count)
{
    options_t options;
    if (!parse_options(argc, argv, &options)) {
        fprintf(stderr, usage, argv[0]);
        return EXIT_USAGE;
    }
    for (char **pattern = options.patterns; *pattern != NULL; pattern++) {
        if (!matches_any(*pattern, topics, topic_count)) {
            fprintf(stderr, "%s: no case matches %s\n", argv[0], *pattern);
            return EXIT_USAGE;
        }
    }
    if (options.list) {
        visit_cases(&options, topics, topic_count);
        return EXIT_SUCCESS;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (options.no_cross_memory && !process_forbid_cross_memory()) {
        puts("skipped all: this kernel has no seccomp filters");
        return EXIT_SKIPPED;
    }

    start_job(&options);
    size_t ran = 0;
    if (job_setting_is("path", "cross-memory") && !options.no_cross_memory &&
        !process_can_cross_memory()) {
        puts("skipped all: this kernel forbids cross-memory access");
    } else {
        ran = visit_cases(&options, topics, topic_count);
    }
    if (options.plan.allocated != NULL) {
        check_paths(&options.plan);
    }
    job_finish();
    if (job.rank == 0) {
        printf("finished %zu cases on %d ranks\n", ran, job.size);
    }
    return ran > 0 || job.rank != 0 ? EXIT_SUCCESS : EXIT_SKIPPED;
}
