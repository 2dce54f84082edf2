/*
 * Puts and gets between the GPUs of two near ranks. They are the RDMA path's, which UCX carries out
 * with its transport cuda_ipc. That takes no host buffer, so all other accesses go as messages.
 */
#ifndef ORIEL_PATH_DEVICE_IPC_H
#define ORIEL_PATH_DEVICE_IPC_H

#include "path/path.h"

extern const oriel_path_ops_t oriel_device_ipc_path;

#endif
