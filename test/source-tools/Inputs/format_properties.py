"""Formats random programs, laid out at random: format_properties.py FOLDER COUNT"""

import random
import re
import subprocess
import sys
from pathlib import Path

from programs import Programs

BREAKS = ["\n", "\r\n", "\n\n\n", " // after\n", "\n  // above  \n", "\n\n//\n\n", "\n/// about\n"]


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def comments(text):
    return [match[1].rstrip() for match in re.finditer(r'"(?:\\.|[^"\\])*"|(//.*)', text) if match[1]]


def main(folder, count):
    texts = {}
    for seed in range(count):
        chance = random.Random(seed)
        tokens = Programs(chance).file()
        often = chance.choice([0, 0.02, 0.1, 0.5])
        breaks = [chance.choice(BREAKS) if chance.random() < often else "" for _ in tokens]
        for twin in "ab":  # They differ in their spaces alone.
            gaps = [gap + chance.choice([" ", "   ", "\t"]) for gap in breaks]
            texts[folder / f"{seed}{twin}.gpk"] = "".join(gap + token for gap, token in zip(gaps, tokens, strict=True))
    for path, text in texts.items():
        path.write_text(text)

    trees = run("dump-syntax", *texts)
    run("gpk", "fmt", *texts)
    assert run("dump-syntax", *texts) == trees, "a meaning changed"
    run("gpk", "fmt", "--check", *texts)
    for path, text in texts.items():
        result = path.read_bytes().decode()
        assert comments(result) == comments(text), f"{path}: a comment changed"
        assert result == path.with_stem(path.stem[:-1] + "a").read_text(), f"{path}: spaces mattered"
        assert not re.search(r"[\t\r]| \n|\n\n\n|\A\n|\n\n\Z|[^\n]\Z", result), f"{path}: stray space"
        for line in result.splitlines():
            code = line.split("//")[0].rstrip()
            assert len(code) <= 120 or code.startswith(" " * 40), f"{path}: too long: {line}"
    print(f"{len(texts)} files, {sum(len(path.read_text().splitlines()) for path in texts)} lines")


main(Path(sys.argv[1]), int(sys.argv[2]))
