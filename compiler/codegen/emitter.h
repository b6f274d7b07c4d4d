// The state of emitting one LLVM function, and the parts of the emitter, each named after its file.
//
// In registers a `bool` is an i1, and f16 and bf16 are their bits in an i16: they are only ever moved and converted,
// and LLVM would call its support library for much else. A pointer or a `view` is an LLVM pointer.
#pragma once
#include "codegen/unit.h"
#include "schedule/target.h"
#include "support/diagnostic.h"

typedef LIST(LLVMValueRef) Registers;
#define REGISTERS(...) ((Registers){(LLVMValueRef[]){__VA_ARGS__}, COUNT_OF(((LLVMValueRef[]){__VA_ARGS__}))})
#define NO_REGISTERS ((Registers){0})

static inline Registers registers_after_first(Registers registers) {
    return (Registers){registers.items + 1, registers.count - 1};
}

typedef struct KernelBackend KernelBackend;
typedef struct Lockstep Lockstep;
typedef LIST(const char *) Names;

// What an entry's host program and its kernels share.
typedef struct {
    const Function *function;
    const Target *target;
    const KernelBackend *backend;
    Unit *kernel_unit;
    Names *kernel_names;     // those taken in the whole module
    LLVMValueRef *registers; // for each value, by its id
    LIST(KernelDescriptor) kernels;
    LIST(const char *) summaries; // one for each kernel
    LIST(SiteDescriptor) sites;
} EntryCode;

// A way to reach a block, with the values that come along.
typedef struct {
    LLVMBasicBlockRef from;
    Registers values;
} Edge;
typedef LIST(Edge) Edges;

typedef struct {
    const KernelInfo *info;
    KernelDescriptor descriptor;
    Values read_only; // pointers that nothing writes through while the kernel runs
    LLVMValueRef status;
    LLVMValueRef block; // where the backend keeps it in a register
    Edges failures;     // the checks so far of the innermost `attempt` or else of the kernel
    uint32_t point_count;
    LLVMValueRef slots; // through which the simulator gets the operands of TENSOR_OPS
    Lockstep *lockstep; // where the threads are the lanes of a vector
} Kernel;

typedef struct {
    LLVMValueRef scratch; // slots for the arguments of one call into the runtime
    int scratch_slots;    // the most that any call has needed
    LLVMBasicBlockRef failed;
} Host;

typedef struct {
    Arena *arena;
    EntryCode *entry;
    Unit *unit;
    LLVMValueRef function;
    LLVMBuilderRef llvm;
    LLVMTypeRef none, i1, i32, i64, pointer;
    const Position *position; // of the op at hand
    int width; // while a scalar op is emitted for this many lanes at once, its types and registers are vectors
    LLVMMetadataRef lines; // the function's scope, where it has source lines
    Host *host;            // exactly one of these two is set
    Kernel *kernel;
} Emitter;

// ---- emitter.c: types, values, calls and blocks ----

// Has no function until `emitter_enter`.
Emitter emitter_create(EntryCode *entry, Unit *unit);
void emitter_enter(Emitter *e, LLVMValueRef function);
void emitter_destroy(Emitter *e);

LLVMTypeRef type_in_lanes(const Emitter *e, LLVMTypeRef type); // as `width` has it
LLVMTypeRef register_type(const Emitter *e, Scalar scalar);
LLVMTypeRef memory_type(const Emitter *e, Scalar scalar);
LLVMTypeRef global_pointer_type(const Emitter *e);
LLVMTypeRef value_type(const Emitter *e, const Value *value); // of a scalar, or of what lies in global memory

LLVMValueRef register_of(const Emitter *e, const Value *value);
Registers registers_of(const Emitter *e, Values values);
void register_define(Emitter *e, const Value *value, LLVMValueRef held);
void registers_define(Emitter *e, Values values, Registers held);
static inline LLVMValueRef operand_of(const Emitter *e, const Op *op, int place) {
    return register_of(e, op_operand(op, place));
}

static inline LLVMValueRef constant_i32(const Emitter *e, uint32_t number) { return LLVMConstInt(e->i32, number, 0); }
static inline LLVMValueRef constant_i64(const Emitter *e, uint64_t number) { return LLVMConstInt(e->i64, number, 0); }
// Of an integer type, or in each lane of a vector of one.
LLVMValueRef constant_of_type(LLVMTypeRef type, int64_t number);
static inline LLVMValueRef constant_like(LLVMValueRef x, int64_t number) {
    return constant_of_type(LLVMTypeOf(x), number);
}

LLVMValueRef emit_to_slot(Emitter *e, LLVMValueRef x);
LLVMValueRef emit_from_slot(Emitter *e, LLVMValueRef slot, LLVMTypeRef type);
LLVMValueRef emit_resize(Emitter *e, LLVMValueRef x, LLVMTypeRef type); // as an unsigned integer
LLVMValueRef emit_offset(Emitter *e, LLVMValueRef address, size_t bytes);
LLVMValueRef emit_field(Emitter *e, LLVMTypeRef type, LLVMValueRef address, size_t offset); // loads it
void emit_store_slots(Emitter *e, LLVMValueRef address, Registers slots);
LLVMValueRef emit_stack_room(Emitter *e, LLVMTypeRef element, uint64_t count);

