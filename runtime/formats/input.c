#include "formats/input.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// ---- Files of another kind ----

static const struct {
    int offset;
    const char *mark, *kind;
    const Format *format; // NULL if gpk does not read it
} signatures[] = {
    {0, "\x93NUMPY", "a NumPy array", &npy_format},
    {0, "PK\3\4", "a zip archive, as from numpy.savez or a spreadsheet program", &npz_format},
    {0, "\x89PNG", "a PNG picture", &png_format},
    {0, "\xff\xd8\xff", "a JPEG picture", &jpg_format},
    {8, "WAVEfmt ", "a WAV sound", &wav_format},
    {0, "fLaC", "a FLAC sound", &flac_format},
    {0, "GIF89a", "a GIF picture"},
    {0, "GIF87a", "a GIF picture"},
    {8, "WEBPVP8", "a WebP picture"},
    {4, "ftypheic", "a HEIC picture"},
    {0, "OggS", "an Ogg sound"},
    {0, "ID3\3", "an MP3 sound"},
    {0, "ID3\4", "an MP3 sound"},
    {0, "%PDF-", "a PDF document"},
    {0, "\xd0\xcf\x11\xe0", "a document of Microsoft Office"},
    {0, "\x1f\x8b", "compressed with gzip"},
    {0, "<!DOCTYPE", "a web page"},
    {0, "<!doctype", "a web page"},
    {0, "<html", "a web page"},
};

static bool check_kind(const Input *input, const Format *format, Failure *failure) {
    char start[32] = "";
    if (format == &raw_format) return true;
    if (input->size == 0) return failure_set(failure, "it is empty");
    if (pread(fileno(input->file), start, sizeof start, 0) < 0) return failure_set(failure, "%m");
    for (size_t i = 0; i < sizeof signatures / sizeof *signatures; i++) {
        const Format *real = signatures[i].format;
        if (memcmp(start + signatures[i].offset, signatures[i].mark, strlen(signatures[i].mark)) != 0) continue;
        if (real && real->read == format->read && real->write == format->write) break;
        failure_set(failure, "it is not a %s file, but %s", format->extension, signatures[i].kind);
        if (real == &npz_format && format != &npy_format) return failure_append(failure, "; save a table as CSV");
        return real ? failure_append(failure, "; give it the extension %s", real->extension) : false;
    }
    return true;
}

// ---- Opening ----

// NULL leaves the cause in errno.
static FILE *copy_to_memory(FILE *stream) {
    FILE *copy = fdopen(memfd_create("gpk-input", MFD_CLOEXEC), "w+b");
    if (!copy) return NULL;
    char piece[1 << 16];
    while (!feof(stream) && !ferror(stream) && !ferror(copy))
        fwrite(piece, 1, fread(piece, 1, sizeof piece, stream), copy);
    if (!ferror(stream) && !ferror(copy) && fflush(copy) == 0) return copy;
    int cause = errno;
    fclose(copy);
    errno = cause;
    return NULL;
}

static bool open_standard(StandardInput *standard, Input *input, Failure *failure) {
    if (!standard->copy) standard->copy = copy_to_memory(stdin);
    if (standard->copy) input->file = fdopen(fcntl(fileno(standard->copy), F_DUPFD_CLOEXEC, 0), "rb");
    return input->file || failure_set(failure, "%m");
}

static bool open_path(FileName name, Input *input, Failure *failure) {
    char path[PATH_MAX + 1];
    snprintf(path, sizeof path, "%.*s", name.path_length, name.path);
    struct stat status;
    input->file = fopen(path, "rbe");
    if (!input->file || fstat(fileno(input->file), &status) != 0) return failure_set(failure, "%m");
    if (S_ISREG(status.st_mode)) return true;
    if (S_ISDIR(status.st_mode)) return failure_set(failure, "%s", strerror(EISDIR));
    if (!S_ISFIFO(status.st_mode)) return failure_set(failure, "it is a device, and only files and pipes are read");
    FILE *pipe = input->file;
    input->file = copy_to_memory(pipe);
    if (!input->file) failure_set(failure, "%m");
    fclose(pipe);
    return input->file != NULL;
}

bool input_open(FileName name, StandardInput *standard, Input *input, Failure *failure) {
    input->part = name.part;
    bool is_standard = name.path_length == 1 && *name.path == '-';
    if (!(is_standard ? open_standard(standard, input, failure) : open_path(name, input, failure))) return false;
    struct stat status;
    if (fseeko(input->file, 0, SEEK_SET) != 0 || fstat(fileno(input->file), &status) != 0)
        return failure_set(failure, "%m");
    input->size = status.st_size;
    return check_kind(input, name.format, failure);
}

void input_close(Input *input) {
    if (input->file) fclose(input->file);
    input->file = NULL;
}

void standard_input_free(StandardInput *standard) {
    if (standard->copy) fclose(standard->copy);
}

// At best, two bits stand for a match of 258 bytes.
bool could_inflate(double compressed, double claimed) { return claimed <= compressed * 4 * 258; }
