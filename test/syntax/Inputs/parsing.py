"""Runs dump-syntax on texts made by a test."""

import subprocess
import tempfile


def dump(data, *options):
    """The status and the output for a file that holds `data`."""
    with tempfile.NamedTemporaryFile() as file:
        file.write(data.encode() if isinstance(data, str) else data)
        file.flush()
        done = subprocess.run(["dump-syntax", *options, file.name], capture_output=True, check=False)
    assert done.returncode in (0, 1), done.stderr
    return done.returncode, done.stdout.decode(errors="replace")
