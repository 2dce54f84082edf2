#include "tools/bench/traffic/workload_file.h"

#include "tools/bench/traffic/yaml_file.h"

#include <string.h>

typedef struct reader {
    const char *path;
    yaml_document_t document;
    problem_t *problem;
} reader_t;

typedef bool node_reader_t(reader_t *reader, const yaml_node_t *node, void *object);

/* A key whose value may be more than text. If a field has the same name, that takes plain text. */
typedef struct section {
    const char *name;
    node_reader_t *read; /* NULL if the field takes all */
    bool is_list;        /* each item is then read in turn; a lone item needs no dash */
} section_t;

static const section_t no_sections[] = {{0}};

static bool blame(const reader_t *reader, const yaml_node_t *node)
{
    return problem_locate(reader->problem, "%s:%zu", reader->path, node->start_mark.line + 1);
}

static bool refuse(const reader_t *reader, const yaml_node_t *node, const char *cause)
{
    problem_refuse(reader->problem, "%s", cause);
    return blame(reader, node);
}

static const yaml_node_t *node_at(reader_t *reader, int index)
{
    return yaml_document_get_node(&reader->document, index);
}

/* NULL unless the node is one plain piece of text. */
static const char *text_of(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE) {
        return NULL;
    }
    const char *text = (const char *)node->data.scalar.value;
    return strlen(text) == node->data.scalar.length ? text : NULL;
}

static bool read_field(reader_t *reader, const yaml_node_t *node, const field_t *field,
                       void *object)
{
    const char *text = text_of(node);
    if (text == NULL) {
        problem_refuse(reader->problem, "a single value is expected");
    } else if (field_set(field, text, object, reader->problem)) {
        return true;
    }
    problem_locate(reader->problem, "%s", field->name);
    return blame(reader, node);
}

static bool read_item(reader_t *reader, const yaml_node_t *node, const section_t *section,
                      const field_t *field, void *object)
{
    return section->read != NULL && (field == NULL || node->type == YAML_MAPPING_NODE)
               ? section->read(reader, node, object)
               : read_field(reader, node, field, object);
}

static bool read_value(reader_t *reader, const yaml_node_t *node, const section_t *section,
                       const field_t *field, void *object)
{
    if (!section->is_list || node->type != YAML_SEQUENCE_NODE) {
        return read_item(reader, node, section, field, object);
    }
    if (node->data.sequence.items.start == node->data.sequence.items.top) {
        return refuse(reader, node, "the list is empty");
    }
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top; item++) {
        if (!read_item(reader, node_at(reader, *item), section, field, object)) {
            return false;
        }
    }
    return true;
}

/* The pairs from the first of the mapping up to this one have been read. */
static bool read_pair(reader_t *reader, const yaml_node_pair_t *first, const yaml_node_pair_t *pair,
                      const field_t *table, const section_t *section, void *object)
{
    const yaml_node_t *key = node_at(reader, pair->key);
    const char *name = text_of(key);
    if (name == NULL) {
        return refuse(reader, key, "a key must be a word");
    }
    for (const yaml_node_pair_t *earlier = first; earlier < pair; earlier++) {
        if (name_matches(text_of(node_at(reader, earlier->key)), name)) {
            problem_refuse(reader->problem, "'%.60s' is given twice", name);
            return blame(reader, key);
        }
    }
    while (section->name != NULL && !name_matches(name, section->name)) {
        section++;
    }
    const field_t *field = field_find(table, name);
    if (field == NULL && section->read == NULL) {
        problem_refuse(reader->problem, "'%.60s' is not a key here; see man oriel-bench", name);
        return blame(reader, key);
    }
    return read_value(reader, node_at(reader, pair->value), section, field, object);
}

static bool read_mapping(reader_t *reader, const yaml_node_t *node, const field_t *table,
                         const section_t *sections, void *object)
{
    if (node->type != YAML_MAPPING_NODE) {
        problem_refuse(reader->problem, "keys and values are expected, such as '%s: ...'",
                       table->name);
        return blame(reader, node);
    }
    const yaml_node_pair_t *first = node->data.mapping.pairs.start;
    for (const yaml_node_pair_t *pair = first; pair < node->data.mapping.pairs.top; pair++) {
        if (!read_pair(reader, first, pair, table, sections, object)) {
            return false;
        }
    }
    return true;
}

static bool read_mix_entry(reader_t *reader, const yaml_node_t *node, void *pattern)
{
    mix_entry_t entry = {0};
    return read_mapping(reader, node, mix_entry_fields, no_sections, &entry) &&
           (mix_add(&((pattern_t *)pattern)->mix, entry, reader->problem) || blame(reader, node));
}

static bool read_flow(reader_t *reader, const yaml_node_t *node, void *pattern)
{
    rank_pair_t flow = {MAX_RANKS, MAX_RANKS};
    if (!read_mapping(reader, node, flow_fields, no_sections, &flow)) {
        return false;
    }
    if (flow.from == MAX_RANKS || flow.to == MAX_RANKS) {
        return refuse(reader, node, "a flow needs both 'from' and 'to'");
    }
    return flows_add(&((pattern_t *)pattern)->flows, flow, reader->problem) || blame(reader, node);
}

static bool read_pattern(reader_t *reader, const yaml_node_t *node, void *workload)
{
    static const section_t sections[] = {
        {"ranks", NULL, true}, {"mix", read_mix_entry, true}, {"flows", read_flow, true}, {0}};
    pattern_t *pattern = workload_add_pattern(workload);
    if (pattern == NULL) {
        problem_refuse(reader->problem, "the limit is %d patterns", MAX_PATTERNS);
        return blame(reader, node);
    }
    pattern->line = node->start_mark.line + 1;
    return read_mapping(reader, node, pattern_fields, sections, pattern);
}

static bool read_memory(reader_t *reader, const yaml_node_t *node, void *workload)
{
    return read_mapping(reader, node, memory_fields, no_sections,
                        &((workload_t *)workload)->memory);
}

bool workload_read_file(workload_t *workload, const char *path, problem_t *problem)
{
    static const section_t sections[] = {
        {"patterns", read_pattern, true}, {"memory", read_memory, false}, {0}};
    reader_t reader = {.path = path, .problem = problem};
    if (!yaml_file_load(path, &reader.document, problem)) {
        return false;
    }
    workload->path = path;
    const yaml_node_t *root = yaml_document_get_root_node(&reader.document);
    bool is_read = root == NULL || read_mapping(&reader, root, workload_fields, sections, workload);
    yaml_document_delete(&reader.document);
    return is_read && (workload->pattern_count > 0 ||
                       problem_refuse(problem, "%s:1: there is no list of 'patterns'", path));
}
