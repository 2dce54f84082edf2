#include "type_cache.h"

#include "module.h"
#include "report.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

/* A datatype's attribute. */
typedef struct entry {
    LIST_ENTRY(entry) link;
    ompi_datatype_t *datatype;
    osc_type_t type;
    osc_type_slot_t *slot; /* NULL while all its slots are taken. */
} entry_t;

osc_type_slot_t osc_type_slots[(1 << OSC_TYPE_HASH_BITS) + OSC_TYPE_PROBES];

/* Guards the two below, and writes to the slots. */
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, entry) entries;
static int type_keyval = MPI_KEYVAL_INVALID;

static void take_slot(entry_t *entry)
{
    osc_type_slot_t *slot = osc_type_home(entry->datatype);
    for (int probe = 0; probe < OSC_TYPE_PROBES && entry->slot == NULL; probe++, slot++) {
        if (atomic_load_explicit(&slot->datatype, memory_order_relaxed) == NULL) {
            slot->type = entry->type;
            atomic_store_explicit(&slot->datatype, entry->datatype, memory_order_release);
            entry->slot = slot;
        }
    }
}

static void free_entry(entry_t *entry)
{
    if (entry->type.owned != NULL) {
        (void)oriel_datatype_free(entry->type.owned);
    }
    free(entry);
}

static int evict(MPI_Datatype datatype, int keyval, void *value, void *arg)
{
    (void)datatype;
    (void)keyval;
    (void)arg;
    entry_t *entry = value;
    pthread_mutex_lock(&cache_lock);
    if (entry->slot != NULL) {
        atomic_store_explicit(&entry->slot->datatype, NULL, memory_order_relaxed);
    }
    LIST_REMOVE(entry, link);
    pthread_mutex_unlock(&cache_lock);
    free_entry(entry);
    return MPI_SUCCESS;
}

static oriel_status_t add_entry(ompi_datatype_t *datatype, entry_t **entry_p)
{
    entry_t *entry = calloc(1, sizeof(*entry));
    if (entry == NULL) {
        return ORIEL_ERR_NO_MEMORY;
    }
    oriel_status_t status = osc_type_convert(datatype, &entry->type);
    if (status == ORIEL_OK && ompi_attr_set_c(TYPE_ATTR, datatype, &datatype->d_keyhash,
                                              type_keyval, entry, false) != OMPI_SUCCESS) {
        status = ORIEL_ERR_NO_MEMORY;
    }
    if (status != ORIEL_OK) {
        free_entry(entry);
        return status;
    }
    entry->datatype = datatype;
    LIST_INSERT_HEAD(&entries, entry, link);
    *entry_p = entry;
    return ORIEL_OK;
}

static oriel_status_t find_entry(ompi_datatype_t *datatype, entry_t **entry_p)
{
    if (type_keyval == MPI_KEYVAL_INVALID &&
        PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, evict, &type_keyval, NULL) != MPI_SUCCESS) {
        return ORIEL_ERR_NO_MEMORY;
    }
    void *value = NULL;
    int found = 0;
    if (ompi_attr_get_c(datatype->d_keyhash, type_keyval, &value, &found) == OMPI_SUCCESS &&
        found) {
        *entry_p = value;
        return ORIEL_OK;
    }
    return add_entry(datatype, entry_p);
}

int osc_type_find_slowly(const ompi_win_t *win, ompi_datatype_t *datatype,
                         const osc_type_t **type_p)
{
    *type_p = osc_shape_borrow(datatype);
    if (*type_p != NULL) {
        return MPI_SUCCESS;
    }
    entry_t *entry = NULL;
    pthread_mutex_lock(&cache_lock);
    oriel_status_t status = find_entry(datatype, &entry);
    if (status == ORIEL_OK) {
        take_slot(entry);
        *type_p = &entry->type;
    }
    pthread_mutex_unlock(&cache_lock);

    if (status == ORIEL_ERR_NO_MEMORY) {
        return osc_report(win->error_handler, MPI_ERR_NO_MEM,
                          "there is no memory to convert a datatype of %zu blocks",
                          datatype->super.desc.used);
    }
    return osc_result(win, status);
}

void osc_type_cache_clear(void)
{
    osc_shapes_clear();
    entry_t *next = NULL;
    for (entry_t *entry = LIST_FIRST(&entries); entry != NULL; entry = next) {
        ompi_datatype_t *datatype = entry->datatype;
        next = LIST_NEXT(entry, link);
        (void)ompi_attr_delete(TYPE_ATTR, datatype, datatype->d_keyhash, type_keyval, false);
        /* Open MPI itself never frees the table of a predefined type. */
        if (opal_hash_table_get_size(datatype->d_keyhash) == 0) {
            OBJ_RELEASE(datatype->d_keyhash);
            datatype->d_keyhash = NULL;
        }
    }
    if (type_keyval != MPI_KEYVAL_INVALID) {
        (void)ompi_attr_free_keyval(TYPE_ATTR, &type_keyval, false);
    }
}
