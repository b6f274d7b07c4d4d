// NumPy's .npz files: zip archives of .npy files. Each member is handed to that format as a stream of its own.
#include "formats/input.h"
#include <stdlib.h>
#include <string.h>
#include <unzip.h>
#include <zip.h>

// ---- minizip, on a stream that is open already, and whose address takes the place of a path ----

static void *take_stream(void *context, const void *stream, int mode) {
    (void)context, (void)mode;
    return (void *)stream;
}

static int leave_stream(void *context, void *stream) {
    (void)context, (void)stream;
    return 0;
}

static zlib_filefunc64_def *stream_functions(zlib_filefunc64_def *functions) {
    fill_fopen64_filefunc(functions);
    functions->zopen64_file = take_stream;
    functions->zclose_file = leave_stream;
    return functions;
}

// ---- Reading ----

typedef struct {
    char name[256]; // without ".npy"
    unz_file_info64 info;
} Member;

// Describes the member that a move through the archive has arrived at, if it has.
static bool arrive(unzFile archive, int moved, Member *member) {
    *member = (Member){0};
    if (moved != UNZ_OK) return false;
    if (unzGetCurrentFileInfo64(archive, &member->info, member->name, sizeof member->name - 1, NULL, 0, NULL, 0))
        return false;
    if (path_has_extension(member->name, npy_format.extension)) *strrchr(member->name, '.') = '\0';
    return true;
}

static bool first_member(unzFile archive, Member *member) { return arrive(archive, unzGoToFirstFile(archive), member); }
static bool next_member(unzFile archive, Member *member) { return arrive(archive, unzGoToNextFile(archive), member); }

static bool find_member(unzFile archive, const char *name, Member *member) {
    bool found = first_member(archive, member);
    while (found && strcmp(member->name, name) != 0) found = next_member(archive, member);
    return found;
}

// Without a part, that is the array with the parameter's name, or else the only one.
static bool choose_member(unzFile archive, const Input *input, Member *member, Failure *failure) {
    const char *name = input->part ? input->part : input->name;
    if (find_member(archive, name, member)) return true;
    failure_set(failure, "it has no array `%s`; choose one with FILE:NAME", name);
    int count = 0;
    for (bool found = first_member(archive, member); found; found = next_member(archive, member))
        failure_append(failure, "%s `%s`", count++ ? "," : " from", member->name);
    return !input->part && count == 1 && first_member(archive, member);
}

static bool check_member(const Member *member, int64_t archive_size, Failure *failure) {
    enum { ENCRYPTED = 1, STORED = 0 };
    const unz_file_info64 *info = &member->info;
    if (info->flag & ENCRYPTED) return failure_set(failure, "`%s` is encrypted", member->name);
    if (info->compression_method != STORED && info->compression_method != Z_DEFLATED)
        return failure_set(failure, "`%s` is compressed in a way that NumPy does not use", member->name);
    bool is_possible = info->compression_method == STORED
                           ? info->uncompressed_size == info->compressed_size
                           : could_inflate((double)info->compressed_size, (double)info->uncompressed_size);
    if (is_possible && info->compressed_size <= (uint64_t)archive_size) return true;
    return failure_set(failure, "it claims %llu bytes for `%s`, which a file of its size cannot hold",
                       info->uncompressed_size, member->name);
}

static ssize_t read_from_member(void *archive, char *bytes, size_t size) {
    int count = unzReadCurrentFile(archive, bytes, size < 1 << 30 ? size : 1 << 30);
    return count < 0 ? -1 : count;
}

static bool read_member(unzFile archive, const Member *member, Input input, Array *array, Failure *failure) {
    if (unzOpenCurrentFile(archive) != UNZ_OK) return failure_set(failure, "`%s` is damaged", member->name);
    input.size = (int64_t)member->info.uncompressed_size;
    input.file = fopencookie(archive, "rb", (cookie_io_functions_t){.read = read_from_member});
    if (!input.file) return failure_out_of_memory(failure, sizeof(FILE));
    bool ok = npy_format.read(&input, array, failure), is_damaged = ferror(input.file);
    fclose(input.file);
    if (unzCloseCurrentFile(archive) != UNZ_OK || is_damaged)
        return failure_set(failure, "`%s` is damaged", member->name);
    return ok || failure_append(failure, " (in `%s`)", member->name);
}

static unzFile open_archive(const Input *input, Failure *failure) {
    unzFile archive = unzOpen2_64(input->file, stream_functions(&(zlib_filefunc64_def){0}));
    if (!archive) failure_set(failure, "it is cut short, or is no zip archive of arrays as from numpy.savez");
    return archive;
}

static bool npz_read(const Input *input, Array *array, Failure *failure) {
    unzFile archive = open_archive(input, failure);
    if (!archive) return false;
    Member member;
    bool ok = choose_member(archive, input, &member, failure) && check_member(&member, input->size, failure) &&
              read_member(archive, &member, *input, array, failure);
    unzClose(archive);
    return ok;
}

static bool npz_holds(const Input *input, const char *name, bool *is_held, Failure *failure) {
    unzFile archive = open_archive(input, failure);
    if (!archive) return false;
    *is_held = find_member(archive, name, &(Member){0});
    unzClose(archive);
    return true;
}

// ---- Writing ----

static ssize_t write_to_member(void *archive, const char *bytes, size_t size) {
    for (size_t done = 0, most = 1 << 30; done < size; done += most)
        if (zipWriteInFileInZip(archive, bytes + done, size - done < most ? size - done : most) != ZIP_OK) return 0;
    return (ssize_t)size;
}

// Stored, as numpy.savez does, and with a fixed date, so that equal results give equal files.
static bool open_member(zipFile archive, const Result *result, int position) {
    char *name;
    if ((result->name ? asprintf(&name, "%s.npy", result->name) : asprintf(&name, "arr_%d.npy", position)) < 0)
        return false;
    zip_fileinfo info = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    bool may_be_large = array_count(&result->array) > UINT32_MAX / 16;
    bool ok = zipOpenNewFileInZip64(archive, name, &info, NULL, 0, NULL, 0, NULL, 0, 0, may_be_large) == ZIP_OK;
    free(name);
    return ok;
}

static bool write_member(zipFile archive, const Result *result, int position, Failure *failure) {
    if (!open_member(archive, result, position)) return false;
    FILE *stream = fopencookie(archive, "wb", (cookie_io_functions_t){.write = write_to_member});
    if (!stream) return false;
    bool ok = npy_format.write(&(Output){stream, result, 1}, failure) && !ferror(stream);
    return fclose(stream) == 0 && ok && zipCloseFileInZip(archive) == ZIP_OK;
}

static bool npz_write(const Output *output, Failure *failure) {
    zipFile archive =
        zipOpen2_64(output->file, APPEND_STATUS_CREATE, NULL, stream_functions(&(zlib_filefunc64_def){0}));
    bool ok = archive != NULL;
    for (int i = 0; i < output->count && ok; i++) ok = write_member(archive, &output->results[i], i, failure);
    return (zipClose(archive, NULL) == ZIP_OK && ok) || failure_set(failure, "%m");
}

const Format npz_format = {".npz", npz_read, npz_write, .holds = npz_holds, .has_parts = true, .takes_several = true};
