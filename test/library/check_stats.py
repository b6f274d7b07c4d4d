import warnings

import numpy as np
import scipy.special as sp
from harness import Check, main, normal, rng

warnings.simplefilter("ignore")  # NumPy's, about statistics of nothing

FRACTIONS = [0, 0.1, 0.5, 0.77, 1]


def moments(a):
    whole = [a.var(), a.std(ddof=1), (a * a**2).sum() / (a**2).sum()]
    return whole, [a.var(0), a.var(0, ddof=1)], [a.std(1), a.std(1, ddof=1)]


def covariances(a):
    c, r = np.cov(a), np.corrcoef(a)
    return c, r, [c[0, 1], r[0, 1]]


def quantiles(a):
    if not a.size:
        return np.full(5, np.nan), np.nan, np.zeros(0), np.full(len(a), np.nan)
    return np.quantile(a, FRACTIONS), np.median(a), np.median(a, 0), np.quantile(a, 0.3, 1)


def with_nan(m, n):
    a = normal(m, n)
    if m == 2:
        a[0, 0] = np.nan
    return (a,)


def histograms(x, y, high):
    edges = [-1, -0.5, 0, 0.25, 2]
    grid = np.histogram2d(x, y, (4, 2), ((-1, 1), (0, high)))[0].astype(int)
    return np.histogram(x, 6, (-1, high))[0], np.histogram(x, edges)[0], grid


def logarithms(a):
    if not a.size:
        return -np.inf, np.full(len(a), -np.inf), a, a
    return sp.logsumexp(a), sp.logsumexp(a, 1), sp.softmax(a), np.logaddexp(a, a[0])


def huge(m, n):
    a = 1000 + normal(m, n)
    a[1:2] = -np.inf
    return (a,)


def weights(n):
    return (rng.permutation(np.arange(n) + (n == 1)) * 0.25,)


main(
    "import stats;",
    [
        Check(
            "moments",
            "a: [m, n]T",
            "[3]T, [2, n]T, [2, m]T",
            """([stats.variance(a), stats.sample_std(a), stats.average(a, a * a)],
                [stats.variance(a, 0), stats.sample_variance(a, 0)], [stats.std(a, 1), stats.sample_std(a, 1)])""",
            moments,
            lambda m, n: (normal(m, n) + 1000,),
            [(2, 0), (1, 1), (30, 21)],
        ),
        Check(
            "covariances",
            "a: [m, n]T",
            "[m, m]T, [m, m]T, [2]T",
            "(stats.cov(a), stats.corrcoef(a), [stats.cov(a[0], a[1]), stats.corrcoef(a[0], a[1])])",
            covariances,
            lambda m, n: (normal(m, n) + 100,),
            [(2, 0), (2, 1), (4, 50)],
        ),
        Check(
            "quantiles",
            "a: [m, n]T",
            "[5]T, T, [n]T, [m]T",
            f"(stats.quantile(a, {FRACTIONS}), stats.median(a), stats.median(a, 0), stats.quantile(a, 0.3, 1))",
            quantiles,
            with_nan,
            [(3, 0), (1, 1), (2, 3), (6, 11)],
        ),
        Check(
            "histograms",
            "x: [n]T, y: [n]T, high: T",
            "[6]i64, [4]i64, [4, 2]i64",
            """(stats.histogram(x, 6, (-1, high)), stats.histogram(x, T([-1, -0.5, 0, 0.25, 2])),
                stats.histogram2d(x, y, (4, 2), ((-1, 1), (0, high))))""",
            histograms,
            lambda n: ((normal(n) * 4).round() / 4, normal(n).round(), 2),
            [0, 1, 500],
            refusals=[((normal(1), normal(1), 0), "a histogram's range must rise")],
        ),
        Check(
            "logarithms",
            "a: [m, n]T",
            "T, [m]T, [m, n]T, [m, n]T",
            "(stats.logsumexp(a), stats.logsumexp(a, 1), stats.softmax(a), stats.logaddexp(a, a[0]))",
            logarithms,
            huge,
            [(1, 0), (1, 1), (4, 40)],
        ),
        # Of 4000 draws, each position gets its share: to within 1 if they are systematic, and else 5 deviations.
        Check(
            "resampling",
            "weights: [n]T",
            "bool, bool, [n]i64, bool",
            """let shares = 4000 * weights / sum(weights);
            let off = |picks| abs(T(bincount(picks, n)) - shares);
            let means = stats.bootstrap(weights, mean, 400, 3);
            let spread = stats.std(weights) / sqrt(T(n));
            (all(off(stats.systematic_resample(weights, 4000, 1)) < 1.01),
             all(off(stats.choice(weights, 4000, 2)) <= 5 * sqrt(shares)),
             bincount(stats.permutation(n, 4), n), abs(stats.std(means) - spread) <= 0.2 * spread)""",
            lambda weights: (True, True, np.ones(len(weights), int), True),
            weights,
            [1, 9],
            refusals=[((np.zeros(n),), "weights need a positive, finite sum, not 0") for n in (0, 2)],
        ),
    ],
)
