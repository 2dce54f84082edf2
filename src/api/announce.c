#include "api/announce.h"

#include "base/text.h"
#include "window/label.h"

/* To learn a path is to connect. So beyond this rank, only a few of a large window's are asked. */
enum { RANKS_IN_A_ROW = 8 };

static int next_sample(int rank, int size)
{
    if (rank < RANKS_IN_A_ROW || rank == size - 1) {
        return rank + 1;
    }
    return rank < size / 2 ? 2 * rank : size - 1;
}

static void describe_path(oriel_window_t *window, int rank, oriel_text_t *text)
{
    oriel_path_t path;
    const char *transport;
    const char *reason;
    if (oriel_window_path(window, rank, &path, &transport) != ORIEL_OK ||
        oriel_window_path_reason(window, rank, &reason) != ORIEL_OK) {
        oriel_text_add(text, "unknown (%s)", oriel_last_error());
        return;
    }
    oriel_text_add(text, "%s", oriel_path_name(path));
    if (strcmp(transport, "none") != 0) {
        oriel_text_add(text, " over %s", transport);
    }
    if (reason[0] != '\0') {
        oriel_text_add(text, " (%s)", reason);
    }
}

void oriel_announce(oriel_context_t *context, oriel_window_t *window)
{
    int own = oriel_window_rank(window);
    if (!context->settings.verbose || (context->job_rank >= 0 ? context->job_rank : own) != 0 ||
        atomic_exchange(&context->announced, true)) {
        return;
    }
    int size = oriel_window_size(window);
    char line[1536];
    char last[ORIEL_ERROR_MAX] = "";
    oriel_text_t text = oriel_text_in(line, sizeof(line));
    oriel_text_add(&text, "Oriel %s serves this job; its first window (%s) has %d rank%s",
                   oriel_version(), oriel_flavor_name(oriel_window_flavor(window)), size,
                   size > 1 ? "s" : "");
    for (int rank = 0; rank < size; rank = next_sample(rank, size)) {
        if (rank == own && size > 1) {
            continue;
        }
        char path[sizeof(last)];
        oriel_text_t description = oriel_text_in(path, sizeof(path));
        describe_path(window, rank, &description);
        if (strcmp(path, last) != 0) {
            oriel_text_add(&text, "; the path to rank %d is %s", rank, path);
            memcpy(last, path, sizeof(last));
        }
    }
    oriel_log(&context->log, "%s", line);
}
