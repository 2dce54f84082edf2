/*
 * Passes a file descriptor to other processes over a Unix socket. Unlike /proc/PID/fd, that works
 * across user, PID, mount and IPC namespaces, and from a process that is not dumpable. The socket
 * is abstract, so it leaves nothing behind, and is seen within one network namespace.
 */
#ifndef ORIEL_MEMORY_FD_SERVER_H
#define ORIEL_MEMORY_FD_SERVER_H

#include <oriel/status.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct oriel_secret {
    uint64_t words[2];
} oriel_secret_t;

/*
 * What a client needs; all of it is random. Any user can find an abstract socket, or take its name
 * once it is free, and user ids mean nothing across namespaces. So each side shows a secret.
 */
typedef struct oriel_fd_ticket {
    uint64_t name;
    oriel_secret_t request;
    oriel_secret_t reply;
} oriel_fd_ticket_t;

typedef struct oriel_fd_server {
    pthread_t thread;
    atomic_bool stopping;
    int socket;
    int fd;
    oriel_fd_ticket_t ticket;
} oriel_fd_server_t;

/* A thread of its own answers, whatever the application does. `fd` stays the caller's. */
oriel_status_t oriel_fd_server_start(oriel_fd_server_t *server, int fd);
void oriel_fd_server_stop(oriel_fd_server_t *server);

/*
 * Gets a descriptor of the server's file, which the caller closes, and the id that the server's
 * process has in the caller's PID namespace. That is 0 if it has none there.
 */
oriel_status_t oriel_fd_fetch(const oriel_fd_ticket_t *ticket, int *fd_p, int32_t *pid_p);

/* Whether nothing has the server's name. This does not wake the server. */
bool oriel_fd_server_is_gone(const oriel_fd_ticket_t *ticket);

#endif
