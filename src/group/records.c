#include "group/records.h"

#include "base/error.h"
#include "group/relay.h"

#include <stdlib.h>

typedef struct gathering {
    oriel_payload_t payload;
    const oriel_group_t *group;
    size_t size;
    oriel_wanted_t wanted;
    oriel_rank_span_t *requests; /* by child: the ranks whose records its tree wants */
    oriel_rank_span_t asked;     /* a range that covers those, and what this rank wants */
    char *records;               /* of the part that this rank gathers, node by node */
    char *room;                  /* at a root with children: for all records by rank */
    const char *by_rank;         /* the records of the ranks in `sorted` */
    oriel_rank_span_t sorted;
} gathering_t;

static gathering_t *gathering_of(oriel_payload_t *payload)
{
    return ORIEL_CONTAINER_OF(payload, gathering_t, payload);
}

static size_t size_of(const gathering_t *gathering, int ranks)
{
    return (size_t)ranks * gathering->size;
}

static char *records_of(const gathering_t *gathering, oriel_rank_span_t part)
{
    return gathering->records +
           size_of(gathering, part.first - gathering->group->schedule.gathered.first);
}

static oriel_rank_span_t cover(oriel_rank_span_t a, oriel_rank_span_t b)
{
    if (a.count == 0 || b.count == 0) {
        return a.count == 0 ? b : a;
    }
    int first = a.first < b.first ? a.first : b.first;
    int end = a.first + a.count > b.first + b.count ? a.first + a.count : b.first + b.count;
    return (oriel_rank_span_t){first, end - first};
}

/* A root that is no leader has no positions, as its group is on one node. */
static void sort_by_rank(const gathering_t *gathering, oriel_rank_span_t ranks, char *to)
{
    const int *positions = gathering->group->nodes.positions;
    for (int i = 0; gathering->size > 0 && i < ranks.count; i++) {
        int position = positions != NULL ? positions[ranks.first + i] : ranks.first + i;
        memcpy(to + size_of(gathering, i), gathering->records + size_of(gathering, position),
               gathering->size);
    }
}

/* `ranks` lie within those that this rank has asked for. */
static const char *find_by_rank(gathering_t *gathering, oriel_rank_span_t ranks)
{
    if (ranks.count == 0) {
        return NULL;
    }
    if (cover(gathering->sorted, ranks).count != gathering->sorted.count) {
        sort_by_rank(gathering, ranks, gathering->room);
        gathering->by_rank = gathering->room;
        gathering->sorted = ranks;
    }
    return gathering->by_rank + size_of(gathering, ranks.first - gathering->sorted.first);
}

static oriel_piece_t give(oriel_payload_t *payload, const oriel_step_t *step)
{
    gathering_t *gathering = gathering_of(payload);
    if (step->kind == ORIEL_STEP_GIVE) {
        return (oriel_piece_t){records_of(gathering, step->part),
                               size_of(gathering, step->part.count), gathering->asked};
    }
    oriel_rank_span_t ranks = gathering->requests[step->child];
    return (oriel_piece_t){find_by_rank(gathering, ranks), size_of(gathering, ranks.count), ranks};
}

static bool take_request(gathering_t *gathering, int child, oriel_rank_span_t ranks)
{
    if (ranks.first < 0 || ranks.count < 0 || ranks.count > gathering->group->size - ranks.first) {
        return false;
    }
    gathering->requests[child] = ranks;
    gathering->asked = cover(gathering->asked, ranks);
    return true;
}

static bool take_answer(gathering_t *gathering, const oriel_piece_t *piece)
{
    if (piece->size != size_of(gathering, gathering->asked.count)) {
        return false;
    }
    gathering->by_rank = piece->bytes;
    gathering->sorted = gathering->asked;
    const oriel_rank_span_t ranks = {gathering->wanted.first, gathering->wanted.count};
    if (size_of(gathering, ranks.count) > 0) {
        memcpy(gathering->wanted.records,
               piece->bytes + size_of(gathering, ranks.first - gathering->asked.first),
               size_of(gathering, ranks.count));
    }
    return true;
}

static bool take(oriel_payload_t *payload, const oriel_step_t *step, const oriel_piece_t *piece)
{
    gathering_t *gathering = gathering_of(payload);
    if (piece == NULL) {
        return true;
    }
    if (step->kind == ORIEL_STEP_HEAR) {
        return take_answer(gathering, piece);
    }
    if (piece->size != size_of(gathering, step->part.count)) {
        return false;
    }
    memcpy(records_of(gathering, step->part), piece->bytes, piece->size);
    return step->child < 0 || take_request(gathering, step->child, piece->wanted);
}

static oriel_status_t prepare(gathering_t *gathering, const void *mine)
{
    const oriel_schedule_t *schedule = &gathering->group->schedule;
    size_t gathered = size_of(gathering, schedule->gathered.count);
    size_t room = schedule->is_root && schedule->child_count > 0 ? gathered : 0;
    size_t requests = (size_t)schedule->child_count + 1;
    gathering->requests = malloc(requests * sizeof(oriel_rank_span_t) + gathered + room);
    if (gathering->requests == NULL) {
        return oriel_fail_no_memory("an all-gather");
    }
    gathering->records = (char *)(gathering->requests + requests);
    gathering->room = gathering->records + gathered;
    if (gathering->size > 0) {
        memcpy(records_of(gathering, schedule->own), mine, gathering->size);
    }
    return ORIEL_OK;
}

oriel_status_t oriel_group_relay_records(oriel_group_t *group, const void *mine, size_t size,
                                         oriel_wanted_t wanted)
{
    const oriel_rank_span_t ranks = {wanted.first, wanted.count};
    gathering_t gathering = {.payload = {{.kind = ORIEL_ALLGATHER, .count = size}, give, take},
                             .group = group,
                             .size = size,
                             .wanted = wanted,
                             .asked = ranks};
    oriel_status_t status = oriel_group_relay(group, prepare(&gathering, mine), &gathering.payload);
    if (status == ORIEL_OK && group->schedule.is_root) {
        sort_by_rank(&gathering, ranks, wanted.records);
    }
    free(gathering.requests);
    return status;
}
