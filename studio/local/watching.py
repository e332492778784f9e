"""Follows a workspace's folder, so that a saved edit is live at once in every process."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path

from watchfiles import awatch

from studio.local.errors import LocalError

# The folder is read this often even when the OS reports nothing, which covers network drives,
# the targets of links, and a folder that was replaced.
QUIET_SECONDS = 5
RETRY_SECONDS = 1

log = logging.getLogger(__name__)


async def follow(root: Path, refresh: Callable[[], object]) -> None:
    """Call `refresh`, in a thread, after each change. Runs until cancelled."""
    while True:
        try:
            await asyncio.to_thread(refresh)
            await _follow_notices(root, refresh)
        except (OSError, RuntimeError, LocalError) as error:
            log.debug("%s cannot be watched: %s", root, error)
            await asyncio.sleep(RETRY_SECONDS)


async def _follow_notices(root: Path, refresh: Callable[[], object]) -> None:
    """Returns after a quiet spell."""
    notices = awatch(
        root,
        watch_filter=None,
        recursive=False,
        debounce=200,
        step=20,
        rust_timeout=QUIET_SECONDS * 1000,
        yield_on_timeout=True,
    )
    async with aclosing(notices):
        async for changes in notices:
            if not changes:
                return
            await asyncio.to_thread(refresh)
