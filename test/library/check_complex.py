import numpy as np
from harness import Check, main, normal, pairs, unpaired


def arithmetic(x, y):
    a, b = unpaired(x), unpaired(y)
    return pairs(np.stack([a + b, a - b, a * b, a / b, a * 0.1, -a, a.conj(), a.real, a * (2 - 1j)]))


def functions(x):
    z = unpaired(x)
    results = np.stack([np.exp(z), np.log(z), np.sqrt(z), z**1.7, z])
    return pairs(results), np.stack([abs(z), abs(z) ** 2, np.angle(z)]), pairs(z.sum())


EDGES = np.array([[0, 0], [-4, 0], [-4, -0.0], [4, 0], [0, 2], [3e30, 4e30], [3e-30, -4e-30]])


def edges(x):
    z = x.copy().view(complex)[:, 0]
    return pairs(np.sqrt(z) / np.sqrt(np.maximum(abs(z), 1e-35))), pairs(np.where(z == 0, complex(np.nan, np.nan), 1))


main(
    "import complex;",
    [
        Check(
            "arithmetic",
            "x: [n, 2]T, y: [n, 2]T",
            "[9, n, 2]T",
            """let (a, b) = (complex.from_pairs(x), complex.from_pairs(y));
            complex.to_pairs([
                complex.add(a, b), complex.subtract(a, b), complex.multiply(a, b), complex.divide(a, b),
                complex.scale(a, 0.1), complex.negative(a), complex.conj(a), complex.from_real(a.re),
                complex.multiply(a, complex.Complex(T(2), -1))])""",
            arithmetic,
            lambda n: (normal(n, 2), normal(n, 2)),
            [0, 1, 70],
        ),
        Check(
            "functions",
            "x: [m, n, 2]T",
            "[5, m, n, 2]T, [3, m, n]T, [2]T",
            """let z = complex.from_pairs(x);
            let polar = complex.from_polar(complex.abs(z), complex.angle(z));
            (complex.to_pairs([complex.exp(z), complex.log(z), complex.sqrt(z), complex.power(z, 1.7), polar]),
             [complex.abs(z), complex.abs2(z), complex.angle(z)], complex.to_pairs(complex.sum(z)))""",
            functions,
            lambda m, n: (normal(m, n, 2),),
            [(0, 2), (1, 1), (5, 9)],
        ),
        Check(
            "edges",
            "x: [n, 2]T",
            "[n, 2]T, [n, 2]T",
            """let z = complex.from_pairs(x);
            (complex.to_pairs(complex.scale(complex.sqrt(z), rsqrt(max(complex.abs(z), 1e-35)))),
             complex.to_pairs(complex.divide(z, z)))""",
            edges,
            lambda: (EDGES,),
            [()],
        ),
    ],
)
