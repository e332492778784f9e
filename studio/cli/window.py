"""`curlsmith open`."""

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
    try:
        from studio.ui.app import run
    except ImportError as error:
        raise Failure(
            f"The studio needs Qt, which cannot be loaded: {error}\n"
            "Install what is missing. The other commands work without it: see curlsmith --help.",
            status=1,
        ) from error
    raise typer.Exit(run(folder or workspace))
