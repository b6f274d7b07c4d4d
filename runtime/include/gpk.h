// libgpk runs compiled gpk modules on GPUs and CPUs.
//
// A function that can fail returns NULL for success, or else an error that the caller frees. It then leaves NULL in
// the handles it would have made, and the device stays usable unless it is lost. The library never prints or exits.
//
// Handles may be freed in any order, and freeing NULL does nothing. Threads may share a module. A device, with its
// arrays and functions, is for one thread at a time. Later versions add fields only at the end of a structure, and
// values only at the end of an enumeration.
#ifndef GPK_H
#define GPK_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// As in "0.1.0".
const char *gpk_version(void);

// ---- Errors ----

typedef enum gpk_status {
    GPK_OK,
    GPK_ERROR_PROGRAM,     // a check or an `assert` failed, or the simulator caught a fault in a kernel
    GPK_ERROR_MEMORY,      // the device or the host ran out of memory
    GPK_ERROR_ARGUMENT,    // a wrong type, rank, size, count or name
    GPK_ERROR_MODULE,      // a module is unreadable or damaged, or was not built for this device
    GPK_ERROR_DEVICE,      // a device is missing, or its driver failed
    GPK_ERROR_INTERRUPTED, // by gpk_device_interrupt
    GPK_ERROR_DEVICE_LOST, // a GPU's arrays are gone, and only a new process can use it again
} gpk_status;

typedef struct gpk_error gpk_error;

// GPK_OK for NULL.
gpk_status gpk_error_status(const gpk_error *error);
// One or more lines, with no newline after the last.
const char *gpk_error_message(const gpk_error *error);
// Whether the message begins with "FILE:LINE:COLUMN: error: ". If not, it is a bare sentence.
bool gpk_error_has_position(const gpk_error *error);
// For a callback to return. The message is a bare sentence, and is copied.
gpk_error *gpk_error_create(gpk_status status, const char *message);
void gpk_error_free(gpk_error *error);

// ---- Types and literals ----

// A `bool` is a byte that holds 0 or 1.
typedef enum gpk_type {
    GPK_BOOL,
    GPK_I8,
    GPK_I16,
    GPK_I32,
    GPK_I64,
    GPK_U8,
    GPK_U16,
    GPK_U32,
    GPK_U64,
    GPK_F16,
    GPK_BF16,
    GPK_F32,
    GPK_F64,
} gpk_type;

enum { GPK_MAX_RANK = 8, GPK_ALIGNMENT = 16 };

// As the language spells it: "f32". NULL and 0 for a value that is no type.
const char *gpk_type_name(gpk_type type);
size_t gpk_type_size(gpk_type type);

// Dense row-major elements in host memory as a literal, such as "[[1.0, 2.5], [nan, 1e+20]]". A float has the fewest
// digits that read back to it in its own type. `shorten` puts "..." for the middle of long arrays. The text comes from
// malloc, and is NULL if memory ran out.
char *gpk_format_literal(gpk_type type, int rank, const int64_t *shape, const void *elements, bool shorten);

// ---- Devices ----

typedef struct gpk_device gpk_device;

typedef struct gpk_device_info {
    const char *name;        // "cuda:0", "cpu"
    const char *description; // "NVIDIA H100 80GB HBM3"
    const char *target;      // the `gpkc --target` that suits it best: "sm_90", "cpu"
    uint64_t memory_bytes;   // 0 where it uses the host's memory
    int processors;
    bool is_gpu;
} gpk_device_info;

// "cuda", "hip", "cpu", "sim", "sim64", and NULL past the last.
const char *gpk_device_kind(int index);
// How many devices of a kind there are. Where there is none, the error says why.
gpk_error *gpk_device_count(const char *kind, int *count);
// `name` is "KIND" or "KIND:INDEX". NULL means the first GPU, or the CPU if there is no GPU.
gpk_error *gpk_device_open(const char *name, gpk_device **device);
const gpk_device_info *gpk_device_describe(const gpk_device *device);
// Waits for all work that was queued through the device.
gpk_error *gpk_device_synchronize(gpk_device *device);
// On a GPU, also waits for what other code in the process has queued there, on any stream.
gpk_error *gpk_device_synchronize_all(gpk_device *device);
// Sends a GPU's later work to a cudaStream_t or hipStream_t, behind its earlier work. NULL is the default stream. It
// must exist until another is set, or the device is gone with its arrays and functions. Other devices ignore this.
gpk_error *gpk_device_set_stream(gpk_device *device, void *stream);
// Makes the device's running call, or else its next one, fail soon with GPK_ERROR_INTERRUPTED. A GPU first finishes
// what is queued. This may be called from any thread, and from a signal handler. It sends SIGURG to the threads of the
// call, and for that puts a handler in front of the process's own.
void gpk_device_interrupt(gpk_device *device);
void gpk_device_free(gpk_device *device);

