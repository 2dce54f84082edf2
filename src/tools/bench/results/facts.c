#include "tools/bench/results/facts.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of one kind, so that a large job's differences do not hide its rows. */
enum { MAX_PHRASES = 8 };

/* The kinds of fact about the work, and then those about its conditions. */
enum { TEST, HOSTS, RANKS, PATTERNS, MIXES, FLOWS, WORK_KINDS };
enum { OPTIONS = WORK_KINDS, LOADS, PATHS, PLACES, VERSIONS, SETTINGS, VARIABLES, KINDS };

static const struct {
    const char *plural;

    /* If not, it is no difference that only one run has a fact: a release may have added it. */
    bool counts_absence;
} kinds[KINDS] = {[TEST] = {"tests", true},         [HOSTS] = {"hosts", true},
                  [RANKS] = {"ranks", true},        [PATTERNS] = {"patterns", true},
                  [MIXES] = {"mixes", false},       [FLOWS] = {"flows", true},
                  [OPTIONS] = {"options", false},   [LOADS] = {"keys of patterns", false},
                  [PATHS] = {"paths", false},       [PLACES] = {"hosts and CPUs", false},
                  [VERSIONS] = {"versions", false}, [SETTINGS] = {"settings", false},
                  [VARIABLES] = {"variables", true}};

/* Adds a fact to the object that has those of its kind under their labels. Takes over the text. */
PRINTF_LIKE(4) static void add(json_t *facts, size_t kind, json_t *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_auto_t *label = json_vsprintf(format, arguments);
    va_end(arguments);
    json_object_set_new(json_array_get(facts, kind), json_string_value(label), text);
}

static json_t *text_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_real(value)) {
        return json_sprintf("%.15g", json_real_value(value));
    }
    char *dump = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_SORT_KEYS);
    json_t *text = json_string(text_at(object, key, dump != NULL ? dump : "none"));
    free(dump);
    return text;
}

static void add_members(json_t *facts, size_t kind, const char *prefix, json_t *object)
{
    for (item_t member = {.of = object}; item_next(&member);) {
        add(facts, kind, text_of(object, member.key), "%s%s", prefix, member.key);
    }
}

static void add_options(json_t *facts, json_t *options)
{
    add_members(facts, OPTIONS, "", options);
    json_object_del(json_array_get(facts, OPTIONS), "patterns");
    for (item_t pattern = {.of = json_object_get(options, "patterns")}; item_next(&pattern);) {
        const char *name = text_at(pattern.value, "name", "none");
        add(facts, PATTERNS, text_of(pattern.value, "pattern"), "pattern %s", name);
        for (item_t member = {.of = pattern.value}; item_next(&member);) {
            if (strcmp(member.key, "pattern") != 0) {
                add(facts, strcmp(member.key, "mix") == 0 ? MIXES : LOADS,
                    text_of(pattern.value, member.key), "%s of pattern %s", member.key, name);
            }
        }
    }
}

static json_t *route_of(const json_t *pair)
{
    const char *transport = text_at(pair, "transport", "none");
    return strcmp(transport, "none") == 0
               ? text_of(pair, "path")
               : json_sprintf("%s over %s", text_at(pair, "path", "none"), transport);
}

/* A link is known by its hosts, whichever ranks they had, and a flow by its ranks. */
static void add_ends(json_t *facts, const saved_t *run)
{
    bool has_links = strcmp(run->test, "links") == 0;
    for (item_t rank = {.of = json_object_get(run->root, "ranks")}; item_next(&rank);) {
        add(facts, PLACES, text_of(rank.value, "host"), "host of rank %zu", rank.number - 1);
        add(facts, PLACES, text_of(rank.value, "cpus"), "CPUs of rank %zu", rank.number - 1);
        if (has_links) {
            add(facts, HOSTS, json_string("present"), "host %s", text_at(rank.value, "host", ""));
        }
    }
    for (item_t pair = {.of = json_object_get(run->root, "pairs")}; item_next(&pair);) {
        add(facts, PATHS, route_of(pair.value), "path %.0f>%.0f", number_at(pair.value, "origin"),
            number_at(pair.value, "target"));
    }
    for (item_t row = {.of = run->rows}; item_next(&row);) {
        const char *name = text_at(row.value, "name", "");
        double origin = number_at(row.value, "origin");
        if (has_links) {
            add(facts, PATHS, route_of(row.value), "path %s", name);
        } else if (origin >= 0) {
            add(facts, FLOWS, json_sprintf("%.0f>%.0f", origin, number_at(row.value, "target")),
                "flow %s", name);
        }
    }
}

