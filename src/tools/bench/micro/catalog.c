#include "tools/bench/micro/catalog.h"

#include "tools/common/field.h"

#include <strings.h>

const test_t catalog[] = {
    {"put_latency", "Put latency", OP_PUT, .measure = MEASURE_LATENCY},
    {"get_latency", "Get latency", OP_GET, .measure = MEASURE_LATENCY},
    {"acc_latency", "Accumulate latency", OP_ACC, .measure = MEASURE_LATENCY},
    {"get_acc_latency", "Get-accumulate latency", OP_GET_ACC, MEASURE_LATENCY,
     .flavor = FLAVOR_CREATE, .sync = SYNC_LOCK},
    {"fop_latency", "Fetch-and-op latency", OP_FOP, .measure = MEASURE_LATENCY},
    {"cas_latency", "Compare-and-swap latency", OP_CAS, .measure = MEASURE_LATENCY},
    {"put_bw", "Put bandwidth", OP_PUT, .measure = MEASURE_BANDWIDTH},
    {"get_bw", "Get bandwidth", OP_GET, .measure = MEASURE_BANDWIDTH},
    {"put_bibw", "Two-way put bandwidth", OP_PUT, MEASURE_BANDWIDTH, .sync = SYNC_PSCW,
     .two_way = true},
    {"put_rate", "Put message rate", OP_PUT, .measure = MEASURE_RATE},
    {"get_rate", "Get message rate", OP_GET, .measure = MEASURE_RATE},
    {"acc_rate", "Accumulate message rate", OP_ACC, .measure = MEASURE_RATE},
    {"notify_latency", "Ping-pong of notified puts", OP_NOTIFY, .measure = MEASURE_LATENCY},
    {"win_create", "Time to make and free a window", OP_PUT, .measure = MEASURE_CREATION},
    {0}};

const test_t *catalog_find(const char *name)
{
    const char *bare = strncasecmp(name, "osu_", 4) == 0 ? name + 4 : name;
    const test_t *test = catalog;
    while (test->name != NULL && !name_matches(bare, test->name)) {
        test++;
    }
    return test;
}
