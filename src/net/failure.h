/*
 * What follows once a peer has failed and its ports are revoked. The other members of those ports
 * may have no way to find out, and would wait for this rank, so they are sent failure reports. The
 * peer is told too, in case it is alive, and is then severed.
 */
#ifndef ORIEL_NET_FAILURE_H
#define ORIEL_NET_FAILURE_H

#include "net/control_message.h"

/* A report is a control message with one of these as its topic, and a peer's id as its body. */
typedef enum oriel_report {
    ORIEL_REPORT_ALIVE,
    ORIEL_REPORT_DIED,
    ORIEL_REPORT_FAILED, /* the sender has given that peer up, which may be either of the two */
    ORIEL_REPORT_GOODBYE /* the sender closes its connections, which is no failure */
} oriel_report_t;

/* Needs the first lane's lock. Returns false if it may be tried again. */
bool oriel_report_send(oriel_peer_t *peer, oriel_report_t report, const oriel_peer_t *subject);

/* The handler of ORIEL_AM_REPORT. */
void oriel_report_receive(oriel_lane_t *lane, oriel_reader_t *reader);

/* Does the lane's part in dealing with the failures so far. Needs its lock. */
void oriel_failures_settle(oriel_lane_t *lane);

/*
 * For a rank that breaks off a collective call: reports the failures among the port's members, now
 * and from now on, even those that only closed their context. Must not have a lane's lock.
 */
void oriel_failures_announce(oriel_port_t *port);

#endif
