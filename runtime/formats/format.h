// File formats, chosen by extension. A new one is a file that defines a Format, and a row of the table in format.c.
#pragma once
#include "formats/binary/packing.h"
#include <stdio.h>

// What a format cannot always tell from its own file. Each is 0 until an option or a sound argument sets it.
typedef struct {
    char decimal_mark; // '.' or ','
    int sample_rate;
    int sample_bits;
} Conventions;

typedef struct {
    FILE *file; // a regular one, at its start
    int64_t size;
    const char *part; // what follows the colon of `FILE:PART`, or NULL
    const char *name; // of the parameter
    Array wanted;     // the parameter's type and rank, and its sizes, which are 0 where the file decides
    Conventions *conventions;
} Input;

typedef struct {
    const char *name; // may be NULL
    Array array;
} Result;

typedef struct {
    FILE *file;
    const Result *results;
    int count;
    const char *title;
    const Conventions *conventions;
} Output;

typedef struct {
    const char *extension; // with its dot
    // Converts the file's numbers to the wanted type. The caller checks the rank and the sizes, which a format may use
    // as hints, and frees the array, after a failure too. NULL if the format is only written.
    bool (*read)(const Input *input, Array *array, Failure *failure);
    // The caller finds errors of the stream with ferror. NULL if the format is only read.
    bool (*write)(const Output *output, Failure *failure);
    // Whether it could write such results, of which only the names, types and ranks are known yet. NULL if it takes
    // any.
    bool (*can_write)(const Output *output, Failure *failure);
    // For an archive: whether it has an array of that name.
    bool (*holds)(const Input *input, const char *name, bool *is_held, Failure *failure);
    bool has_parts;     // it takes `FILE:PART`
    bool takes_several; // one file can take all results
    // These two are for a format whose elements lie side by side, and can be read and written in pieces. The size of a
    // header does not depend on the array's first size.
    bool (*read_header)(const Input *input, Packing *packing, Failure *failure);
    Packing (*write_header)(FILE *file, const Array *array);
} Format;

extern const Format npy_format, npz_format, raw_format;
extern const Format csv_format, tsv_format, txt_format;
extern const Format png_format, jpg_format, jpeg_format, svg_format;
extern const Format wav_format, flac_format;

// In any letter case.
bool path_has_extension(const char *path, const char *extension);

// A file as the command line names it: `FILE`, `FILE:PART`, `raw:FILE`, or `-` for a table on standard input.
typedef struct {
    const Format *format; // NULL if the word is none of those
    const char *path;     // within the word, and not ended by a NUL if a part follows
    int path_length;
    const char *part; // or NULL
} FileName;

FileName file_name_parse(const char *word);

// For messages: ".npy, .csv", of the formats that are read or of those that are written.
typedef struct {
    char text[128];
} Extensions;
Extensions format_extensions(bool written);
