"""Other people's programs, each installed once in an environment of its own under `.cache/programs`."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / ".cache" / "programs"
# Taken at import: tests get a private HOME and no proxy, and installers need the user's own settings and caches.
INSTALLER_ENVIRONMENT = dict(os.environ)


def run(*command, **options):
    """The program's stdout. If it fails, so does the test, with all that it printed."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL, **options)
    assert done.returncode == 0, f"{done.stdout}\n{done.stderr}"
    return done.stdout


def uv(*arguments):
    return run(sys.executable, "-m", "uv", "--quiet", *arguments, env=INSTALLER_ENVIRONMENT)


def program_in(environment, name):
    return environment / ("Scripts" if os.name == "nt" else "bin") / name


def cached(wanted, install):
    """The folder that `install(folder)` fills. It appears whole, so tests that run side by side can share it."""
    folder = CACHE / hashlib.sha256(repr(wanted).encode()).hexdigest()[:12]
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            install(Path(scratch, "new"))
            with suppress(OSError):  # Another test was quicker.
                Path(scratch, "new").rename(folder)
    return folder


def python_with(*requirements):
    """A Python that has those packages, and not ours."""

    def install(folder):
        uv("venv", "--relocatable", "--python", sys.executable, folder)
        uv("pip", "install", "--compile-bytecode", "--python", folder, *requirements)

    return program_in(cached((sys.version, requirements), install), "python")


@cache
def recent(name, package, least):
    """The program on PATH if its version is at least that, else conda-forge's."""
    if found := shutil.which(name):
        version = re.search(r"(\d+)\.(\d+)", run(found, "--version", env=INSTALLER_ENVIRONMENT))
        if tuple(map(int, version.groups())) >= least:
            return Path(found)
    if not shutil.which("micromamba"):
        pytest.skip(f"Needs {name} {least[0]}.{least[1]} or later on PATH, or micromamba to install it")
    create = ["micromamba", "create", "--quiet", "--yes", "--channel", "conda-forge", package]
    folder = cached(create, lambda folder: run(*create, "--prefix", folder, env=INSTALLER_ENVIRONMENT))
    return Path(shutil.which(name, path=os.pathsep.join(map(str, [folder / "bin", folder, folder / "Library/bin"]))))


def node():
    return recent("node", "nodejs=22", (22, 0))


def path_with_node():
    return f"{node().parent}{os.pathsep}{os.environ['PATH']}"


def npm_folder(package):
    """A folder whose `node_modules` has that package."""
    path = path_with_node()

    def install(folder):
        npm = shutil.which("npm", path=path)
        run(npm, "install", "--ignore-scripts", "--prefix", folder, package, env=INSTALLER_ENVIRONMENT | {"PATH": path})

    return cached(package, install)


def npm_program(package, name):
    """A function that runs that program of the package, like `run`."""
    program, path = shutil.which(name, path=npm_folder(package) / "node_modules" / ".bin"), path_with_node()
    return lambda *arguments, **options: run(program, *arguments, env=os.environ | {"PATH": path}, **options)
