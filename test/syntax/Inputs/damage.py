"""A damaged program is parsed, or refused with an error that has a position, and almost never with a second."""

import random
import re
import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
programs = [re.sub(rb"// (CHECK|RUN).*\n", b"", Path(path).read_bytes()) for path in sys.argv[2:]]
generator = random.Random(1)
names = [str(number) for number in range(2000)]

folder.mkdir(exist_ok=True)
for name in names:
    text = generator.choice(programs)
    at = generator.randrange(len(text))
    inserted = generator.choice([generator.randbytes(1), generator.choice(text).to_bytes(1, "little"), b""])
    rest = generator.choice([text[at:], text[at + 1 :], b""])
    (folder / name).write_bytes(text[:at] + inserted + rest)

done = subprocess.run(["dump-syntax", *names], cwd=folder, capture_output=True, check=False)
assert done.returncode == 1 and not done.stderr, done.stderr
refused = re.findall(rb"^(\d+):\d+:\d+: error: \S", done.stdout, re.MULTILINE)
assert len(names) / 2 < len(set(refused)) < len(names), len(refused)
# A line end in the middle of a word really does leave two faulty lines.
assert len(refused) <= 1.005 * len(set(refused)), len(refused) - len(set(refused))
