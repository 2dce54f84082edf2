/* The commands of oriel-bench. The first word is the command's name, and each returns its status.
 */
#ifndef BENCH_COMMANDS_H
#define BENCH_COMMANDS_H

#include "tools/common/flags.h"

typedef int command_t(words_t words);

command_t micro_main, traffic_main, links_main, verify_main, plot_main, compare_main;

/* Any other word is taken as the name of a micro-benchmark. */
static inline int command_run(words_t words)
{
    static const struct {
        const char *name;
        command_t *run;
    } commands[] = {{"traffic", traffic_main},
                    {"links", links_main},
                    {"verify", verify_main},
                    {"plot", plot_main},
                    {"compare", compare_main}};
    for (size_t i = 0; words.count > 0 && i < LENGTH_OF(commands); i++) {
        if (name_matches(words.at[0], commands[i].name)) {
            return commands[i].run(words);
        }
    }
    return micro_main(words);
}

#endif
