import numpy as np
import scipy.ndimage as sn
from harness import Check, main, normal

SHAPES = [(0, 3), (1, 1), (2, 5), (19, 37)]


def gradients(a):
    slopes = [np.gradient(a, axis=axis) if a.shape[axis] > 1 else 0 * a for axis in (0, 1)]
    return [*slopes, sn.sobel(a, 0, mode="nearest"), sn.sobel(a, 1, mode="nearest"), sn.laplace(a, mode="nearest")]


def filtered(a, weights, sigma, size):
    return (
        sn.correlate(a, weights, mode="nearest"),
        sn.gaussian_filter(a, sigma, mode="nearest"),
        sn.uniform_filter(a, size, mode="nearest"),
    )


def coloured(a):
    return a @ [0.299, 0.587, 0.114], sn.gaussian_filter(a, (1, 1, 0), mode="nearest")


def resized(a, h, w):
    if not h * w:
        return np.zeros((2, h, w, 3))
    return [sn.zoom(a, (h / len(a), w / len(a[0]), 1), order=k, mode="nearest", grid_mode=True) for k in (1, 0)]


main(
    "import image;",
    [
        Check(
            "gradients",
            "a: [h, w]T",
            "[5, h, w]T",
            """let (slopes, edges) = (image.gradient(a), image.sobel(a));
            [slopes.0, slopes.1, edges.0, edges.1, image.laplace(a)]""",
            gradients,
            lambda h, w: (normal(h, w),),
            SHAPES,
        ),
        Check(
            "filters",
            "a: [h, w]T, weights: [3, 2]T, sigma: T, size: i64",
            "[h, w]T, [h, w]T, [h, w]T",
            "(image.correlate(a, weights), image.gaussian_blur(a, sigma), image.box_blur(a, size))",
            filtered,
            lambda h, w: (normal(h, w), normal(3, 2), (h - 1) % 4 * 0.75, w % 5 + 1),
            SHAPES,
            refusals=[((normal(1, 1), normal(3, 2), -1, 1), "a blur cannot have a deviation of -1")],
        ),
        Check(
            "colours",
            "a: [h, w, 3]T",
            "[h, w]T, [h, w, 3]T",
            "(image.grey(a), image.gaussian_blur(a, 1))",
            coloured,
            lambda h, w: (normal(h, w, 3),),
            SHAPES,
        ),
        Check(
            "resizing",
            "a: [m, n, 3]T, h: i64, w: i64",
            "[2, h, w, 3]T",
            "[image.resize(a, h, w), image.resize_nearest(a, h, w)]",
            resized,
            lambda m, n, h, w: (normal(m, n, 3), h, w),
            [(0, 0, 0, 2), (1, 1, 2, 3), (5, 7, 1, 1), (9, 11, 20, 4)],
        ),
    ],
)
