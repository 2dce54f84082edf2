/*
 * The profile as JSON. Each process adds itself to the one file under a lock, and leaves it whole:
 * a hosted context closes alone, so there is no moment at which one rank could gather for all.
 */
#include "api/profile_totals.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const char opening[] = "{\"format\": 1, \"processes\": [\n";
static const char closing[] = "\n]}\n";

/* The length of the well-formed UTF-8 sequence that starts with a byte over 127, or 0. */
static int utf8_length(const unsigned char *bytes)
{
    int length = __builtin_clz(~(unsigned)bytes[0] << 24);
    if (length < 2 || length > 4) {
        return 0;
    }
    uint32_t code = bytes[0] & 0x7FU >> length;
    for (int i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    return code >= least[length] && code <= 0x10FFFF && code >> 11 != 0xD800 >> 11 ? length : 0;
}

static void write_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *next = (const unsigned char *)text; *next != '\0';) {
        int length = *next < 0x80 ? 1 : *next < 0xF8 ? utf8_length(next) : 0;
        if (length == 0 || *next < 0x20 || *next == '"' || *next == '\\') {
            fprintf(out, "\\u%04x", length == 0 ? 0xFFFD : *next);
            length = 1;
        } else {
            fwrite(next, 1, (size_t)length, out);
        }
        next += length;
    }
    fputc('"', out);
}

static void write_amount(FILE *out, oriel_amount_t amount)
{
    fprintf(out, "\"operations\": %" PRIu64 ", \"bytes\": %" PRIu64 "}", amount.operations,
            amount.bytes);
}

static void write_counters(FILE *out, const oriel_summary_t *summary)
{
    const char *separator = "";
    fputs("\"traffic\": [", out);
    for (int kind = 0; kind < ORIEL_TRAFFIC_COUNT; kind++) {
        for (int path = 0; path < ORIEL_PATH_COUNT; path++) {
            if (summary->traffic[kind][path].operations > 0) {
                fprintf(out, "%s{\"kind\": \"%s\", \"path\": \"%s\", ", separator,
                        oriel_traffic_name(kind), oriel_path_name((oriel_path_t)path));
                write_amount(out, summary->traffic[kind][path]);
                separator = ", ";
            }
        }
    }
    fputs("], \"waited_ns\": {", out);
    for (int cause = 0; cause < ORIEL_CAUSE_COUNT; cause++) {
        fprintf(out, "%s\"%s\": %" PRIu64, cause > 0 ? ", " : "", oriel_cause_name(cause),
                summary->waited[cause]);
    }
    fputc('}', out);
}

static void write_window(FILE *out, const oriel_summary_t *summary)
{
    fprintf(out, "\n  {\"number\": %u, \"name\": ", summary->label.number);
    write_string(out, summary->label.name);
    fprintf(out, ", \"flavor\": \"%s\", \"rank\": %d, \"size\": %d, ",
            oriel_flavor_name(summary->flavor), summary->rank, summary->size);
    write_counters(out, summary);
    fputs(", \"busiest_targets\": [", out);
    for (int i = 0; i < summary->target_count; i++) {
        fprintf(out, "%s{\"rank\": %d, ", i > 0 ? ", " : "", summary->targets[i].rank);
        write_amount(out, summary->targets[i].amount);
    }
    fputs("]}", out);
}

static void write_process(FILE *out, const oriel_totals_t *totals, int job_rank)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof(host) - 1);
    fputs(" {\"host\": ", out);
    write_string(out, host);
    fprintf(out, ", \"pid\": %d, ", (int)getpid());
    if (job_rank >= 0) {
        fprintf(out, "\"rank\": %d, ", job_rank);
    }
    fputs("\"windows\": [", out);
    for (size_t i = 0; i < totals->count; i++) {
        fputs(i > 0 ? "," : "", out);
        write_window(out, &totals->summaries[i]);
    }
    fprintf(out, "],\n  \"other_windows\": {\"count\": %" PRIu64 ", ", totals->rest.windows);
    write_counters(out, &totals->rest);
    fputs("}}", out);
}

/* Closing the descriptor releases the lock. */
static bool append(FILE *out, const oriel_totals_t *totals, int job_rank)
{
    struct flock whole = {.l_type = F_WRLCK};
    while (fcntl(totals->fd, F_OFD_SETLKW, &whole) != 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    if (fseek(out, 0, SEEK_END) != 0) {
        return false;
    }
    bool first = ftell(out) < (long)strlen(closing);
    if (!first && fseek(out, -(long)strlen(closing), SEEK_END) != 0) {
        return false;
    }
    fputs(first ? opening : ",\n", out);
    write_process(out, totals, job_rank);
    fputs(closing, out);
    return fflush(out) == 0 && !ferror(out);
}

oriel_status_t oriel_totals_write(oriel_totals_t *totals, int job_rank)
{
    FILE *out = fdopen(totals->fd, "w");
    oriel_status_t status = ORIEL_OK;
    if (out == NULL || !append(out, totals, job_rank)) {
        status = oriel_fail(ORIEL_ERR_SYSTEM, "cannot write the profile: %s", strerror(errno));
    }
    if (out != NULL) {
        fclose(out);
        totals->fd = -1;
    }
    return status;
}
