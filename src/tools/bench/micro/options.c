#include "tools/bench/micro/options.h"

#include "tools/bench/engine/gpu.h"
#include "tools/common/text.h"

#include <stdio.h>
#include <string.h>

/* With these limits no count of bytes overflows before it is compared with the host's memory. */
#define MAX_SIZE (UINT64_C(1) << 36)
#define MAX_STRIDE (UINT64_C(1) << 27)
#define MAX_ITERATIONS UINT64_C(1000000000000)
#define MAX_BUSY_NS UINT64_C(60000000000)
enum { MAX_BATCH = 1 << 20, MAX_THREADS = 256 };

const char *const layout_names[] = {"scatter", "gather", "strided", NULL};

static const char *const type_names[VALUE_TYPE_COUNT + 2] = {
    "mpi_char", "mpi_int", "mpi_float", "mpi_long", "mpi_double", "all", NULL};

/* MAX, MIN:MAX or MIN: */
static bool read_sizes(const field_t *field, const char *text, void *value, problem_t *problem)
{
    size_range_t *sizes = value;
    const char *colon = strchr(text, ':');
    if (colon == NULL) {
        return field_size(field, text, &sizes->max, problem);
    }
    char min[64];
    snprintf(min, sizeof(min), "%.*s", (int)(colon - text), text);
    return (colon == text || field_size(field, min, &sizes->min, problem)) &&
           (colon[1] == '\0' || field_size(field, colon + 1, &sizes->max, problem));
}

static bool read_type(const field_t *field, const char *text, void *value, problem_t *problem)
{
    int index = 0;
    while (index < VALUE_TYPE_COUNT && !name_matches(text, type_names[index] + strlen("mpi_"))) {
        index++;
    }
    if (index == VALUE_TYPE_COUNT && !field_choice(field, text, &index, problem)) {
        return false;
    }
    *(const value_type_t **)value = index < VALUE_TYPE_COUNT ? &value_types[index] : NULL;
    return true;
}

static bool read_percentile(const field_t *field, const char *text, void *value, problem_t *problem)
{
    percentiles_t *list = value;
    double percent = 100;
    if (!name_matches(text, "max") && !field_percent(field, text, &percent, problem)) {
        return false;
    }
    if (percent > 100) {
        return problem_refuse(problem, "'%s' is more than 100 percent", text);
    }
    if (list->count == MAX_PERCENTILES) {
        return problem_refuse(problem, "the limit is %d percentiles", MAX_PERCENTILES);
    }
    if (list->count > 0 && percent <= list->at[list->count - 1]) {
        return problem_refuse(problem, "list the percentiles in rising order, each once");
    }
    list->at[list->count++] = percent;
    return true;
}

static bool read_percentiles(const field_t *field, const char *text, void *value,
                             problem_t *problem)
{
    *(percentiles_t *)value = (percentiles_t){0};
    return field_list(field, *text != '\0' ? text : "50,90,99", value, problem);
}

static bool read_tail(const field_t *field, const char *text, void *value, problem_t *problem)
{
    (void)text;
    return read_percentiles(field, "50,99,99.9,max", value, problem);
}

static bool read_block(const field_t *field, const char *text, void *value, problem_t *problem)
{
    layout_t *layout = value;
    if (layout->block_count == MAX_BLOCKS) {
        return problem_refuse(problem, "the limit is %d blocks", MAX_BLOCKS);
    }
    return field_size(field, text, &layout->blocks[layout->block_count++], problem);
}

static bool read_blocks(const field_t *field, const char *text, void *value, problem_t *problem)
{
    ((layout_t *)value)->block_count = 0;
    return field_list(field, text, value, problem);
}

static bool read_hint(const field_t *field, const char *text, void *value, problem_t *problem)
{
    hints_t *hints = value;
    const char *equals = strchr(text, '=');
    (void)field;
    if (equals == NULL) {
        return problem_refuse(problem, "'%.60s' is not NAME=VALUE", text);
    }
    if (hints->count == MAX_HINTS) {
        return problem_refuse(problem, "the limit is %d hints", MAX_HINTS);
    }

    /* The library ignores an unknown hint, as MPI does; in a benchmark that would mislead. */
    char name[64];
    snprintf(name, sizeof(name), "%.*s", (int)(equals - text), text);
    if (name_matches(name, "oriel_memory_kind")) {
        return problem_refuse(problem, "choose the kind of memory with -d");
    }
    const oriel_setting_info_t *info = NULL;
    for (size_t i = 0; (info = oriel_setting_info(i)) != NULL; i++) {
        if (info->hint != NULL && name_matches(name, info->hint)) {
            hints->at[hints->count++] = (oriel_setting_t){info->hint, equals + 1};
            return true;
        }
    }
    return problem_refuse(problem, "there is no hint '%s'; oriel-info lists them", name);
}

