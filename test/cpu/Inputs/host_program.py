"""host_program.py MODULE FILE: writes out the host program of a module's first target."""

import json
import sys
from pathlib import Path

module = Path(sys.argv[1]).read_bytes()
end = 40 + int.from_bytes(module[32:40], "little")
offset, size = json.loads(module[40:end])["targets"][0]["host_program"]
start = end + -end % 16 + offset
Path(sys.argv[2]).write_bytes(module[start : start + size])
