/* An intrusive, circular, doubly linked list. A node that is in no list points to itself. */
#ifndef ORIEL_BASE_LIST_H
#define ORIEL_BASE_LIST_H

#include "base/compiler.h"

#include <stdbool.h>

typedef struct oriel_list {
    struct oriel_list *next;
    struct oriel_list *previous;
} oriel_list_t;

/* The body may remove `node`, and no other. */
#define ORIEL_LIST_FOR_EACH(node, list)                                                            \
    for (oriel_list_t * (node) = (list)->next, *node##_next = (node)->next; (node) != (list);      \
         (node) = node##_next, node##_next = (node)->next)

static inline void oriel_list_init(oriel_list_t *list)
{
    list->next = list;
    list->previous = list;
}

static inline bool oriel_list_is_empty(const oriel_list_t *list)
{
    return list->next == list;
}

static inline bool oriel_list_is_linked(const oriel_list_t *node)
{
    return node->next != node;
}

/* Puts `node` just before `position`. If that is the list's head, `node` becomes the last. */
static inline void oriel_list_append(oriel_list_t *position, oriel_list_t *node)
{
    node->next = position;
    node->previous = position->previous;
    position->previous->next = node;
    position->previous = node;
}

/* Harmless for a node that is in no list. */
static inline void oriel_list_remove(oriel_list_t *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
    oriel_list_init(node);
}

/* Makes `to` the list of all that `from` held, which is then empty. */
static inline void oriel_list_move_all(oriel_list_t *to, oriel_list_t *from)
{
    oriel_list_append(from, to);
    oriel_list_remove(from);
}

#endif