static bool refuse_osu_flag(const field_t *field, const char *text, void *value, problem_t *problem)
{
    (void)text;
    (void)value;
    return problem_refuse(problem, "this flag of OSU's has no counterpart here%s",
                          field->letter == 'G' ? "; use --format json and oriel-bench plot" : "");
}

#define AT(member) .offset = offsetof(options_t, member)

static const field_t osu_fields[] = {
    {"win-options", 'w', "FLAVOR", "allocate (default), create, dynamic or shared", field_choice,
     AT(memory.flavor), .choices = flavor_names},
    {"sync-option", 's', "MODE", "flush (default), flush_local, lock, lock_all, fence or pscw",
     field_choice, AT(sync), .choices = sync_names},
    {"message-size", 'm', "MIN:MAX", "sizes, which double (1:4M); also MAX or MIN:", read_sizes,
     AT(sizes), .max = MAX_SIZE},
    {"iterations", 'i', "N", "timed iterations for each size", field_count, AT(iterations),
     .min = 1, .max = MAX_ITERATIONS},
    {"warmup", 'x', "N", "iterations before those", field_count, AT(warmup), .max = MAX_ITERATIONS},
    {"window-size", 'W', "N", "operations in an iteration of a bandwidth or rate test (64)",
     field_count, AT(batch), .min = 1, .max = MAX_BATCH},
    {"validation", 'c', NULL, "check the data that moved", field_switch, AT(check)},
    {"type", 'T', "TYPE", "mpi_char (default), mpi_int, mpi_float, mpi_long, mpi_double or all",
     read_type, AT(type), .choices = type_names},
    {"tail-lat", 'z', "[LIST]", "percentiles (50,90,99)", read_percentiles, AT(percentiles),
     .read_item = read_percentile},
    {"accelerator", 'd', "KIND", "cuda, managed or rocm; end with H, D or M for each rank",
     field_accelerator, AT(accelerator)},
    {"graph", 'G', "KIND", .read = refuse_osu_flag},
    {"papi", 'P', "EVENTS", .read = refuse_osu_flag},
    {"session", 'I', .read = refuse_osu_flag},
    {0}};

static const field_t extra_fields[] = {
    {"baseline", 0, NULL, "also time the same work done with no library", field_switch,
     AT(baseline)},
    {"tail", 0, NULL, "short for -z 50,99,99.9,max", read_tail, AT(percentiles),
     .read_item = read_percentile},
    {"block", 0, "SIZE[,SIZE...]", "cut each operation into blocks of these sizes", read_blocks,
     AT(layout), .min = 1, .max = MAX_STRIDE, .read_item = read_block},
    {"stride", 0, "SIZE", "from the start of one block to that of the next", field_size,
     AT(layout.stride), .min = 1, .max = MAX_STRIDE},
    {"count", 0, "N", "how often the blocks repeat, in place of -m", field_count, AT(repeats),
     .min = 1, .max = UINT32_MAX / 4},
    {"layout", 0, "KIND",
     "gaps at the target (scatter, default), origin (gather) or both (strided)", field_choice,
     AT(layout.kind), .choices = layout_names},
    {"threads", 0, "N", "origin threads, each with its slice of the buffers", field_count,
     AT(threads), .min = 1, .max = MAX_THREADS},
    {"busy", 0, "TIME", "the target computes this long between its calls into Oriel",
     field_duration, AT(busy_ns), .min = 1, .max = MAX_BUSY_NS},
    {"buffers", 0, "KIND", "heap (default, as in OSU) or registered", field_choice,
     AT(memory.buffers), .choices = buffer_names},
    {"nonblocking", 0, NULL, "map registered buffers and windows only on first use", field_switch,
     AT(memory.nonblocking)},
    {"numa", 0, "NODE", "local, interleave or a node's number; implies --buffers registered",
     field_word, AT(memory.numa)},
    {"hint", 0, "NAME=VALUE", "a window hint; may be repeated", read_hint, AT(memory.hints)},
    {0}};

