"""Applies a TextMate grammar, as far as ours uses the format: scopes.py GRAMMAR FILE prints `SCOPE TEXT` lines."""

import json
import re
import sys
from pathlib import Path


def scan(line, at, rules, end=None):
    """Yields scopes and their text, and returns where `end` matched. The earliest match wins, then the first rule."""
    while True:
        matches = [(re.compile(rule.get("match") or rule["begin"]).search(line, at), rule) for rule in rules]
        matches = [(re.compile(end).search(line, at), None), *matches] if end else matches
        match, rule = min((pair for pair in matches if pair[0]), key=lambda pair: pair[0].start(), default=(None, None))
        if not rule:
            return match.end() if match else len(line)
        at = match.end()
        if "begin" in rule:
            at = yield from scan(line, at, rule["patterns"], rule["end"])
        if "name" in rule:
            yield rule["name"], line[match.start() : at]
        for number, capture in rule.get("captures", {}).items():
            yield capture["name"], match[int(number)]


grammar, source = (Path(path).read_text() for path in sys.argv[1:])
for line in source.splitlines():
    for scope, text in scan(line, 0, json.loads(grammar)["patterns"]):
        print(scope.removesuffix(".gpk"), text)
