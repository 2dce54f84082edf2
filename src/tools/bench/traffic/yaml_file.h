/* A YAML file as a tree, within limits that are checked before the tree is built. */
#ifndef BENCH_YAML_FILE_H
#define BENCH_YAML_FILE_H

#include "tools/common/problem.h"

#include <yaml.h>

enum { YAML_FILE_MAX_MIB = 1, YAML_FILE_MAX_DEPTH = 8 };

/* The file must hold one document. Free it with yaml_document_delete(). */
bool yaml_file_load(const char *path, yaml_document_t *document, problem_t *problem);

#endif
