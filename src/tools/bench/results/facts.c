#include "tools/bench/results/facts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of one kind, so that a large job's differences do not hide its rows. */
enum { MAX_PHRASES = 8 };

/* Adds facts to an object, each as text under its label. */
typedef void lister_t(const json_t *run, json_t *facts);

typedef struct kind {
    const char *plural;
    lister_t *list;

    /* If not, it is no difference that only one run has a fact: a release may have added it. */
    bool counts_absence;
} kind_t;

/* A file may lack any key, or hold anything under it. */
static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "none";
}

/* Takes over the label and the value. */
static void add(json_t *facts, json_t *label, json_t *value)
{
    json_object_set_new(facts, json_string_value(label), value);
    json_decref(label);
}

static json_t *as_text(const json_t *value)
{
    if (json_is_string(value)) {
        return json_string(json_string_value(value));
    }
    char *dump = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_SORT_KEYS);
    json_t *text = json_string(dump);
    free(dump);
    return text;
}

static void add_members(json_t *facts, const char *prefix, json_t *object)
{
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        add(facts, json_sprintf("%s%s", prefix, json_object_iter_key(at)),
            as_text(json_object_iter_value(at)));
    }
}

static json_t *ends_of(const json_t *pair)
{
    return json_sprintf("%.0f>%.0f", row_number(pair, "origin"), row_number(pair, "target"));
}

static const json_t *patterns_of(const json_t *run)
{
    return json_object_get(json_object_get(run, "options"), "patterns");
}

static void list_job(const json_t *run, json_t *facts)
{
    add(facts, json_string("test"), json_string(text_at(run, "test")));
    add(facts, json_string("ranks"),
        json_sprintf("%zu", json_array_size(json_object_get(run, "ranks"))));
}

static void list_patterns(const json_t *run, json_t *facts)
{
    for (size_t i = 0; i < json_array_size(patterns_of(run)); i++) {
        const json_t *pattern = json_array_get(patterns_of(run), i);
        add(facts, json_sprintf("pattern %s", text_at(pattern, "name")),
            json_string(text_at(pattern, "pattern")));
    }
}

/* Each pattern's mix, or else its other keys. */
static void add_pattern_keys(const json_t *run, json_t *facts, bool wants_mix)
{
    for (size_t i = 0; i < json_array_size(patterns_of(run)); i++) {
        json_t *pattern = json_array_get(patterns_of(run), i);
        for (void *at = json_object_iter(pattern); at != NULL;
             at = json_object_iter_next(pattern, at)) {
            const char *key = json_object_iter_key(at);
            const json_t *value = json_object_iter_value(at);
            if (strcmp(key, "pattern") != 0 && (strcmp(key, "mix") == 0) == wants_mix) {
                add(facts, json_sprintf("%s of pattern %s", key, text_at(pattern, "name")),
                    json_is_number(value) ? json_sprintf("%.15g", json_number_value(value))
                                          : as_text(value));
            }
        }
    }
}

static void list_mixes(const json_t *run, json_t *facts)
{
    add_pattern_keys(run, facts, true);
}

static void list_loads(const json_t *run, json_t *facts)
{
    add_pattern_keys(run, facts, false);
}

static void list_flows(const json_t *run, json_t *facts)
{
    const json_t *rows = json_object_get(run, "rows");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (json_object_get(row, "origin") != NULL) {
            add(facts, json_sprintf("flow %s", row_name(row)), ends_of(row));
        }
    }
}

static void list_options(const json_t *run, json_t *facts)
{
    add_members(facts, "", json_object_get(run, "options"));
    json_object_del(facts, "patterns");
}

static void list_paths(const json_t *run, json_t *facts)
{
    const json_t *pairs = json_object_get(run, "pairs");
    for (size_t i = 0; i < json_array_size(pairs); i++) {
        const json_t *pair = json_array_get(pairs, i);
        const char *transport = text_at(pair, "transport");
        json_t *ends = ends_of(pair);
        add(facts, json_sprintf("path %s", json_string_value(ends)),
            strcmp(transport, "none") == 0
                ? json_string(text_at(pair, "path"))
                : json_sprintf("%s over %s", text_at(pair, "path"), transport));
        json_decref(ends);
    }
}

static void list_places(const json_t *run, json_t *facts)
{
    const json_t *ranks = json_object_get(run, "ranks");
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        const json_t *rank = json_array_get(ranks, i);
        add(facts, json_sprintf("host of rank %zu", i), json_string(text_at(rank, "host")));
        add(facts, json_sprintf("CPUs of rank %zu", i), json_string(text_at(rank, "cpus")));
    }
}

