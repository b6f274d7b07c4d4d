#include "formats/format.h"
#include <string.h>
#include <strings.h>

static const Format *const formats[] = {&npy_format, &npz_format,  &csv_format, &tsv_format, &txt_format,  &png_format,
                                        &jpg_format, &jpeg_format, &svg_format, &wav_format, &flac_format, NULL};

static bool ends_with(const char *path, size_t length, const char *extension) {
    size_t size = strlen(extension);
    return length >= size && strncasecmp(path + length - size, extension, size) == 0;
}

bool path_has_extension(const char *path, const char *extension) { return ends_with(path, strlen(path), extension); }

static const Format *format_of(const char *path, size_t length) {
    if (length == 1 && *path == '-') return &txt_format;
    const Format *const *format = formats;
    while (*format && !ends_with(path, length, (*format)->extension)) format++;
    return *format;
}

FileName file_name_parse(const char *word) {
    static const char raw[] = "raw:";
    int length = (int)strlen(word), prefix = (int)strlen(raw);
    if (strncmp(word, raw, prefix) == 0) return (FileName){&raw_format, word + prefix, length - prefix};
    // Paths and the names of columns may both have colons, so the part starts at the first that follows an extension.
    for (const char *colon = strchr(word, ':'); colon; colon = strchr(colon + 1, ':')) {
        const Format *format = format_of(word, colon - word);
        if (format && format->has_parts) return (FileName){format, word, (int)(colon - word), colon + 1};
    }
    return (FileName){format_of(word, length), word, length};
}

Extensions format_extensions(bool written) {
    Extensions list = {""};
    for (const Format *const *format = formats; *format; format++) {
        if (written ? !(*format)->write : !(*format)->read) continue;
        size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, "%s%s", used ? ", " : "", (*format)->extension);
    }
    return list;
}
