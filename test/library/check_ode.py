import numpy as np
from harness import Check, main, normal
from scipy.integrate import solve_ivp

TIMES = np.array([0.1, 0.4, 0.4, 1.3, 0.7])


def ring(t, y):
    return np.roll(y, 1) - y**3 + t


def exactly(y0, start, end):
    moves = len(y0) and start != end
    return solve_ivp(ring, (start, end), y0, "DOP853", rtol=1e-13, atol=1e-13).y[:, -1] if moves else y0


def marched(y0, steps):
    euler, runge_kutta, h = y0, y0, 0.6 / max(steps, 1)
    for t in 0.1 + h * np.arange(steps):
        euler = euler + h * ring(t, euler)
        slopes = [ring(t, runge_kutta)]
        for part in 0.5, 0.5, 1:
            slopes.append(ring(t + part * h, runge_kutta + part * h * slopes[-1]))
        runge_kutta = runge_kutta + h * np.average(slopes, 0, [1, 2, 2, 1]) if len(y0) else y0
    return euler, runge_kutta


main(
    """import ode;
    fn ring(t, y) { map i in 0..len(y) { wrapped(y, i - 1) - y[i] ** 3 + t } }""",
    [
        Check(
            "fixed_steps",
            "y0: [n]T, steps: i64",
            "[n]T, [n]T",
            "(ode.euler(ring, (0.1, 0.7), y0, steps), ode.rk4(ring, (0.1, 0.7), y0, steps))",
            marched,
            lambda n, steps: (normal(n) / 2, steps),
            [(0, 2), (1, 1), (3, 0), (40, 6)],
            refusals=[((normal(1), -1), "the number of steps is negative: -1")],
        ),
        Check(
            "large_system",
            "y0: [n]T",
            "[n]T",
            "ode.dopri5(ring, (0.1, 0.7), y0, 1e-9, 1e-9)",
            lambda y0: exactly(y0, 0.1, 0.7),
            lambda n: (normal(n) / 2,),
            [0, 1, 40],
            slack=1e4,
            in_a_map=False,
        ),
        Check(
            "ensemble",
            "y0: [3]T, times: [n]T",
            "[n, 3]T",
            "ode.trajectory(|span, y| ode.dopri5(ring, span, y, 1e-7, 1e-7), times, y0)",
            lambda y0, times: np.reshape([exactly(y0, times[0], t) for t in times], (-1, 3)),
            lambda n: (normal(3) / 4, TIMES[:n]),
            [0, 1, 5],
            slack=10,
            alone=False,
        ),
        Check(
            "blow_up",
            "y0: [1]T, end: T",
            "T",
            "ode.dopri5(|_, y| y * y, (0, end), y0[0], 1e-7)",
            lambda y0, end: 1 / (1 - end) if end < 1 else np.nan,
            lambda end: (np.ones(1), end),
            [0.5, 2],
            slack=1,
            alone=False,
        ),
    ],
)
