/* Findings and warnings: what they say, that each is printed once, and the exit status. */
#ifndef ORIEL_CHECK_FINDING_H
#define ORIEL_CHECK_FINDING_H

#include "check/state.h"

enum { ORIEL_FINDING_MAX = 1800 };

/* The same for a pair of sites in either order, and never 0. One site may be NULL. */
uint64_t oriel_finding_key(const char *subject, const oriel_site_t *a, const oriel_site_t *b);

/* The steps of a finding, each of which a rank takes once for a key. */
typedef enum oriel_stage {
    ORIEL_STAGE_FOUND,
    ORIEL_STAGE_QUEUED,
    ORIEL_STAGE_CLAIMED /* by some rank, from this one */
} oriel_stage_t;

/* Returns whether this is the first time. Needs the checker's mutex. */
bool oriel_finding_is_new(oriel_checker_t *checker, uint64_t key, oriel_stage_t stage);

typedef struct oriel_finding {
    oriel_list_t node;
    oriel_peer_t *arbiter; /* its window's rank 0, or NULL */
    uint64_t key;
    char text[]; /* starts with "race: " or "warning: " */
} oriel_finding_t;

/* Keeps it for oriel_findings_publish(), once. `watch` may be NULL. Takes the checker's mutex. */
void oriel_finding_queue(oriel_checker_t *checker, oriel_watch_t *watch, uint64_t key,
                         const char *text);

/* Returns the oldest, for the caller to free, or NULL. */
oriel_finding_t *oriel_finding_take(oriel_checker_t *checker);

/* These two queue "SITE on rank R ", and then the text, once for each site and format. */
ORIEL_PRINTF(3, 4)
void oriel_report_race(oriel_watch_t *watch, const oriel_site_t *site, const char *format, ...);
ORIEL_PRINTF(3, 4)
void oriel_report_warning(oriel_watch_t *watch, const oriel_site_t *site, const char *format, ...);

/* Lines after the first go to standard error as they are. After a race, the process will not exit
 * with 0. */
void oriel_finding_print(const oriel_checker_t *checker, const char *text);

void oriel_findings_forget(oriel_checker_t *checker);

#endif
