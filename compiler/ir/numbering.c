#include "ir/numbering.h"

#include <string.h>

typedef struct Entry {
    Op *op;
    uint64_t hash;
    struct Entry *next; // in its bucket, or among the spare ones
} Entry;

struct Numbering {
    Arena *arena;
    Entry **buckets;
    int bucket_count;      // a power of two
    LIST(Entry *) entries; // oldest first
    Entry *spare;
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
    if (op->opcode == OP_LOOKUP) hasher->hash = mix(hasher->hash, op->table->bits[op->table->count / 2]);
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

static Entry **bucket_of(const Numbering *numbering, uint64_t hash) {
    return &numbering->buckets[hash & (uint64_t)(numbering->bucket_count - 1)];
}

static bool is_in_scope(const Op *op, const Region *region) {
    return !op->parent || region_encloses(op->parent, region);
}

Op *numbering_find(Numbering *numbering, const Op *op, const Region *region) {
    uint64_t hash = hash_of(op);
    for (const Entry *entry = *bucket_of(numbering, hash); entry; entry = entry->next)
        if (entry->hash == hash && is_in_scope(entry->op, region) && is_twin(numbering->arena, op, entry->op))
            return entry->op;
    return NULL;
}

static void link_entry(Numbering *numbering, Entry *entry) {
    Entry **bucket = bucket_of(numbering, entry->hash);
    entry->next = *bucket;
    *bucket = entry;
}

void numbering_add(Numbering *numbering, Op *op) {
    if (2 * numbering->entries.count == numbering->bucket_count) {
        numbering->bucket_count *= 4;
        numbering->buckets = ARENA_ARRAY(numbering->arena, Entry *, numbering->bucket_count);
        LIST_EACH (entry, numbering->entries) link_entry(numbering, entry);
    }
    Entry *entry = numbering->spare ? numbering->spare : ARENA_NEW(numbering->arena, Entry);
    numbering->spare = entry->next;
    *entry = (Entry){op, hash_of(op)};
    link_entry(numbering, entry);
    LIST_PUSH(numbering->arena, numbering->entries, entry);
}

static void forget(Numbering *numbering, Entry *entry) {
    Entry **link = bucket_of(numbering, entry->hash);
    while (*link != entry) link = &(*link)->next;
    *link = entry->next;
    entry->next = numbering->spare;
    numbering->spare = entry;
}

// The entries since `op` began are those inside it, among constants and ops that have left its loops.
void numbering_leave(Numbering *numbering, const Op *op) {
    Entry **entries = numbering->entries.items;
    int kept = numbering->entries.count;
    while (kept && entries[kept - 1]->op->id > op->id) kept--;
    for (int i = kept; i < numbering->entries.count; i++) {
        if (entries[i]->op->parent && entries[i]->op->parent->owner == op)
            forget(numbering, entries[i]);
        else
            entries[kept++] = entries[i];
    }
    numbering->entries.count = kept;
}
