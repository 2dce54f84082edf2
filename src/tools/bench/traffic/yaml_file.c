#include "tools/bench/traffic/yaml_file.h"

#include "tools/bench/results/input.h"

#include <stdlib.h>
#include <string.h>

static bool refuse_syntax(const yaml_parser_t *parser, const input_t *source, problem_t *problem)
{
    size_t line = parser->problem_mark.line + 1;
    size_t at = parser->problem_mark.index;
    const char *advice = "";
    if (parser->error == YAML_READER_ERROR) {
        /* This kind of error comes with an offset in place of a line. */
        for (size_t i = 0; i < parser->problem_offset && i < source->size; i++) {
            line += source->bytes[i] == '\n';
        }
        advice = "; save the file as UTF-8 text";
    } else if (at < source->size && source->bytes[at] == '\t') {
        advice = "; YAML is indented with spaces, not tabs";
    } else if (at < source->size && source->bytes[at] == '`') {
        advice = "; remove the lines of backquotes";
    } else if (memmem(source->bytes, source->size, "\u00a0", strlen("\u00a0")) != NULL) {
        advice = "; the file has a no-break space, which YAML does not take for a blank";
    }
    return problem_refuse(problem, "%s:%zu: %s%s", source->path, line,
                          parser->problem != NULL ? parser->problem : "out of memory", advice);
}

static int depth_change(yaml_event_type_t type)
{
    return (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT) -
           (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT);
}

/* libyaml takes quadratic time over deep nesting, and would ignore a second document. */
static bool check_shape(yaml_parser_t *parser, const input_t *source, problem_t *problem)
{
    int depth = 0;
    int roots = 0;
    for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event)) {
            return refuse_syntax(parser, source, problem);
        }
        type = event.type;
        size_t line = event.start_mark.line + 1;
        yaml_event_delete(&event);

        roots += depth == 0 && depth_change(type) > 0;
        depth += depth_change(type);
        if (depth > YAML_FILE_MAX_DEPTH) {
            return problem_refuse(problem, "%s:%zu: the limit is %d levels of nesting",
                                  source->path, line, YAML_FILE_MAX_DEPTH);
        }
        if (roots > 1) {
            return problem_refuse(problem, "%s:%zu: a second document begins; keep only one",
                                  source->path, line);
        }
    }
    return true;
}

/* One pass over the file, which builds the document, or only checks its shape if that is NULL. */
static bool parse(const input_t *source, yaml_document_t *document, problem_t *problem)
{
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        die("there is no memory to read %s", source->path);
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)source->bytes, source->size);
    bool is_parsed = document == NULL ? check_shape(&parser, source, problem)
                                      : yaml_parser_load(&parser, document) ||
                                            refuse_syntax(&parser, source, problem);
    yaml_parser_delete(&parser);
    return is_parsed;
}

bool yaml_file_load(const char *path, yaml_document_t *document, problem_t *problem)
{
    input_t source;
    bool is_loaded = input_read(&source, path, YAML_FILE_MAX_MIB, problem) &&
                     parse(&source, NULL, problem) && parse(&source, document, problem);
    free(source.bytes);
    return is_loaded;
}
