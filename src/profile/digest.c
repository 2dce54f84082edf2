#include "profile/digest.h"

const char *oriel_traffic_name(int kind)
{
    static const char *const names[ORIEL_TRAFFIC_COUNT] = {"put", "get", "accumulate",
                                                           "get_accumulate", "compare_and_swap"};
    return names[kind];
}

const char *oriel_cause_name(int cause)
{
    static const char *const names[ORIEL_TIME_COUNT] = {
        "flush",     "fence",  "post", "complete", "lock",
        "atomicity", "notice", "room", "transfer", "create"};
    return names[cause];
}

void oriel_amount_add(oriel_amount_t *sum, oriel_amount_t amount)
{
    sum->operations += amount.operations;
    sum->bytes += amount.bytes;
}

void oriel_counts_add(oriel_counts_t *sum, const oriel_counts_t *counts)
{
    for (int kind = 0; kind < ORIEL_TRAFFIC_COUNT; kind++) {
        for (int path = 0; path < ORIEL_PATH_COUNT; path++) {
            oriel_amount_add(&sum->traffic[kind][path], counts->traffic[kind][path]);
        }
    }
    for (int cause = 0; cause < ORIEL_TIME_COUNT; cause++) {
        sum->time[cause] += counts->time[cause];
    }
}

void oriel_finding_add(oriel_finding_t *sum, const oriel_finding_t *finding)
{
    if (finding->worst == 0) {
        return;
    }
    sum->elsewhere_too |=
        finding->elsewhere_too || (sum->worst > 0 && strncmp(sum->label.text, finding->label.text,
                                                             sizeof(sum->label.text)) != 0);
    oriel_amount_add(&sum->amount, finding->amount);
    if (finding->worst > sum->worst) {
        sum->worst = finding->worst;
        sum->label = finding->label;
    }
}

static bool is_same(const oriel_culprit_t *one, const oriel_culprit_t *other)
{
    return one->fault == other->fault &&
           memcmp(&one->identity, &other->identity, sizeof(one->identity)) == 0;
}

void oriel_digest_blame(oriel_digest_t *digest, oriel_culprit_t culprit)
{
    oriel_culprit_t *list = digest->culprits;
    size_t place = 0;
    while (place < ORIEL_CULPRITS - 1 && !is_same(&list[place], &culprit)) {
        place++;
    }
    culprit.time += is_same(&list[place], &culprit) ? list[place].time : 0;
    if (culprit.time > list[place].time) {
        for (; place > 0 && list[place - 1].time < culprit.time; place--) {
            list[place] = list[place - 1];
        }
        list[place] = culprit;
    }
}

/* Those with these members, or else unused ones, or else NULL. */
static oriel_fences_t *find_fences(oriel_digest_t *digest, uint64_t members)
{
    oriel_fences_t *unused = NULL;
    for (oriel_fences_t *set = digest->fences; set < digest->fences + ORIEL_FENCE_SETS; set++) {
        if (set->members == members) {
            return set;
        }
        unused = unused == NULL && set->members == 0 ? set : unused;
    }
    return unused;
}

void oriel_digest_add_fences(oriel_digest_t *digest, uint64_t members, int size, uint64_t time)
{
    oriel_fences_t *set = find_fences(digest, members);
    if (set != NULL) {
        time += set->time;
        *set = (oriel_fences_t){
            members, (uint32_t)size, 1, time, {{digest->identity, ORIEL_FAULT_LATE, time}}};
    }
}

static size_t least_count(const oriel_fences_t *set)
{
    return oriel_min(set->counted, ORIEL_COUNT_OF(set->least));
}

/* A rank has cost the others as much as they have waited longer than it. */
static void blame_latecomers(oriel_digest_t *digest, oriel_fences_t *set)
{
    for (size_t i = 0; i < least_count(set); i++) {
        oriel_culprit_t culprit = set->least[i];
        uint64_t if_all_alike = culprit.time * set->counted;
        culprit.time = set->time > if_all_alike ? set->time - if_all_alike : 0;
        oriel_digest_blame(digest, culprit);
    }
    *set = (oriel_fences_t){0};
}

static void merge_fences(oriel_fences_t *sum, const oriel_fences_t *set)
{
    const oriel_fences_t own = *sum;
    *sum = (oriel_fences_t){.members = set->members,
                            .size = set->size,
                            .counted = own.counted + set->counted,
                            .time = own.time + set->time};
    for (size_t i = 0, j = 0; i + j < least_count(sum);) {
        bool takes_own = j == least_count(set) ||
                         (i < least_count(&own) && own.least[i].time <= set->least[j].time);
        sum->least[i + j] = takes_own ? own.least[i] : set->least[j];
        i += takes_own;
        j += !takes_own;
    }
}

void oriel_digest_add(void *sum_arg, void *digest_arg)
{
    oriel_digest_t *sum = sum_arg;
    oriel_digest_t *digest = digest_arg;
    if (sum->ranks == 0) {
        *sum = *digest;
        return;
    }
    sum->ranks += digest->ranks;
    sum->elapsed += digest->elapsed;
    oriel_counts_add(&sum->counts, &digest->counts);
    for (int habit = 0; habit < ORIEL_HABIT_COUNT; habit++) {
        oriel_finding_add(&sum->findings[habit], &digest->findings[habit]);
    }
    for (size_t i = 0; i < ORIEL_CULPRITS; i++) {
        oriel_digest_blame(sum, digest->culprits[i]);
    }
    for (oriel_fences_t *set = digest->fences; set < digest->fences + ORIEL_FENCE_SETS; set++) {
        oriel_fences_t *known = set->members != 0 ? find_fences(sum, set->members) : NULL;
        if (known == NULL) {
            blame_latecomers(sum, set);
            continue;
        }
        merge_fences(known, set);
        if (known->counted >= known->size) {
            blame_latecomers(sum, known);
        }
    }
}

void oriel_digest_finish(oriel_digest_t *digest)
{
    for (size_t i = 0; i < ORIEL_FENCE_SETS; i++) {
        blame_latecomers(digest, &digest->fences[i]);
    }
}