// An overloaded intrinsic is named without its types; those that LLVM asks for go in `overloads`, ended by NULL.
LLVMValueRef emit_intrinsic_for(Emitter *e, const char *name, LLVMTypeRef *overloads, Registers arguments);
// For an intrinsic that is not overloaded, or is so on the type of its first argument alone.
LLVMValueRef emit_intrinsic(Emitter *e, const char *name, Registers arguments);
// Calls the function at `offset` in a table of the runtime's.
LLVMValueRef emit_table_call(Emitter *e, LLVMValueRef table, size_t offset, LLVMTypeRef result, Registers arguments);

void metadata_set(Emitter *e, LLVMValueRef instruction, const char *kind, Registers operands);
// Promises that the result of a load or call lies in 0..end.
LLVMValueRef metadata_set_range(Emitter *e, LLVMValueRef instruction, int64_t end);

LLVMBasicBlockRef block_create(Emitter *e, const char *name);
// Goes on in `block`, and lays it out last.
void block_enter(Emitter *e, LLVMBasicBlockRef block);
// Leaves for `otherwise` unless `condition` holds, as it nearly always will.
void emit_guard(Emitter *e, LLVMValueRef condition, LLVMBasicBlockRef otherwise);
// From the block at hand.
Edge edge_with(const Emitter *e, Registers values);
// At the start of the block that the edges lead to: a phi for each place in the longest of their lists.
Registers emit_merge(Emitter *e, const Edge *edges, int edge_count);

// ---- control.c: the walk over the IR, branches and loops ----

// Gives the yields.
Registers emit_region(Emitter *e, const Region *region);

typedef struct {
    LLVMBasicBlockRef head;
    Registers carried; // the values of the turn at hand
} Loop;

// A loop that runs once, and again with `next` while `more` holds. Emission continues after it.
Loop loop_begin(Emitter *e, Registers first);
void loop_end(Emitter *e, Loop loop, LLVMValueRef more, Registers next);

// ---- scalar.c and convert.c ----

LLVMValueRef emit_scalar(Emitter *e, const Op *op);
LLVMValueRef emit_convert(Emitter *e, LLVMValueRef x, Scalar from, Scalar to);
// By one LLVM instruction, which only some machines have for f16 and bf16.
LLVMValueRef emit_direct_rounding(Emitter *e, LLVMValueRef x, Scalar from, Scalar to);

// ---- memory.c ----

LLVMValueRef emit_address(Emitter *e, const Op *op); // of the first two operands: a pointer and an offset
int access_bytes(const Op *op);
// The values of a `load` or `store`, at an address that this function can use.
void emit_load_at(Emitter *e, const Op *op, LLVMValueRef address);
void emit_store_at(Emitter *e, const Op *op, LLVMValueRef address);
void emit_prefetch(Emitter *e, LLVMValueRef address, int lines_ahead);
LLVMValueRef emit_atomic_at(Emitter *e, const Op *op, LLVMValueRef address); // or `compare_swap`
LLVMValueRef table_address(Emitter *e, const Table *table, Scalar scalar);
LLVMValueRef emit_lookup(Emitter *e, const Op *op);
unsigned memory_scope(const Emitter *e, Form form);

// ---- report.c: checks and prints ----

typedef struct {
    const char *file;
    int line, column;
} Place;

// Where the user wrote the op at hand.
Place place_at_hand(const Emitter *e);
// Adds a site for the op at hand, whose `message` takes `values`, and gives its number.
uint32_t site_add(Emitter *e, const char *message, Values values);
// The slots in which values cross to the runtime.
Registers emit_slots(Emitter *e, Values values);

void emit_kernel_check(Emitter *e, const Op *op);
void emit_failure_unless(Emitter *e, LLVMValueRef passes, const Op *check);
void emit_kernel_print(Emitter *e, const Op *op);
// Leads the pending failures through code that records them. If there are any, returns true and goes on after that
// code; the block at hand must have been ended.
bool emit_failures(Emitter *e);

// ---- host.c ----

void emit_host_program(EntryCode *entry, Unit *unit, int entry_number);
void emit_argument(Emitter *e, const Op *op);
void emit_host_check(Emitter *e, const Op *op);
void emit_host_print(Emitter *e, const Op *op);
void emit_host_access(Emitter *e, const Op *op); // `load` or `store`
void emit_allocate(Emitter *e, const Op *op);
void emit_own(Emitter *e, const Op *op);
void emit_reference_count(Emitter *e, const Op *op); // `retain` or `release`
void emit_clear(Emitter *e, const Op *op);
void emit_processors(Emitter *e, const Op *op);
void emit_shared_limit(Emitter *e, const Op *op);
void emit_map_matrix(Emitter *e, const Op *op);
void emit_launch(Emitter *e, const Op *op);

// ---- kernel.c: a kernel's function ----

// What the host passes after the status. `spilled` are the values that do not fit in the parameters: they are
// passed in a buffer of slots, whose address is one more parameter.
typedef struct {
    Values direct, spilled;
} KernelInputs;

KernelInputs kernel_inputs(Arena *arena, const Op *op);
// Adds the kernel to the entry, and gives its number.
uint32_t emit_kernel(EntryCode *entry, const Op *op, KernelInputs inputs);

// ---- device.c: ops of kernels ----

void emit_device_access(Emitter *e, const Op *op); // `load`, `store` or an atomic
void emit_room(Emitter *e, const Op *op);          // `shared` or `local`
void emit_shuffle(Emitter *e, const Op *op);
void emit_tensor(Emitter *e, const Op *op);

// ---- lines.c: source lines for a GPU's assembly ----

void lines_start(Emitter *e);
// Places the instructions that follow at the op at hand.
void lines_mark(Emitter *e);
