"""Runs the examples of Markdown pages, and compares what they print with what the pages show.

    run_examples.py ROOT BUILD PAGE...

Each page runs from top to bottom in a scratch folder that has `examples` and `build`, as the repository's root does.

- A block whose first line is a comment with only a file's name, as `// NAME.gpk`, is written to that file.
- In a `console` block, a line that starts with `$ ` is a bash command, and the lines up to the next one are its
  standard output and error. `...` stands for any text, and on a line of its own for any number of lines. A command
  must succeed, unless its output shows `error:`.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(?://|#) ([\w/-]+\.\w+)\n")
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def matches(shown, printed):
    pattern = "".join(
        r"(?:.*\n)*" if line.strip() == "..." else ".*".join(map(re.escape, line.rstrip().split("..."))) + r" *\n"
        for line in shown.splitlines()
    )
    return re.fullmatch(pattern, printed) is not None


def run_command(place, command, shown, folder):
    done = subprocess.run(
        ["bash", "-c", command],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        check=False,
    )
    passed = matches(shown, done.stdout) and (done.returncode == 0 or "error:" in shown)
    if not passed:
        print(f"{place}: $ {command}\nshows:\n{shown}but prints, with status {done.returncode}:\n{done.stdout}")
    return passed


def run_page(page, folder):
    """Yields whether each command did what the page shows."""
    text = page.read_text()
    for block in BLOCK.finditer(text):
        language, body = block.groups()
        if name := FILE_NAME.match(body):
            (folder / name[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / name[1]).write_text(body)
        elif language == "console":
            for example in COMMAND.finditer(body):
                line = text.count("\n", 0, block.start(2) + example.start()) + 1
                yield run_command(f"{page}:{line}", *example.groups(), folder)


def main(root, build, *pages):
    outcomes = []
    for page in pages:
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(root / "examples", Path(scratch, "examples"))
            Path(scratch, "build").symlink_to(build.resolve())
            outcomes += run_page(page, Path(scratch))
    print(f"{outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return 0 if outcomes and all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
