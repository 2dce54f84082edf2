/* Puts and gets by RDMA on a dynamic window, whose keys the origin has to find at the target. */
#ifndef ORIEL_PATH_RDMA_DYNAMIC_H
#define ORIEL_PATH_RDMA_DYNAMIC_H

#include "path/path.h"

/* It lies just above the RDMA path, which flushes what it starts. */
extern const oriel_path_ops_t oriel_dynamic_rdma_path;

#endif
