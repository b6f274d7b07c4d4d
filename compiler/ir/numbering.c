#include "ir/numbering.h"

#include <string.h>

typedef struct Entry {
    Op *op;
    uint64_t hash;
    struct Entry *next;
} Entry;

struct Numbering {
    Arena *arena;
    Entry **buckets;
    int bucket_count, entry_count; // the first is a power of two
};

Numbering *numbering_create(Arena *arena) {
    Numbering *numbering = ARENA_NEW(arena, Numbering);
    *numbering = (Numbering){arena, ARENA_ARRAY(arena, Entry *, 64), 64};
    return numbering;
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

typedef struct {
    const Op *root;
    uint64_t hash;
} Hasher;

static bool is_inside(const Op *root, const Value *value) {
    return value->op == root || (root->region_count && value->region->depth > root->parent->depth);
}

static bool hash_one(const Op *op, void *context) {
    Hasher *hasher = context;
    hasher->hash = mix(mix(hasher->hash, op->opcode), op->attribute);
    LIST_EACH (operand, op->operands)
        if (!is_inside(hasher->root, operand)) hasher->hash = mix(hasher->hash, (uint64_t)operand->id);
    return false;
}

static uint64_t hash_of(const Op *op) {
    Hasher hasher = {op, op->results.count ? value_scalar(op_result(op)) : 0};
    op_any(op, hash_one, &hasher);
    return hasher.hash;
}

// Two ops walked in step. `twins` gives, for each value inside the first, its counterpart in the second.
typedef struct {
    const Op *first;
    const Value **twins;
} Match;

static bool same_uses(const Match *match, Values first, Values second) {
    if (first.count != second.count) return false;
    for (int i = 0; i < first.count; i++) {
        const Value *value = first.items[i];
        if (match->twins && is_inside(match->first, value)) value = match->twins[value->id - match->first->id];
        if (value != second.items[i]) return false;
    }
    return true;
}

static bool same_definitions(const Match *match, Values first, Values second) {
    if (first.count != second.count) return false;
    for (int i = 0; match->twins && i < first.count; i++)
        match->twins[first.items[i]->id - match->first->id] = second.items[i];
    for (int i = 0; i < first.count; i++) {
        Type x = first.items[i]->type, y = second.items[i]->type;
        if (x.scalar != y.scalar || x.form != y.form || !same_uses(match, x.shape, y.shape)) return false;
    }
    return true;
}

static bool same_detail(const Op *first, const Op *second) {
    if (first->detail == second->detail) return true;
    if (first->opcode != OP_LOOKUP) return strcmp(first->message, second->message) == 0;
    const Table *x = first->table, *y = second->table;
    return x->count == y->count && memcmp(x->bits, y->bits, sizeof *x->bits * (size_t)x->count) == 0;
}

static bool same_op(const Match *match, const Op *first, const Op *second);

static bool same_region(const Match *match, const Region *first, const Region *second) {
    if (!same_definitions(match, first->parameters, second->parameters)) return false;
    const Op *x = first->first, *y = second->first;
    for (; x && y; x = x->next, y = y->next)
        if (!same_op(match, x, y)) return false;
    return !x && !y && same_uses(match, first->yields, second->yields);
}

static bool same_op(const Match *match, const Op *first, const Op *second) {
    if (first->opcode != second->opcode || first->attribute != second->attribute) return false;
    if (first->region_count != second->region_count || !same_detail(first, second)) return false;
    if (!same_uses(match, first->operands, second->operands)) return false;
    for (int i = 0; i < first->region_count; i++)
        if (!same_region(match, first->regions[i], second->regions[i])) return false;
    return same_definitions(match, first->results, second->results);
}

static bool is_twin(Arena *arena, const Op *op, const Op *other) {
    Match match = {op};
    if (op->region_count)
        match.twins = ARENA_ARRAY(arena, const Value *, op->results.items[op->results.count - 1]->id - op->id + 1);
    return same_op(&match, op, other);
}

// A likely twin that is out of scope is forgotten, or an op that many branches repeat would take quadratic time.
Op *numbering_find(Numbering *numbering, const Op *op, const Region *region) {
    uint64_t hash = hash_of(op);
    for (Entry **link = &numbering->buckets[hash & (uint64_t)(numbering->bucket_count - 1)]; *link;) {
        Entry *entry = *link;
        if (entry->hash == hash && entry->op->parent && !region_encloses(entry->op->parent, region))
            *link = entry->next;
        else if (entry->hash == hash && is_twin(numbering->arena, op, entry->op))
            return entry->op;
        else
            link = &entry->next;
    }
    return NULL;
}

static void link_entry(Numbering *numbering, Entry *entry) {
    Entry **bucket = &numbering->buckets[entry->hash & (uint64_t)(numbering->bucket_count - 1)];
    entry->next = *bucket;
    *bucket = entry;
}

static void grow(Numbering *numbering) {
    Entry **old = numbering->buckets;
    int old_count = numbering->bucket_count;
    numbering->bucket_count *= 4;
    numbering->buckets = ARENA_ARRAY(numbering->arena, Entry *, numbering->bucket_count);
    for (int i = 0; i < old_count; i++) {
        for (Entry *entry = old[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(numbering, entry);
        }
    }
}

void numbering_add(Numbering *numbering, Op *op) {
    if (numbering->entry_count++ == numbering->bucket_count) grow(numbering);
    Entry *entry = ARENA_NEW(numbering->arena, Entry);
    *entry = (Entry){op, hash_of(op)};
    link_entry(numbering, entry);
}
