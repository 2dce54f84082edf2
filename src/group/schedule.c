/*
 * Trees and the exchange both cut a range into `radix` pieces whose sizes differ by one at most,
 * and then each piece likewise. That takes no extra round for a size that is no power of the radix.
 */
#include "group/schedule.h"

#include "base/error.h"

#include <stdlib.h>

static int count_pieces(oriel_rank_span_t range, int radix)
{
    return range.count < radix ? range.count : radix;
}

static oriel_rank_span_t piece_of(oriel_rank_span_t range, int radix, int index)
{
    int64_t pieces = count_pieces(range, radix);
    int start = (int)((int64_t)range.count * index / pieces);
    return (oriel_rank_span_t){range.first + start,
                               (int)((int64_t)range.count * (index + 1) / pieces) - start};
}

static int find_piece(oriel_rank_span_t range, int radix, int member)
{
    return (int)(((int64_t)(member - range.first + 1) * count_pieces(range, radix) - 1) /
                 range.count);
}

/* Only counts, as long as the schedule has no room for steps. */
static void add(oriel_schedule_t *schedule, oriel_step_t step)
{
    bool sends = oriel_step_sends(&step);
    if (schedule->steps != NULL) {
        schedule->steps[schedule->step_count] = step;
        if (sends) {
            schedule->receivers[schedule->receiver_count] = step.rank;
        }
    }
    schedule->step_count++;
    schedule->receiver_count += sends;
}

/* A range's first rank is the parent of the first ranks of its other pieces. */
static void gather_up(oriel_schedule_t *schedule, const oriel_team_t *near, oriel_rank_span_t range)
{
    if (range.count == 1) {
        return;
    }
    int offset = schedule->own.first - near->own;
    oriel_rank_span_t own = piece_of(range, near->radix, find_piece(range, near->radix, near->own));
    gather_up(schedule, near, own);
    if (near->own == range.first) {
        for (int i = 1; i < count_pieces(range, near->radix); i++) {
            oriel_rank_span_t piece = piece_of(range, near->radix, i);
            add(schedule, (oriel_step_t){.kind = ORIEL_STEP_MERGE,
                                         .rank = near->ranks[piece.first],
                                         .part = {offset + piece.first, piece.count},
                                         .child = schedule->child_count++});
        }
    } else if (near->own == own.first) {
        oriel_step_t step = {ORIEL_STEP_GIVE, near->ranks[range.first], own, -1, false};
        schedule->gathered = own;
        add(schedule, step);
        step.kind = ORIEL_STEP_HEAR;
        add(schedule, step);
    }
}

/* The children were merged in the first steps. Those with the deepest trees are answered first. */
static void spread_down(oriel_schedule_t *schedule)
{
    for (int child = schedule->child_count - 1; child >= 0; child--) {
        oriel_step_t step = schedule->steps != NULL ? schedule->steps[child] : (oriel_step_t){0};
        step.kind = ORIEL_STEP_ANSWER;
        add(schedule, step);
    }
}

/* `starts` has the first rank of each root's tree in the layout, and last the group's size. */
static oriel_rank_span_t ranks_under(const int *starts, oriel_rank_span_t roots)
{
    return (oriel_rank_span_t){starts[roots.first],
                               starts[roots.first + roots.count] - starts[roots.first]};
}

/*
 * The root of `piece` from which the root at `place` in piece number `index` hears. Pieces with a
 * root too many ask different ones for it, so that none sends twice as much as the others.
 */
static int source_in(oriel_rank_span_t piece, int index, int place)
{
    return piece.first + (place < piece.count ? place : index % piece.count);
}

/*
 * Once each piece has had its own exchange, all its roots hold the same. Each then hears from one
 * root of every other piece, and merges the pieces in their order, so all come to the same bits.
 */
static void exchange(oriel_schedule_t *schedule, const oriel_team_t *roots, const int *starts,
                     oriel_rank_span_t range)
{
    if (range.count == 1) {
        return;
    }
    int pieces = count_pieces(range, roots->radix);
    int index = find_piece(range, roots->radix, roots->own);
    oriel_rank_span_t own = piece_of(range, roots->radix, index);
    int place = roots->own - own.first;
    exchange(schedule, roots, starts, own);
    for (int i = 1; i < pieces; i++) {
        int to = (index + i) % pieces;
        oriel_rank_span_t piece = piece_of(range, roots->radix, to);
        oriel_step_t step = {ORIEL_STEP_GIVE, -1, ranks_under(starts, own), -1, false};
        if (place < piece.count) {
            step.rank = roots->ranks[piece.first + place];
            add(schedule, step);
        }
        if (piece.count > own.count && source_in(own, to, own.count) == roots->own) {
            step.rank = roots->ranks[piece.first + own.count];
            add(schedule, step);
        }
    }
    for (int i = index == 0 ? 1 : 0; i < pieces; i++) {
        oriel_rank_span_t piece = piece_of(range, roots->radix, i);
        add(schedule, (oriel_step_t){ORIEL_STEP_MERGE, roots->ranks[source_in(piece, index, place)],
                                     ranks_under(starts, piece), -1, i == 0});
    }
}

/* `tree` is this rank's, as a range of its node. Only a root needs `starts`. */
static void add_steps(oriel_schedule_t *schedule, const oriel_team_t *near, oriel_rank_span_t tree,
                      const oriel_team_t *roots, const int *starts)
{
    schedule->is_root = near->own == tree.first;
    schedule->own = (oriel_rank_span_t){schedule->is_root ? starts[roots->own] : near->own, 1};
    gather_up(schedule, near, tree);
    if (schedule->is_root) {
        schedule->gathered = (oriel_rank_span_t){0, starts[roots->count]};
        exchange(schedule, roots, starts, (oriel_rank_span_t){0, roots->count});
    }
    spread_down(schedule);
}

static void plan(oriel_schedule_t *schedule, const oriel_nodes_t *nodes)
{
    const oriel_team_t *near = &nodes->near;
    const oriel_rank_span_t node = {0, near->count};
    if (nodes->leaders.count > 1) {
        add_steps(schedule, near, node, &nodes->leaders, nodes->starts);
        return;
    }
    /* On one node, a rank is its own place in the layout. */
    int starts[ORIEL_NEAR_RADIX + 1] = {0};
    const oriel_team_t roots = {starts, count_pieces(node, near->radix),
                                find_piece(node, near->radix, near->own), near->radix};
    for (int i = 0; i < roots.count; i++) {
        starts[i + 1] = starts[i] + piece_of(node, near->radix, i).count;
    }
    add_steps(schedule, near, piece_of(node, near->radix, roots.own), &roots, starts);
}

oriel_status_t oriel_schedule_make(oriel_schedule_t *schedule, const oriel_nodes_t *nodes)
{
    oriel_schedule_t counted = {0};
    plan(&counted, nodes);
    oriel_step_t *steps = calloc((size_t)counted.step_count + 1, sizeof(*steps) + sizeof(int));
    if (steps == NULL) {
        return oriel_fail_no_memory("a group's schedule");
    }
    *schedule = (oriel_schedule_t){.steps = steps, .receivers = (int *)&steps[counted.step_count]};
    plan(schedule, nodes);
    return ORIEL_OK;
}

void oriel_schedule_destroy(oriel_schedule_t *schedule)
{
    free(schedule->steps);
}