// ---- Modules ----

typedef struct gpk_module gpk_module;

// A parameter or a result.
typedef struct gpk_value_info {
    const char *name;     // NULL for a result without one
    const char *spelling; // the type as declared: "[m, n + 1]f32"
    gpk_type type;
    int rank;
    bool has_default;
    const int64_t *default_shape;
    const void *default_elements;
} gpk_value_info;

// An entry or a `test` block.
typedef struct gpk_entry {
    const char *name; // or the title of a test
    const char *doc;  // may be NULL
    bool is_test;
    int parameter_count, result_count;
    // The size along which it runs in pieces, or else why it cannot, as "FILE:LINE:COLUMN: note: TEXT". Both are NULL
    // if it has no plan, after `gpkc --no-split`.
    const char *split_size, *obstacle;
} gpk_entry;

// Loading checks a module for damage and runs none of it. The bytes are copied.
gpk_error *gpk_module_load_file(const char *path, gpk_module **module);
gpk_error *gpk_module_load_memory(const void *bytes, size_t size, gpk_module **module);
void gpk_module_free(gpk_module *module);

// What these return lasts as long as the module. An index out of range gives NULL.
const void *gpk_module_bytes(const gpk_module *module, size_t *size); // as in its file
const char *gpk_module_compiler(const gpk_module *module);
int gpk_module_target_count(const gpk_module *module);
const char *gpk_module_target(const gpk_module *module, int index);
int gpk_module_entry_count(const gpk_module *module);
const gpk_entry *gpk_module_entry(const gpk_module *module, int index);
// NULL if no entry has that name. Tests are not found by their titles.
const gpk_entry *gpk_module_find_entry(const gpk_module *module, const char *name);
const gpk_value_info *gpk_entry_parameter(const gpk_entry *entry, int index);
const gpk_value_info *gpk_entry_result(const gpk_entry *entry, int index);

// ---- Arrays ----

// Dense and row-major, on one device. A scalar is an array of rank 0, whose `shape` may be NULL.
typedef struct gpk_array gpk_array;

// With NULL for `elements`, the array holds zeros.
gpk_error *gpk_array_create(gpk_device *device, gpk_type type, int rank, const int64_t *shape, const void *elements,
                            gpk_array **array);
// An array whose elements are the caller's, without a copy: host memory on `cpu`, and the card's own on a GPU. They
// start at a multiple of GPK_ALIGNMENT, and stay until the array is freed and the work queued on it is done. The
// simulator wraps nothing, and no device wraps a scalar.
gpk_error *gpk_array_wrap(gpk_device *device, gpk_type type, int rank, const int64_t *shape, const void *elements,
                          gpk_array **array);
// Where the elements are, in the same terms. They may be changed there. A scalar is always in host memory.
void *gpk_array_elements(gpk_array *array);
gpk_type gpk_array_type(const gpk_array *array);
int gpk_array_rank(const gpk_array *array);
const int64_t *gpk_array_shape(const gpk_array *array);
size_t gpk_array_bytes(const gpk_array *array);
// Both copy the whole array, after the work queued so far, and are done with `elements` when they return.
gpk_error *gpk_array_upload(gpk_array *array, const void *elements);
gpk_error *gpk_array_download(const gpk_array *array, void *elements);
void gpk_array_free(gpk_array *array);

// ---- Profiles ----

// What the simulator counts in kernels.
typedef struct gpk_counts {
    uint64_t bytes_read, bytes_written; // asked of global memory by ordinary loads and stores
    uint64_t sector_bytes;              // 32 for each sector that one warp-wide access touches
    uint64_t traffic_bytes;             // 32 for each distinct sector that a block reads, and each that it writes
    uint64_t depth;                     // the most loads and stores of one thread, summed over launches
    uint64_t atomics;                   // on global memory
    uint64_t bank_conflicts;            // extra passes over shared memory
} gpk_counts;

typedef struct gpk_kernel_profile {
    const char *name;
    const char *file;
    int line;
    uint64_t launches;
    double milliseconds;
    const gpk_counts *counts; // NULL on a device that does not count
} gpk_kernel_profile;

// One call, in total.
typedef struct gpk_profile {
    int kernel_count; // of those that were launched
    uint64_t launches;
    double milliseconds;      // in kernels
    uint64_t peak_bytes;      // the most in use at once, arguments and results included
    const gpk_counts *counts; // NULL on a device that does not count
    uint64_t passes, pieces;  // 0 for an entry that ran whole
} gpk_profile;

// In the order of their first launches, and NULL past the last.
const gpk_kernel_profile *gpk_profile_kernel(const gpk_profile *profile, int index);
void gpk_profile_free(gpk_profile *profile);

// ---- Calls ----

