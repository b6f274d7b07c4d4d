"""Sets one number of a module's plan after another to 9, with the checksum mended, and shows what `gpk info` says."""

import ctypes
import re
import struct
import subprocess
import sys
from pathlib import Path

xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
xxh3.restype = ctypes.c_uint64
whole, damaged = Path(sys.argv[1]).read_bytes(), Path(sys.argv[1] + ".damaged.gpkm")
for key in ("cell", "part", "join", "kind"):
    data = re.sub(rf'("{key}": ?)\d'.encode(), rb"\g<1>9", whole, count=1)
    damaged.write_bytes(data[:16] + struct.pack("<Q", xxh3(data[24:], ctypes.c_size_t(len(data) - 24))) + data[24:])
    subprocess.run(["gpk", "info", damaged], stderr=subprocess.STDOUT, check=False)