static void list_versions(const json_t *run, json_t *facts)
{
    add_members(facts, "version of ", json_object_get(run, "versions"));
}

static void list_settings(const json_t *run, json_t *facts)
{
    add_members(facts, "setting ", json_object_get(run, "settings"));
}

static void list_variables(const json_t *run, json_t *facts)
{
    add_members(facts, "variable ", json_object_get(run, "environment"));
}

static json_t *facts_of(const saved_t *saved, lister_t *list)
{
    json_t *facts = json_object();
    list(saved->root, facts);
    return facts;
}

static void compare_kind(const kind_t *kind, const saved_t *old, const saved_t *new,
                         json_t *phrases)
{
    json_t *before = facts_of(old, kind->list);
    json_t *after = facts_of(new, kind->list);
    json_t *all = json_copy(before);
    json_object_update(all, after);
    size_t count = 0;
    for (void *at = json_object_iter(all); at != NULL; at = json_object_iter_next(all, at)) {
        const char *label = json_object_iter_key(at);
        const json_t *was = json_object_get(before, label);
        const json_t *is = json_object_get(after, label);
        bool differs = was != NULL && is != NULL ? !json_equal(was, is) : kind->counts_absence;
        if (differs && count++ < MAX_PHRASES) {
            json_array_append_new(
                phrases,
                json_sprintf("%s: %s -> %s", label, text_at(before, label), text_at(after, label)));
        }
    }
    if (count > MAX_PHRASES) {
        json_array_append_new(phrases,
                              json_sprintf("%zu more %s", count - MAX_PHRASES, kind->plural));
    }
    json_decref(all);
    json_decref(after);
    json_decref(before);
}

static json_t *compare_kinds(const kind_t *kinds, size_t count, const saved_t *old,
                             const saved_t *new)
{
    json_t *phrases = json_array();
    for (size_t i = 0; i < count; i++) {
        compare_kind(&kinds[i], old, new, phrases);
    }
    return phrases;
}

json_t *facts_compare_work(const saved_t *old, const saved_t *new)
{
    static const kind_t kinds[] = {{"facts", list_job, true},
                                   {"patterns", list_patterns, true},
                                   {"mixes", list_mixes, false},
                                   {"flows", list_flows, true}};
    return compare_kinds(kinds, LENGTH_OF(kinds), old, new);
}

json_t *facts_compare_conditions(const saved_t *old, const saved_t *new)
{
    static const kind_t kinds[] = {
        {"options", list_options, false},   {"keys of patterns", list_loads, false},
        {"paths", list_paths, false},       {"hosts and CPUs", list_places, false},
        {"versions", list_versions, false}, {"settings", list_settings, false},
        {"variables", list_variables, true}};
    return compare_kinds(kinds, LENGTH_OF(kinds), old, new);
}

/* Those that are short enough for a legend. */
static void list_brief(const json_t *run, json_t *facts)
{
    list_job(run, facts);
    list_options(run, facts);
    const json_t *pairs = json_object_get(run, "pairs");
    const char *path = text_at(json_array_get(pairs, 0), "path");
    for (size_t i = 1; i < json_array_size(pairs); i++) {
        path = strcmp(text_at(json_array_get(pairs, i), "path"), path) == 0 ? path : "mixed";
    }
    add(facts, json_string("path"), json_string(path));
}

void facts_set_apart(const saved_t *run, const saved_t *runs, size_t run_count, char *text,
                     size_t size)
{
    json_t *own = facts_of(run, list_brief);
    json_t *varied = json_object();
    for (const saved_t *other = runs; other < runs + run_count; other++) {
        json_t *theirs = strcmp(other->test, run->test) == 0 ? facts_of(other, list_brief) : NULL;
        for (void *at = json_object_iter(theirs); at != NULL;
             at = json_object_iter_next(theirs, at)) {
            const char *label = json_object_iter_key(at);
            if (!json_equal(json_object_iter_value(at), json_object_get(own, label))) {
                json_object_set_new(varied, label, json_true());
            }
        }
        json_decref(theirs);
    }
    *text = '\0';
    for (void *at = json_object_iter(own); at != NULL; at = json_object_iter_next(own, at)) {
        const char *label = json_object_iter_key(at);
        size_t used = strlen(text);
        if (json_object_get(varied, label) != NULL) {
            snprintf(text + used, size - used, "%s%s %s", used > 0 ? ", " : "", label,
                     text_at(own, label));
        }
    }
    json_decref(varied);
    json_decref(own);
}
