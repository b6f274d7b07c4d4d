// Files under TMPDIR for arrays that host memory has no room for. They have no names, so nothing is left of them
// however the process ends. A lack of room there is a GPK_ERROR_MEMORY.
#pragma once
#include "core/error.h"

gpk_error *spill_open(int *file);
// Refuses at once what the disk could not take.
gpk_error *spill_check_room(int file, uint64_t bytes);
gpk_error *spill_read(int file, uint64_t offset, uint64_t bytes, void *to);
gpk_error *spill_write(int file, uint64_t offset, uint64_t bytes, const void *from);
