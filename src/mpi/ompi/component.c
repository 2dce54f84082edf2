/* The component as Open MPI's osc framework sees it. */
#include "fit.h"
#include "host.h"
#include "info.h"
#include "mpi/context.h"
#include "mpi/error.h"
#include "mpi/type_cache.h"
#include "mpi/unmaps.h"
#include "params.h"
#include "progress.h"
#include "window.h"

/* Above each of Open MPI's own components. */
enum { DEFAULT_PRIORITY = 110 };

__attribute__((visibility("default"))) extern ompi_osc_base_component_t mca_osc_oriel_component;

static int priority;

/* The first call that Open MPI makes. */
static int component_register(void)
{
    if (!osc_host_fits()) {
        return OMPI_ERR_NOT_AVAILABLE;
    }
    const mca_base_component_t *component = &mca_osc_oriel_component.osc_version;
    priority = DEFAULT_PRIORITY;
    int index = mca_base_component_var_register(
        component, "priority", "The component with the highest priority serves a window.",
        MCA_BASE_VAR_TYPE_INT, NULL, 0, 0, OPAL_INFO_LVL_3, MCA_BASE_VAR_SCOPE_ALL_EQ, &priority);
    return index < 0 ? index : osc_params_register(component);
}

/* Oriel starts with the first window. Unmaps cannot wait for that: the program may use UCX itself,
 * and patching the C library is safest before it has started threads. */
static int component_init(bool progress_threads, bool mpi_threads)
{
    (void)progress_threads;
    (void)mpi_threads;
    if (!osc_unmaps_open()) {
        osc_warn("not used: there is no memory to listen for unmaps");
        return OMPI_ERR_OUT_OF_RESOURCE;
    }
    return OMPI_SUCCESS;
}

static int component_query(ompi_win_t *win, void **base, size_t size, int disp_unit,
                           ompi_communicator_t *comm, opal_info_t *info, int flavor)
{
    (void)win;
    (void)base;
    (void)size;
    (void)disp_unit;
    (void)comm;
    (void)info;
    (void)flavor;
    return priority;
}

/* It is too late for MPI's own calls on attributes. */
static int delete_type_attribute(MPI_Datatype datatype, int keyval)
{
    return ompi_attr_delete(TYPE_ATTR, datatype, datatype->d_keyhash, keyval, false);
}

static int free_type_keyval(int *keyval)
{
    return ompi_attr_free_keyval(TYPE_ATTR, keyval, false);
}

static int component_finalize(void)
{
    osc_progress_leave();
    int group_keyval = osc_context_close();
    if (group_keyval != MPI_KEYVAL_INVALID) {
        (void)ompi_attr_free_keyval(COMM_ATTR, &group_keyval, false);
    }
    osc_type_cache_clear(delete_type_attribute, free_type_keyval);
    osc_info_finalize();
    osc_unmaps_close(host_can_patch_again(osc_host_release()));
    return OMPI_SUCCESS;
}

ompi_osc_base_component_t mca_osc_oriel_component = {
    .osc_version =
        {
            OMPI_OSC_BASE_VERSION_3_0_0,
            .mca_component_name = "oriel",
            MCA_BASE_MAKE_VERSION(component, OMPI_MAJOR_VERSION, OMPI_MINOR_VERSION,
                                  OMPI_RELEASE_VERSION),
            .mca_register_component_params = component_register,
        },
    .osc_data = {.param_field = MCA_BASE_METADATA_PARAM_NONE},
    .osc_init = component_init,
    .osc_query = component_query,
    .osc_select = osc_window_select,
    .osc_finalize = component_finalize,
};
