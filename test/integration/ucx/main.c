/* A program of its own, because it stands between Oriel and UCX, and looks inside Oriel. */
#include "cases.h"

int main(int argc, char **argv)
{
    static const topic_t topics[] = {{"ucx", "capabilities", capability_cases},
                                     {"ucx", "stray", stray_cases},
                                     {"ucx", "attachments", attachment_cases},
                                     {"ucx", "scatter", scatter_cases},
                                     {"ucx", "start", start_cases}};
    return harness_main(argc, argv, topics, COUNT_OF(topics));
}
