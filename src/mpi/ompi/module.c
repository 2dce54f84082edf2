#include "module.h"

#include "report.h"

int osc_report_status(const ompi_win_t *win, oriel_status_t status)
{
    const char *new_name = osc_is_renamed(win) ? win->w_name : "";
    return osc_report(win->error_handler, osc_error_class(status), "%s%s%s", new_name,
                      new_name[0] != '\0' ? ": " : "", oriel_last_error());
}
