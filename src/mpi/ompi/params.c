#include "params.h"

#include <stdio.h>

typedef struct param {
    const char *name;
    const char *value; /* Open MPI writes here for as long as the component is loaded. */
    int index;
} param_t;

static param_t params[OSC_SETTINGS_MAX];
static size_t param_count;

static int register_setting(const mca_base_component_t *component, const oriel_setting_info_t *row)
{
    if (param_count == OSC_SETTINGS_MAX) {
        return OMPI_ERR_OUT_OF_RESOURCE;
    }
    char help[1024];
    (void)snprintf(help, sizeof(help), "%s Values: %s. Overrides %s.", row->help, row->values,
                   row->variable);

    param_t *param = &params[param_count];
    param->name = row->name;
    param->value = row->default_value;
    param->index = mca_base_component_var_register(
        component, row->name, help, MCA_BASE_VAR_TYPE_STRING, NULL, 0, 0, OPAL_INFO_LVL_3,
        MCA_BASE_VAR_SCOPE_LOCAL, &param->value);
    if (param->index < 0) {
        return param->index;
    }
    param_count++;
    return OMPI_SUCCESS;
}

int osc_params_register(const mca_base_component_t *component)
{
    int result = OMPI_SUCCESS;
    param_count = 0;
    for (size_t i = 0; result == OMPI_SUCCESS && oriel_setting_info(i) != NULL; i++) {
        if (oriel_setting_info(i)->name != NULL) {
            result = register_setting(component, oriel_setting_info(i));
        }
    }
    return result;
}

size_t osc_params_list(oriel_setting_t settings[static OSC_SETTINGS_MAX])
{
    size_t count = 0;
    for (const param_t *param = params; param < params + param_count; param++) {
        mca_base_var_source_t source = MCA_BASE_VAR_SOURCE_DEFAULT;
        (void)mca_base_var_get_value(param->index, NULL, &source, NULL);
        if (source != MCA_BASE_VAR_SOURCE_DEFAULT && param->value != NULL) {
            settings[count++] = (oriel_setting_t){.name = param->name, .value = param->value};
        }
    }
    return count;
}
