#include "check/unknown.h"

#include "check/advice.h"
#include "check/library.h"
#include "check/primitive.h"
#include "check/type.h"
#include "support/spelling.h"
#include <string.h>

// ---- Words of other languages ----

typedef struct {
    const char *words; // with a space on each side of each
    const char *help;
} Translation;

static const Translation names[] = {
    {" range arange ", "a range is written `0..n`"},
    {" zeros ones full empty zeros_like ones_like ", "`fill(0.0, n)` makes an array of one value"},
    {" linspace ", "scale a range, as in `f32(0..n) / f32(n - 1)`"},
    {" array asarray tensor vec ", "an array is written `[1, 2, 3]`, or built with `map`"},
    {" enumerate ", "walk over the positions, as in `map i in 0..len(xs) { ... }`"},
    {" shape size length sizeof ", "a size is `len(a)` or `len(a, axis)`, or the name in its type `[m, n]f32`"},
    {" append push ", "arrays do not grow: build one with `map`, `filter` or `concat`"},
    {" astype float double int long ", "a conversion is named after its type, as in `f32(x)`, `f64(x)` or `i64(x)`"},
    {" amax nanmax ", "the largest element is `maximum(xs)`"},
    {" amin nanmin ", "the smallest element is `minimum(xs)`"},
    {" prod ", "the product of the elements is `product(xs)`"},
    {" concatenate hstack vstack ", "`concat(a, b)` joins two arrays along their first axis"},
    {" clip ", "`clamp(x, low, high)` limits a value"},
    {" T ", "`transpose(a)` swaps the first two axes"},
    {" ln ", "the natural logarithm is `log`"},
    {" M_PI ", "the constant is `PI`"},
    {" printf println puts cout ", "`print(\"x is\", x);` writes a line"},
    {" rand randn ", "after `import random;`, call `random.uniform(seed, i)` or `random.normal(seed, i)`"},
    {" threadIdx blockIdx blockDim gridDim __syncthreads ",
     "gpk names no threads: `map i in 0..n { ... }` is parallel"},
    {" None NULL null nullptr newaxis ", "there is no null, and no new axis: a `map` or `reshape` adds one"},
    {NULL},
};

static const Translation types[] = {
    {" float float32 single ", "a 32-bit float is `f32`, and a 64-bit one `f64`"},
    {" double float64 ", "a 64-bit float is `f64`"},
    {" half float16 ", "the 16-bit floats are `f16` and `bf16`"},
    {" int int32 int32_t integer ", "a 32-bit integer is `i32`; sizes and ranges are `i64`"},
    {" long int64 int64_t size_t usize isize ", "sizes and 64-bit integers are `i64`"},
    {" char byte uint8 uint8_t ", "a byte is `u8`"},
    {" array ndarray list Vec Tensor ", "an array's type has its sizes and then its elements', as in `[m, n]f32`"},
    {" str string String ", "there are no strings, but for the messages of `print` and `assert`"},
    {NULL},
};

static const char array_libraries[] = " np numpy math Math torch jnp jax cp cupy tf std ";

static bool is_among(Checker *c, const char *words, const char *word) {
    return strstr(words, arena_format(c->arena, " %s ", word));
}

static const char *translate(Checker *c, const Translation *table, const char *word) {
    while (table->words && !is_among(c, table->words, word)) table++;
    return table->help;
}

// A translation is surer than a likeness of spelling.
static void *refuse(Checker *c, Span span, const char *message, const char *help, const Guess *guess) {
    checker_report_at(c, span, "%s%s", message, help ? "" : guess_question(c->arena, guess));
    if (help) checker_help(c, "%s", help);
    return NULL;
}

// ---- What is in reach ----

static void offer_items(Guess *guess, const Module *module, bool with_private) {
    LIST_EACH (item, module->by_name)
        if (with_private || (item->ast->name.text[0] != '_' && !item->imported))
            guess_offer(guess, item->ast->name.text);
}

static void offer_scalars(Guess *guess) {
    for (Scalar scalar = BOOL; scalar <= F64; scalar++) guess_offer(guess, scalar_name(scalar));
}

static void offer_prelude(const Checker *c, Guess *guess) {
    offer_items(guess, c->prelude, false);
    primitive_offer_names(guess);
    offer_scalars(guess);
    guess_offer(guess, "true");
    guess_offer(guess, "false");
}

static bool is_in_prelude(const Checker *c, const char *name) {
    return name[0] != '_' && (module_find(c->prelude, name) || primitive_find(name));
}

// ---- Names ----

// As in `np.sum`.
static const char *explain_prefix(Checker *c, const char *function) {
    const char *help = translate(c, names, function);
    if (help) return help;
    if (strcmp(function, "min") == 0 || strcmp(function, "max") == 0)
        return arena_format(c->arena, "write `%simum(xs)` for an array's elements, or `%s(a, b)`", function, function);
    if (library_find(function)) return arena_format(c->arena, "add `import %s;`, and drop the prefix", function);
    Guess guess = {function};
    offer_prelude(c, &guess);
    if (!is_in_prelude(c, function) && !guess.best) return "`gpk doc` lists the standard modules";
    return arena_format(c->arena, "the prelude needs no prefix: write `%s`",
                        is_in_prelude(c, function) ? function : guess.best);
}

