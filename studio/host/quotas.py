"""How much one account may take of each replica."""

import math
import time
from dataclasses import dataclass

from studio.calls.limits import MIB, Limits
from studio.tools.definition import RESULT_LIMIT

LIMITS = Limits(reply_bytes=32 * MIB, result_characters=RESULT_LIMIT, hosted=True)
ACCOUNT_BYTES = 4 * MIB
API_REQUESTS_A_MINUTE = 600


@dataclass(frozen=True, slots=True)
class Quota:
    tools: int = 500
    calls_a_minute: int = 3000
    calls_at_once: int = 64

    @property
    def requests_a_minute(self) -> int:
        """For each key. A client lists and shakes hands as well as calls."""
        return 600 + 4 * self.calls_a_minute

    @property
    def requests_at_once(self) -> int:
        """For each key, open streams included."""
        return 200 + self.calls_at_once


class Allowance:
    """A minute's worth may be spent at once, and comes back evenly."""

    def __init__(self, a_minute: int) -> None:
        self._a_minute = a_minute
        self._left = float(a_minute)
        self._counted = time.monotonic()

    def spend(self) -> int:
        """0 if there was one to spend; else the seconds until there is."""
        now = time.monotonic()
        self._left = min(self._left + (now - self._counted) * self._a_minute / 60, self._a_minute)
        self._counted = now
        if self._left < 1:
            return math.ceil((1 - self._left) * 60 / self._a_minute)
        self._left -= 1
        return 0
