#include "net/directory.h"

#include <stdlib.h>

static oriel_directory_t *directory_at(oriel_list_t *node)
{
    return ORIEL_CONTAINER_OF(node, oriel_directory_t, node);
}

oriel_directory_t *oriel_directory_open(oriel_net_t *net, oriel_roster_t *addresses)
{
    oriel_directory_t *directory = malloc(sizeof(*directory));
    if (directory != NULL) {
        *directory = (oriel_directory_t){.addresses = addresses, .references = 1};
        pthread_mutex_lock(&net->mutex);
        oriel_list_append(&net->directories, &directory->node);
        pthread_mutex_unlock(&net->mutex);
    }
    return directory;
}

void oriel_directory_retain(oriel_directory_t *directory)
{
    if (directory != NULL) {
        directory->references++;
    }
}

const oriel_roster_t *oriel_directories_find(oriel_net_t *net, uint64_t id, int *place_p)
{
    ORIEL_LIST_FOR_EACH (node, &net->directories) {
        *place_p = oriel_roster_find(directory_at(node)->addresses, id);
        if (*place_p >= 0) {
            return directory_at(node)->addresses;
        }
    }
    return NULL;
}

static bool are_listed(oriel_net_t *net, const oriel_roster_t *addresses)
{
    int left = oriel_roster_shape(addresses).count;
    int place;
    while (left > 0 &&
           oriel_directories_find(net, oriel_roster_word(addresses, left - 1, 0), &place) != NULL) {
        left--;
    }
    return left == 0;
}

static void destroy(oriel_directory_t *directory)
{
    oriel_roster_release(directory->addresses);
    free(directory);
}

/* A former member may still ask something, so a directory stays unless the others list them all. */
void oriel_directory_release(oriel_net_t *net, oriel_directory_t *directory)
{
    if (directory == NULL || --directory->references > 0 || net->disconnected) {
        return;
    }
    pthread_mutex_lock(&net->mutex);
    oriel_list_remove(&directory->node);
    bool redundant = are_listed(net, directory->addresses);
    if (!redundant) {
        oriel_list_append(&net->directories, &directory->node);
    }
    pthread_mutex_unlock(&net->mutex);
    if (redundant) {
        destroy(directory);
    }
}

void oriel_directories_destroy(oriel_net_t *net)
{
    ORIEL_LIST_FOR_EACH (node, &net->directories) {
        destroy(directory_at(node));
    }
}
