# Loading, compiling, describing and pickling.
# RUN: rm -rf %t && mkdir %t && cd %t && env GPK_CACHE_DIR=%t/cache %python %s
import array
import contextlib
import inspect
import io
import multiprocessing
import os
import pickle
import subprocess
import sys
from pathlib import Path

import gpk
from helpers import ENTRIES, raises, run


def test_the_runner_shares_its_cache():
    Path("one.gpk").write_text("entry one() -> i32 { 1 }")
    subprocess.run(["gpk", "run", "one.gpk"], check=True)
    cached = {file: file.stat().st_ino for file in Path("cache").iterdir()}
    assert gpk.load("one.gpk").one() == 1
    assert cached and cached == {file: file.stat().st_ino for file in Path("cache").iterdir()}


def test_consts_and_imports():
    os.mkdir("a folder")
    Path("a folder/part.gpk").write_text("const PART = 5;")
    text = """import part; const A = 1; const B = [1.0]; const C = false;
              entry f() -> f32 { f32(A + part.PART) + sum(B) + f32(C) }"""
    assert gpk.compile(text, include=["a folder"]).f() == 7
    assert gpk.compile(text, include=["a folder"], consts={"A": "2 * 5", "B": [0.25, -1e0], "C": True}).f() == 15.25
    with raises(gpk.CompileError, "has no `const D`"):
        gpk.compile(text, include=["a folder"], consts={"D": 1})
    with raises(TypeError, "not None"):
        gpk.compile(text, consts={"A": None})


def test_compiled_modules():
    subprocess.run(["gpkc", ENTRIES, "--target", "cpu", "-o", "-e.gpkm"], check=True)
    module = gpk.load(Path("-e.gpkm"))
    assert pickle.loads(pickle.dumps(module)).same([1]).tolist() == [1]
    with raises(gpk.RunError, "compile it with --target sim"):
        module.same([1], device="sim")
    with raises(TypeError, "already compiled"):
        gpk.load("-e.gpkm", consts={"A": 1})
    Path("short.gpkm").write_bytes(Path("-e.gpkm").read_bytes()[:-1])
    with raises(gpk.CompileError, "short.gpkm: "):
        gpk.load("short.gpkm")


def test_faults():
    Path("-wrong.gpk").write_text("entry f() -> i32 {\n  nothing }")
    with raises(gpk.CompileError, "-wrong.gpk:2:3: error:"):
        gpk.load("-wrong.gpk")
    with raises(FileNotFoundError, "absent.gpk"):
        gpk.load("absent.gpk")
    with raises(AttributeError, "no entry `g`, only: f"):
        gpk.compile("entry f() -> i32 { 1 }").g()


def test_signatures_and_docstrings():
    module = gpk.load(ENTRIES)
    assert module.saxpy.__doc__ == "saxpy(a: f32, x: [n]f32, y: [n]f32) -> [n]f32\n\na × x + y."
    assert module.line.__doc__ == "line(x: [n]f32, a: f32 = 2.0, b: [2]i64 = [1, 0]) -> (y: [n]f32, total: f32)"
    assert str(inspect.signature(module.line)) == "(x: '[n]f32', a: 'f32' = 2.0, b: '[2]i64' = [1, 0], *, device=None)"
    assert module.line.__name__ == "line" and "line" in dir(module)


def test_names_that_python_has_uses_for():
    entry = gpk.compile(
        "entry f(lambda: i32, lambda_: i32, device: i32) -> i32 { 100 * lambda + 10 * lambda_ + device }"
    ).f
    assert list(inspect.signature(entry).parameters) == ["lambda__", "lambda_", "device"]
    assert entry(device=3, lambda_=2, lambda__=1) == 123


def test_print_goes_to_standard_error():
    with contextlib.redirect_stderr(io.StringIO()) as printed:
        gpk.compile('entry f(x: i32) -> i32 { print("100%s", x); x }').f(7)
    assert printed.getvalue() == "100%s 7\n"


def test_a_module_keeps_the_source_that_it_was_loaded_from():
    os.mkdir("gone")
    Path("gone/part.gpk").write_text("const PART = 1;")
    Path("gone/main.gpk").write_text("import part; entry f() -> i32 { part.PART }")
    module = gpk.load("gone/main.gpk")
    pickled = pickle.dumps(module.f)
    Path("gone/main.gpk").write_text("entry f() -> i32 { 2 }")
    with contextlib.chdir("gone"):
        assert module.f(device="sim") == 1
    os.rename("gone", "really gone")
    assert pickle.loads(pickled)() == 1


def test_other_processes():
    module = gpk.load(ENTRIES)
    large = array.array("f", [1]) * (1 << 20)  # enough to start the device's threads, which a fork does not inherit
    total = module.line(large)[1]
    script = (
        "import pickle, sys; m, x = pickle.load(sys.stdin.buffer); print(m.same(x).tolist(), 'numpy' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps((module, module.same([3]))), capture_output=True, check=True
    )
    assert done.stdout == b"[3.0] False\n"
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert [result.tolist() for result in pool.map(module.twice, [[[1, 2]], [[3]], []])] == [[[2, 4]], [[6]], []]
        assert pool.apply(module.line, (large,))[1] == total
        with raises(gpk.RunError, "index 1"):
            pool.apply(module.pick, ([1], [1]))


run(globals())
