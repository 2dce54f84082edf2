#include "group/funnel.h"

#include "base/clock.h"
#include "base/hash.h"
#include "net/control_message.h"
#include "net/wait.h"

/* To close a hosted context is not collective, so it must not depend on the others. */
#define PATIENCE (5 * ORIEL_SECOND)

static oriel_group_t *group_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_group_t, tree.node);
}

void oriel_funnel_init(oriel_funnel_t *funnel, const oriel_net_t *net, bool used)
{
    *funnel = (oriel_funnel_t){.mutex = PTHREAD_MUTEX_INITIALIZER};
    oriel_list_init(&funnel->groups);
    if (used) {
        int rank = oriel_net_identity(net)->job_rank;
        uint32_t own = rank >= 0 ? (uint32_t)rank + 1 : (uint32_t)oriel_net_id(net) | 1U << 31;
        funnel->mark = (oriel_funnel_mark_t){own, own};
    }
}

void oriel_funnel_clear(oriel_funnel_t *funnel)
{
    ORIEL_LIST_FOR_EACH (node, &funnel->groups) {
        oriel_group_release(group_at(node));
    }
}

oriel_funnel_mark_t oriel_funnel_mark(oriel_funnel_t *funnel)
{
    oriel_funnel_mark_t mark = {0};
    if (funnel != NULL) {
        pthread_mutex_lock(&funnel->mutex);
        mark = funnel->mark;
        pthread_mutex_unlock(&funnel->mutex);
    }
    return mark;
}

typedef struct marks {
    const oriel_funnel_mark_t *first;
    size_t stride;
    int count;
} marks_t;

static const oriel_funnel_mark_t *mark_of(const marks_t *marks, int rank)
{
    return (const void *)oriel_at(marks->first, (ptrdiff_t)((size_t)rank * marks->stride));
}

/* The member with the lowest mark, or -1 if the group would lead nobody further. */
static int find_root(const marks_t *marks)
{
    int root = -1;
    for (int rank = 0; rank < marks->count; rank++) {
        uint32_t own = mark_of(marks, rank)->own;
        root = own != 0 && (root < 0 || own < mark_of(marks, root)->own) ? rank : root;
    }
    for (int rank = 0; root >= 0 && rank < marks->count; rank++) {
        const oriel_funnel_mark_t *mark = mark_of(marks, rank);
        /* An equal mark is that of the same rank in another job. */
        if (rank != root &&
            (mark->lowest > mark_of(marks, root)->own || mark->own == mark_of(marks, root)->own)) {
            return root;
        }
    }
    return -1;
}

/* The members that have a mark are numbered from the root on. */
void oriel_funnel_plan(oriel_group_t *group, const oriel_funnel_mark_t *marks, size_t stride)
{
    const marks_t all = {marks, stride, group->size};
    int root = mark_of(&all, group->rank)->own != 0 ? find_root(&all) : -1;
    if (root < 0) {
        return;
    }
    unsigned own = 0;
    for (int rank = root; rank != group->rank; rank = (rank + 1) % all.count) {
        own += mark_of(&all, rank)->own != 0;
    }
    oriel_tree_t *tree = &group->tree;
    *tree = (oriel_tree_t){.root = mark_of(&all, root)->own, .parent = -1};
    unsigned number = 0;
    for (int i = 0; i < all.count; i++) {
        int rank = (root + i) % all.count;
        if (mark_of(&all, rank)->own == 0) {
            continue;
        }
        if (own != 0 && number == (own & (own - 1))) {
            tree->parent = rank;
        } else if (number != 0 && own == (number & (number - 1))) {
            tree->children[tree->child_count++] = rank;
        }
        number++;
    }
}

/* Higher roots come first, so that they can pass on what they have collected. */
static bool comes_before(const oriel_group_t *group, const oriel_group_t *other)
{
    return group->tree.root != other->tree.root ? group->tree.root > other->tree.root
                                                : group->id < other->id;
}

void oriel_funnel_keep(oriel_funnel_t *funnel, oriel_group_t *group)
{
    if (group->tree.root == 0) {
        return;
    }
    oriel_group_retain(group);
    pthread_mutex_lock(&funnel->mutex);
    funnel->mark.lowest = (uint32_t)oriel_min(funnel->mark.lowest, group->tree.root);
    oriel_list_t *next = funnel->groups.next;
    while (next != &funnel->groups && comes_before(group_at(next), group)) {
        next = next->next;
    }
    oriel_list_append(next, &group->tree.node);
    pthread_mutex_unlock(&funnel->mutex);
}

static uint64_t topic_of(const oriel_group_t *group)
{
    return oriel_hash_number(group->id, group->tree.root);
}

static bool send_to(const oriel_group_t *group, int rank, oriel_body_t body)
{
    return oriel_control_message_send(oriel_port_peer(&group->port, rank), ORIEL_AM_DATA,
                                      topic_of(group), body);
}

static bool receive_from(const oriel_group_t *group, int rank, oriel_body_t body, uint64_t deadline)
{
    oriel_peer_t *peer = oriel_port_peer(&group->port, rank);
    oriel_wait_t wait = oriel_wait_briefly(group->net);
    oriel_taken_t taken;
    while ((taken = oriel_control_message_take(peer, topic_of(group), body)) == ORIEL_NOT_YET &&
           !oriel_peer_has_failed(peer) && !oriel_peer_has_left(peer) && oriel_now() < deadline) {
        oriel_wait_step_locked(&wait);
    }
    return taken == ORIEL_TAKEN;
}

/* An empty message says that a sum has been taken. */
static void pour_through(const oriel_group_t *group, const oriel_funnel_records_t *records,
                         uint64_t deadline)
{
    const oriel_tree_t *tree = &group->tree;
    const oriel_body_t receipt = {0};
    for (int i = 0; i < tree->child_count; i++) {
        int child = tree->children[i];
        if (receive_from(group, child, oriel_body_of(records->spare, records->size), deadline) &&
            send_to(group, child, receipt)) {
            records->add(records->sum, records->spare);
        }
    }
    if (tree->parent >= 0 && oriel_now() < deadline &&
        send_to(group, tree->parent, oriel_body_of(records->sum, records->size)) &&
        receive_from(group, tree->parent, receipt, deadline)) {
        memset(records->sum, 0, records->size);
    }
}

void oriel_funnel_pour(oriel_funnel_t *funnel, const oriel_funnel_records_t *records)
{
    uint64_t deadline = oriel_now() + PATIENCE;
    ORIEL_LIST_FOR_EACH (node, &funnel->groups) {
        const oriel_group_t *group = group_at(node);
        oriel_lane_enter(oriel_net_lane(group->net));
        pour_through(group, records, deadline);
        oriel_lane_leave(oriel_net_lane(group->net));
    }
}
