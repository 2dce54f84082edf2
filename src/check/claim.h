/*
 * Many ranks run into the same race. Each *claims* a finding from the job's rank 0, or if it has no
 * group with that rank from its window's, and only the first prints it.
 */
#ifndef ORIEL_CHECK_CLAIM_H
#define ORIEL_CHECK_CLAIM_H

#include "check/state.h"

/* Looks for the job's rank 0 among a new group's members. */
void oriel_claims_note_group(oriel_checker_t *checker, const oriel_port_t *members);

/* Claims and prints the findings that are queued. It must have no lock but the turn. */
void oriel_findings_publish(oriel_checker_t *checker);

#endif
