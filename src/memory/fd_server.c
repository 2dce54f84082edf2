/*
 * A request is a datagram that encloses one end of a socket pair, and the reply comes through the
 * pair. So no other process can get it, and the client sees an end of file if there will be none.
 */
#include "memory/fd_server.h"

#include "base/error.h"
#include "base/thread.h"

#include <errno.h>
#include <inttypes.h>
#include <stdalign.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

/* A server that is silent for this long is stopped, or has died and left its socket to a child. */
static const struct timeval patience = {.tv_sec = 10};

typedef struct address {
    struct sockaddr_un un;
    socklen_t size;
} address_t;

/* A request or a reply carries a descriptor and the sender's pid beside its secret. */
typedef struct enclosure {
    int fd;
    int32_t pid;
} enclosure_t;

static address_t address_of(const oriel_fd_ticket_t *ticket)
{
    address_t address = {.un.sun_family = AF_UNIX};
    int length = snprintf(address.un.sun_path + 1, sizeof(address.un.sun_path) - 1,
                          "oriel-%016" PRIx64, ticket->name);
    address.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    return address;
}

static int open_socket(void)
{
    return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
}

static bool connect_to(int socket, const oriel_fd_ticket_t *ticket)
{
    const address_t address = address_of(ticket);
    return connect(socket, (const struct sockaddr *)&address.un, address.size) == 0;
}

static bool want_credentials(int socket)
{
    return setsockopt(socket, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0;
}

/* The comparison takes constant time, so that it does not reveal how much of a guess was right. */
static bool is_same(const oriel_secret_t *a, const oriel_secret_t *b)
{
    return ((a->words[0] ^ b->words[0]) | (a->words[1] ^ b->words[1])) == 0;
}

/* From here on, an int that a function returns is 0 or an error number. */
static int send_enclosing(int socket, oriel_secret_t secret, int fd)
{
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(fd))] = {0};
    const struct cmsghdr rights = {
        .cmsg_len = CMSG_LEN(sizeof(fd)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(control, &rights, sizeof(rights));
    memcpy(control + CMSG_LEN(0), &fd, sizeof(fd));
    const struct msghdr message = {.msg_iov = &(struct iovec){&secret, sizeof(secret)},
                                   .msg_iovlen = 1,
                                   .msg_control = control,
                                   .msg_controllen = sizeof(control)};
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) < 0 ? errno : 0;
}

static enclosure_t unpack(struct msghdr *message)
{
    enclosure_t enclosure = {.fd = -1};
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part != NULL;
         part = CMSG_NXTHDR(message, part)) {
        if (part->cmsg_type == SCM_CREDENTIALS) {
            struct ucred sender;
            memcpy(&sender, CMSG_DATA(part), sizeof(sender));
            enclosure.pid = sender.pid;
        } else if (part->cmsg_type == SCM_RIGHTS && part->cmsg_len == CMSG_LEN(sizeof(int))) {
            memcpy(&enclosure.fd, CMSG_DATA(part), sizeof(int));
        }
    }
    return enclosure;
}

static int receive_enclosure(int socket, const oriel_secret_t *secret, enclosure_t *enclosure_p)
{
    /* With no padding at the end, the kernel has room for one descriptor and drops any others. */
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred)) + CMSG_LEN(sizeof(int))];
    oriel_secret_t shown = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&shown, sizeof(shown)},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof(control)};
    ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    if (size < 0) {
        return errno;
    }
    const enclosure_t enclosure = unpack(&message);
    if (is_same(&shown, secret)) {
        *enclosure_p = enclosure;
        return enclosure.fd >= 0 ? 0 : EMFILE;
    }
    if (enclosure.fd >= 0) {
        close(enclosure.fd);
    }
    return size == 0 ? ECONNRESET : EACCES;
}

static void *serve(void *arg)
{
    oriel_fd_server_t *server = arg;
    while (!atomic_load(&server->stopping)) {
        enclosure_t client = {.fd = -1};
        if (receive_enclosure(server->socket, &server->ticket.request, &client) == 0) {
            send_enclosing(client.fd, server->ticket.reply, server->fd);
            close(client.fd);
        }
    }
    return NULL;
}

static int listen_for_clients(oriel_fd_server_t *server)
{
    if (server->socket < 0 || getentropy(&server->ticket, sizeof(server->ticket)) != 0) {
        return errno;
    }
    const address_t address = address_of(&server->ticket);
    return want_credentials(server->socket) &&
                   bind(server->socket, (const struct sockaddr *)&address.un, address.size) == 0
               ? oriel_thread_start(&server->thread, "oriel-memory", serve, server)
               : errno;
}

oriel_status_t oriel_fd_server_start(oriel_fd_server_t *server, int fd)
{
    *server = (oriel_fd_server_t){.socket = open_socket(), .fd = fd};
    int error = listen_for_clients(server);
    if (error == 0) {
        return ORIEL_OK;
    }
    if (server->socket >= 0) {
        close(server->socket);
    }
    return oriel_fail(ORIEL_ERR_SHARED_MEMORY, "cannot offer shared memory on a Unix socket: %s",
                      strerror(error));
}

void oriel_fd_server_stop(oriel_fd_server_t *server)
{
    atomic_store(&server->stopping, true);
    shutdown(server->socket, SHUT_RD); /* which ends the thread's wait */
    pthread_join(server->thread, NULL);
    close(server->socket);
}

static bool limit_wait(int socket, int option)
{
    return setsockopt(socket, SOL_SOCKET, option, &patience, sizeof(patience)) == 0;
}

static int send_request(const oriel_fd_ticket_t *ticket, int return_end)
{
    int socket = open_socket();
    if (socket < 0) {
        return errno;
    }
    int error = limit_wait(socket, SO_SNDTIMEO) && connect_to(socket, ticket)
                    ? send_enclosing(socket, ticket->request, return_end)
                    : errno;
    close(socket);
    return error;
}

static int ask(const oriel_fd_ticket_t *ticket, enclosure_t *enclosure_p)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return errno;
    }
    int error = want_credentials(ends[0]) && limit_wait(ends[0], SO_RCVTIMEO)
                    ? send_request(ticket, ends[1])
                    : errno;
    close(ends[1]);
    if (error == 0) {
        error = receive_enclosure(ends[0], &ticket->reply, enclosure_p);
    }
    close(ends[0]);
    return error == EAGAIN ? ETIMEDOUT : error;
}

oriel_status_t oriel_fd_fetch(const oriel_fd_ticket_t *ticket, int *fd_p, int32_t *pid_p)
{
    enclosure_t enclosure = {.fd = -1};
    int error = ask(ticket, &enclosure);
    if (error != 0) {
        return oriel_fail(ORIEL_ERR_SHARED_MEMORY,
                          "cannot get a rank's shared memory from its Unix socket: %s",
                          strerror(error));
    }
    *fd_p = enclosure.fd;
    *pid_p = enclosure.pid;
    return ORIEL_OK;
}

bool oriel_fd_server_is_gone(const oriel_fd_ticket_t *ticket)
{
    int socket = open_socket();
    if (socket < 0) {
        return false;
    }
    bool gone = !connect_to(socket, ticket) && errno == ECONNREFUSED;
    close(socket);
    return gone;
}
