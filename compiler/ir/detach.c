// A pass makes new nodes, but its ops and values still point to the old function's texts and tables.
#include "ir/ir.h"

#include <string.h>

typedef struct {
    const Table *from, *to;
} MovedTable;

typedef struct {
    Arena *arena;
    LIST(MovedTable) tables;
} Mover;

static const char *move_text(const Mover *mover, const char *text) {
    return text ? arena_text(mover->arena, text, strlen(text)) : NULL;
}

static void move_labels(const Mover *mover, Values values) {
    LIST_EACH (value, values) {
        value->name = move_text(mover, value->name);
        value->note = move_text(mover, value->note);
    }
}

static const Table *move_table(Mover *mover, const Table *table) {
    for (int i = mover->tables.count - 1; i >= 0; i--)
        if (mover->tables.items[i].from == table) return mover->tables.items[i].to;
    Table copy = {arena_copy(mover->arena, table->bits, sizeof *table->bits * (size_t)table->count), table->count};
    LIST_PUSH(mover->arena, mover->tables, (MovedTable){table, arena_copy(mover->arena, &copy, sizeof copy)});
    return mover->tables.items[mover->tables.count - 1].to;
}

static const KernelInfo *move_kernel(const Mover *mover, KernelInfo kernel) {
    kernel.role = move_text(mover, kernel.role);
    kernel.summary = move_text(mover, kernel.summary);
    return arena_copy(mover->arena, &kernel, sizeof kernel);
}

static void move_details(Mover *mover, const Region *region) {
    move_labels(mover, region->parameters);
    EACH_OP (op, region) {
        if (op->opcode == OP_LOOKUP)
            op->table = move_table(mover, op->table);
        else if (op->opcode == OP_KERNEL)
            op->kernel = move_kernel(mover, *op->kernel);
        else
            op->message = move_text(mover, op->message);
        move_labels(mover, op->results);
        for (int i = 0; i < op->region_count; i++) move_details(mover, op->regions[i]);
    }
}

void function_detach(Function *function) { move_details(&(Mover){function->arena}, function->body); }
