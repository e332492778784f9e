"""The commands. Each is thin, and imports what it needs when it runs, so that the rest start fast."""


def main() -> None:
    from studio.cli.app import run

    run()
