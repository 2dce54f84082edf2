/*
 * Plants races in a program, each beside one of its operations, the victim. None changes the data,
 * so the model still holds. Each kind makes a call of its own, which its findings name.
 */
#include "../integration/races/findings.h"
#include "program.h"

#include <fnmatch.h>
#include <stdio.h>

/* The victim's call site may have raced with the planted call first from another rank. */
#define PAIR(call) "*@(issue.c:*" call " at *plant.c:|" call " at *plant.c:*issue.c:)*"

static const char *const signs[PLANT_KINDS] = {[GET_AFTER_WRITE] = PAIR("oriel_get"),
                                               [PUT_AFTER_GET] = PAIR("oriel_put"),
                                               [OTHER_ELEMENT] = PAIR("oriel_fetch_and_op"),
                                               [OTHER_ORIGIN] = PAIR("oriel_get_typed"),
                                               [CHANGED_SOURCE] = "*issue.c:* its source changed*",
                                               [WRITTEN_RESULT] =
                                                   "*issue.c:* its result buffer changed*"};

static bool suits(plant_kind_t kind, const phase_t *phase, const zone_t *zone,
                  const operation_t *victim)
{
    bool writes = victim->op != ORIEL_OP_NO_OP;
    switch (kind) {
    case GET_AFTER_WRITE:
        return writes;
    case PUT_AFTER_GET:
        return zone->use == USE_READ;
    case OTHER_ELEMENT:
        return writes && victim->kind != PUT && victim->element != ORIEL_BYTE;
    case OTHER_ORIGIN:
        return writes && (phase->sync & PASSIVE_SYNCS) == 0;
    default:
        /* The checker reports a call site's buffers once, and a swap's may have a changed source.
         */
        return kind == WRITTEN_RESULT && victim->result.bytes != NULL && victim->kind != SWAP;
    }
}

/*
 * Returns PLANT_KINDS for none. Two chances are rare: under lock-all, only a phase's first access
 * is sure to follow no flag of another rank's, and only a swap that fails ignores its source.
 */
static plant_kind_t pick_kind(program_t *program, const phase_t *phase, const zone_t *zone,
                              const operation_t *victim)
{
    plants_t *plants = &program->plants;
    bool is_first = plants->last_phase != phase;
    plants->last_phase = phase;
    if (is_first && phase->sync == LOCK_ALL && victim->op != ORIEL_OP_NO_OP) {
        return OTHER_ORIGIN;
    }
    const unsigned char *present = program->memories[victim->target].model + victim->offset;
    if (victim->kind == SWAP &&
        memcmp(present, victim->expected, reference_extent(victim->element)) != 0) {
        return CHANGED_SOURCE;
    }
    plant_kind_t kind = (plant_kind_t)random_below(&plants->random, PLANT_KINDS);
    return random_below(&plants->random, 30) == 0 && suits(kind, phase, zone, victim) ? kind
                                                                                      : PLANT_KINDS;
}

/* A notification or another thread's flush could complete the victim in time. */
void plants_consider(program_t *program, phase_t *phase, const zone_t *zone,
                     const operation_t *victim)
{
    plants_t *plants = &program->plants;
    plant_kind_t kind = pick_kind(program, phase, zone, victim);
    if (kind == PLANT_KINDS || plants->of[kind].phase != NULL || phase->threads > 1 ||
        victim->kind > SWAP || victim->form >= NOTIFIED ||
        (kind == OTHER_ORIGIN && job.size == 1)) {
        return;
    }
    size_t offset =
        victim->offset + side_index(&victim->there, 0) * reference_extent(victim->element);
    int origin = (victim->origin + (kind == OTHER_ORIGIN)) % job.size;
    plants->of[kind] = (plant_t){.phase = phase,
                                 .victim = victim->number,
                                 .origin = origin,
                                 .target = victim->target,
                                 .offset = offset,
                                 .byte = program->memories[victim->target].model[offset]};
    phase->accesses[origin][victim->target] = true;
}

static void flip_first_byte(const buffer_t *buffer, oriel_element_t element)
{
    buffer->bytes[side_index(&buffer->side, 0) * reference_extent(element)] ^= 1;
}

static void issue(const program_t *program, window_t *window, plant_kind_t kind)
{
    static unsigned char results[PLANT_KINDS];
    const oriel_datatype_t *byte = oriel_datatype_of(ORIEL_BYTE);
    const plant_t *plant = &program->plants.of[kind];
    const int target = plant->target;
    const ptrdiff_t disp =
        at(window, target, plant->offset) / (ptrdiff_t)program->memories[target].disp_unit;
    if (kind == GET_AFTER_WRITE) {
        CHECK_OK(oriel_get(window->handle, &results[kind], 1, target, disp));
    } else if (kind == PUT_AFTER_GET) {
        CHECK_OK(oriel_put(window->handle, &plant->byte, 1, target, disp));
    } else if (kind == OTHER_ELEMENT) {
        CHECK_OK(oriel_fetch_and_op(window->handle, NULL, &results[kind], ORIEL_BYTE,
                                    ORIEL_OP_NO_OP, target, disp));
    } else {
        CHECK_OK(oriel_get_typed(window->handle, &results[kind], 1, byte, target, disp, 1, byte));
    }
}

void plants_open_phase(const program_t *program, window_t *window, const phase_t *phase)
{
    const plant_t *plant = &program->plants.of[OTHER_ORIGIN];
    if (plant->phase == phase && plant->origin == job.rank) {
        issue(program, window, OTHER_ORIGIN);
    }
}

void plants_follow(const program_t *program, window_t *window, const operation_t *operation)
{
    for (plant_kind_t kind = 0; kind < PLANT_KINDS; kind++) {
        const plant_t *plant = &program->plants.of[kind];
        if (plant->phase == NULL || plant->victim != operation->number) {
            continue;
        }
        if (kind == CHANGED_SOURCE || kind == WRITTEN_RESULT) {
            flip_first_byte(kind == CHANGED_SOURCE ? &operation->source : &operation->result,
                            operation->element);
        } else if (kind != OTHER_ORIGIN) {
            issue(program, window, kind);
        }
    }
}

/* A planted call may also race with other operations than its victim, and with other such calls. */
static void count_finding(const char *line, void *counts)
{
    uint64_t *found = counts;
    bool is_planted = strstr(line, "plant.c:") != NULL;
    for (plant_kind_t kind = 0; kind < PLANT_KINDS; kind++) {
        bool matches = fnmatch(signs[kind], line, FNM_EXTMATCH) == 0;
        found[kind] += matches;
        is_planted |= matches;
    }
    if (!is_planted) {
        fprintf(stderr, "%s\n", line);
        check_fail(PLACE("the finding above"), "no such race was planted");
    }
}

size_t plants_check(const program_t *program)
{
    uint64_t found[PLANT_KINDS] = {0};
    findings_visit(count_finding, found);
    size_t count = 0;
    for (plant_kind_t kind = 0; kind < PLANT_KINDS; kind++) {
        const plant_t *plant = &program->plants.of[kind];
        check_note("planted race %d, beside operation %zu", kind, plant->victim);
        CHECK_EQ(sum_over_ranks(found[kind]) > 0, plant->phase != NULL);
        count += plant->phase != NULL;
    }
    return count;
}
