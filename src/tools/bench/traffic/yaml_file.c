#include "tools/bench/traffic/yaml_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct source {
    const char *path;
    unsigned char *bytes;
    size_t size;
} source_t;

static bool source_read(source_t *source, problem_t *problem)
{
    FILE *file = fopen(source->path, "re");
    if (file == NULL) {
        return problem_refuse(problem, "cannot read %s: %s", source->path, strerror(errno));
    }
    source->size = fread(source->bytes, 1, YAML_FILE_MAX_BYTES + 1, file);
    int error = ferror(file) ? errno : 0;
    fclose(file);
    if (error != 0) {
        return problem_refuse(problem, "cannot read %s: %s", source->path, strerror(error));
    }
    return source->size <= YAML_FILE_MAX_BYTES ||
           problem_refuse(problem, "%s is larger than the limit of 1 MiB", source->path);
}

static void parser_start(yaml_parser_t *parser, const source_t *source)
{
    if (!yaml_parser_initialize(parser)) {
        die("there is no memory to read %s", source->path);
    }
    yaml_parser_set_input_string(parser, source->bytes, source->size);
}

static bool refuse_syntax(const yaml_parser_t *parser, const source_t *source, problem_t *problem)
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
static bool check_shape(yaml_parser_t *parser, const source_t *source, problem_t *problem)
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

bool yaml_file_load(const char *path, yaml_document_t *document, problem_t *problem)
{
    source_t source = {.path = path, .bytes = allocate_or_die(YAML_FILE_MAX_BYTES + 1, 1)};
    yaml_parser_t parser;
    bool loaded = source_read(&source, problem);
    if (loaded) {
        parser_start(&parser, &source);
        loaded = check_shape(&parser, &source, problem);
        yaml_parser_delete(&parser);
    }
    if (loaded) {
        parser_start(&parser, &source);
        loaded = yaml_parser_load(&parser, document) || refuse_syntax(&parser, &source, problem);
        yaml_parser_delete(&parser);
    }
    free(source.bytes);
    return loaded;
}
