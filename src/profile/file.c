#include "profile/file.h"

#include "base/bytes.h"
#include "base/clock.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* The closing has a fixed size, and holds the time by the writer's clock and not the server's. */
#define OPENING "{\"format\": 1, \"processes\": [\n"
#define CLOSING_START "\n], \"written_ns\": "
enum { OPENING_SIZE = sizeof(OPENING) - 1, CLOSING_SIZE = sizeof(CLOSING_START) - 1 + 20 + 2 };

/* The bytes that are locked: one by whoever writes, and one by all who have the file open. */
enum { WRITING, IN_USE };

static uint64_t loaded_at;

static uint64_t time_of_day(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * ORIEL_SECOND + (uint64_t)now.tv_nsec;
}

__attribute__((constructor)) static void note_loading(void)
{
    loaded_at = time_of_day();
}

static bool set_lock(int fd, int command, short type, int byte)
{
    struct flock lock = {.l_type = type, .l_start = byte, .l_len = 1};
    while (fcntl(fd, command, &lock) != 0) {
        if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

bool oriel_profile_file_lock(const oriel_profile_file_t *file, bool wait)
{
    return set_lock(file->fd, wait ? F_OFD_SETLKW : F_OFD_SETLK, F_WRLCK, WRITING);
}

void oriel_profile_file_unlock(const oriel_profile_file_t *file)
{
    set_lock(file->fd, F_OFD_SETLK, F_UNLCK, WRITING);
}

static bool wrote_all(ssize_t written, size_t size)
{
    errno = written < 0 ? errno : ENOSPC;
    return written == (ssize_t)size;
}

/* Writes the two texts and the closing. */
static bool write_end(int fd, off_t at, const char *first, const char *second)
{
    char closing[CLOSING_SIZE + 1];
    snprintf(closing, sizeof(closing), CLOSING_START "%20" PRIu64 "}\n", time_of_day());
    const struct iovec parts[] = {{oriel_at(first, 0), strlen(first)},
                                  {oriel_at(second, 0), strlen(second)},
                                  {closing, CLOSING_SIZE}};
    return wrote_all(pwritev(fd, parts, ORIEL_COUNT_OF(parts), at),
                     parts[0].iov_len + parts[1].iov_len + CLOSING_SIZE);
}

/* Where the closing starts, or -1 if the file has none. */
static off_t find_closing(int fd, uint64_t *written_p)
{
    char closing[CLOSING_SIZE + 1] = "";
    off_t at = lseek(fd, 0, SEEK_END) - CLOSING_SIZE;
    if (at < OPENING_SIZE || pread(fd, closing, CLOSING_SIZE, at) != CLOSING_SIZE ||
        strncmp(closing, CLOSING_START, strlen(CLOSING_START)) != 0) {
        return -1;
    }
    *written_p = strtoull(closing + strlen(CLOSING_START), NULL, 10);
    return at;
}

static bool empty(int fd)
{
    return ftruncate(fd, 0) == 0 && write_end(fd, 0, OPENING, "");
}

/*
 * Launchers have no common name for a job and the jobs that it spawns. But their file is open in
 * some process, or else has been written during this one's life.
 */
static bool is_of_this_run(int fd)
{
    uint64_t written = 0;
    struct flock user = {.l_type = F_WRLCK, .l_start = IN_USE, .l_len = 1};
    return find_closing(fd, &written) >= 0 &&
           ((written >= loaded_at && written <= time_of_day() + ORIEL_SECOND) ||
            (fcntl(fd, F_OFD_GETLK, &user) == 0 && user.l_type != F_UNLCK));
}

oriel_status_t oriel_profile_file_open(oriel_profile_file_t *file, const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    *file = (oriel_profile_file_t){.fd = fd};
    bool locked = fd >= 0 && oriel_profile_file_lock(file, true) &&
                  set_lock(fd, F_OFD_SETLK, F_RDLCK, IN_USE);
    if (locked && (is_of_this_run(fd) || empty(fd))) {
        oriel_profile_file_unlock(file);
        return ORIEL_OK;
    }
    oriel_status_t status =
        oriel_fail(ORIEL_ERR_SETTING, "ORIEL_PROFILE names '%s', which cannot be %s: %s", path,
                   fd >= 0 && !locked ? "locked" : "written", strerror(errno));
    if (fd >= 0) {
        close(fd);
    }
    return status;
}

/* A forked child may still have the descriptor, and with it the lock. */
void oriel_profile_file_close(oriel_profile_file_t *file)
{
    set_lock(file->fd, F_OFD_SETLK, F_UNLCK, IN_USE);
    close(file->fd);
}

/* Someone may have emptied the file. */
static bool has_earlier_entry(const oriel_profile_file_t *file)
{
    char head[sizeof(file->head)];
    return file->room > 0 && pread(file->fd, head, sizeof(head), file->at) == sizeof(head) &&
           memcmp(head, file->head, sizeof(head)) == 0;
}

static void pad(oriel_text_t *entry, size_t size)
{
    oriel_text_add(entry, "%*s", (int)(size - entry->used), "");
}

/* What does not fit on the disk is taken back. */
static bool append(oriel_profile_file_t *file, off_t end, const oriel_text_t *entry)
{
    const char *comma = end > OPENING_SIZE ? ",\n" : "";
    if (!write_end(file->fd, end, comma, entry->bytes)) {
        int error = errno;
        if (ftruncate(file->fd, end) == 0) {
            write_end(file->fd, end, "", "");
        }
        errno = error;
        return false;
    }
    file->at = end + (off_t)strlen(comma);
    file->room = entry->used;
    return true;
}

static bool overwrite(int fd, off_t at, oriel_text_t *text, size_t size)
{
    pad(text, size);
    return wrote_all(pwrite(fd, text->bytes, size, at), size);
}

/* Other entries never move. One that has outgrown its place turns to spaces, with its comma. */
bool oriel_profile_file_put(oriel_profile_file_t *file, oriel_text_t *entry, bool last)
{
    uint64_t written;
    off_t end = find_closing(file->fd, &written);
    if (end < 0 && !empty(file->fd)) {
        return false;
    }
    end = end < 0 ? OPENING_SIZE : end;
    const off_t earlier_at = file->at;
    const size_t earlier_room = has_earlier_entry(file) ? file->room : 0;
    bool fits = entry->used <= earlier_room;
    if (!fits && !last) {
        pad(entry, entry->used + entry->used / 4);
    }
    if (fits ? !overwrite(file->fd, earlier_at, entry, earlier_room) : !append(file, end, entry)) {
        return false;
    }
    memcpy(file->head, entry->bytes, sizeof(file->head));
    if (fits) {
        return write_end(file->fd, end, "", "");
    }
    *entry = oriel_text_in(entry->bytes, entry->size);
    return earlier_room == 0 || overwrite(file->fd, earlier_at, entry, earlier_room + 1);
}
