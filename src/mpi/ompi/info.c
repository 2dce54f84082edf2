#include "info.h"

#include "module.h"
#include "mpi/hints.h"

#include <pthread.h>
#include <string.h>

/* Not const, for the sake of Open MPI 4.1. */
static char version_key[] = OSC_VERSION_KEY;

/* Subscribing to a key takes Open MPI a dozen allocations, which for all hints would cost more than
 * making the window. So the subscription is made once, on this object, and its list of callbacks is
 * shared by every key of every window. */
static opal_infosubscriber_t *prototype;
static opal_list_t *callbacks;
static pthread_mutex_t prototype_lock = PTHREAD_MUTEX_INITIALIZER;

/* Even so, filling an info object and a table of subscribers takes as long as all the rest of
 * making a window. Those of the window freed last are kept for the next one. The same lock guards
 * them. */
static opal_info_t *spare_info;
static opal_infosubscriber_t *spare_subscriber;

size_t osc_info_list_hints(opal_info_t *info, oriel_setting_t hints[static OSC_SETTINGS_MAX])
{
    size_t count = 0;
    opal_list_t *entries = &info->super;
    for (opal_list_item_t *item = opal_list_get_first(entries);
         item != opal_list_get_end(entries) && count < OSC_SETTINGS_MAX;
         item = opal_list_get_next(item)) {
        const opal_info_entry_t *entry = (const opal_info_entry_t *)item;
        if (osc_hint_named(host_info_key(entry)) != NULL) {
            hints[count++] = (oriel_setting_t){host_info_key(entry), host_info_value(entry)};
        }
    }
    return count;
}

/* The text lasts until the next call for the same window; NULL if @p key has no value. */
static char *value_in_effect(osc_module_t *module, const char *key)
{
    return osc_info_value(module->window.oriel, key, module->hint_value) ? module->hint_value
                                                                         : NULL;
}

static host_info_char_t *change_key(opal_infosubscriber_t *object, host_info_char_t *key,
                                    host_info_char_t *value)
{
    if (object == prototype) {
        return value;
    }
    osc_module_t *module = osc_module_of((ompi_win_t *)object);
    osc_hint_change(module->window.oriel, key, value);
    return value_in_effect(module, key);
}

/* NULL if memory has run out. */
static opal_list_t *shared_callbacks(void)
{
    pthread_mutex_lock(&prototype_lock);
    if (prototype == NULL) {
        prototype = OBJ_NEW(opal_infosubscriber_t);
        if (prototype != NULL) {
            void *list = NULL;
            prototype->s_info = NULL; /* Its constructor leaves this to the derived class. */
            (void)opal_infosubscribe_subscribe(prototype, version_key, version_key, change_key);
            (void)opal_hash_table_get_value_ptr(&prototype->s_subscriber_table, version_key,
                                                strlen(version_key), &list);
            callbacks = list;
        }
    }
    opal_list_t *list = callbacks;
    pthread_mutex_unlock(&prototype_lock);
    return list;
}

/* The window exists on all ranks by now, so it goes without a key for which there is no memory. */
static void publish_key(ompi_win_t *win, const char *key, opal_list_t *subscribers)
{
    const char *value = value_in_effect(osc_module_of(win), key);
    if (value != NULL) {
        (void)opal_info_set(win->super.s_info, key, value);
    } else {
        (void)opal_info_delete(win->super.s_info, key);
    }
    if (subscribers != NULL &&
        opal_hash_table_set_value_ptr(&win->super.s_subscriber_table, key, strlen(key),
                                      subscribers) == OPAL_SUCCESS) {
        OBJ_RETAIN(subscribers);
    }
}

static size_t count_keys(void)
{
    size_t count = 1;
    for (size_t i = 0; oriel_setting_info(i) != NULL; i++) {
        count += oriel_setting_info(i)->hint != NULL;
    }
    return count;
}

static void swap_tables(opal_infosubscriber_t *one, opal_infosubscriber_t *other)
{
    opal_hash_table_t table = one->s_subscriber_table;
    one->s_subscriber_table = other->s_subscriber_table;
    other->s_subscriber_table = table;
}

void osc_info_recycle(ompi_win_t *win)
{
    /* It has all our keys but the assertion, so any more are the program's. */
    if (opal_list_get_size(&win->super.s_info->super) != count_keys() - 1 ||
        opal_hash_table_get_size(&win->super.s_subscriber_table) != count_keys()) {
        return;
    }
    pthread_mutex_lock(&prototype_lock);
    if (spare_subscriber == NULL && (spare_subscriber = OBJ_NEW(opal_infosubscriber_t)) != NULL) {
        spare_subscriber->s_info = NULL;
    }
    if (spare_info == NULL && spare_subscriber != NULL) {
        spare_info = win->super.s_info;
        win->super.s_info = NULL;
        swap_tables(&win->super, spare_subscriber);
    }
    pthread_mutex_unlock(&prototype_lock);
}

static bool take_spare(ompi_win_t *win)
{
    pthread_mutex_lock(&prototype_lock);
    bool taken = spare_info != NULL && opal_list_is_empty(&win->super.s_info->super);
    if (taken) {
        OBJ_RELEASE(win->super.s_info);
        win->super.s_info = spare_info;
        spare_info = NULL;
        swap_tables(&win->super, spare_subscriber);
    }
    pthread_mutex_unlock(&prototype_lock);
    return taken;
}

static void refresh_values(ompi_win_t *win)
{
    opal_list_t *entries = &win->super.s_info->super;
    for (opal_list_item_t *item = opal_list_get_first(entries); item != opal_list_get_end(entries);
         item = opal_list_get_next(item)) {
        const opal_info_entry_t *entry = (const opal_info_entry_t *)item;
        const char *value = value_in_effect(osc_module_of(win), host_info_key(entry));
        if (value != NULL && strcmp(value, host_info_value(entry)) != 0) {
            (void)opal_info_set(win->super.s_info, host_info_key(entry), value);
        }
    }
}

void osc_info_publish(ompi_win_t *win)
{
    if (take_spare(win)) {
        refresh_values(win);
        return;
    }
    opal_list_t *subscribers = shared_callbacks();
    for (size_t i = 0; osc_info_key(i) != NULL; i++) {
        publish_key(win, osc_info_key(i), subscribers);
    }
}

void osc_info_finalize(void)
{
    if (spare_info != NULL) {
        OBJ_RELEASE(spare_info);
    }
    if (spare_subscriber != NULL) {
        OBJ_RELEASE(spare_subscriber);
    }
    spare_info = NULL;
    spare_subscriber = NULL;
    if (prototype != NULL) {
        OBJ_RELEASE(prototype);
    }
    prototype = NULL;
    callbacks = NULL;
}
