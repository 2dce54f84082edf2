#include "check/claim.h"

#include "base/clock.h"
#include "check/finding.h"
#include "check/question.h"

#include <stdlib.h>

/* The arbiter may have closed its context. Its silence costs no more than a line printed twice. */
#define PATIENCE (2 * ORIEL_SECOND)

void oriel_claims_note_group(oriel_checker_t *checker, const oriel_port_t *members)
{
    for (int rank = 0; checker->arbiter == NULL && rank < oriel_port_size(members); rank++) {
        if (oriel_port_identity(members, rank).job_rank == 0) {
            checker->arbiter = oriel_port_peer(members, rank);
        }
    }
}

static bool is_claimed_at(oriel_checker_t *checker, oriel_peer_t *arbiter, uint64_t key)
{
    size_t size = 0;
    oriel_answer_t *answer =
        oriel_question_ask(checker, arbiter, (oriel_letter_t){.claim = key}, PATIENCE, &size);
    bool is_claimed = answer != NULL && answer->is_claimed_already;
    free(answer);
    return is_claimed;
}

static bool claim(oriel_checker_t *checker, const oriel_finding_t *finding)
{
    oriel_peer_t *arbiter = checker->arbiter != NULL ? checker->arbiter : finding->arbiter;
    if (arbiter != NULL && !oriel_peer_is_self(arbiter)) {
        return !is_claimed_at(checker, arbiter, finding->key);
    }
    pthread_mutex_lock(&checker->mutex);
    bool is_first = oriel_finding_is_new(checker, finding->key, ORIEL_STAGE_CLAIMED);
    pthread_mutex_unlock(&checker->mutex);
    return is_first;
}

void oriel_findings_publish(oriel_checker_t *checker)
{
    oriel_finding_t *finding;
    while ((finding = oriel_finding_take(checker)) != NULL) {
        oriel_saved_error_t earlier;
        oriel_error_save(&earlier);
        if (claim(checker, finding)) {
            oriel_finding_print(checker, finding->text);
        }
        oriel_error_restore(&earlier);
        free(finding);
    }
}
