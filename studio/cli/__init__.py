"""The commands. Each is thin, and imports what it needs when it runs, so that the rest start fast."""

import gc

COLLECT_AFTER = 50_000
"""Imports and calls leave few cycles. By default the collector would look for them every 700 objects."""


def main() -> None:
    gc.set_threshold(COLLECT_AFTER)
    from studio.cli.app import run

    try:
        run()
    finally:
        gc.freeze()  # Spares the interpreter's exit its walks through all that was imported.