static bool misspelt_variable(const Note *note, const char *name) {
    Guess guess = {name};
    for (const Local *local = note->scope; local; local = local->outer)
        if (local->is_var) guess_offer(&guess, local->name);
    return guess.best;
}

static const char *explain_name(Checker *c, const AstExpression *node) {
    const Note *note = resolve_note(c, node);
    const char *name = node->name;
    if (note->is_assigned && !misspelt_variable(note, name))
        return arena_format(c->arena, "declare it with `let %s = ...;`, or `var` if it changes", name);
    if (note->field && is_among(c, array_libraries, name)) return explain_prefix(c, note->field);
    if (library_find(name) && library_is_for_import(library_find(name)))
        return arena_format(c->arena, "add `import %s;` to the file", name);
    LIST_EACH (item, c->frame->item->module->items)
        if (item->imported && name[0] != '_' && module_find(item->imported, name))
            return arena_format(c->arena, "write `%s.%s`", item->ast->name.text, name);
    return translate(c, names, name);
}

static const Local *find_namesake(const Item *item, const char *name) {
    LIST_EACH (local, item->locals)
        if (strcmp(local->name, name) == 0) return local;
    return NULL;
}

// Each name is reported once for an item.
static bool is_first_mention(Checker *c, const AstExpression *node) {
    Item *item = c->frame->item;
    LIST_EACH (name, item->reported_names)
        if (strcmp(name, node->name) == 0) return false;
    LIST_PUSH(c->arena, item->reported_names, node->name);
    return true;
}

void *unknown_name(Checker *c, const AstExpression *node) {
    if (strcmp(node->name, "_") == 0) return checker_fail_at(c, node->span, "`_` discards a value, and cannot be read");
    if (!is_first_mention(c, node)) return checker_fail_quietly(c);
    const char *message = arena_format(c->arena, "unknown name `%s`", node->name);
    const Local *namesake = find_namesake(c->frame->item, node->name);
    if (namesake) {
        checker_report_at(c, node->span, "%s", message);
        checker_note(c, namesake->span, "this `%s` is known only from here to the end of its block", node->name);
        return NULL;
    }
    Guess guess = {node->name};
    for (const Local *local = resolve_note(c, node)->scope; local; local = local->outer)
        guess_offer(&guess, local->name);
    offer_items(&guess, c->frame->item->module, true);
    offer_prelude(c, &guess);
    return refuse(c, node->span, message, explain_name(c, node), &guess);
}

void unknown_names_in(Checker *c, Span span) {
    if (c->frame->item->module->source->is_library) return;
    LIST_EACH (node, c->frame->item->unbound) {
        int at = node->span.offset - span.offset;
        Scalar scalar;
        if (c->gave_up || at < 0 || at >= span.length || primitive_find(node->name) ||
            type_find_scalar(node->name, &scalar) || strcmp(node->name, "_") == 0)
            continue;
        c->failed = false;
        unknown_name(c, node);
    }
    checker_fail_quietly(c);
}

// ---- Types, fields and items ----

void *unknown_type(Checker *c, const AstType *node) {
    const char *name = node->named.name.text;
    Guess guess = {name};
    LIST_EACH (item, c->frame->item->module->items)
        if (item->ast->kind == AST_ITEM_STRUCT) guess_offer(&guess, item->ast->name.text);
    offer_scalars(&guess);
    return refuse(c, node->span, arena_format(c->arena, "unknown type `%s`", name), translate(c, types, name), &guess);
}

void *unknown_field(Checker *c, const AstExpression *node, Datum *base) {
    const char *name = node->field.name.text, *help = NULL;
    Guess guess = {name};
    if (base->kind == DATUM_TUPLE && base->record)
        LIST_EACH (field, base->record->ast->fields) guess_offer(&guess, field.name.text);
    bool is_extreme = strcmp(name, "min") == 0 || strcmp(name, "max") == 0;
    if (!guess.best && (is_in_prelude(c, name) || module_find(c->frame->item->module, name)))
        help = arena_format(c->arena, "there are no methods: write `%s%s(%s)`", name, is_extreme ? "imum" : "",
                            advice_quote(c, node->field.base->span));
    else if (!guess.best)
        help = translate(c, names, name);
    const char *message = arena_format(c->arena, "%s has no field `%s`", datum_describe(c, base), name);
    return refuse(c, node->field.name.span, message, help, &guess);
}

void *unknown_export(Checker *c, const Item *import, AstName name) {
    Guess guess = {name.text};
    offer_items(&guess, import->imported, false);
    const char *module = import->ast->name.text, *help = NULL;
    if (!guess.best && import->imported->source->is_library)
        help = arena_format(c->arena, "`gpk doc %s` lists its items", module);
    return refuse(c, name.span, arena_format(c->arena, "the module `%s` has no item `%s`", module, name.text), help,
                  &guess);
}
