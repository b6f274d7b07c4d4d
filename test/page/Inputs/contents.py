"""Checks that a page holds all of the source, the outline and the code, as text: contents.py TARGET FILE [OPTION...]"""

import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

target, file, *options = sys.argv[1:]


def gpkc(*words):
    return subprocess.run(["gpkc", file, "--target", target, *options, *words], capture_output=True, check=True).stdout


class Page(HTMLParser):
    """Collects the text of each source line, each line of the outline, and each kernel's heading and code."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.pane, self.sink = [], None, None
        self.source, self.outline, self.headings, self.code = [], [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append(tag)
        assert not any(name.startswith("on") or name == "src" for name in attributes), attributes
        if attributes.get("tabindex"):
            self.pane = attributes["id"]
        if tag == "article":
            self.code.append("")
        starts = {("source", "pre"): self.source, ("outline", "p"): self.outline, ("code", "h3"): self.headings}
        if (self.pane, tag) in starts:
            self.sink = starts[self.pane, tag]
            self.sink.append("")
        elif (self.pane, tag) == ("code", "pre"):
            self.sink = self.code

    def handle_endtag(self, tag):
        if tag in ("pre", "p", "h3"):
            self.sink = None

    def handle_data(self, data):
        if self.sink is not None:
            self.sink[-1] += data


def instructions(assembly):
    return re.findall(r"^\t[a-z@].*", assembly, re.MULTILINE)


page = Page(gpkc("--emit", "html").decode())
assert page.tags.count("script") == page.tags.count("style") == 1 and not {"img", "b", "link"} & set(page.tags)

lines = Path(file).read_text("utf-8-sig").splitlines()
assert page.source[: len(lines)] == lines

explained = [line.strip() for line in gpkc("--explain", "--no-split").decode().splitlines() if line.startswith(" ")]
assert [line.replace("`", "") for line in page.outline] == [line.replace("`", "") for line in explained]

assembly = gpkc("--emit", "ptx" if target.startswith("sm_") else "amdgcn").decode()
assert instructions("".join(page.code)) == instructions(assembly)
for heading, code in zip(page.headings, page.code, strict=True):
    role = re.search(r"kernel \d+, (\S+):", heading)[1].replace("-", "_")
    assert len(re.findall(rf"^(?:\.visible \.entry )?\w+_{role}_\d\w*[(:]", code, re.MULTILINE)) == 1, heading

print(f"{len(page.source)} lines, {len(page.code)} kernels")
