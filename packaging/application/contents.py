"""What goes into the application, beyond and short of what PyInstaller finds by itself."""

import re
from pathlib import Path

LEFT_OUT = [
    # The hosted service runs from source or in its container.
    *"studio.host alembic jinja2 psycopg sqlalchemy".split(),
    # Its licence is the GPL.
    "readline",
    # Libraries import these where they happen to be installed.
    *"_pytest hypothesis mypy pkg_resources pydantic.mypy pydantic.v1 pytest setuptools tkinter".split(),
    *(f"PySide6.Qt{name}" for name in "Network OpenGL OpenGLWidgets Test UiTools".split()),
]

SYSTEM_LIBRARIES = [
    # Python's, whose versions differ between distributions.
    *(f"lib{name}.so*" for name in "bz2 crypto expat ffi lzma sqlite3 ssl uuid z zstd".split()),
    # Qt's, which a desktop may lack. Graphics, font and keyboard libraries must match the desktop, so are its own.
    *(f"libxcb-{name}.so*" for name in "cursor icccm image keysyms render-util shape util".split()),
]

_QT_LIBRARIES = "Core DBus Gui OpenGL Svg WaylandClient Widgets WlShellIntegration XcbQpa".split()
_QT_PLUGINS = "cocoa offscreen wayland windows xcb gif ico jpeg svg svgicon webp xdgdesktopportal".split()
_WHOLE_PLUGIN_FOLDERS = ("wayland-decoration-client", "wayland-shell-integration")


def modules(root: Path) -> list[str]:
    """Every module of ours, since the commands and the workers' jobs are imported by name."""
    paths = (path.relative_to(root).with_suffix("") for path in sorted((root / "studio").rglob("*.py")))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths if path.parts[1] != "host"]


def is_needed(destination: str) -> bool:
    """False for the parts of Qt and the icon fonts that the studio never loads, some of which have other licences."""
    path = Path(destination).as_posix()
    if plugin := re.search(r"PySide6/.*plugins/([\w-]+)/(?:lib)?q?([\w-]+)", path):
        folder, name = plugin.groups()
        return folder in _WHOLE_PLUGIN_FOLDERS or name in _QT_PLUGINS or name.endswith("platforminputcontextplugin")
    if library := re.search(r"(?:^|/)(?:lib)?Qt6?([A-Z]\w+)(?:\.|$)", path):
        return library[1] in _QT_LIBRARIES
    if path.startswith("qtawesome/fonts/"):
        return "/phosphor" in path
    return not re.match(r"PySide6/(.*translations/|opengl32sw)", path)
