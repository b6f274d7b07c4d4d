# JAX's arrays, on the CPU and on a GPU if it has one.
# REQUIRES: jax
# RUN: %python %s
import gpk
import jax
import jax.numpy as jnp
import numpy as np
from helpers import ENTRIES, address_of, allocates_little, raises, run

module = gpk.load(ENTRIES)
DEVICES = {jax.devices("cpu")[0], jax.devices()[0]}


def test_nothing_is_copied():
    for device in DEVICES:
        x = jnp.ones(1 << 20, jnp.float32, device=device)
        result = allocates_little(module.same, x)
        shared = jnp.from_dlpack(result)
        assert shared.device == device and shared.unsafe_buffer_pointer() == address_of(result) and shared.min() == 1


def test_an_array_that_is_still_being_computed():
    slowly = jax.jit(lambda x: jax.lax.fori_loop(0, 200, lambda _, y: y[::-1] + 1, x))
    for device in DEVICES:
        x = slowly(jnp.zeros(1 << 18, jnp.float32, device=device))
        assert jnp.from_dlpack(module.same(x)).min() == 200


def test_types_and_empty_arrays():
    x = jnp.arange(4, dtype=jnp.bfloat16)
    halves = jnp.from_dlpack(module.halves(x))
    assert halves.dtype == jnp.bfloat16 and halves.tolist() == module.halves(np.asarray(x)).tolist() == [0, 0.5, 1, 1.5]
    assert jnp.from_dlpack(module.twice(jnp.zeros((0, 3), jnp.int32))).shape == (0, 3)
    with raises(TypeError, "the type bf16"):
        module.same(x)


def test_under_jit_a_call_needs_a_callback():
    x = jnp.arange(4, dtype=jnp.float32)
    with raises(TypeError, "traced array"):
        jax.jit(module.same)(x)
    assert jax.jit(lambda y: jax.pure_callback(module.same, y, y + 1))(x).tolist() == [1, 2, 3, 4]


run(globals())
