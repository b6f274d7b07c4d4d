"""code_objects.py TARGET LANES PROGRAM...: holds each code object in the programs' modules to the module's descriptor.

Its metadata must name the same kernels, with the same blocks and parameters, and none may use scratch memory.
"""

import json
import re
import struct
import subprocess
import sys

target, lanes, *programs = sys.argv[1:]


def codes_of(module):
    """For each entry with kernels, their descriptors and the code object. docs/modules.md has the layout."""
    (size,) = struct.unpack_from("<Q", module, 32)
    blobs = module[(40 + size + 15) // 16 * 16 :]
    for code in json.loads(module[40 : 40 + size])["targets"][0].get("codes", []):
        if "kernels" in code:
            offset, length = code["device_code"]
            yield code["kernels"], blobs[offset : offset + length]


def fields(text, key):
    return re.findall(rf"\.{key}: +(\S+)", text)


def check_kernel(kernel, metadata, listing):
    def number(key):
        return int(fields(metadata, key)[0])

    count = kernel["parameter_count"]
    assert re.search(rf"OBJECT +GLOBAL +PROTECTED +\d+ {kernel['name']}\.kd$", listing, re.MULTILINE), "not exported"
    assert fields(metadata, "offset") == [str(8 * i) for i in range(count)], "other parameters"
    assert fields(metadata, "size") == ["8"] * count, "a parameter is not a slot"
    assert number("kernarg_segment_size") == 8 * count, "hidden parameters"
    assert number("max_flat_workgroup_size") == kernel["threads"], "another size of block"
    assert number("wavefront_size") == int(lanes), "another size of wave"
    assert number("group_segment_fixed_size") <= kernel.get("shared_bytes", 0), "more shared memory"
    assert number("private_segment_fixed_size") == number("vgpr_spill_count") == 0, "scratch memory"


def check_code_object(kernels, code):
    reader = ["llvm-readelf", "--file-header", "--dyn-syms", "--notes", "-"]
    listing = subprocess.run(reader, input=code, stdout=subprocess.PIPE, check=True).stdout.decode()
    assert re.search(r"Type: +DYN", listing), "not linked"
    assert re.search(rf"amdhsa\.target: +'?amdgcn-amd-amdhsa--{target}'?$", listing, re.MULTILINE), "another target"
    assert not re.search(r" UND +\w", listing), "an undefined symbol"
    described = {fields(text, "symbol")[0]: text for text in listing.split("\n  - .")[1:]}
    assert sorted(described) == sorted(f"{kernel['name']}.kd" for kernel in kernels), "other kernels"
    for kernel in kernels:
        print(kernel["name"], flush=True)
        check_kernel(kernel, described[f"{kernel['name']}.kd"], listing)


for program in programs:
    compiled = subprocess.run(["gpkc", program, "--target", target, "-o", "-"], capture_output=True, check=False)
    assert compiled.returncode == 0 and not compiled.stderr, f"{program}: {compiled.stderr.decode()}"
    for descriptors, code_object in codes_of(compiled.stdout):
        check_code_object(descriptors, code_object)
