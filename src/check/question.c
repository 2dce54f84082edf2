#include "check/question.h"

#include "base/clock.h"
#include "net/control_message.h"
#include "net/wait.h"

#include <stdlib.h>

oriel_answer_t *oriel_question_ask(oriel_checker_t *checker, oriel_peer_t *peer,
                                   oriel_letter_t letter, uint64_t patience, size_t *size_p)
{
    const uint64_t topic = oriel_checker_topic(checker);
    const uint64_t deadline = oriel_now() + patience;
    oriel_wait_t wait = oriel_wait_briefly_for(peer);
    oriel_lane_t *lane = oriel_net_lane(checker->net);
    oriel_answer_t *answer = NULL;
    oriel_lane_enter(lane);
    bool sent = oriel_control_message_send(peer, ORIEL_AM_CHECK, topic,
                                           oriel_body_of(&letter, sizeof(letter)));
    while (sent && (answer = oriel_control_message_take_any(peer, topic, size_p)) == NULL &&
           !oriel_peer_is_gone(peer) && !oriel_peer_has_failed(peer) && oriel_now() < deadline) {
        oriel_wait_step_locked(&wait);
    }
    oriel_lane_leave(lane);
    if (answer != NULL && *size_p < sizeof(*answer)) {
        free(answer);
        return NULL;
    }
    return answer;
}
