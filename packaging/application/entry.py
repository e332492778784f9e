"""Where the self-contained application starts: as a worker, or as `curlsmith`."""

import os
import sys


def restore_environment() -> None:
    """The programs that we start, a file manager or a browser, must load the system's libraries and not ours.

    This process keeps ours, since the loader reads the path only once. With no `_PYI_` variables, a Curlsmith that we
    start sets the path anew for itself.
    """
    if sys.platform == "linux":
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
    for name in [name for name in os.environ if name.startswith("_PYI_")]:
        del os.environ[name]


if sys.argv[1:] == ["--worker"]:
    from studio.calls.workers_child import serve

    serve()
else:
    from studio.cli import main

    restore_environment()
    main()
