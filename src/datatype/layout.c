#include "datatype/layout.h"

#include "base/bytes.h"
#include "base/error.h"

#include <stdlib.h>

/*
 * A child of at most this many pieces that occurs once in a row is copied into its parent. A struct
 * within a struct then packs in a quarter of the instructions. Without a limit, reuse of a child
 * could double the pieces at each level.
 */
enum { SMALL_CHILD = 16, FIRST_CAPACITY = 8 };

static bool any_child(const oriel_piece_t *pieces, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].child != NULL) {
            return true;
        }
    }
    return false;
}

/* Returns NULL for the layouts of predefined types, whose references are not counted. */
static oriel_layout_t *counted(const oriel_layout_t *layout)
{
    oriel_layout_t *writable = oriel_pointer((uintptr_t)layout);
    if (layout == NULL || atomic_load_explicit(&writable->references, memory_order_relaxed) == 0) {
        return NULL;
    }
    return writable;
}

void oriel_layout_retain(const oriel_layout_t *layout)
{
    oriel_layout_t *owned = counted(layout);
    if (owned != NULL) {
        atomic_fetch_add_explicit(&owned->references, 1, memory_order_relaxed);
    }
}

/* The new layout retains the children of its pieces. It is NULL if there is no memory. */
static const oriel_layout_t *create_layout(const oriel_piece_t *pieces, size_t count)
{
    bool nested = any_child(pieces, count);
    size_t per_piece = sizeof(oriel_run_t) + sizeof(size_t) + (nested ? sizeof(void *) : 0);
    oriel_layout_t *layout = malloc(sizeof(*layout) + count * per_piece);
    if (layout == NULL) {
        return NULL;
    }
    oriel_run_t *runs = (oriel_run_t *)(layout + 1);
    size_t *starts = (size_t *)(runs + count);
    const oriel_layout_t **children = nested ? (const oriel_layout_t **)(starts + count) : NULL;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        runs[i] = pieces[i].run;
        starts[i] = size;
        size += runs[i].length * runs[i].rows;
        if (nested) {
            children[i] = pieces[i].child;
            oriel_layout_retain(children[i]);
        }
    }
    *layout = (oriel_layout_t){size, count, runs, starts, children, 1};
    return layout;
}

void oriel_layout_release(const oriel_layout_t *layout)
{
    oriel_layout_t *owned = counted(layout);
    if (owned == NULL ||
        atomic_fetch_sub_explicit(&owned->references, 1, memory_order_acq_rel) > 1) {
        return;
    }
    for (size_t i = 0; owned->children != NULL && i < owned->count; i++) {
        oriel_layout_release(owned->children[i]);
    }
    free(owned);
}

static bool make_room(oriel_builder_t *builder)
{
    if (builder->count == builder->capacity && !builder->exhausted) {
        size_t capacity = oriel_max(FIRST_CAPACITY, 2 * builder->capacity);
        oriel_piece_t *pieces = reallocarray(builder->pieces, capacity, sizeof(*pieces));
        builder->exhausted = pieces == NULL;
        if (pieces != NULL) {
            builder->pieces = pieces;
            builder->capacity = capacity;
        }
    }
    return builder->count < builder->capacity;
}

/* Strides are sought only among rows that have their final length. */
void oriel_builder_close_piece(oriel_builder_t *builder)
{
    const oriel_piece_t *open = &builder->open;
    if (open->run.rows == 0) {
        return;
    }
    if (builder->count > 0) {
        oriel_piece_t *last = &builder->pieces[builder->count - 1];
        if (last->child == open->child && oriel_run_continue(&last->run, &open->run)) {
            return;
        }
    }
    if (make_room(builder)) {
        builder->pieces[builder->count++] = *open;
    }
}

void oriel_builder_discard(oriel_builder_t *builder)
{
    free(builder->pieces);
    *builder = (oriel_builder_t){0};
}

static bool is_small_child(const oriel_piece_t *piece)
{
    return piece->child != NULL && piece->run.rows == 1 && piece->child->count <= SMALL_CHILD;
}

/* This runs after the search for strides, which finds more among whole children than in parts. */
static void dissolve_small_children(oriel_builder_t *builder)
{
    size_t first = 0;
    while (first < builder->count && !is_small_child(&builder->pieces[first])) {
        first++;
    }
    if (first == builder->count) {
        return;
    }
    oriel_builder_t flatter = {.exhausted = builder->exhausted};
    for (size_t i = 0; i < builder->count; i++) {
        const oriel_piece_t *piece = &builder->pieces[i];
        if (!is_small_child(piece)) {
            oriel_builder_add(&flatter, *piece, 0);
            continue;
        }
        for (size_t k = 0; k < piece->child->count; k++) {
            oriel_builder_add(&flatter, oriel_layout_piece(piece->child, k), piece->run.offset);
        }
    }
    oriel_builder_close_piece(&flatter);
    oriel_builder_discard(builder);
    *builder = flatter;
}

/* Whether each piece is the one `period` before it, moved by `shift`. */
static bool repeats(const oriel_builder_t *builder, size_t period, ptrdiff_t shift)
{
    for (size_t i = period; i < builder->count; i++) {
        const oriel_piece_t *a = &builder->pieces[i - period];
        const oriel_piece_t *b = &builder->pieces[i];
        if (a->child != b->child || a->run.length != b->run.length || a->run.rows != b->run.rows ||
            (a->run.rows > 1 && a->run.stride != b->run.stride) ||
            oriel_distance(a->run.offset, b->run.offset) != shift) {
            return false;
        }
    }
    return builder->count % period == 0;
}

/* A long list that repeats a short pattern, as the planes of a block do, becomes a stride too. */
static const oriel_layout_t *fold(const oriel_builder_t *builder)
{
    const oriel_piece_t *pieces = builder->pieces;
    for (size_t period = 1; period <= SMALL_CHILD && builder->count > SMALL_CHILD; period++) {
        ptrdiff_t shift = oriel_distance(pieces[0].run.offset, pieces[period].run.offset);
        if (!repeats(builder, period, shift)) {
            continue;
        }
        const oriel_layout_t *pattern = create_layout(pieces, period);
        if (pattern == NULL) {
            return NULL;
        }
        oriel_piece_t whole = oriel_layout_repeat(pattern, builder->count / period, shift);
        const oriel_layout_t *layout = create_layout(&whole, 1);
        oriel_layout_release(pattern);
        return layout;
    }
    return create_layout(pieces, builder->count);
}

oriel_status_t oriel_builder_finish(oriel_builder_t *builder, const oriel_layout_t **layout_p)
{
    size_t count = 1;
    const oriel_layout_t *layout = NULL;
    if (builder->count > 0 || builder->exhausted || is_small_child(&builder->open)) {
        oriel_builder_close_piece(builder);
        dissolve_small_children(builder);
        count = oriel_max(builder->count, 1);
        layout = builder->exhausted ? NULL : fold(builder);
        oriel_builder_discard(builder);
    } else if (builder->open.run.rows > 0) {
        /* Strided types are one piece, which needs no list. */
        layout = create_layout(&builder->open, 1);
    } else {
        count = 0;
    }
    if (layout == NULL && count > 0) {
        return oriel_fail(ORIEL_ERR_NO_MEMORY,
                          "there is no memory for a datatype of %zu or more separate blocks",
                          count);
    }
    *layout_p = layout;
    return ORIEL_OK;
}
