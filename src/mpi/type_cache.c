#include "mpi/type_cache.h"

#include "mpi/error.h"
#include "mpi/type_contents.h"

#include <stdlib.h>

typedef struct entry {
    osc_type_t type; /* First, so that the map's values are conversions. */
    MPI_Datatype datatype;
    bool has_attribute; /* A predefined type needs none. */
} entry_t;

osc_handles_t osc_types;

/* Lets one thread add a datatype. The host may hold its own lock in evict(), which so needs none.
 */
static pthread_mutex_t add_lock = PTHREAD_MUTEX_INITIALIZER;
static int type_keyval = MPI_KEYVAL_INVALID;

static void free_entry(entry_t *entry)
{
    osc_type_destroy(&entry->type);
    free(entry);
}

static int evict(MPI_Datatype datatype, int keyval, void *value, void *arg)
{
    (void)datatype;
    (void)keyval;
    (void)arg;
    entry_t *entry = value;
    osc_handles_remove(&osc_types, OSC_KEY(entry->datatype));
    free_entry(entry);
    return MPI_SUCCESS;
}

static bool set_attribute(entry_t *entry)
{
    return (type_keyval != MPI_KEYVAL_INVALID ||
            PMPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, evict, &type_keyval, NULL) ==
                MPI_SUCCESS) &&
           PMPI_Type_set_attr(entry->datatype, type_keyval, entry) == MPI_SUCCESS;
}

static bool keep(entry_t *entry)
{
    if (!osc_handles_add(&osc_types, OSC_KEY(entry->datatype), entry)) {
        return false;
    }
    if (entry->has_attribute && !set_attribute(entry)) {
        osc_handles_remove(&osc_types, OSC_KEY(entry->datatype));
        return false;
    }
    return true;
}

static int add_entry(MPI_Datatype datatype, const osc_type_t **type_p)
{
    osc_type_t type;
    int result = osc_type_convert(datatype, &type);
    if (result != MPI_SUCCESS) {
        return result;
    }
    entry_t *entry = malloc(sizeof(*entry));
    if (entry != NULL) {
        *entry = (entry_t){type, datatype, !osc_type_is_predefined(datatype)};
    }
    if (entry == NULL || !keep(entry)) {
        osc_type_destroy(&type);
        free(entry);
        return osc_fail(MPI_ERR_NO_MEM, "there is no memory to keep a datatype");
    }
    *type_p = &entry->type;
    return MPI_SUCCESS;
}

int osc_type_find_slowly(MPI_Datatype datatype, const osc_type_t **type_p)
{
    *type_p = NULL;
    if (datatype == MPI_DATATYPE_NULL || datatype == (MPI_Datatype)0) {
        return osc_fail(MPI_ERR_TYPE, "a datatype is null");
    }
    *type_p = osc_handles_search_tree(&osc_types, OSC_KEY(datatype));
    *type_p = *type_p != NULL ? *type_p : osc_shape_borrow(datatype);
    if (*type_p != NULL) {
        return MPI_SUCCESS;
    }
    pthread_mutex_lock(&add_lock);
    *type_p = osc_handles_find(&osc_types, OSC_KEY(datatype));
    int result = *type_p != NULL ? MPI_SUCCESS : add_entry(datatype, type_p);
    pthread_mutex_unlock(&add_lock);
    return result;
}

static int (*delete_attribute)(MPI_Datatype datatype, int keyval);

static void forget(void *value)
{
    entry_t *entry = value;
    if (entry->has_attribute) {
        (void)delete_attribute(entry->datatype, type_keyval);
    } else {
        free_entry(entry);
    }
}

void osc_type_cache_clear(int (*type_delete_attr)(MPI_Datatype datatype, int keyval),
                          int (*type_free_keyval)(int *keyval))
{
    osc_shapes_clear();
    delete_attribute = type_delete_attr;
    osc_handles_clear(&osc_types, forget);
    if (type_keyval != MPI_KEYVAL_INVALID) {
        (void)type_free_keyval(&type_keyval);
    }
}
