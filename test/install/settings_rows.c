/* Prints the rows of the tables in docs/settings.md. */
#include <oriel/settings.h>
#include <stdio.h>

static void print_row(const char *name, const oriel_setting_info_t *info)
{
    printf("| `%s` | %s | `%s` | %s |\n", name, info->values, info->default_value, info->help);
}

int main(void)
{
    const oriel_setting_info_t *info;
    for (size_t i = 0; (info = oriel_setting_info(i)) != NULL; i++) {
        if (info->variable != NULL) {
            print_row(info->variable, info);
        }
    }
    for (size_t i = 0; (info = oriel_setting_info(i)) != NULL; i++) {
        if (info->hint != NULL) {
            print_row(info->hint, info);
        }
    }
    return 0;
}
