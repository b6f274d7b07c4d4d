import numpy as np
import scipy.signal as ss
from harness import Check, main, normal, pairs

B, A = ss.butter(3, 0.3)
SECTIONS = ss.butter(4, 0.02, output="sos")


def convolutions(x, h):
    if not x.size or not h.size:
        return [], 0 * x, [], [], 0 * x
    return *(ss.convolve(x, h, mode) for mode in ("full", "same", "valid")), ss.correlate(x, h), ss.lfilter(h, 1, x)


def adapted(x, desired, taps):
    results = []
    for is_normalised in False, True:
        weights, output = np.zeros(taps), np.zeros(len(x))
        for i in range(len(x)):
            recent = np.r_[x[i::-1], np.zeros(taps)][:taps]
            output[i] = weights @ recent
            rate = 0.5 / (1e-6 + recent @ recent) if is_normalised else 0.05
            weights = weights + rate * (desired[i] - output[i]) * recent
        results += [output, desired - output, weights]
    return tuple(results)


def windows(n):
    shapes = ss.windows.hann, ss.windows.hamming, ss.windows.blackman, ss.windows.bartlett
    return [[shape(n, symmetric) for shape in shapes] for symmetric in (True, False)], ss.firwin(n, 0.3) if n else []


def spectra(x):
    frames = np.reshape([x[i : i + 16] for i in range(0, len(x) - 15, 5)], (-1, 16))
    z = np.fft.rfft(frames * np.hanning(16))
    return pairs(z), abs(z) ** 2


main(
    "import complex; import signal;",
    [
        Check(
            "convolutions",
            "x: [n]T, h: [k]T",
            "[_]T, [n]T, [_]T, [_]T, [n]T",
            """(signal.convolve(x, h), signal.convolve(x, h, signal.SAME), signal.convolve(x, h, signal.VALID),
                signal.correlate(x, h), signal.fir(h, x))""",
            convolutions,
            lambda n, k: (normal(n), normal(k)),
            [(0, 2), (2, 0), (1, 1), (3, 8), (700, 6)],
        ),
        Check(
            "by_transforms",
            "x: [8]T, h: [8]T",
            "[8]T, [8]T",
            "(signal.circular_convolve(x, h), signal.fftconvolve(x, h[:5], signal.SAME))",
            lambda x, h: (np.convolve(np.r_[x, x], h)[8:16], ss.fftconvolve(x, h[:5], "same")),
            lambda: (normal(8), normal(8)),
            [()],
        ),
        Check(
            "recursive",
            "b: [p]T, a: [q]T, sections: [s, 6]T, x: [n]T",
            "[n]T, [n]T",
            "(signal.lfilter(b, a, x), signal.sosfilt(sections, x))",
            lambda b, a, sections, x: (ss.lfilter(b, a, x), ss.sosfilt(sections, x)) if x.size else (x, x),
            lambda p, q, n: (2 * B[:p], 2 * A[:q], SECTIONS, normal(n)),
            [(4, 4, 0), (1, 1, 1), (4, 1, 9), (2, 4, 1500)],
            refusals=[((B, 0 * A, SECTIONS, normal(1)), "the first coefficient of `a` is 0")],
        ),
        Check(
            "adaptive",
            "x: [n]T, desired: [n]T, taps: i64",
            "[n]T, [n]T, [taps]T, [n]T, [n]T, [taps]T",
            """let (plain, normalised) = (signal.lms(x, desired, taps, 0.05), signal.nlms(x, desired, taps, 0.5));
            (plain.0, plain.1, plain.2, normalised.0, normalised.1, normalised.2)""",
            adapted,
            lambda n, taps: (normal(n), normal(n), taps),
            [(0, 2), (3, 0), (1, 1), (30, 4)],
        ),
        Check(
            "windows",
            "n: i64",
            "[2, 4, n]T, [n]T",
            """let shapes = |s| [signal.hann(n, s), signal.hamming(n, s), signal.blackman(n, s), signal.bartlett(n, s)];
            ([shapes(true), shapes(false)], signal.firwin(n, T(0.3)))""",
            windows,
            lambda n: (n,),
            [0, 1, 2, 9],
            in_a_map=False,
        ),
        Check(
            "spectra",
            "x: [n]T",
            "[_, 9, 2]T, [_, 9]T",
            "(complex.to_pairs(signal.stft(x, signal.hann(16), 5)), signal.spectrogram(x, signal.hann(16), 5))",
            spectra,
            lambda n: (normal(n),),
            [0, 15, 16, 100],
        ),
    ],
)
