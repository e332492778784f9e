"""Finds the files that ship with the product."""

from pathlib import Path


def resource(*parts: str) -> Path:
    """A wheel and a frozen application carry `resources/` inside the package; a checkout keeps it alongside."""
    package = Path(__file__).parent
    bundled = package / "bundled"
    return (bundled if bundled.is_dir() else package.parent / "resources").joinpath(*parts)
