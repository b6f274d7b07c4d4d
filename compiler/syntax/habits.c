#include "syntax/habits.h"

#include <regex.h>
#include <string.h>

enum { REACH = 200 }; // bytes of the line that are looked at on each side

#define NAME "[A-Za-z_][A-Za-z0-9_]*"
#define C_TYPE "(auto|bool|char|double|float|int|long|size_t|unsigned|void|[fiu][0-9]+)"

// Each pattern is searched for in the line, where `@` marks the refused token. The first that is found wins.
static const struct {
    const char *pattern, *message;
} habits[] = {
    // Items
    {"^ *@(def|func|function) ", "a function starts with `fn`, as in `fn twice(x) { 2 * x }`"},
    {"^ *@__(global|device)__", "gpk has no kernels or threads: write an `entry`, with a `map` over the elements"},
    {"^@(static )?" C_TYPE "\\b.*\\(", "a function is written `fn name(x: f32) -> f32 { ... }`"},
    {"^@(let |var |" C_TYPE " |" NAME " *=)", "a value outside any function is a constant, as in `const SIZE = 100;`"},
    {"^ *@(from|use|using) ", "a module is imported whole: after `import random;`, call `random.normal`"},
    {"^ *@pub ", "there is no `pub`: an item is public unless its name starts with `_`"},
    {"^ *@(class|typedef) ", "a record is declared as `struct Body { mass: f32 }`"},
    {"^[ \t]+@fn ", "functions do not nest: name a function value, as in `let twice = |x| 2 * x;`"},

    // Types
    {"^(fn|entry) .*[(,] *(const )?" C_TYPE " *@[*A-Za-z_]",
     "a parameter's type follows its name, as in `x: f32` or `xs: [n]f32`"},
    {"(:|->) *" NAME " *@[[<]", "an array's sizes stand before its element type, as in `[n]f32` or `[m, n]f32`"},
    {"(:|->) *(@&)?\\[" NAME "@?[];] *[^A-Za-z_[( ]|(:|->) *\\[@\\]",
     "an array's type has its sizes and then its element type, as in `[n]f32`; a new name takes any size"},
    {"^ *(fn|entry) .*\\) *@(: *)?(" NAME "|\\[).*\\{", "a result's type follows `->`, as in `fn half(x: f32) -> f32`"},
    {"\\(" C_TYPE "\\) *@[A-Za-z0-9_]", "a conversion is a call, as in `f32(x)` or `i64(x)`"},

    // Statements
    {"^ *for *\\(.*@.* in |^ *for *\\(.* @in ", "a `for` has no parentheses: write `for i in 0..n { ... }`"},
    {"\\bfor *\\(.*@", "a `for` walks over a range or an array, as in `for i in 0..n { ... }`; or use `while`"},
    {"\\bfor " NAME " *@,.* in ", "several names need parentheses, as in `for (x, y) in zip(xs, ys)`"},
    {"\\belif\\b.*@", "there is no `elif`: write `else if`"},
    {"^[ }]*(if|else|for|while|fn|entry|map)\\b.*@:", "a block stands between `{` and `}`, not after a `:`"},
    {"\\blet +mut +@", "a name that changes is declared with `var`, not `let mut`"},
    {"(^[ \t]|[{;])[ \t]*(@const|" C_TYPE " +@" NAME ")",
     "a name is declared as `let x = 1.0;`, or with `var` if it changes"},
    {"\\b(let|var) [^=]*@;", "a name needs its first value where it is declared, as in `var total = 0.0;`"},
    {"^ *((let|var) +)?" NAME " *@,.*=", "several names need parentheses, as in `let (a, b) = pair;`"},
    {"\\+@\\+|@\\+\\+|--@", "there is no `++` or `--`: write `i += 1;` or `i -= 1;`"},
    {"@:=", "a name is declared as `let x = 1.0;`, or with `var` if it changes"},
    {"\\b(printf|println|puts)!?\\(@|\\bprintln@!", "`print(\"x is\", x);` writes a line, and takes no format"},

    // Expressions
    {"@(and|or)\\b|\\bnot +@", "`and`, `or` and `not` are written `&&`, `||` and `!`; on arrays, `&`, `|` and `!`"},
    {"\\[.*@for\\b|\\(.*@for\\b", "an array is built with `map`, as in `map x in xs { 2 * x }`"},
    {"[]A-Za-z0-9_)] +@if\\b[^{]*\\belse\\b", "the condition comes first, as in `if c { a } else { b }`"},
    {"\\blambda\\b.*@|@=>|=@>", "a function value is written `|x| 2 * x`"},
    {"\\bmap *\\([^{]*(\\) *@|@\\|)|\\.@map\\b", "`map` is not a function: write `map x in xs { f(x) }`"},
    {NAME "\\((.*, *)?" NAME " *@=", "arguments have no names: pass them in order, as in `sum(a, 0)`"},
    {"\\b[A-Z][A-Za-z0-9_]* *@\\{ *" NAME " *:", "a record is made by a call, as in `Body(position, mass)`"},
    {"[=(,] *\\{[^{;]*@,", "an array's elements stand between brackets, as in `[1, 2, 3]`"},
    {"\\.\\.@=", "a range leaves out its end: write `0..n + 1` to include `n`"},
    {"@::", "a module's item is named with a point, as in `random.normal`"},
    {"@&", "there are no references or pointers: pass the value, which is not copied"},
};

static const char *mark_line(Arena *arena, Span span) {
    int before = span.offset - span_line_start(span).offset;
    if (before > REACH) before = REACH;
    int after = (int)strcspn(span_text(span), "\r\n");
    return arena_format(arena, "%.*s@%.*s", before, span_text(span) - before, after > REACH ? REACH : after,
                        span_text(span));
}

const char *habits_explain(Arena *arena, Span refused) {
    const char *line = mark_line(arena, refused);
    for (int i = 0; i < COUNT_OF(habits); i++) {
        regex_t pattern;
        if (regcomp(&pattern, habits[i].pattern, REG_EXTENDED | REG_NOSUB) != 0)
            compiler_bug(NULL, "the pattern `%s` is faulty", habits[i].pattern);
        bool is_found = regexec(&pattern, line, 0, NULL, 0) == 0;
        regfree(&pattern);
        if (is_found) return habits[i].message;
    }
    return NULL;
}
