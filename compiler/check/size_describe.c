// Sizes as messages spell them.
#include "check/size_internal.h"

static const char *describe(Checker *c, Size size, int detail);

static const char *describe_operand(Checker *c, Size size, int detail) {
    const char *text = describe(c, size, detail);
    return size.polynomial.count > 1 ? arena_format(c->arena, "(%s)", text) : text;
}

static const char *describe_unknown(Checker *c, const Unknown *unknown, int detail) {
    if (unknown->nominal && detail) return describe_operand(c, (Size){*unknown->nominal}, detail - 1);
    if (!unknown->is_derived || !detail) return unknown->name ? unknown->name : "?";
    const Size *operands = unknown->operands;
    if (unknown->opcode == OP_MIN || unknown->opcode == OP_MAX)
        return arena_format(c->arena, "%s(%s, %s)", op_infos[unknown->opcode].name,
                            describe(c, operands[0], detail - 1), describe(c, operands[1], detail - 1));
    return arena_format(c->arena, "(%s %s %s)", describe_operand(c, operands[0], detail - 1),
                        unknown->opcode == OP_DIVIDE ? "/" : "%", describe_operand(c, operands[1], detail - 1));
}

static const char *append_term(Checker *c, const char *text, const Term *term, int detail) {
    bool negative = term->coefficient < 0;
    uint64_t magnitude = negative ? -(uint64_t)term->coefficient : (uint64_t)term->coefficient;
    text = arena_format(c->arena, "%s%s", text, *text ? (negative ? " - " : " + ") : (negative ? "-" : ""));
    if (magnitude != 1 || !term->degree)
        text = arena_format(c->arena, "%s%llu%s", text, (unsigned long long)magnitude, term->degree ? " * " : "");
    for (int i = term->degree - 1; i >= 0; i--)
        text =
            arena_format(c->arena, "%s%s%s", text, describe_unknown(c, unknown_at(c, term, i), detail), i ? " * " : "");
    return text;
}

// `detail` is how many derived unknowns deep it is still spelled out.
static const char *describe(Checker *c, Size size, int detail) {
    if (size.is_any) return "_";
    if (size.polynomial.count > 8) return "?";
    const char *text = "";
    EACH_TERM (term, size.polynomial)
        if (term->degree) text = append_term(c, text, term, detail);
    EACH_TERM (term, size.polynomial)
        if (!term->degree) text = append_term(c, text, term, detail);
    return *text ? text : "0";
}

const char *size_describe(Checker *c, Size size) { return describe(c, size, 2); }
