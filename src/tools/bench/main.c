#include "tools/bench/commands.h"

int main(int argc, char **argv)
{
    return command_run((words_t){argc - 1, argv + 1});
}
