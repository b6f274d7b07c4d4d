"""The test suite. Run it, or a part of it, from a build: `lit-22 -v build/test/syntax`.

RUN lines are bash with pipefail. On their PATH are build/bin, build/test/bin, test/tools, and LLVM's FileCheck, not,
count, split-file and llvm-objdump. GPK_DEVICE is `cpu` unless a test sets it.

    %gpkc, %gpk    the compiler and the runner
    %each-device   runs a command on cpu, sim and any GPU (see tools/each-device)
    %gpu-targets   targets for a module that any GPU here can run
    %ptxas         NVIDIA's assembler, or `true` where it is not installed
    %python        a Python with NumPy, or the one that `-D python=PATH` names
    %cc            the C compiler of the build
    %cuda-include  the folder of cuda.h
    %hip-include   the folder of hip/hip_runtime_api.h
    %root, %build  the source tree and the build tree

The features for REQUIRES and UNSUPPORTED are ptxas, chromium, cuda-header, hip-header, gpu, sanitize, large (from
`-D large`), mounts (where a user may have a mount namespace) and the kind of machine, such as x86_64.
"""

import atexit
import json
import os
import platform
import shutil
import subprocess
import tempfile
from pathlib import Path

import lit.formats


def find_cards():
    """The target of the first card of each kind."""
    environment = os.environ | {"ASAN_OPTIONS": "protect_shadow_gap=0:detect_leaks=0"}
    listing = subprocess.run([build / "bin/gpk", "devices", "--json"], env=environment, capture_output=True, check=True)
    devices = json.loads(listing.stdout)["devices"]
    return {device["name"][:-2]: device["target"] for device in devices if device["name"].endswith(":0")}


source, build = Path(config.source_dir), Path(config.build_dir)

config.name = "gpk"
config.python = lit_config.params.get("python", config.python)
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".gpk", ".ir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

cards = find_cards()
if "need-card" in lit_config.params and not cards:
    lit_config.fatal("there is no GPU to test; `gpk devices` says why")

ptxas = shutil.which("ptxas")
features = {
    "ptxas": ptxas,
    "chromium": shutil.which("chromium-headless-shell"),
    "cuda-header": Path(config.cuda_include, "cuda.h").exists(),
    "hip-header": Path(config.hip_include, "hip/hip_runtime_api.h").exists(),
    "gpu": cards,
    "large": "large" in lit_config.params,
    "mounts": subprocess.run("unshare -rm mount -t tmpfs none /tmp", shell=True, capture_output=True).returncode == 0,
    "sanitize": config.sanitize,
}
config.available_features.add(platform.machine())
config.available_features.update(name for name, present in features.items() if present)

config.substitutions += [
    ("%gpkc", str(build / "bin/gpkc")),
    ("%gpk", str(build / "bin/gpk")),
    ("%each-device", str(source / "test/tools/each-device")),
    ("%gpu-targets", ",".join(["sm_75", *cards.values()])),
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
choice_of_cards = ["CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION"]
config.environment.update({name: os.environ[name] for name in choice_of_cards if name in os.environ})
config.environment.update(
    PATH=os.pathsep.join([*map(str, folders), config.environment["PATH"]]),
    GPK_CACHE_DIR=cache,
    GPK_DEVICE="cpu",
    GPK_TEST_DEVICES=" ".join(["cpu", "sim", *cards]),
    GPK_TEST_CARDS=" ".join(cards),
    GPK_TEST_CARD_TARGETS=" ".join(cards.values()),
    # A finding must abort, since `not` would take its usual status of 1 for the error that a test expects.
    # NVIDIA's driver maps memory into ASan's shadow gap.
    ASAN_OPTIONS="abort_on_error=1" + (":protect_shadow_gap=0" if features["gpu"] else ""),
    UBSAN_OPTIONS="abort_on_error=1:print_stacktrace=1",
)
