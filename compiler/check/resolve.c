#include "check/resolve.h"

#include "support/tree.h"

#include <ctype.h>
#include <string.h>

// ---- Notes, by the address of their node ----

typedef struct {
    const void *node;
    Note *note;
} Bucket;

struct Notes {
    Bucket *buckets;
    size_t count, capacity; // the capacity is a power of two, and at least twice the count
};

static Bucket *find_bucket(const struct Notes *notes, const void *node) {
    size_t at = (uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    for (;; at++) {
        Bucket *bucket = &notes->buckets[at & (notes->capacity - 1)];
        if (!bucket->node || bucket->node == node) return bucket;
    }
}

static void grow_notes(Checker *c) {
    struct Notes old = c->notes ? *c->notes : (struct Notes){0};
    size_t capacity = old.capacity ? 4 * old.capacity : 256;
    c->notes = ARENA_NEW(c->arena, struct Notes);
    *c->notes = (struct Notes){ARENA_ARRAY(c->arena, Bucket, capacity), old.count, capacity};
    for (size_t i = 0; i < old.capacity; i++)
        if (old.buckets[i].node) *find_bucket(c->notes, old.buckets[i].node) = old.buckets[i];
}

const Note *resolve_note(const Checker *c, const void *node) {
    static const Note nothing;
    const Note *note = c->notes ? find_bucket(c->notes, node)->note : NULL;
    return note ? note : &nothing;
}

// ---- Scopes ----

// A construct that is collecting the `var`s assigned inside it.
typedef struct Collector {
    Note *note;
    int first_slot;
    struct Collector *outer;
} Collector;

typedef struct {
    Checker *checker;
    Item *item;
    Locals visible, type_variables;
    void *newest; // a tree of the last local of each name to be declared
    Collector *collector;
    int fence, function_fence; // the latter is that of the innermost function value's body
} Resolver;

static Note *note_on(Resolver *r, const void *node) {
    Checker *c = r->checker;
    if (!c->notes || 2 * c->notes->count >= c->notes->capacity) grow_notes(c);
    Bucket *bucket = find_bucket(c->notes, node);
    if (!bucket->node) {
        *bucket = (Bucket){node, ARENA_NEW(c->arena, Note)};
        c->notes->count++;
    }
    return bucket->note;
}

static int compare_names(const void *x, const void *y) {
    return strcmp(((const Local *)x)->name, ((const Local *)y)->name);
}

static Local *find_visible(const Resolver *r, const char *name) {
    Local **node = tfind(&(Local){name}, &r->newest, compare_names), *local = node ? *node : NULL;
    while (local && (local->place >= r->visible.count || r->visible.items[local->place] != local))
        local = local->hidden;
    return local;
}

static Local *find_type_variable(const Resolver *r, const char *name) {
    LIST_EACH (local, r->type_variables)
        if (strcmp(local->name, name) == 0) return local;
    return NULL;
}

static Local *create_local(Resolver *r, const char *name, bool is_var) {
    return arena_copy(r->checker->arena, &(Local){name, r->item->slot_count++, is_var, r->fence}, sizeof(Local));
}

static const Local *last_visible(const Resolver *r) {
    return r->visible.count ? r->visible.items[r->visible.count - 1] : NULL;
}

// The name must differ from the visible ones from `siblings` on.
static void declare(Resolver *r, const void *node, AstName spelled, bool is_var, int siblings) {
    const char *name = spelled.text;
    if (strcmp(name, "_") == 0) return;
    Note *note = note_on(r, node);
    Local *hidden = find_visible(r, name);
    if (hidden && hidden->place >= siblings) note->fault = arena_format(r->checker->arena, "`%s` is bound twice", name);
    note->local = create_local(r, name, is_var);
    note->local->place = r->visible.count;
    note->local->hidden = hidden;
    *(Local **)tree_insert(&r->newest, note->local, compare_names) = note->local;
    note->local->span = spelled.span;
    note->local->outer = last_visible(r);
    LIST_PUSH(r->checker->arena, r->visible, note->local);
    LIST_PUSH(r->checker->arena, r->item->locals, note->local);
}

static void declare_pattern(Resolver *r, const AstPattern *pattern, bool is_var, int siblings) {
    if (pattern->kind == AST_PATTERN_NAME)
        declare(r, pattern, (AstName){pattern->name, pattern->span}, is_var, siblings);
    else
        LIST_EACH (part, pattern->tuple) declare_pattern(r, part, is_var, siblings);
}

static void begin_collecting(Resolver *r, Collector *collector, const void *node) {
    *collector = (Collector){note_on(r, node), r->item->slot_count, r->collector};
    r->collector = collector;
}

static void end_collecting(Resolver *r) { r->collector = r->collector->outer; }

static void collect(Resolver *r, Local *local) {
    for (Collector *collector = r->collector; collector && local->slot < collector->first_slot;
         collector = collector->outer) {
        LIST_EACH (assigned, collector->note->assigned)
            if (assigned == local) return;
        LIST_PUSH(r->checker->arena, collector->note->assigned, local);
    }
}

// ---- Types ----

static void resolve_expression(Resolver *r, const AstExpression *node);
static void resolve_effect(Resolver *r, const AstExpression *node, Local *flag);

const AstExpression *resolve_size_name(const AstExpression *size, const AstExpression **offset) {
    bool is_sum = size->kind == AST_BINARY && size->binary.operation == AST_OPERATOR_ADD;
    const AstExpression *name = is_sum ? size->binary.left : size;
    *offset = is_sum ? size->binary.right : NULL;
    return name->kind == AST_NAME && strcmp(name->name, "_") != 0 ? name : NULL;
}

static void declare_size_variable(Resolver *r, const AstExpression *size) {
    const AstExpression *offset, *name = resolve_size_name(size, &offset);
    if (!name || find_visible(r, name->name)) return;
    const Item *item = module_find(r->item->module, name->name);
    if (item && item->ast->kind == AST_ITEM_CONST) return;
    declare(r, name, (AstName){name->name, name->span}, false, 0);
    note_on(r, name)->is_new = true;
}

static void resolve_type_name(Resolver *r, const AstType *type, bool may_introduce) {
    Note *note = note_on(r, type);
    const char *name = type->named.name.text, *module = type->named.module.text;
    note->item = module_find(r->item->module, module ? module : name);
    if (module || (note->item && note->item->ast->kind == AST_ITEM_STRUCT)) return;
    note->item = NULL;
    note->local = find_type_variable(r, name);
    if (note->local || !may_introduce || !isupper((unsigned char)name[0]) || name[1]) return;
    declare(r, type, type->named.name, false, r->visible.count);
    LIST_PUSH(r->checker->arena, r->type_variables, note->local);
}

typedef enum { INTRODUCES_NOTHING, INTRODUCES_TYPES, INTRODUCES_TYPES_AND_SIZES } Introduces;

static void resolve_type(Resolver *r, const AstType *type, Introduces introduces) {
    if (!type) return;
    switch (type->kind) {
    case AST_TYPE_NAME: resolve_type_name(r, type, introduces != INTRODUCES_NOTHING); break;
    case AST_TYPE_TUPLE:
        LIST_EACH (member, type->tuple) resolve_type(r, member, introduces);
        break;
    case AST_TYPE_ARRAY:
        LIST_EACH (size, type->array.sizes) {
            if (introduces == INTRODUCES_TYPES_AND_SIZES) declare_size_variable(r, size);
            resolve_expression(r, size);
        }
        resolve_type(r, type->array.element, introduces);
        break;
    }
}

// ---- Statements ----

static void resolve_all(Resolver *r, AstExpressions nodes) {
    LIST_EACH (node, nodes) resolve_expression(r, node);
}

static void note_assignment(Resolver *r, const AstExpression *place) {
    if (place->kind == AST_TUPLE)
        LIST_EACH (part, place->tuple) note_assignment(r, part);
    if (place->kind == AST_INDEX) note_assignment(r, place->index.base);
    if (place->kind == AST_FIELD) note_assignment(r, place->field.base);
    if (place->kind == AST_TUPLE_FIELD) note_assignment(r, place->tuple_field.base);
    if (place->kind != AST_NAME) return;

    Note *note = note_on(r, place);
    note->is_assigned = true;
    if (!note->local || !note->local->is_var) return;
    if (note->local->fence == r->fence) {
        collect(r, note->local);
        return;
    }
    const char *culprit = note->local->fence < r->function_fence ? "a function value" : "the body of a `map`";
    note->fault =
        arena_format(r->checker->arena, "%s cannot assign to `%s`, which is declared outside it", culprit, place->name);
}

static void resolve_let(Resolver *r, const AstStatement *node) {
    resolve_expression(r, node->let.value);
    resolve_type(r, node->let.type, INTRODUCES_NOTHING);
    int first = r->visible.count;
    declare_pattern(r, node->let.pattern, node->let.is_var, first);
    for (int i = first; i < r->visible.count; i++) r->visible.items[i]->is_of_let = true;
}

static void resolve_loop(Resolver *r, const AstStatement *node) {
    int visible = r->visible.count;
    Local *flag = note_on(r, node)->local;
    if (node->kind == AST_STATEMENT_WHILE) {
        resolve_expression(r, node->while_loop.condition);
        resolve_effect(r, node->while_loop.body, flag);
    } else {
        LIST_EACH (generator, node->for_loop.generators) {
            resolve_expression(r, generator.source);
            declare_pattern(r, generator.pattern, false, r->visible.count);
        }
        resolve_effect(r, node->for_loop.body, flag);
    }
    r->visible.count = visible;
}

static void resolve_break(Resolver *r, const AstStatement *node, Local *flag) {
    Note *note = note_on(r, node);
    note->local = flag;
    if (flag)
        collect(r, flag);
    else
        note->fault = "`break` must stand in a loop's body, or in `if` statements within it";
}

// `flag` is that of the loop which a `break` here would leave, or NULL.
static void resolve_statement(Resolver *r, const AstStatement *node, Local *flag) {
    if (node->kind == AST_STATEMENT_FOR || node->kind == AST_STATEMENT_WHILE)
        note_on(r, node)->local = create_local(r, "break", true);
    Collector collector;
    begin_collecting(r, &collector, node);
    switch (node->kind) {
    case AST_STATEMENT_LET: resolve_let(r, node); break;
    case AST_STATEMENT_ASSIGN:
        resolve_expression(r, node->assign.value);
        resolve_expression(r, node->assign.place);
        note_assignment(r, node->assign.place);
        break;
    case AST_STATEMENT_FOR:
    case AST_STATEMENT_WHILE: resolve_loop(r, node); break;
    case AST_STATEMENT_IF: resolve_effect(r, node->expression, flag); break;
    case AST_STATEMENT_CALL: resolve_expression(r, node->expression); break;
    case AST_STATEMENT_BREAK: resolve_break(r, node, flag); break;
    case AST_STATEMENT_ASSERT:
        resolve_expression(r, node->assertion.condition);
        resolve_all(r, node->assertion.message);
        break;
    case AST_STATEMENT_PRINT: resolve_all(r, node->print); break;
    }
    end_collecting(r);
}

// A block or an `if`. Where its value is wanted, `flag` is NULL.
static void resolve_effect(Resolver *r, const AstExpression *node, Local *flag) {
    int visible = r->visible.count;
    Collector collector;
    begin_collecting(r, &collector, node);
    collector.note->local = flag;
    if (node->kind == AST_IF) {
        resolve_expression(r, node->conditional.condition);
        resolve_effect(r, node->conditional.then, flag);
        if (node->conditional.otherwise) resolve_effect(r, node->conditional.otherwise, flag);
    } else {
        LIST_EACH (statement, node->block.statements) resolve_statement(r, statement, flag);
        if (node->block.value && node->block.value->kind == AST_IF)
            resolve_effect(r, node->block.value, flag);
        else
            resolve_expression(r, node->block.value);
    }
    end_collecting(r);
    r->visible.count = visible;
}

// ---- Expressions ----

static void resolve_name(Resolver *r, const AstExpression *node) {
    Note *note = note_on(r, node);
    note->local = find_visible(r, node->name);
    if (note->local)
        note->local->reads++;
    else
        note->item = module_look_up(r->checker, r->item->module, node->name);
    if (note->local || note->item) return;
    note->scope = last_visible(r);
    LIST_PUSH(r->checker->arena, r->item->unbound, node);
}

static void resolve_field(Resolver *r, const AstExpression *node) {
    resolve_expression(r, node->field.base);
    if (node->field.base->kind == AST_NAME) note_on(r, node->field.base)->field = node->field.name.text;
}

static int count_reads(const Resolver *r, int from) {
    int reads = 0;
    for (int i = from; i < r->visible.count; i++) reads += r->visible.items[i]->reads;
    return reads;
}

static void resolve_map(Resolver *r, const AstExpression *node) {
    int visible = r->visible.count, fence = r->fence;
    for (int i = 0; i < node->map.generators.count; i++) {
        const AstGenerator *generator = &node->map.generators.items[i];
        int reads = count_reads(r, visible);
        resolve_expression(r, generator->source);
        note_on(r, generator)->uses_generators = count_reads(r, visible) > reads;
        r->fence = fence + 1;
        declare_pattern(r, generator->pattern, false, r->visible.count);
    }
    resolve_expression(r, node->map.body);
    r->visible.count = visible;
    r->fence = fence;
}

static void resolve_lambda(Resolver *r, const AstExpression *node) {
    int visible = r->visible.count, function_fence = r->function_fence;
    r->function_fence = ++r->fence;
    LIST_EACH (pattern, node->lambda.parameters) declare_pattern(r, pattern, false, visible);
    resolve_expression(r, node->lambda.body);
    r->visible.count = visible;
    r->function_fence = function_fence;
    r->fence--;
}

static void resolve_binary(Resolver *r, const AstExpression *node) {
    resolve_expression(r, node->binary.left);
    bool branches = node->binary.operation == AST_OPERATOR_AND || node->binary.operation == AST_OPERATOR_OR;
    Collector collector;
    if (branches) begin_collecting(r, &collector, node);
    resolve_expression(r, node->binary.right);
    if (branches) end_collecting(r);
}

static void resolve_indexing(Resolver *r, const AstExpression *node) {
    resolve_expression(r, node->index.base);
    LIST_EACH (index, node->index.indices) {
        if (index.kind == AST_INDEX_ELEMENT) {
            resolve_expression(r, index.element);
        } else {
            resolve_expression(r, index.slice.low);
            resolve_expression(r, index.slice.high);
            resolve_expression(r, index.slice.step);
        }
    }
}

// `node` may be NULL.
static void resolve_expression(Resolver *r, const AstExpression *node) {
    if (!node) return;
    switch (node->kind) {
    case AST_INTEGER:
    case AST_FLOAT:
    case AST_BOOL:
    case AST_STRING: break;
    case AST_NAME: resolve_name(r, node); break;
    case AST_TUPLE: resolve_all(r, node->tuple); break;
    case AST_ARRAY: resolve_all(r, node->array); break;
    case AST_UNARY: resolve_expression(r, node->unary.operand); break;
    case AST_BINARY: resolve_binary(r, node); break;
    case AST_CALL:
        resolve_expression(r, node->call.callee);
        resolve_all(r, node->call.arguments);
        break;
    case AST_INDEX: resolve_indexing(r, node); break;
    case AST_FIELD: resolve_field(r, node); break;
    case AST_TUPLE_FIELD: resolve_expression(r, node->tuple_field.base); break;
    case AST_IF:
    case AST_BLOCK: resolve_effect(r, node, NULL); break;
    case AST_MAP: resolve_map(r, node); break;
    case AST_LAMBDA: resolve_lambda(r, node); break;
    }
}

// ---- Items ----

static void resolve_function(Resolver *r, const AstFunction *function) {
    // Defaults come first, since they see no parameter.
    LIST_EACH (parameter, function->parameters) resolve_expression(r, parameter.default_value);
    for (int i = 0; i < function->parameters.count; i++) {
        const AstParameter *parameter = &function->parameters.items[i];
        resolve_type(r, parameter->type, INTRODUCES_TYPES_AND_SIZES);
        declare(r, parameter, parameter->name, false, 0);
    }
    resolve_type(r, function->result, INTRODUCES_NOTHING);
    resolve_expression(r, function->body);
}

void resolve_item(Checker *c, Item *item) {
    if (item->is_resolved) return;
    item->is_resolved = true;
    Resolver r = {c, item};
    switch (item->ast->kind) {
    case AST_ITEM_IMPORT: break;
    case AST_ITEM_CONST:
        resolve_expression(&r, item->value);
        resolve_type(&r, item->ast->constant.type, INTRODUCES_NOTHING);
        break;
    case AST_ITEM_STRUCT:
        LIST_EACH (field, item->ast->fields) resolve_type(&r, field.type, INTRODUCES_TYPES);
        break;
    case AST_ITEM_FUNCTION: resolve_function(&r, &item->ast->function); break;
    case AST_ITEM_TEST: resolve_effect(&r, item->ast->test, NULL); break;
    }
    tree_destroy(r.newest);
}
