#include "tools/bench/traffic/fields.h"

#include "tools/common/quantity.h"
#include "tools/common/text.h"

#define MAX_TIME_NS UINT64_C(604800000000000) /* a week */
#define MAX_COUNT UINT64_C(1000000000000000)
enum {
    MAX_RANK_RANGES = 256,
    MAX_LIST = 16384, /* of flows; also their copies, and a degree */
    MAX_DEPTH = 65536,
    MAX_OPERATION_SIZE = 1 << 30,
    MAX_REGISTRATIONS = 1024
};

const char *const pattern_names[] = {"pingpong",   "pairs",  "ring",  "incast",
                                     "all-to-all", "random", "flows", NULL};
const char *const arrival_names[] = {"fixed", "poisson", NULL};

void workload_release(workload_t *workload)
{
    for (size_t i = 0; i < workload->pattern_count; i++) {
        free(workload->patterns[i].ranks.at);
        free(workload->patterns[i].flows.at);
    }
    workload->pattern_count = 0;
}

bool mix_add(mix_t *mix, mix_entry_t entry, problem_t *problem)
{
    if (mix->count == MAX_MIX) {
        return problem_refuse(problem, "the limit is %d entries in a mix", MAX_MIX);
    }
    mix->at[mix->count++] = entry;
    return true;
}

static bool pairs_add(pair_list_t *list, rank_pair_t pair, size_t limit, problem_t *problem)
{
    if (list->count == limit) {
        return problem_refuse(problem, "the limit is %zu entries", limit);
    }
    if (list->at == NULL) {
        list->at = allocate_or_die(limit, sizeof(pair));
    }
    list->at[list->count++] = pair;
    return true;
}

bool flows_add(pair_list_t *flows, rank_pair_t flow, problem_t *problem)
{
    if (flow.from == flow.to) {
        return problem_refuse(problem, "a flow cannot lead from rank %d to itself", (int)flow.from);
    }
    return pairs_add(flows, flow, MAX_LIST, problem);
}

/* Set the fields of a table, in order, from the parts of text. Returns how many there were. */
static size_t read_parts(const field_t *table, const char *text, const char *separators,
                         void *object, problem_t *problem)
{
    const char *rest = text;
    for (size_t count = 0; table[count].name != NULL; count++) {
        char part[128];
        size_t length = strcspn(rest, separators);
        snprintf(part, sizeof(part), "%.*s", (int)length, rest);
        if (!field_set(&table[count], part, object, problem)) {
            return 0;
        }
        if (rest[length] == '\0') {
            return count + 1;
        }
        rest += length + 1;
    }
    problem_refuse(problem, "'%.60s' has too many parts", text);
    return 0;
}

static bool read_mix_entry(const field_t *field, const char *text, void *value, problem_t *problem)
{
    mix_entry_t entry = {0};
    (void)field;
    return read_parts(mix_entry_fields, text, ":", &entry, problem) > 0 &&
           mix_add(value, entry, problem);
}

static bool read_flow(const field_t *field, const char *text, void *value, problem_t *problem)
{
    rank_pair_t flow = {0};
    (void)field;
    if (read_parts(flow_fields, text, ":>", &flow, problem) != 2) {
        return problem_refuse(problem, "'%.60s' is not a flow, such as 0:1 or 0>1", text);
    }
    return flows_add(value, flow, problem);
}

static bool read_range(const field_t *field, const char *text, void *value, problem_t *problem)
{
    rank_pair_t range = {0};
    (void)field;
    if (name_matches(text, "all")) {
        return true;
    }
    size_t parts = read_parts(flow_fields, text, "-", &range, problem);
    if (parts == 1) {
        range.to = range.from;
    }
    if (parts == 0 || range.to < range.from) {
        return problem_refuse(problem, "'%.60s' is not a rank or a range, such as 2 or 0-3", text);
    }
    return pairs_add(value, range, MAX_RANK_RANGES, problem);
}

static bool read_kind(const field_t *field, const char *text, void *value, problem_t *problem)
{
    if (*(pattern_kind_t *)value != PATTERN_UNSET) {
        return problem_refuse(problem, "it is given twice; a workload file can hold several");
    }
    return field_choice(field, text, value, problem);
}

static bool read_name(const field_t *field, const char *text, void *value, problem_t *problem)
{
    size_t length = strlen(text);
    (void)field;
    if (text[strspn(text, " ")] == '\0') {
        return problem_refuse(problem, "the name is blank");
    }
    if (length >= PATTERN_NAME_SIZE) {
        return problem_refuse(problem, "the name has %zu bytes, and the limit is %d bytes", length,
                              PATTERN_NAME_SIZE - 1);
    }
    text_clean(memcpy(value, text, length + 1));
    return strcmp(value, text) == 0 ||
           problem_refuse(problem, "'%.60s' is not one line of UTF-8 text", text);
}

