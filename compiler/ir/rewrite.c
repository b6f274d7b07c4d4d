#include "ir/rewrite.h"

#include "support/diagnostic.h"

Rewriter rewriter_start(Builder *b, const Function *from, bool (*visit)(Rewriter *r, const Op *op), void *context) {
    return (Rewriter){b, from, {sparse_create(b->function->arena)}, visit, context};
}

Function *rewrite_function(const Function *from, bool (*visit)(Rewriter *r, const Op *op), void *context) {
    Stage stage = from->stage == STAGE_SOURCE ? STAGE_ARRAYS : from->stage;
    Builder b = builder_start(function_create(from->arena, from->name, from->position, stage));
    Rewriter r = rewriter_start(&b, from, visit, context);
    build_return(&b, rewrite_inline(&r, from->body, NO_VALUES));
    return b.function;
}

Value *rewrite_value(Rewriter *r, const Value *old) {
    if (value_is_constant(old)) return build_constant(r->b, value_constant(old));
    if (SPARSE_AT(r->images, old->id)) return SPARSE_AT(r->images, old->id);
    compiler_bug(r->b->position, "a value of `%s` is used before it is rewritten",
                 op_infos[(old->op ? old->op : old->region->owner)->opcode].name);
}

Values rewrite_values(Rewriter *r, Values old) {
    Values images = {ARENA_ARRAY(r->b->function->arena, Value *, old.count), old.count};
    for (int i = 0; i < old.count; i++) images.items[i] = rewrite_value(r, old.items[i]);
    return images;
}

Type rewrite_type(Rewriter *r, Type old) { return (Type){old.scalar, old.form, rewrite_values(r, old.shape)}; }

void rewrite_bind(Rewriter *r, const Value *old, Value *image) {
    SPARSE_AT(r->images, old->id) = value_noted(image, old->note);
    if (!image->name && !value_is_constant(image)) image->name = old->name;
}

void rewrite_bind_all(Rewriter *r, Values old, Values images) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): there is an image for each
    for (int i = 0; i < old.count; i++) rewrite_bind(r, old.items[i], images.items[i]);
}

void rewrite_definitions(Rewriter *r, Values old, Op *op) {
    LIST_EACH (value, old)
        rewrite_bind(r, value, op ? build_result(r->b, op, value->type) : build_parameter(r->b, value->type));
    LIST_EACH (value, old)
        SPARSE_AT(r->images, value->id)->type = rewrite_type(r, value->type); // a size may be a sibling
}

void rewrite_copy(Rewriter *r, const Op *op) { rewrite_copy_with(r, op, rewrite_values(r, op->operands)); }

void rewrite_copy_with(Rewriter *r, const Op *op, Values operands) {
    OpParts parts = {op->opcode, operands, .attribute = op->attribute, .detail = op->detail};
    if (op->region_count == 0) {
        Type *types = ARENA_ARRAY(r->b->function->arena, Type, op->results.count);
        for (int i = 0; i < op->results.count; i++) types[i] = rewrite_type(r, op->results.items[i]->type);
        parts.types = types;
        parts.result_count = op->results.count;
        rewrite_bind_all(r, op->results, build_op(r->b, parts));
        return;
    }
    Op *copy = build_begin(r->b, parts);
    for (int i = 0; i < op->region_count; i++) {
        Region *region = build_region(r->b, copy);
        rewrite_definitions(r, op->regions[i]->parameters, NULL);
        build_yield(r->b, rewrite_inline(r, op->regions[i], region->parameters));
    }
    rewrite_definitions(r, op->results, copy);
    rewrite_bind_all(r, op->results, build_end(r->b, copy));
}

void rewrite_op(Rewriter *r, const Op *op) {
    const Position *outer = r->b->position;
    r->b->position = op->position;
    if (!r->visit || !r->visit(r, op)) rewrite_copy(r, op);
    r->b->position = outer;
}

void rewrite_ops(Rewriter *r, const Region *region, Values arguments) {
    rewrite_bind_all(r, region->parameters, arguments);
    EACH_OP (op, region) rewrite_op(r, op);
}

Values rewrite_inline(Rewriter *r, const Region *region, Values arguments) {
    rewrite_ops(r, region, arguments);
    return rewrite_values(r, region->yields);
}
