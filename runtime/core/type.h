// Scalar types and shapes.
#pragma once
#include "core/descriptor.h"
#include "gpk.h"

_Static_assert((int)GPK_MAX_RANK == (int)ABI_MAX_RANK, "the API and the ABI agree on ranks");

// False if no type has that name.
bool type_find(const char *name, gpk_type *type);
// For a type of a module that was read, and so is known to exist.
gpk_type type_of(TypeDescriptor descriptor);
// The bytes of a dense array with no negative size, or UINT64_MAX if that overflows.
uint64_t type_array_bytes(gpk_type type, int rank, const int64_t *shape);
