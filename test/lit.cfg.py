"""The test suite. Run it, or a part of it, from a build: `lit-22 -v build/test/syntax`.

RUN lines are bash with pipefail. On their PATH are build/bin, build/test/bin, test/tools, and LLVM's FileCheck, not,
count and split-file. GPK_DEVICE is `cpu` unless a test sets it.

    %gpkc, %gpk    the compiler and the runner
    %each-device   runs a command on cpu, sim and any GPU (see tools/each-device)
    %ptxas         NVIDIA's assembler, or `true` where it is not installed
    %python        a Python with NumPy
    %cc            the C compiler of the build
    %cuda-include  the folder of cuda.h
    %hip-include   the folder of hip/hip_runtime_api.h
    %root, %build  the source tree and the build tree

The features for REQUIRES and UNSUPPORTED are ptxas, cuda-header, hip-header, gpu and sanitize.
"""

import atexit
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import lit.formats


def has_gpu():
    if not shutil.which("nvidia-smi"):
        return False
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=False).stdout.startswith(b"GPU")


source, build = Path(config.source_dir), Path(config.build_dir)

config.name = "gpk"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".gpk", ".ir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

ptxas = shutil.which("ptxas")
features = {
    "ptxas": ptxas,
    "cuda-header": Path(config.cuda_include, "cuda.h").exists(),
    "hip-header": Path(config.hip_include, "hip/hip_runtime_api.h").exists(),
    "gpu": has_gpu(),
    "sanitize": config.sanitize,
}
config.available_features.update(name for name, present in features.items() if present)

config.substitutions += [
    ("%gpkc", str(build / "bin/gpkc")),
    ("%gpk", str(build / "bin/gpk")),
    ("%each-device", str(source / "test/tools/each-device")),
    ("%ptxas", ptxas or "true"),
    ("%python", config.python),
    ("%cc", config.c_compiler),
    ("%cuda-include", config.cuda_include),
    ("%hip-include", config.hip_include),
    ("%root", str(source)),
    ("%build", str(build)),
]

cache = tempfile.mkdtemp(prefix="gpk-test-cache-")
atexit.register(shutil.rmtree, cache, ignore_errors=True)
folders = [build / "bin", build / "test/bin", source / "test/tools", Path(config.filecheck).resolve().parent]
config.environment.update(
    PATH=os.pathsep.join([*map(str, folders), config.environment["PATH"]]),
    GPK_CACHE_DIR=cache,
    GPK_DEVICE="cpu",
    GPK_TEST_DEVICES="cpu sim cuda" if features["gpu"] else "cpu sim",
    # A finding must abort, since `not` would take its usual status of 1 for the error that a test expects.
    # NVIDIA's driver maps memory into ASan's shadow gap.
    ASAN_OPTIONS="abort_on_error=1" + (":protect_shadow_gap=0" if features["gpu"] else ""),
    UBSAN_OPTIONS="abort_on_error=1:print_stacktrace=1",
)
