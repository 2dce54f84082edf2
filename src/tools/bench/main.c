/* oriel-bench: picks the command. */
#include "tools/bench/micro/micro.h"
#include "tools/bench/results/compare.h"
#include "tools/bench/results/output.h"
#include "tools/bench/results/plot.h"
#include "tools/bench/traffic/traffic.h"

#include <stdlib.h>

typedef struct command {
    const char *name;
    int (*run)(words_t words);
    void (*print_help)(void);
    bool is_launched;
} command_t;

/* The last takes every other word as the name of a test. */
static const command_t commands[] = {{"traffic", traffic_main, traffic_print_help, true},
                                     {"plot", plot_main, plot_print_help, false},
                                     {"compare", compare_main, compare_print_help, false},
                                     {NULL, micro_main, micro_print_help, true}};

int main(int argc, char **argv)
{
    const command_t *command = commands;
    while (command->name != NULL && (argc < 2 || !name_matches(argv[1], command->name))) {
        command++;
    }
    if (flags_answer_questions((words_t){argc, argv}, command->print_help)) {
        return EXIT_SUCCESS;
    }
    if (command->is_launched) {
        output_claim();
    }
    return command->run((words_t){argc - 1, argv + 1});
}
