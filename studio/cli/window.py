"""`curlsmith open`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from studio.cli.common import Failure, WorkspaceOption

app = typer.Typer()


@app.command("open")
def open_studio(
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="The workspace.", file_okay=False)] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Open the studio."""
    with explaining_qt():
        from studio.ui.app import run
    if lacks_display():
        raise Failure("The studio needs a display, and there is none. The commands need none: see curlsmith --help.", 1)
    raise typer.Exit(run(folder or workspace))


def lacks_display() -> bool:
    """Qt would abort the process."""
    return sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


@contextmanager
def explaining_qt() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise Failure(
            f"The studio needs Qt, which cannot be loaded: {error}\n"
            "curlsmith doctor says what to install. The other commands work without it: see curlsmith --help.",
            status=1,
        ) from error
