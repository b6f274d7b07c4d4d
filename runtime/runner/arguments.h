// From the words of a command line to arrays, in host memory or still in their files.
#pragma once
#include "formats/format.h"
#include "runner/options.h"

typedef struct {
    int count;
    struct Argument *items;
    const gpk_store **stores; // for each parameter; NULL where the default applies
} Arguments;

// `name=ARG` goes to the parameter of that name, an archive alone to the parameters that its arrays are named after,
// and the other words fill the remaining parameters in order. The caller frees them, after a failure too.
Status arguments_open(Arguments *arguments, const gpk_entry *entry, const Options *options, Conventions *conventions);
// Makes an array of each one that is given. They can then only be freed.
Status arguments_upload(Arguments *arguments, gpk_device *device, gpk_array **arrays);
void arguments_free(Arguments *arguments);
