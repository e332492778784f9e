"""The self-contained application for Linux, macOS and Windows. `packaging/build` runs PyInstaller on this."""

import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import copy_metadata

HERE, WORK = Path(CONF["specpath"]), Path(CONF["workpath"])
ROOT = HERE.parents[1]
sys.path.insert(0, str(HERE))

from contents import LEFT_OUT, SYSTEM_LIBRARIES, is_needed, modules  # noqa: E402
from icon import write_icon  # noqa: E402
from notices import write_notices  # noqa: E402

found = Analysis(
    [HERE / "entry.py"],
    pathex=[ROOT],
    hiddenimports=modules(ROOT),
    excludes=LEFT_OUT,
    datas=[(ROOT / "resources", "studio/bundled"), *copy_metadata("curlsmith")],
    module_collection_mode={"studio": "pyz+py"},  # An exported server is made of these sources.
)
if sys.platform == "linux":
    found.exclude_system_libraries(SYSTEM_LIBRARIES)
    # A Python that brings its own libraries, as conda's does, fails with the older ones of that name that Qt found.
    for index, (name, _, kind) in enumerate(found.binaries):
        if sys.base_prefix != "/usr" and (own := Path(sys.base_prefix, "lib", name)).is_file():
            found.binaries[index] = name, str(own), kind
    # It would load Qt for every command, and point the desktop's own Qt programs at our plugins.
    found.scripts = [script for script in found.scripts if script[0] != "pyi_rth_pyside6"]
files = [entry for entry in found.binaries + found.datas if is_needed(entry[0])]
notices = write_notices(WORK / "NOTICES.txt", [*found.pure, *files])
files.append((notices.name, str(notices), "DATA"))

suffix = {"win32": "ico", "darwin": "icns"}.get(sys.platform)
icon = suffix and str(write_icon(ROOT / "resources/icons/curlsmith.svg", WORK / f"curlsmith.{suffix}"))
archive = PYZ(found.pure)


def program(name, console):
    return EXE(archive, found.scripts, name=name, console=console, icon=icon, exclude_binaries=True)


# Outside Linux, a program either opens with no terminal or has the streams that the commands and stdio need.
windowed = [] if sys.platform == "linux" else [program("Curlsmith Studio", console=False)]
folder = COLLECT(program("curlsmith", console=True), *windowed, files, name="curlsmith")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Curlsmith.app",
        icon=icon,
        version=version("curlsmith"),
        bundle_identifier="app.curlsmith.studio",
        info_plist={"CFBundleExecutable": "Curlsmith Studio", "LSBackgroundOnly": False},
    )
else:
    shutil.move(Path(folder.name, "_internal", notices.name), folder.name)
if sys.platform == "linux":
    for path in (HERE / "install.sh", HERE / "curlsmith.desktop", ROOT / "resources/icons/curlsmith.svg"):
        shutil.copy(path, folder.name)
