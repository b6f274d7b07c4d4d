#include "schedule/schedules.h"
bool schedule_rows(Host *host, const Op *map) { return !host && !map; }
bool schedule_transposed(Host *host, const Op *map) { return !host && !map; }
Function *pass_distribute(const Function *function, const PassOptions *options, const Target *target) {
    (void)options, (void)target;
    return rewrite_function(function, NULL, NULL);
}
