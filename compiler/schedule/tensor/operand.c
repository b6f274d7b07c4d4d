// Operands go to shared memory without passing through registers, in aligned chunks. An array that already lies that
// way is used as it is. Anything else, such as a transpose, fused work or an odd width, is first written out padded.
#include "schedule/tensor/tensor.h"

typedef struct {
    const Product *product;
    Value *element;      // of the array program, before it is widened
    Values down, across; // its indices
    Value *height, *width;
} Original;

static Value *rounded_up(Builder *b, Value *x, int multiple) {
    return scaled(b, over_rounded_up(b, most(b, x, number(b, 1)), number(b, multiple)), multiple);
}

static Value *is_positive_multiple(Builder *b, Value *x, int multiple) {
    return both(b, is_not(b, x, 0), is(b, modulo_by(b, x, multiple), 0));
}

// The array whose first elements are the operand in row-major order, or NULL.
static const Value *array_of(const Host *host, const Original *original) {
    const Contraction *c = original->product->contraction;
    const Op *read = value_op(original->element, OP_INDEX);
    if (!read) return NULL;
    Values indices = values_join(host->arena, c->batch, values_join(host->arena, original->down, original->across));
    Values sizes = {0};
    LIST_EACH (index, indices) {
        if (op_encloses(c->map, index_size(index)->region)) return NULL;
        LIST_PUSH(host->arena, sizes, index_size(index));
    }
    const Value *array = op_operand(read, 0);
    Polynomial offset = integers_offset(host->old_integers, value_shape(array), values_from(read->operands, 1));
    return polynomial_equal(offset, integers_offset(host->old_integers, sizes, indices)) ? array : NULL;
}

static bool is_transposed(const Host *host, const Original *original) {
    Ops ops = ops_needed_for(host->r.from, original->product->contraction->map, VALUES(original->element), NO_VALUES);
    const Value *down = original->down.items[original->down.count - 1];
    LIST_EACH (op, ops)
        if (op->opcode == OP_INDEX) return nest_stride(host->old_integers, host->arena, op, down) == STRIDE_CONTIGUOUS;
    return false;
}

static Value *count_of(Kernel *k, Values indices) {
    Value *count = number(k->b, 1);
    Values sizes = sizes_of_indices(k, indices);
    LIST_EACH (size, sizes) count = times(k->b, count, most(k->b, size, number(k->b, 0)));
    return count;
}

// The batch is bound. Columns past the edge are read from the last one, so that all loads are under way together.
static Values read_chunk(Kernel *k, const Original *original, Value *row, Value *first) {
    Builder *b = k->b;
    Slice element = slice_of(k, original->product->contraction->map, VALUES(original->element), NO_VALUES);
    Value *width = count_of(k, original->across), *zero = build_integer(b, value_scalar(original->element), 0);
    Values chunk = {0};
    build_open_if(b, both(b, below(b, row, count_of(k, original->down)), below(b, first, width)));
    bind_position(k, original->down, row);
    for (int i = 0; i < CHUNK_ELEMENTS; i++) {
        Value *column = shifted(b, first, i);
        bind_position(k, original->across, least(b, column, shifted(b, width, -1)));
        Value *value = slice_run(k, &element, NO_VALUES).items[0];
        LIST_PUSH(k->arena, chunk, build_select(b, below(b, column, width), value, zero));
    }
    build_next(b, chunk);
    return build_close(b, zeros_like(b, chunk));
}

// A thread writes one chunk. Neighbouring threads go the way that the source is contiguous.
static Value *write_padded(Host *host, const Original *original, Value *height, Value *width) {
    Builder *b = host->b;
    const Contraction *c = original->product->contraction;
    Value *batches = original->product->batches, *chunks = over_by(b, width, CHUNK_ELEMENTS);
    Value *buffer = host_allocate(host, value_scalar(original->element), VALUES(batches, height, width));
    bool turns = is_transposed(host, original);
    Values space = VALUES(batches, turns ? chunks : height, turns ? height : chunks);
    int threads = host->target->block_threads;
    Kernel *k =
        kernel_open(host, c->map,
                    (Launch){"pad", "writes an operand as padded rows, since tensor cores cannot take it as it lies",
                             over_rounded_up(b, product_of(b, space), number(b, threads)), threads});
    when(b, below(b, kernel_global_thread(k), product_of(b, space)));
    Values at = indices_at(b, space, kernel_global_thread(k));
    Value *row = at.items[turns ? 2 : 1], *first = scaled(b, at.items[turns ? 1 : 2], CHUNK_ELEMENTS);
    bind_position(k, c->batch, at.items[0]);
    prepare_reduce(k, c->map, c->reduce);
    Value *offset = plus(b, times(b, plus(b, times(b, at.items[0], height), row), width), first);
    build_op(b,
             (OpParts){OP_STORE, values_join(k->arena, VALUES(buffer, offset), read_chunk(k, original, row, first))});
    end_when(b);
    kernel_close(k);
    return buffer;
}

// An array whose width suits can be used where `height_suits` too. A copy has `padded_height` rows.
static Operand obtain(Host *host, const Original *original, Value *height_suits, Value *padded_height) {
    Builder *b = host->b;
    Value *width = rounded_up(b, original->width, CHUNK_ELEMENTS);
    const Value *array = array_of(host, original);
    if (!array) return (Operand){write_padded(host, original, padded_height, width), padded_height, width};

    Value *suits = both(b, height_suits, is_positive_multiple(b, original->width, CHUNK_ELEMENTS));
    Value *buffer = rewrite_value(&host->r, array);
    build_open_if(b, value_noted(suits, "the operand's sizes suit the copies"));
    host_retain(host, buffer);
    build_next(b, VALUES(buffer));
    buffer = build_close(b, VALUES(write_padded(host, original, padded_height, width))).items[0];
    return (Operand){buffer, build_select(b, suits, original->height, padded_height), width};
}

static Value *before_widening(Values side) { return op_operand(side.items[0]->op, 0); }

// Rows past a batch's last may be anything, since their totals are dropped.
Operand operand_left(Host *host, const Product *product) {
    const Contraction *c = product->contraction;
    Original original = {
        product, before_widening(c->left), c->rows, c->reduce->regions[0]->parameters, product->rows, product->depth};
    return obtain(host, &original, build_bool(host->b, true), product->rows);
}

// A stage must not reach into the next batch: an infinity there would spoil a total even when multiplied by zero.
Operand operand_right(Host *host, const Product *product) {
    Builder *b = host->b;
    const Contraction *c = product->contraction;
    Original original = {product,        before_widening(c->right), c->reduce->regions[0]->parameters, c->columns,
                         product->depth, product->columns};
    Value *suits = either(b, both(b, is(b, product->batches, 1), is_not(b, product->depth, 0)),
                          is_positive_multiple(b, product->depth, STAGE_DEPTH));
    return obtain(host, &original, suits, rounded_up(b, product->depth, STAGE_DEPTH));
}
