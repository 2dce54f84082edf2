#include "window/paths.h"

#include "path/cross/cross.h"
#include "path/device/device.h"
#include "path/device/ipc.h"
#include "path/direct/direct.h"
#include "path/direct/dynamic.h"
#include "path/message/message.h"
#include "path/profile/profile.h"
#include "path/rdma/dynamic.h"
#include "path/rdma/rdma.h"
#include "path/revoked/revoked.h"

const oriel_path_ops_t *const oriel_paths[] = {
    /* Wrappers. */
    &oriel_revoked_wrapper,
    &oriel_profile_wrapper,
    &oriel_device_wrapper,

    /* Paths. */
    &oriel_direct_path,
    &oriel_dynamic_direct_path,
    &oriel_nic_atomics_path,
    &oriel_cross_path,
    &oriel_nic_control_path,
    &oriel_direct_control_path,
    &oriel_device_ipc_path,
    &oriel_dynamic_rdma_path,
    &oriel_rdma_path,
    &oriel_message_path,
    NULL,
};
