// WAV and FLAC, through libsndfile. Samples pass through `double`, which holds any of them exactly.
#include "formats/buffer.h"
#include "formats/format.h"
#include <inttypes.h>
#include <math.h>
#include <sndfile.h>

enum { PIECE = 8192, MOST_WAV_CHANNELS = 1024, MOST_FLAC_CHANNELS = 8 }; // a piece holds whole frames of any sound

// Of one stored sample. 0 where it is compressed in a WAV.
static int bits_of(int format) {
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8: return 8;
    case SF_FORMAT_PCM_16: return 16;
    case SF_FORMAT_PCM_24: return 24;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_FLOAT: return 32;
    case SF_FORMAT_DOUBLE: return 64;
    default: return 0;
    }
}

// ---- libsndfile, on a stream, whose error flag then misses no fault, not even one while a FLAC is closed ----

static sf_count_t stream_tell(void *file) { return ftello(file); }

static sf_count_t stream_seek(sf_count_t offset, int whence, void *file) {
    return fseeko(file, offset, whence) == 0 ? ftello(file) : -1;
}

static sf_count_t stream_length(void *file) {
    sf_count_t position = stream_tell(file), length = stream_seek(0, SEEK_END, file);
    stream_seek(position, SEEK_SET, file);
    return length;
}

static sf_count_t stream_read(void *bytes, sf_count_t size, void *file) {
    return (sf_count_t)fread(bytes, 1, size, file);
}

static sf_count_t stream_write(const void *bytes, sf_count_t size, void *file) {
    return (sf_count_t)fwrite(bytes, 1, size, file);
}

static SNDFILE *open_sound(FILE *file, int mode, SF_INFO *info) {
    return sf_open_virtual(&(SF_VIRTUAL_IO){stream_length, stream_seek, stream_read, stream_write, stream_tell}, mode,
                           info, file);
}

// ---- Reading ----

