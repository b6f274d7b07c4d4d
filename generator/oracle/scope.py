"""The values of names, for a set of lanes."""

from __future__ import annotations

from .values import Data, Value, pick


class Scope:
    def __init__(self, lanes: int, outer: Scope | None = None, rows: Data | None = None, in_map: bool = False) -> None:
        self.lanes, self.outer, self.in_map = lanes, outer, in_map
        self.rows = rows  # the lane of `outer` that each of its own belongs to
        self.values: dict[str, Value] = {}
        self.declared: set[str] = set()  # the other values are of outer variables, assigned here

    def within(self, rows: Data) -> Scope:
        """Some of the lanes."""
        return Scope(len(rows), self, rows, self.in_map)

    def iterations(self, rows: Data) -> Scope:
        return Scope(len(rows), self, rows, in_map=True)

    def declare(self, name: str, value: Value) -> None:
        self.values[name] = value
        self.declared.add(name)

    def find(self, name: str) -> tuple[Value, Data | None]:
        """A value, and which of its items each lane has, so that indexing need not copy an array for each lane."""
        if name in self.values:
            return self.values[name], None
        assert self.outer and self.rows is not None
        value, rows = self.outer.find(name)
        return value, self.rows if rows is None else rows[self.rows]

    def value(self, name: str) -> Value:
        value, rows = self.find(name)
        return value if rows is None else pick(value, rows)
