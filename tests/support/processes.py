"""Programs that run beside a test."""

import re
import subprocess
from contextlib import contextmanager


@contextmanager
def running(*command, **options):
    """The process, with its pipes as text. It is stopped if the block does not end it."""
    with subprocess.Popen(command, encoding="utf-8", **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


def announced_port(process):
    """The loopback port that a server names on stderr once it listens."""
    said = ""
    while not (found := re.search(r"127\.0\.0\.1:(\d+)", said)):
        said += (line := process.stderr.readline())
        assert line, said
    return int(found[1])
