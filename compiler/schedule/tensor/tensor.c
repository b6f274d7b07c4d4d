#include "schedule/tensor/tensor.h"

#include "analysis/operators.h"
#include "schedule/nests/rows.h"

// The type that a value of f32 has been widened from, or f32 itself.
static Scalar narrow_type(const Value *operand) {
    const Op *convert = value_op(operand, OP_CONVERT);
    return convert ? value_scalar(op_operand(convert, 0)) : F32;
}

// A value of the host that the size never exceeds, or NULL. The parts of a long sum are at most their share.
static const Value *bound_of(const Op *map, const Value *size) {
    if (!op_encloses(map, size->region)) return size;
    const Op *smaller = value_op(size, OP_MIN);
    if (!smaller) return NULL;
    const Value *bound = bound_of(map, op_operand(smaller, 0));
    return bound ? bound : bound_of(map, op_operand(smaller, 1));
}

static bool is_sum_of_products(const Contraction *c) {
    const Op *reduce = c->reduce, *sum = operator_simple_part(reduce->regions[1], 0);
    const Value *neutral = op_neutral(reduce).items[0];
    if (reduce->results.count != 1 || value_scalar(neutral) != F32 || !sum || sum->opcode != OP_ADD) return false;
    if (!value_is_constant(neutral) || value_constant(neutral).bits != 0) return false;
    return c->left.count == 1 && c->right.count == 1 && c->mixed.count == 1 &&
           value_op(reduce->regions[0]->yields.items[0], OP_MULTIPLY) == c->mixed.items[0];
}

// No card has confirmed the layout of `wave_multiply`, so it is used only on request.
static bool has_products(const Target *target, const PassOptions *options) {
    return target->has_warp_products || (target->has_wave_products && form_is_forced(options, "mfma"));
}

bool tensor_suits(const Target *target, const PassOptions *options, const Contraction *c) {
    if (!has_products(target, options) || c->across || !is_sum_of_products(c)) return false;
    LIST_EACH (item, c->map->regions[0]->yields)
        if (value_is_array(item)) return false;
    LIST_EACH (size, op_space(c->reduce))
        if (!bound_of(c->map, size)) return false;
    Scalar narrow = narrow_type(c->left.items[0]);
    return scalar_is_narrow_float(narrow) && narrow_type(c->right.items[0]) == narrow;
}

static Product measure(Host *host, const Contraction *c) {
    Builder *b = host->b;
    Product product = {
        .contraction = c,
        .halves = narrow_type(c->left.items[0]) == BF16 ? HALVES_BF16 : HALVES_F16,
        .is_in_parts = c->map->attribute == ROWS_TILED_PARTS,
        .batches = host_count_of_indices(host, c->batch),
        .rows = host_count_of_indices(host, c->rows),
        .columns = host_count_of_indices(host, c->columns),
        .depth = number(b, 1),
    };
    LIST_EACH (size, op_space(c->reduce))
        product.depth = times(b, product.depth, most(b, host_scalar(host, bound_of(c->map, size)), number(b, 0)));
    return product;
}

// There must be results, and the coordinates of the copies have 32 bits, in which a tile reaches past the edge.
static Value *is_within_limits(Builder *b, const Product *product) {
    Value *limit = number(b, INT32_MAX - 1024);
    Value *lines = most(b, product->rows, shifted(b, least(b, product->depth, limit), STAGE_DEPTH));
    Value *fits = both(b, below(b, product->columns, limit), at_most(b, product->batches, over(b, limit, lines)));
    return both(b, fits, is_not(b, product_of(b, VALUES(product->batches, product->rows, product->columns)), 0));
}

static void launch_products(Host *host, const Product *product) {
    bool wants_warps =
        product->is_in_parts || form_is_forced(host->options, "mma") || form_is_forced(host->options, "narrow-mma");
    if (host->target->has_wave_products)
        launch_wave_products(host, product);
    else if (host->target->has_warp_groups && !wants_warps)
        launch_group_products(host, product);
    else
        launch_warp_products(host, product);
}

bool schedule_tensor(Host *host, const Contraction *c) {
    if (!tensor_suits(host->target, host->options, c)) return false;
    Builder *b = host->b;
    Product product = measure(host, c);
    when(b, value_noted(is_within_limits(b, &product),
                        "there are results, and the matrices have fewer than 2^31 rows and columns"));
    product.left = operand_left(host, &product);
    product.right = operand_right(host, &product);
    launch_products(host, &product);
    host_release(host, VALUES(product.left.buffer, product.right.buffer));
    otherwise(b);
    schedule_general_map(host, c->map);
    end_when(b);
    return true;
}