/* OSU's letters for the host, the device and managed memory. NULL for any other word. */
static const char *kind_of_letter(const options_t *options, const char *letter)
{
    const char *device = options->accelerator != NULL ? options->accelerator : "cuda";
    if (name_matches(letter, "M")) {
        return strcmp(device, "rocm") == 0 ? "rocm-managed" : "cuda-managed";
    }
    if (name_matches(letter, "D")) {
        return device;
    }
    return name_matches(letter, "H") ? "host" : NULL;
}

/* The words after the flags: nothing, or a letter for each rank. */
static bool read_places(options_t *options, words_t words, problem_t *problem)
{
    options->kinds[0] = options->kinds[1] =
        options->accelerator != NULL ? options->accelerator : "host";
    if (words.count == 0 || kind_of_letter(options, words.at[0]) == NULL) {
        return flags_refuse_words(words, problem);
    }
    if (words.count != 2 || kind_of_letter(options, words.at[1]) == NULL) {
        return problem_refuse(problem, "give H, D or M for each of the two ranks");
    }
    for (int rank = 0; rank < 2; rank++) {
        options->kinds[rank] = kind_of_letter(options, words.at[rank]);
    }
    return true;
}

static bool read_flags(options_t *options, words_t *words, problem_t *problem)
{
    char synopsis[2048] =
        "LAUNCHER -n 2 oriel-bench TEST [FLAGS]     time one kind of operation\n"
        "       LAUNCHER -n N oriel-bench traffic [FLAGS]  run patterns of flows\n"
        "       LAUNCHER -n N oriel-bench links [FLAGS]    find slow links and hosts\n"
        "       LAUNCHER -n N oriel-bench verify [FLAGS]   check that all of it works\n"
        "       oriel-bench plot RUN.json... -o FILE.svg   draw saved runs\n"
        "       oriel-bench compare OLD.json NEW.json      print their ratios\n"
        "       oriel-bench [COMMAND] --help | --version\n\nTests:";
    for (const test_t *test = catalog; test->name != NULL; test++) {
        TEXT_APPEND(synopsis, "\n  %-17s %s", test->name, test->title);
    }
    usage_t usage = {
        synopsis,
        {{"Flags, as in the OSU benchmarks", osu_fields, .object = options},
         {"More flags", extra_fields, .object = options},
         {"Output", report_fields, .object = &options->report}},
        "  prterun -n 2 oriel-bench put_latency -c\n"
        "  prterun -n 2 oriel-bench get_bw -w create -s lock -m 4k:1M --format json -o get.json\n"
        "  prterun -n 2 oriel-bench acc_latency -T mpi_double -m 64k:64k --baseline\n"
        "  prterun -n 2 oriel-bench put_bw -d cuda H D\n"
        "  prterun -n 2 oriel-bench put_latency --block 64 --stride 512 --count 256 --tail",
        .takes_words = true};
    return flags_read(words, &usage, problem);
}

bool options_read(options_t *options, words_t words, problem_t *problem)
{
    const char *name = words.count > 0 ? words.at[0] : NULL;
    const test_t *test = catalog_find(name != NULL ? name : "");
    *options = (options_t){.test = test,
                           .sync = test->sync,
                           .sizes = {NOT_GIVEN, NOT_GIVEN},
                           .iterations = NOT_GIVEN,
                           .warmup = NOT_GIVEN,
                           .batch = NOT_GIVEN,
                           .type = &value_types[0],
                           .threads = 1,
                           .memory = default_policy};
    options->memory.flavor = test->flavor;
    options->memory.buffers = BUFFERS_UNSET;
    options->memory.slots_adjoin = true;
    bool is_read = read_flags(options, &words, problem);
    if (name == NULL) {
        return problem_refuse(problem, "name a test, such as put_latency; try --help");
    }
    if (test->name == NULL) {
        return problem_refuse(problem, "'%.60s' is not a test or a command; try --help", name);
    }
    return is_read && read_places(options, words, problem);
}