/* Returns an array with an object for each kind, of which only the brief ones are filled. */
static json_t *start_facts(const saved_t *run)
{
    json_t *facts = json_array();
    for (size_t kind = 0; kind < KINDS; kind++) {
        json_array_append_new(facts, json_object());
    }
    size_t ranks = json_array_size(json_object_get(run->root, "ranks"));
    add(facts, TEST, json_string(run->test), "test");
    add(facts, RANKS, json_sprintf("%zu", ranks), "ranks");
    add_options(facts, json_object_get(run->root, "options"));
    return facts;
}

static json_t *facts_of(const saved_t *run)
{
    json_t *facts = start_facts(run);
    add_ends(facts, run);
    add_members(facts, VERSIONS, "version of ", json_object_get(run->root, "versions"));
    add_members(facts, SETTINGS, "setting ", json_object_get(run->root, "settings"));
    add_members(facts, VARIABLES, "variable ", json_object_get(run->root, "environment"));
    return facts;
}

static void compare_kind(size_t kind, json_t *before, json_t *after, json_t *phrases)
{
    json_auto_t *all = json_copy(before);
    json_object_update(all, after);
    size_t count = 0;
    for (item_t fact = {.of = all}; item_next(&fact);) {
        const json_t *was = json_object_get(before, fact.key);
        const json_t *is = json_object_get(after, fact.key);
        bool differs =
            was != NULL && is != NULL ? !json_equal(was, is) : kinds[kind].counts_absence;
        if (differs && count++ < MAX_PHRASES) {
            json_array_append_new(phrases, json_sprintf("%s: %s -> %s", fact.key,
                                                        text_at(before, fact.key, "none"),
                                                        text_at(after, fact.key, "none")));
        }
    }
    if (count > MAX_PHRASES) {
        json_array_append_new(phrases,
                              json_sprintf("%zu more %s", count - MAX_PHRASES, kinds[kind].plural));
    }
}

json_t *facts_compare(const saved_t *old, const saved_t *new, bool *is_same_work_p)
{
    json_auto_t *before = facts_of(old);
    json_auto_t *after = facts_of(new);
    json_t *phrases = json_array();
    for (size_t kind = 0; kind < KINDS; kind++) {
        if (kind == WORK_KINDS) {
            *is_same_work_p = json_array_size(phrases) == 0;
        }
        compare_kind(kind, json_array_get(before, kind), json_array_get(after, kind), phrases);
    }
    return phrases;
}

/* Those that are short enough for a legend. */
static json_t *brief_facts_of(const saved_t *run)
{
    json_auto_t *facts = start_facts(run);
    json_t *pairs = json_object_get(run->root, "pairs");
    const char *path = text_at(json_array_get(pairs, 0), "path", "none");
    for (item_t pair = {.of = pairs}; item_next(&pair);) {
        path = strcmp(text_at(pair.value, "path", "none"), path) == 0 ? path : "mixed";
    }
    json_t *brief = json_copy(json_array_get(facts, RANKS));
    json_object_update(brief, json_array_get(facts, OPTIONS));
    json_object_set_new(brief, "path", json_string(path));
    return brief;
}

void facts_set_apart(const saved_t *run, const saved_t *runs, size_t run_count, char *text,
                     size_t size)
{
    json_auto_t *own = brief_facts_of(run);
    json_auto_t *others = json_array();
    for (const saved_t *other = runs; other < runs + run_count; other++) {
        if (strcmp(other->test, run->test) == 0) {
            json_array_append_new(others, brief_facts_of(other));
        }
    }
    *text = '\0';
    for (item_t fact = {.of = own}; item_next(&fact);) {
        const char *mine = json_string_value(fact.value);
        bool varies = false;
        for (item_t other = {.of = others}; item_next(&other);) {
            varies = varies || strcmp(text_at(other.value, fact.key, mine), mine) != 0;
        }
        size_t used = strlen(text);
        if (varies) {
            snprintf(text + used, size - used, "%s%s %s", used > 0 ? ", " : "", fact.key, mine);
        }
    }
}
