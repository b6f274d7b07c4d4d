"""The checker goes on after a mistake: recovery.py SCRATCH_FILE COUNT PROGRAM...

One misspelt name gives one error, in its place. Any mix of wrong names gives errors, and never a crash.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

WORD = re.compile(r'//.*|"[^"]*"|\b\d[\w.]*|(?<![\w.])([A-Za-z]\w*)')
KEYWORDS = "assert break const else entry false fn for if import in let map print struct test true var while".split()


def errors(path, text):
    path.write_text(text)
    done = subprocess.run(["dump-checked", path], capture_output=True, text=True, check=False)
    found = re.findall(r":(\d+):\d+: error: (.*)", done.stderr)
    assert done.returncode == bool(found), f"status {done.returncode} for\n{text}\n{done.stderr}"
    return found


def names(text):
    return [match for match in WORD.finditer(text) if match[1] and match[1] not in KEYWORDS]


def replace(text, match, word):
    return text[: match.start()] + word + text[match.end() :]


path, count, programs = Path(sys.argv[1]), int(sys.argv[2]), [Path(name).read_text() for name in sys.argv[3:]]
chance = random.Random(1)
several = 0
for _ in range(count):
    text = chance.choice(programs)
    call = chance.choice([name for name in names(text) if text[name.end()] == "("])
    if not re.search(r"(fn|entry) $", text[: call.start()]):
        found = errors(path, replace(text, call, "zzz"))
        assert found == [(str(text.count("\n", 0, call.start()) + 1), "unknown name `zzz`")], (text, call, found)
    for _ in range(4):
        text = replace(text, chance.choice(names(text)), chance.choice(names(text))[1])
    several += len(errors(path, text)) > 1
assert several > count / 5, several
