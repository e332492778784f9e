"""Names that must not collide."""

from collections.abc import Callable
from itertools import count


def free_name(name: str, is_free: Callable[[str], bool], gap: str = "_") -> str:
    """The first of `name`, `name_2`, `name_3` and so on that is free."""
    return next(filter(is_free, (f"{name}{gap}{number}" if number > 1 else name for number in count(1))))
