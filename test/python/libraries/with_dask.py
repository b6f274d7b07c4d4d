# Entries run in Dask's threads and processes.
# REQUIRES: dask
# RUN: %python %s
import dask.array
import gpk
import numpy as np
from helpers import ENTRIES

if __name__ == "__main__":
    module = gpk.load(ENTRIES)
    x = dask.array.arange(1000, chunks=130, dtype=np.float32)
    for scheduler in "threads", "processes":
        tripled = dask.array.map_blocks(module.saxpy, 2, x, x).compute(scheduler=scheduler, num_workers=2)
        assert tripled.dtype == np.float32 and np.array_equal(tripled, 3 * np.arange(1000))
    assert x.map_blocks(module.same).name != x.map_blocks(module.cleared).name
    assert module.same(x[:2]).tolist() == [0, 1]