static bool read_rate(const field_t *field, const char *text, void *value, problem_t *problem)
{
    static const unit_t operation_units[] = {{"", 1},      {"/s", 1},  {"ops/s", 1}, {"k", 1e3},
                                             {"k/s", 1e3}, {"M", 1e6}, {"M/s", 1e6}, {NULL, 0}};
    static const unit_t byte_units[] = {{"MB/s", 1e6},     {"GB/s", 1e9},     {"MiB/s", 0x1p20},
                                        {"GiB/s", 0x1p30}, {"Mbit/s", 125e3}, {"Gbit/s", 125e6},
                                        {"Mbps", 125e3},   {"Gbps", 125e6},   {NULL, 0}};
    static const dimension_t operations = {"a rate", "", operation_units};
    static const dimension_t bytes = {"a rate", "20k/s, 100 MB/s or 10 Gbit/s", byte_units};
    rate_t *rate = value;
    problem_t ignored;
    (void)field;

    /* Elsewhere letter case does not matter, but here it would be a factor of eight. */
    if (strstr(text, "b/s") != NULL || strstr(text, "b/S") != NULL) {
        return problem_refuse(problem, "'%.60s' could be bits or bytes; write Gbit/s or GB/s",
                              text);
    }
    rate->counts_bytes = !quantity_read(text, &operations, &rate->per_second, &ignored);
    if (rate->counts_bytes && !quantity_read(text, &bytes, &rate->per_second, problem)) {
        return false;
    }
    return (rate->per_second >= 1e-3 && rate->per_second <= 1e13) ||
           problem_refuse(problem, "'%.60s' is not between 0.001 and 1e13 a second", text);
}

const field_t workload_fields[] = {{"seed", 0, "N",
                                    "of the random flows, mixes, arrivals and data (1)",
                                    field_count, offsetof(workload_t, seed), .max = MAX_COUNT},
                                   {"check", 'c', NULL, "check every byte that moves", field_switch,
                                    .offset = offsetof(workload_t, check)},
                                   {0}};

#define POLICY(member) .offset = offsetof(memory_policy_t, member)

const field_t memory_fields[] = {
    {"slots", 0, "N", "buffers that each direction of a flow uses in turn (the depth)", field_count,
     POLICY(slots), .min = 1, .max = MAX_DEPTH},
    {"context", 0, "SCOPE", "one for each process (default), pattern or flow", field_choice,
     POLICY(context), .choices = scope_names},
    {"registration", 0, "KIND", "shared in the context (default) or dedicated to a flow",
     field_choice, POLICY(registration), .choices = registration_names},
    {"registrations", 0, "N", "how many of each, used in turn (1)", field_count,
     POLICY(registrations), .min = 1, .max = MAX_REGISTRATIONS},
    {"staging", 0, "KIND", "shared among peers, or for each endpoint", field_choice,
     POLICY(staging), .choices = staging_names},
    {"numa", 0, "NODE", "local, interleave or a node's number", field_word, POLICY(numa)},
    {0}};

#define PATTERN(member) .offset = offsetof(pattern_t, member)

const field_t pattern_fields[] = {
    {"pattern", 0, "KIND", "pingpong, pairs, ring, incast, all-to-all, random or flows", read_kind,
     PATTERN(kind), .choices = pattern_names},
    {"name", 0, "TEXT", "what the results call it", read_name, PATTERN(name)},
    {"ranks", 0, "LIST", "who takes part, such as 4,0-2 (all); incast goes to the first",
     field_list, PATTERN(ranks), .read_item = read_range},
    {"flows", 0, "FROM:TO,...", "explicit flows", field_list, PATTERN(flows),
     .read_item = read_flow},
    {"degree", 0, "N", "random: the number of targets of each rank (1)", field_count,
     PATTERN(degree), .min = 1, .max = MAX_LIST},
    {"repeat", 0, "N", "copies of each flow (1)", field_count, PATTERN(repeat), .min = 1,
     .max = MAX_LIST},
    {"two-way", 0, NULL, "both ends of a flow make operations", field_switch, PATTERN(two_way)},
    {"op", 0, "OP", "put (default), get, acc, get_acc, fop, cas or notify", field_choice,
     PATTERN(single.operation), .choices = operation_names},
    {"size", 0, "SIZE", "of each operation (8)", field_size, PATTERN(single.size), .min = 1,
     .max = MAX_OPERATION_SIZE},
    {"mix", 0, "OP:SIZE:WEIGHT,...", "a weighted mix, in place of --op and --size", field_list,
     PATTERN(mix), .read_item = read_mix_entry},
    {"depth", 0, "N", "operations in flight in each direction of a flow (8)", field_count,
     PATTERN(depth), .min = 1, .max = MAX_DEPTH},
    {"rate", 0, "RATE", "open loop, at such as 20k/s, 100MB/s or 10Gbit/s", read_rate,
     PATTERN(rate)},
    {"arrivals", 0, "KIND", "the gaps of an open loop: fixed (default) or poisson", field_choice,
     PATTERN(arrivals), .choices = arrival_names},
    {"burst", 0, "N", "closed loop: rest after this many operations", field_count, PATTERN(burst),
     .min = 1, .max = MAX_COUNT},
    {"rest", 0, "TIME", "for this long", field_duration, PATTERN(rest_ns), .min = 1,
     .max = MAX_TIME_NS},
    {"operations", 0, "N", "stop each direction of a flow after this many", field_count,
     PATTERN(operations), .min = 1, .max = MAX_COUNT},
    {"duration", 0, "TIME", "stop after this long (1s, without --operations)", field_duration,
     PATTERN(duration_ns), .min = 1, .max = MAX_TIME_NS},
    {"delay", 0, "TIME", "start this late (0)", field_duration, PATTERN(delay_ns),
     .max = MAX_TIME_NS},
    {0}};

const field_t mix_entry_fields[] = {
    {"op", .read = field_choice, offsetof(mix_entry_t, operation), .choices = operation_names},
    {"size", .read = field_size, offsetof(mix_entry_t, size), .min = 1, .max = MAX_OPERATION_SIZE},
    {"weight", .read = field_count, offsetof(mix_entry_t, weight), .min = 1, .max = 1000000},
    {0}};

const field_t flow_fields[] = {
    {"from", .read = field_count, offsetof(rank_pair_t, from), .max = MAX_RANKS - 1},
    {"to", .read = field_count, offsetof(rank_pair_t, to), .max = MAX_RANKS - 1},
    {0}};
