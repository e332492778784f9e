"""The rows of a reply's tree. They are made when first asked for, so a reply of any size opens at once."""

from functools import cached_property
from typing import Any

from studio.output.paths import Location
from studio.output.tokens import value_tokens

BUCKET = 100
"""No row has more children: longer lists and objects are split into ranges, and ranges of ranges."""
_SAMPLED, _SAMPLED_TOKENS = 10, 5000


class Node:
    """A value in the reply, or a range of a long value's members."""

    def __init__(
        self, value: Any, location: Location = (), parent: "Node | None" = None, row: int = 0, part: range | None = None
    ) -> None:
        self.value = value
        self.location = location
        self.parent = parent
        self.row = row
        self.is_range = part is not None
        self.members = part or range(len(value) if isinstance(value, dict | list) else 0)
        self._children: dict[int, Node] = {}

    @cached_property
    def step(self) -> int:
        """How many members each child stands for."""
        step = 1
        while len(self.members) > step * BUCKET:
            step *= BUCKET
        return step

    @cached_property
    def count(self) -> int:
        return -(-len(self.members) // self.step)

    @cached_property
    def keys(self) -> list[str]:
        """An object's names in order, shared with its ranges."""
        return self.parent.keys if self.is_range and self.parent else list(self.value)

    def key(self, position: int) -> str | int:
        return self.keys[position] if isinstance(self.value, dict) else position

    def child(self, row: int) -> "Node":
        if row not in self._children:
            step = self.step
            part = self.members[row * step : (row + 1) * step]
            if step > 1:
                self._children[row] = Node(self.value, self.location, self, row, part)
            else:
                key = self.key(part.start)
                self._children[row] = Node(self.value[key], (*self.location, key), self, row)
        return self._children[row]

    def children(self) -> list["Node"]:
        return [self.child(row) for row in range(self.count)]

    @cached_property
    def tokens(self) -> int:
        if not self.is_range:
            return value_tokens(self.value)
        sample: list[int] = []
        for position in self.members[:: -(-len(self.members) // _SAMPLED)]:
            key = self.key(position)
            sample.append(value_tokens({key: self.value[key]} if isinstance(key, str) else self.value[key]))
            if sum(sample) > _SAMPLED_TOKENS:
                break
        return sum(sample) * len(self.members) // len(sample)

    @property
    def is_estimated(self) -> bool:
        return "tokens" in vars(self)

    def release(self) -> None:
        """Undo the cycles between rows, which would keep a large reply until the next full collection."""
        while self._children:
            self._children.popitem()[1].release()

    def find(self, location: Location) -> "Node":
        """The row of the value at that location, which must exist below this one."""
        node = self
        for key in location:
            position = key if isinstance(key, int) else node.keys.index(key)
            while True:
                node = node.child((position - node.members.start) // node.step)
                if not node.is_range:
                    break
        return node


def opened_at_first(root: Node, rows: int = 40) -> list[Node]:
    """The rows to expand in a new reply, nearest first: of each list only the first item, and about that many rows."""
    opened: list[Node] = []
    waiting = [root]
    for node in waiting:
        listed = isinstance(node.value, list) or node.step > 1
        # A list's other items follow its first, so they push nothing of it out of sight.
        cost = min(node.count, 3) if listed else node.count
        if node.count and (cost <= rows or len(opened) < 3):
            rows -= cost
            opened.append(node)
            waiting += [node.child(0)] if listed else node.children()
    return opened