// libsndfile reads whatever is left of a WAV that was cut short, so its header is asked how much there should be. A
// program that writes to a pipe cannot go back to say so, and leaves one of a few large numbers there.
static bool check_wav_length(SNDFILE *sound, const SF_INFO *info, const Input *input, Failure *failure) {
    SF_CHUNK_INFO chunk = {.id = "data", .id_size = 4};
    SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(sound, &chunk);
    if (!found || sf_get_chunk_size(found, &chunk) != SF_ERR_NO_ERROR) return true;
    int64_t frame_size = info->channels * bits_of(info->format) / 8, claimed = chunk.datalen;
    if (frame_size > 0 ? claimed / frame_size <= info->frames : claimed <= input->size) return true;
    if ((info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_RF64) return true; // which keeps its length elsewhere
    bool is_from_pipe = claimed == UINT32_MAX || (claimed <= 0x7ffff000 && claimed + frame_size > 0x7ffff000);
    if (is_from_pipe) failure_warn(failure, "its header gives no length, so it is read to its end");
    return is_from_pipe ||
           failure_set(failure,
                       "it is cut short: its header claims %" PRId64 " bytes of sound, and the file has %" PRId64,
                       claimed, input->size);
}

// A FLAC's header may claim any length, so the array grows with what is really there.
static bool read_samples(SNDFILE *sound, const SF_INFO *info, Array *array, Failure *failure) {
    sf_command(sound, SFC_SET_NORM_DOUBLE, NULL, type_is_float(array->type));
    gpk_type origin = (info->format & SF_FORMAT_SUBMASK) == SF_FORMAT_FLOAT ? GPK_F32
                      : bits_of(info->format) == 64                         ? GPK_F64
                                                                            : GPK_I32;
    Buffer elements = {0};
    double piece[PIECE];
    for (int64_t frames; (frames = sf_readf_double(sound, piece, PIECE / info->channels)) > 0;) {
        int64_t first = array->shape[0] * info->channels, count = frames * info->channels;
        if (!buffer_extend(&elements, count * gpk_type_size(array->type), failure)) return false;
        array->elements = elements.bytes;
        array->shape[0] += frames;
        for (int64_t i = 0; i < count; i++)
            if (!array_store(array, first + i, piece[i], origin, failure)) return false;
    }
    if (array->shape[0] < info->frames && info->frames != SF_COUNT_MAX)
        return failure_set(failure,
                           "it is cut short or damaged: its header claims %" PRId64 " samples, and it has %" PRId64,
                           info->frames, array->shape[0]);
    return sf_error(sound) == SF_ERR_NO_ERROR || failure_set(failure, "it is damaged: %s", sf_strerror(sound));
}

static bool read_opened(SNDFILE *sound, const SF_INFO *info, const Input *input, Array *array, Failure *failure) {
    int rank = input->wanted.rank;
    if (rank != 1 && rank != 2)
        return failure_set(failure, "a sound is [n] or [n, channels], but the parameter has rank %d", rank);
    if (rank == 1 && info->channels > 1)
        return failure_set(failure,
                           "it has %d channels, and only mono fits [n]; declare the parameter as [n, channels]",
                           info->channels);
    Conventions *conventions = input->conventions;
    if (!conventions->sample_rate) conventions->sample_rate = info->samplerate;
    if (!conventions->sample_bits) conventions->sample_bits = bits_of(info->format);
    *array = (Array){input->wanted.type, rank, {0, info->channels}};
    return check_wav_length(sound, info, input, failure) && read_samples(sound, info, array, failure);
}

static bool read_sound(const Input *input, Array *array, Failure *failure) {
    SF_INFO info = {0};
    SNDFILE *sound = open_sound(input->file, SFM_READ, &info);
    if (!sound) return failure_set(failure, "it is damaged, or no sound: %s", sf_strerror(NULL));
    bool ok = read_opened(sound, &info, input, array, failure);
    sf_close(sound);
    return ok;
}

// ---- Writing ----

static bool can_write_sound(const Output *output, Failure *failure) {
    const Array *array = &output->results->array;
    if (array->rank != 1 && array->rank != 2)
        return failure_set(failure, "a sound is [n] or [n, channels], but the result has rank %d", array->rank);
    if (!type_is_float(array->type) && type_lowest(array->type) == 0)
        return failure_set(failure, "samples are signed integers, or floats from -1 to 1, not %s",
                           gpk_type_name(array->type));
    return output->conventions->sample_rate ||
           failure_set(failure, "no argument is a sound, so give the samples per second, as in --rate 44100");
}

static bool fits_in(Range range, int bits) {
    return range.lowest >= -ldexp(1, bits - 1) && range.highest < ldexp(1, bits - 1);
}

// Integers are stored as they are. They keep the depth of the first sound argument if they can, so that a 24-bit sound
// is as loud after its way through `i32` as before.
static bool choose_depth(const Output *output, Range range, int most_bits, int *bits, Failure *failure) {
    gpk_type type = output->results->array.type;
    int own = 8 * (int)gpk_type_size(type), given = output->conventions->sample_bits;
    *bits = own < most_bits ? own : most_bits;
    if (given && given < *bits && fits_in(range, given)) *bits = given;
    return fits_in(range, *bits) ||
           failure_set(failure, "its samples run from %.0Lf to %.0Lf, which takes more than %d bits", range.lowest,
                       range.highest, *bits);
}

// Floats go to a WAV as they are, and to a FLAC with 24 bits.
static bool choose_encoding(const Output *output, int container, int *encoding, Failure *failure) {
    const Array *array = &output->results->array;
    bool is_wav = container == SF_FORMAT_WAV;
    Range range = array_range(array, (Range){0, 0});
    if (type_is_float(array->type)) {
        *encoding = !is_wav ? SF_FORMAT_PCM_24 : array->type == GPK_F64 ? SF_FORMAT_DOUBLE : SF_FORMAT_FLOAT;
        if (range.lowest < -1 || range.highest > 1)
            failure_warn(failure, "its samples run from %Lg to %Lg, and %s clipped to -1 and 1", range.lowest,
                         range.highest, is_wav ? "when played will be" : "are");
        return true;
    }
    int bits;
    if (!choose_depth(output, range, is_wav ? 32 : 24, &bits, failure)) return false;
    const int encodings[] = {is_wav ? SF_FORMAT_PCM_U8 : SF_FORMAT_PCM_S8, SF_FORMAT_PCM_16, SF_FORMAT_PCM_24,
                             SF_FORMAT_PCM_32};
    *encoding = encodings[bits / 8 - 1];
    return true;
}

// libsndfile's own scaling of floats is not the inverse of its reading, so it is handed levels.
static bool write_samples(SNDFILE *sound, const SF_INFO *info, const Array *array, Failure *failure) {
    bool is_scaled = type_is_float(array->type) && (info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC;
    double full = ldexp(1, bits_of(info->format) - 1), piece[PIECE];
    sf_command(sound, SFC_SET_NORM_DOUBLE, NULL, SF_FALSE);
    sf_command(sound, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE); // which has the time of day in it
    sf_command(sound, SFC_UPDATE_HEADER_NOW, NULL, 0);         // or an empty FLAC would have none
    for (int64_t first = 0, count = array_count(array), most = PIECE - PIECE % info->channels; first < count;
         first += most) {
        int64_t length = count - first < most ? count - first : most;
        for (int64_t i = 0; i < length; i++) {
            piece[i] = (double)array_number(array, first + i);
            if (!is_scaled) continue;
            if (isnan(piece[i])) return failure_set(failure, "the sample%s is NaN", array_place(array, first + i).text);
            piece[i] = fmin(fmax(rint(piece[i] * full), -full), full - 1);
        }
        if (sf_write_double(sound, piece, length) != length) return failure_set(failure, "%s", sf_strerror(sound));
    }
    return true;
}

static bool write_sound(const Output *output, int container, int most_channels, Failure *failure) {
    const Array *array = &output->results->array;
    int64_t channels = array->rank == 2 ? array->shape[1] : 1;
    if (channels < 1 || channels > most_channels)
        return failure_set(failure, "it takes [n, channels] with 1 to %d channels, but the result has %" PRId64,
                           most_channels, channels);
    int encoding;
    if (!choose_encoding(output, container, &encoding, failure)) return false;
    // A WAV counts its bytes in 32 bits, and RF64 is its longer form.
    if (container == SF_FORMAT_WAV && array_count(array) * (bits_of(encoding) / 8) > UINT32_MAX - 4096)
        container = SF_FORMAT_RF64;

    SF_INFO info = {
        .samplerate = output->conventions->sample_rate, .channels = (int)channels, .format = container | encoding};
    SNDFILE *sound = open_sound(output->file, SFM_WRITE, &info);
    if (!sound) return failure_set(failure, "%s", sf_strerror(NULL));
    bool ok = write_samples(sound, &info, array, failure);
    int closed = sf_close(sound);
    return ok && (closed == SF_ERR_NO_ERROR || failure_set(failure, "%s", sf_error_number(closed)));
}

static bool write_wav(const Output *output, Failure *failure) {
    return write_sound(output, SF_FORMAT_WAV, MOST_WAV_CHANNELS, failure);
}

static bool write_flac(const Output *output, Failure *failure) {
    return write_sound(output, SF_FORMAT_FLAC, MOST_FLAC_CHANNELS, failure);
}

const Format wav_format = {".wav", read_sound, write_wav, can_write_sound};
const Format flac_format = {".flac", read_sound, write_flac, can_write_sound};
