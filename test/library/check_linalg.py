import numpy as np
import scipy.linalg as sl
from harness import Check, main, normal, rng


def regular(n):
    """Well conditioned, yet in need of pivoting."""
    return rng.permutation(normal(n, n) + 3 * np.sqrt(n) * np.eye(n))


def definite(n):
    a = normal(n, n)
    return a @ a.T / max(n, 1) + np.eye(n)


def basics(a, x, y):
    norms = [np.linalg.norm(a), *(np.linalg.norm(x, p) if x.size else 0 for p in (1, 2, 3, np.inf)), np.trace(a)]
    return norms, np.outer(x, y), np.diag(x) + np.eye(len(x)), np.diag(a), [np.tril(a), np.triu(a)]


def factored(a, b):
    lu, pivots = sl.lu_factor(a) if a.size else (a, np.zeros(0, int))
    return lu, pivots, np.linalg.solve(a, b)


def triangles(a, b):
    return [np.linalg.solve(np.triu(a), b), np.linalg.solve(np.tril(a), b)]


def least_squares(a, b):
    return np.linalg.lstsq(a, b, rcond=None)[0] if a.size else np.zeros((0, *b.shape[1:]))


def orthogonal(a):
    """A column with nothing to clear is reflected all the same, so the signs may differ from LAPACK's."""
    q, r = np.linalg.qr(a)
    return abs(q), abs(r), a


SINGULAR = np.array([[0.0, 1, 2], [0, 3, 4], [0, 5, 6]])

main(
    "import linalg;",
    [
        Check(
            "basics",
            "a: [m, n]T, x: [m]T, y: [n]T",
            "[6]T, [m, n]T, [m, m]T, [_]T, [2, m, n]T",
            """let norms = [
                linalg.norm(a), linalg.norm(x, 1), linalg.norm(x), linalg.norm(x, 3), linalg.norm(x, INF),
                linalg.trace(a)];
            (norms, linalg.outer(x, y), linalg.diag(x) + linalg.eye(m), linalg.diag(a),
             [linalg.tril(a), linalg.triu(a)])""",
            basics,
            lambda m, n: (normal(m, n), normal(m), normal(n)),
            [(0, 0), (1, 1), (5, 9)],
        ),
        Check(
            "cross",
            "x: [2, 3]T",
            "[3]T",
            "linalg.cross(x[0], x[1])",
            lambda x: np.cross(*x),
            lambda: [normal(2, 3)],
            [()],
        ),
        Check(
            "lu",
            "a: [n, n]T, b: [n]T",
            "[n, n]T, [n]i64, [n]T",
            "let factors = linalg.lu_factor(a); (factors.0, factors.1, linalg.lu_solve(factors, b))",
            factored,
            lambda n: (regular(n), normal(n)),
            [0, 1, 2, 19],
        ),
        Check(
            "small_solve",
            "a: [8, 8]T, b: [8]T",
            "[8]T",
            "linalg.solve(a, b)",
            np.linalg.solve,
            lambda: (regular(8), normal(8)),
            [()],
        ),
        Check(
            "inverse",
            "a: [n, n]T",
            "[n, n]T",
            "linalg.inv(a)",
            np.linalg.inv,
            lambda n: (regular(n),),
            [0, 1, 6],
        ),
        Check(
            "determinant",
            "a: [n, n]T",
            "T, T, T",
            "let (sign, size) = linalg.slogdet(a); (linalg.det(a), sign, size)",
            lambda a: (np.linalg.det(a), *np.linalg.slogdet(a)),
            lambda n: (SINGULAR if n == 3 else regular(n),),
            [0, 1, 3, 6],
        ),
        Check(
            "triangular",
            "a: [n, n]T, b: [n, k]T",
            "[2, n, k]T",
            "[linalg.solve_triangular(a, b), linalg.solve_triangular(a, b, true)]",
            triangles,
            lambda n: (normal(n, n) + 5 * np.eye(n), normal(n, 2)),
            [0, 1, 7],
        ),
        Check(
            "cholesky",
            "a: [n, n]T, b: [n]T",
            "[n, n]T, [n]T",
            "let l = linalg.cholesky(a); (l, linalg.cho_solve(l, b))",
            lambda a, b: (np.linalg.cholesky(a), np.linalg.solve(a, b)),
            lambda n: (definite(n), normal(n)),
            [0, 1, 18],
        ),
        Check(
            "least_squares",
            "a: [m, n]T, b: [m]T",
            "[n]T",
            "linalg.lstsq(a, b)",
            least_squares,
            lambda m, n: (normal(m, n), normal(m)),
            [(0, 0), (3, 0), (1, 1), (40, 4)],
            refusals=[((normal(1, 2), normal(1)), "but is 1 by 2")],
        ),
        Check(
            "qr",
            "a: [5, 3]T",
            "[5, 3]T, [3, 3]T, [5, 3]T",
            "let (q, r) = linalg.qr(a); (abs(q), abs(r), matmul(q, r))",
            orthogonal,
            lambda: (normal(5, 3),),
            [()],
        ),
        Check(
            "conjugate_gradients",
            "a: [n, n]T, b: [n]T",
            "[n]T, i64, i64",
            """let (x, info) = linalg.cg(a, b, 1e-14);
            (x, info, linalg.cg(|x| x * T(1..n + 1), b, 1e-5, 2).1)""",
            lambda a, b: (np.linalg.solve(a, b), 0, 2 if len(b) > 2 else 0),
            lambda n: (definite(n), normal(n)),
            [0, 1, 12],
        ),
    ],
)
