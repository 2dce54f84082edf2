#include "check/claim.h"

#include "base/clock.h"
#include "check/finding.h"
#include "net/control_message.h"
#include "net/wait.h"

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
    oriel_letter_t letter = {.claim = key};
    const uint64_t topic = oriel_checker_topic(checker);
    const uint64_t deadline = oriel_now() + PATIENCE;
    oriel_wait_t wait = oriel_wait_briefly(checker->net);
    oriel_lane_t *lane = oriel_net_lane(checker->net);
    oriel_answer_t *answer = NULL;
    size_t size = 0;
    oriel_lane_enter(lane);
    bool sent = oriel_control_message_send(arbiter, ORIEL_AM_CHECK, topic,
                                           oriel_body_of(&letter, sizeof(letter)));
    while (sent && (answer = oriel_control_message_take_any(arbiter, topic, &size)) == NULL &&
           !oriel_peer_is_gone(arbiter) && oriel_now() < deadline) {
        oriel_wait_step_locked(&wait);
    }
    oriel_lane_leave(lane);
    bool is_claimed = answer != NULL && size >= sizeof(*answer) && answer->is_claimed_already;
    free(answer);
    return is_claimed;
}

static bool claim(oriel_checker_t *checker, const oriel_finding_t *finding)
{
    oriel_peer_t *arbiter = checker->arbiter != NULL ? checker->arbiter : finding->arbiter;
    if (arbiter != NULL && !oriel_peer_is_self(arbiter)) {
        return oriel_peer_has_failed(arbiter) || !is_claimed_at(checker, arbiter, finding->key);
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
