"""Secrets held in memory, for tests of what is handed a store."""

import asyncio
from collections import defaultdict


class GivenSecrets:
    """Allows everything that is not in `refused`."""

    def __init__(self, values=(), refused=()):
        self.values = dict(values)
        self.refused = set(refused)
        self.tokens = {}
        self._locks = defaultdict(asyncio.Lock)

    async def read(self, name):
        return self.values.get(name)

    async def allows(self, permission):
        return permission not in self.refused

    def remedy(self, error):
        return "Ask the test."

    def token_lock(self, name):
        return self._locks[name]

    async def load_token(self, name):
        return self.tokens.get(name)

    async def save_token(self, name, token):
        self.tokens[name] = token
