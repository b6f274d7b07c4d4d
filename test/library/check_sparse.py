import numpy as np
import scipy.sparse as ss
from harness import Check, main, normal, rng


def triples(m, n, z):
    return normal(z), rng.integers(0, max(m, 1), z), rng.integers(0, max(n, 1), z), m, normal(n, 3)


def products(data, rows, columns, m, b):
    a = ss.csr_matrix((data, (rows, columns)), (m, len(b)))
    diagonal = np.zeros(m)
    diagonal[: min(a.shape)] = a.diagonal()
    return a.toarray(), a @ b[:, 0], a @ b, diagonal, a.T.toarray(), columns[np.lexsort((columns, rows))]


def compressed(dense):
    a = ss.csr_matrix(dense)
    return a.data, a.indices, a.indptr, a.tocoo().row


ONE = np.ones(1)

main(
    "import sparse;",
    [
        Check(
            "products",
            "data: [z]T, rows: [z]i32, columns: [z]i32, m: i64, b: [n, 3]T",
            "[m, n]T, [m]T, [m, 3]T, [m]T, [n, m]T, [z]i32",
            """let a = sparse.csr(data, rows, columns, m);
            (sparse.to_dense(a, n), sparse.matmul(a, b[:, 0]), sparse.matmul(a, b), sparse.diagonal(a),
             sparse.to_dense(sparse.transpose(a, n), m), a.1)""",
            products,
            triples,
            [(0, 0, 0), (3, 2, 0), (1, 1, 1), (30, 20, 200)],
            refusals=[
                ((ONE, 2 * ONE, 0 * ONE, 2, normal(1, 3)), "a row is not one of the matrix's 2"),
                ((ONE, ONE, ONE, 2, normal(1, 3)), "a column is not one of the matrix's 1"),
            ],
        ),
        Check(
            "from_dense",
            "dense: [m, n]T",
            "[_]T, [_]i64, [m + 1]i64, [_]i64",
            "let a = sparse.from_dense(dense); (a.0, a.1, a.2, sparse.to_triples(a).1)",
            compressed,
            lambda m, n: (normal(m, n).round(),),
            [(0, 0), (2, 0), (1, 1), (9, 7)],
            in_a_map=False,
        ),
    ],
)
