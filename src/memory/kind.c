#include "memory/kind.h"

#include "base/error.h"
#include "base/value.h"
#include "memory/domain.h"

#include <stdio.h>
#include <string.h>

oriel_status_t oriel_kinds_supported(ucp_context_h ucp, oriel_kind_set_t *kinds_p)
{
    ucp_context_attr_t about = {.field_mask = UCP_ATTR_FIELD_MEMORY_TYPES};
    oriel_status_t status =
        oriel_ucx_check(ucp_context_query(ucp, &about), "list its kinds of memory");
    if (status == ORIEL_OK) {
        *kinds_p = UCS_BIT(UCS_MEMORY_TYPE_HOST) | about.memory_types;
    }
    return status;
}

/* The table is the running UCX's, which may know more kinds than its headers did. */
const char *oriel_kind_name(oriel_kind_t kind)
{
    return ucs_memory_type_names[kind];
}

static oriel_kind_t lowest(oriel_kind_set_t kinds)
{
    return (oriel_kind_t)__builtin_ctzll(kinds);
}

void oriel_kinds_list(oriel_kind_set_t kinds, oriel_text_t *text)
{
    for (oriel_kind_set_t left = kinds; left != 0; left &= left - 1) {
        oriel_text_add(text, "%s%s", left != kinds ? "," : "", oriel_kind_name(lowest(left)));
    }
}

oriel_kind_set_t oriel_kind_named(oriel_kind_set_t supported, const char *name)
{
    while (supported != 0 && !oriel_word_matches(name, oriel_kind_name(lowest(supported)))) {
        supported &= supported - 1;
    }
    return supported & -supported;
}

static oriel_status_t refuse(oriel_kind_set_t supported, const char *name)
{
    char known[256];
    oriel_text_t text = oriel_text_in(known, sizeof(known));
    oriel_kinds_list(supported, &text);
    return oriel_fail(ORIEL_ERR_MEMORY_KIND, "this UCX has no memory kind '%.128s'; it has %s",
                      name, known);
}

oriel_status_t oriel_kind_find(oriel_kind_set_t supported, const char *name, oriel_kind_t *kind_p)
{
    oriel_kind_set_t found = oriel_kind_named(supported, name);
    if (found == 0) {
        return refuse(supported, name);
    }
    *kind_p = lowest(found);
    return ORIEL_OK;
}

/* An item is a family, with or without a restrictor: "cuda", "cuda:managed". */
static oriel_kind_set_t kinds_of_item(oriel_kind_set_t supported, const char *item)
{
    char family[32];
    size_t length = strcspn(item, ":");
    const char *restrictor = item[length] == ':' ? item + length + 1 : "";
    snprintf(family, sizeof(family), "%.*s", (int)length, item);
    if (oriel_word_matches(family, "mpi") || oriel_word_matches(family, "system")) {
        return UCS_BIT(UCS_MEMORY_TYPE_HOST);
    }
    char managed_name[sizeof(family) + sizeof("-managed")];
    snprintf(managed_name, sizeof(managed_name), "%s-managed", family);
    oriel_kind_set_t device = oriel_kind_named(supported, family);
    oriel_kind_set_t managed = oriel_kind_named(supported, managed_name);
    if (oriel_word_matches(restrictor, "host")) {
        return device != 0 ? UCS_BIT(UCS_MEMORY_TYPE_HOST) : 0;
    }
    return (oriel_word_matches(restrictor, "device") ? device : 0) |
           (oriel_word_matches(restrictor, "managed") ? managed : 0) |
           (oriel_word_matches(restrictor, "") ? device | managed : 0);
}

oriel_status_t oriel_kinds_from_mpi(oriel_kind_set_t supported, char *list, size_t size,
                                    oriel_kind_set_t *kinds_p)
{
    char items[ORIEL_TEXT_VALUE_MAX];
    char kept[ORIEL_TEXT_VALUE_MAX];
    snprintf(items, sizeof(items), "%s", list);
    oriel_text_t text = oriel_text_in(kept, sizeof(kept));
    oriel_kind_set_t kinds = 0;
    char *rest;
    for (char *item = strtok_r(items, ", ", &rest); item != NULL;
         item = strtok_r(NULL, ", ", &rest)) {
        oriel_kind_set_t found = kinds_of_item(supported, item);
        if (found != 0) {
            oriel_text_add(&text, "%s%s", kinds != 0 ? "," : "", item);
        }
        kinds |= found;
    }
    if (kinds == 0) {
        return refuse(supported, list);
    }
    snprintf(list, size, "%s", kept);
    *kinds_p = kinds;
    return ORIEL_OK;
}

oriel_kind_set_t oriel_kinds_asserted(oriel_kind_set_t supported, const char *list)
{
    char items[ORIEL_TEXT_VALUE_MAX];
    snprintf(items, sizeof(items), "%s", list);
    oriel_kind_set_t kinds = 0;
    char *rest;
    for (char *item = strtok_r(items, ", ", &rest); item != NULL;
         item = strtok_r(NULL, ", ", &rest)) {
        oriel_kind_set_t found = kinds_of_item(supported, item);
        if (found == 0) {
            return 0;
        }
        kinds |= found;
    }
    return kinds;
}
