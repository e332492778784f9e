"""The tools that ship with the product."""

from pathlib import Path

from studio.local.entry import SUFFIX
from studio.local.files import write_whole
from studio.resources import resource
from studio.tools.definition import Definition
from studio.tools.files import read_definition


def templates() -> list[Definition]:
    """Tools for real APIs, to start a new one from."""
    return [read_definition(path.read_bytes()) for path in sorted(resource("templates").glob(f"*{SUFFIX}"))]


def write_starter(root: Path) -> None:
    """Fill a folder with the tools that call the demo API."""
    for path in resource("starter").glob(f"*{SUFFIX}"):
        write_whole(root / path.name, path.read_bytes())
