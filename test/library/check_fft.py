import numpy as np
from harness import Check, main, normal, pairs, unpaired


def of_pairs(transform):
    return lambda x: pairs(transform(unpaired(x))) if x.size else x


def points(*shape):
    return (normal(*shape, 2),)


main(
    """import complex;
    import fft;
    fn on_pairs(transform, x) { complex.to_pairs(transform(complex.from_pairs(x))) }""",
    [
        Check(
            "any_length",
            "x: [n, 2]T",
            "[n, 2]T",
            "on_pairs(fft.fft, x)",
            of_pairs(np.fft.fft),
            points,
            [0, 1, 2, 3, 4, 8, 12, 16, 32, 64, 97, 512, 1009, 2048],
        ),
        Check(
            "constant_length",
            "x: [m, 1024, 2]T",
            "[m, 1024, 2]T",
            "on_pairs(fft.ifft, x)",
            of_pairs(np.fft.ifft),
            lambda m: points(m, 1024),
            [0, 1, 5],
        ),
        Check(
            "real",
            "x: [7]T, y: [3, 2]T",
            "[4, 2]T, [4]T, [5]T",
            """let z = complex.from_pairs(y);
            (complex.to_pairs(fft.rfft(x)), fft.irfft(z, 4), fft.irfft(z, 5))""",
            lambda x, y: (pairs(np.fft.rfft(x)), np.fft.irfft(unpaired(y), 4), np.fft.irfft(unpaired(y), 5)),
            lambda: (normal(7), normal(3, 2)),
            [()],
        ),
        Check(
            "two_axes",
            "x: [4, 8, 2]T",
            "[4, 8, 2]T, [4, 8, 2]T, [4, 5, 2]T, [4, 8]T",
            """let half = fft.rfft2(x[:, :, 0]);
            (on_pairs(fft.fft2, x), on_pairs(fft.ifft2, x), complex.to_pairs(half), fft.irfft2(half, 8))""",
            lambda x: (of_pairs(np.fft.fft2)(x), of_pairs(np.fft.ifft2)(x), pairs(np.fft.rfft2(x[..., 0])), x[..., 0]),
            lambda: points(4, 8),
            [()],
        ),
        Check(
            "frequencies",
            "a: [m, n]T, spacing: T",
            "[n]T, [_]T, [2, n]T, [2, m, n]T, i64",
            """(fft.fftfreq(n, spacing), fft.rfftfreq(n, spacing), [fft.fftshift(a[0]), fft.ifftshift(a[0])],
                [fft.fftshift(a), fft.ifftshift(a)], fft.next_fast_len(n))""",
            lambda a, spacing: (
                np.fft.fftfreq(len(a[0]), spacing),
                np.fft.rfftfreq(len(a[0]), spacing),
                [np.fft.fftshift(a[0]), np.fft.ifftshift(a[0])],
                [np.fft.fftshift(a), np.fft.ifftshift(a)],
                2 ** int(np.ceil(np.log2(len(a[0])))),
            ),
            lambda m, n: (normal(m, n), 0.1),
            [(1, 1), (3, 8), (4, 5)],
        ),
    ],
)