// An entry that is ready to run on one device.
typedef struct gpk_function gpk_function;

// Takes the module's best target for the device. A module is native code: load only one that you trust.
gpk_error *gpk_function_load(gpk_device *device, const gpk_entry *entry, gpk_function **function);
void gpk_function_free(gpk_function *function);

// Start from GPK_CALL_OPTIONS_INIT, and set what you need.
typedef struct gpk_call_options {
    size_t size; // of this structure, as the caller knows it
    // Gets the text of each `print`, without a newline. It must not use the device. NULL drops the text.
    void (*print)(void *context, const char *text);
    void *print_context;
    // Gets the time from the start of the call to the end of its work, by the device's clock. The call then waits.
    double *milliseconds;
    // Gets a profile, which the caller frees. The call then waits for each kernel.
    gpk_profile **profile;
    // These two are for gpk_team_call, and get `print_context` too. The first hears how many rows of the running pass
    // are done. The second is asked for the same entry with a plan, if it has none and turns out to need one.
    void (*progress)(void *context, int64_t done, int64_t total);
    gpk_error *(*find_plan)(void *context, const gpk_entry **entry);
} gpk_call_options;

// clang-format off
#define GPK_CALL_OPTIONS_INIT {sizeof(gpk_call_options), NULL, NULL, NULL, NULL, NULL, NULL}
// clang-format on

// Runs an entry, and makes an array for each result. An argument that is NULL or past `argument_count` takes its
// default, and no argument is modified. Every error of the program is reported here, but work that cannot fail may
// still be queued on return. `options` may be NULL.
gpk_error *gpk_call(gpk_function *function, gpk_array *const *arguments, int argument_count, gpk_array **results,
                    int result_count, const gpk_call_options *options);

// What the functions of `gpkc --emit library` call. It runs an entry of a module in memory, which stays loaded until
// the device is freed. `values` has each argument and then the place for each result: a scalar goes by its address.
gpk_error *gpk_call_embedded(gpk_device *device, const void *module, size_t size, int entry, void *const *values,
                             const gpk_call_options *options);

// ---- Calls beyond one device ----

// An array that is on no device. It is dense and row-major, and `first` and `count` are in elements. Several threads
// may read or write at once.
typedef struct gpk_store gpk_store;
struct gpk_store {
    gpk_type type;
    int rank;
    int64_t shape[GPK_MAX_RANK];
    // An argument has either its elements in host memory, or `read`.
    void *elements;
    gpk_error *(*read)(const gpk_store *store, uint64_t first, uint64_t count, void *elements);
    // A result gets its type and shape from the call. With `write`, it gets its elements in any order, some perhaps
    // twice, and `resize`, unless NULL, hears of its shape before that and whenever its first size grows. Without
    // `write`, it gets `elements` from malloc.
    gpk_error *(*write)(const gpk_store *store, uint64_t first, uint64_t count, const void *elements);
    gpk_error *(*resize)(const gpk_store *store);
    void *context;
};

// Processes that all make the same calls, with the same arguments, and share the work. Rank 0 gets the results and the
// prints. If a call fails on any rank, the caller must end the others, which may be waiting for that one.
typedef struct gpk_ranks {
    int rank, count;
    int local_rank, local_count; // among those on this machine. A device without an index is the GPU of that number
    // Messages from one rank to another arrive in order. Both ends know the size, which is at most 1 MiB.
    gpk_error *(*send)(void *context, int to, const void *bytes, size_t size);
    gpk_error *(*receive)(void *context, int from, void *bytes, size_t size);
    void *context;
} gpk_ranks;

// Devices that run an entry together, in pieces where it does not fit. A team is for one thread at a time.
typedef struct gpk_team gpk_team;

// Reads a positive size such as "4096", "512MiB" or "1.5 GB".
gpk_error *gpk_parse_bytes(const char *text, uint64_t *bytes);
// `devices` lists names with commas between, where "KIND:all" is each one of a kind. NULL is the default device. On
// each, arrays take at most `memory_bytes`, or with 0 what is free. `ranks` may be NULL.
gpk_error *gpk_team_open(const char *devices, uint64_t memory_bytes, const gpk_ranks *ranks, gpk_team **team);
// NULL past the last.
const gpk_device_info *gpk_team_device(const gpk_team *team, int index);
// As gpk_call, but all work is done when it returns. The options' callbacks, and the ranks', run on the caller's
// thread.
gpk_error *gpk_team_call(gpk_team *team, const gpk_entry *entry, const gpk_store *const *arguments, int argument_count,
                         gpk_store *const *results, int result_count, const gpk_call_options *options);
// As gpk_device_interrupt.
void gpk_team_interrupt(gpk_team *team);
void gpk_team_free(gpk_team *team);

#ifdef __cplusplus
}
#endif
#endif
