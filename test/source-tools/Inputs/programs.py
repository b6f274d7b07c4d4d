"""Random programs that parse, as lists of tokens."""

NAMES = ["a", "xs", "_", "_hidden", "temperature", "f32", "a_name_that_takes_up_room"]
LITERALS = ["0", "17", "0xff", "0b1", "1_000u32", "0.5", "1e-3", "2f64", "true"]
OPERATORS = ["**", "*", "/", "%", "+", "-", "<<", ">>", "&", "^", "|", "&&", "||"]


class Programs:
    def __init__(self, random):
        self.random = random

    def pick(self, depth, leaf, *others):
        return (self.random.choice([leaf, *others]) if depth > 0 else leaf)()

    def maybe(self, *tokens):
        return list(tokens) if self.random.random() < 0.4 else []

    def name(self):
        return self.random.choice(NAMES)

    def several(self, make, least=1):
        tokens = []
        for i in range(self.random.randint(least, 3)):
            tokens += [","] * (i > 0) + make()
        return tokens + (self.maybe(",") if tokens else [])

    def type(self, d):
        return self.pick(
            d,
            lambda: [*self.maybe("m", "."), "f32"],
            lambda: ["[", *self.several(lambda: self.expression(d - 2)), "]", *self.type(d - 1)],
            lambda: ["(", *self.several(lambda: self.type(d - 1), 2), ")"],
        )

    def pattern(self, d):
        return self.pick(d, lambda: [self.name()], lambda: ["(", *self.several(lambda: self.pattern(0), 2), ")"])

    def index(self, d):
        bound = [self.maybe(*self.expression(d - 1)) for _ in range(2)]
        return self.pick(1, lambda: self.expression(d), lambda: [*bound[0], ":", *bound[1], *self.maybe(":", "2")])

    def postfix(self, d):
        return self.pick(
            d,
            lambda: [self.random.choice(NAMES + LITERALS)],
            lambda: ["(", *self.expression(d - 1), ")"],
            lambda: ["(", *self.several(lambda: self.expression(d - 1), 2), ")"],
            lambda: ["[", *self.several(lambda: self.expression(d - 1), 0), "]"],
            lambda: [*self.postfix(d - 1), "(", *self.several(lambda: self.expression(d - 1), 0), ")"],
            lambda: [*self.postfix(d - 1), "[", *self.several(lambda: self.index(d - 1)), "]"],
            lambda: [*self.postfix(d - 1), ".", self.random.choice(["0", "mass"])],
        )

    def arithmetic(self, d):
        return self.pick(
            d,
            lambda: self.postfix(d),
            lambda: [self.random.choice("-!"), *self.arithmetic(d - 1)],
            lambda: [*self.arithmetic(d - 1), self.random.choice(OPERATORS), *self.arithmetic(d - 1)],
        )

    def operation(self, d):
        return [*self.arithmetic(d), *self.maybe(self.random.choice(["..", "<", "=="]), *self.postfix(d - 1))]

    def generators(self, d):
        return self.several(lambda: [*self.pattern(d), "in", *self.operation(d - 1)])

    def conditional(self, d):
        other = self.pick(d, lambda: self.block(d - 1), lambda: self.conditional(d - 1))
        return ["if", *self.operation(d - 1), *self.block(d - 1), *self.maybe("else", *other)]

    def expression(self, d):
        return self.pick(
            d,
            lambda: self.operation(d),
            lambda: self.operation(d),
            lambda: self.conditional(d - 1),
            lambda: self.block(d - 1),
            lambda: ["map", *self.generators(d - 1), *self.block(d - 1)],
            lambda: ["|", *self.several(lambda: self.pattern(d)), "|", *self.expression(d - 1)],
        )

    def statement(self, d):
        return self.pick(
            d,
            lambda: self.random.choice([["break", ";"], [";"], ["f", "(", ")", ";"]]),
            lambda: ["let", *self.pattern(d), *self.maybe(":", *self.type(d)), "=", *self.expression(d - 1), ";"],
            lambda: [*self.postfix(d - 1), self.random.choice(["=", "|=", "<<="]), *self.expression(d - 1), ";"],
            lambda: ["for", *self.generators(d - 1), *self.block(d - 1)],
            lambda: ["while", *self.operation(d - 1), *self.block(d - 1)],
            lambda: self.conditional(d - 1),
            lambda: ["assert", "(", *self.expression(d - 1), ",", '"é // \\" {"', ")", ";"],
        )

    def block(self, d):
        statements = [token for _ in range(self.random.choice([0, 0, 1, 3])) for token in self.statement(d)]
        return ["{", *statements, *(self.expression(d) if self.random.random() < 0.7 else []), "}"]

    def item(self, d):
        def fields():
            return self.several(lambda: [self.name(), ":", *self.type(2)])

        def parameter():
            return [self.name(), *self.maybe(":", *self.type(2)), *self.maybe("=", *self.expression(1))]

        result = self.random.choice([[], ["->", *self.type(2)], ["->", "(", *fields(), ")"]])
        return self.pick(
            d,
            lambda: ["import", "m", ";"],
            lambda: ["const", "C", "=", *self.expression(d), ";"],
            lambda: ["struct", "S", "{", *fields(), "}"],
            lambda: ["test", '"title"', *self.block(d)],
            lambda: ["fn", "f", "(", *self.several(parameter, 0), ")", *result, *self.block(d)],
        )

    def file(self):
        return [token for _ in range(self.random.randint(0, 4)) for token in self.item(4)]
