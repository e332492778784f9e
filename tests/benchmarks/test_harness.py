import re
import sys

import pytest

from tests.benchmarks.__main__ import SECTIONS
from tests.support.installs import ROOT, run


@pytest.mark.slow
def test_each_section_runs_on_our_side_and_prints_figures():
    printed = run(sys.executable, "-m", "tests.benchmarks", "--brief", cwd=ROOT)
    _, *parts = re.split(r"\n\[(\w+)\].*\n", printed)
    assert parts[::2] == list(SECTIONS)
    assert all(re.search(r": .*\d", figures) for figures in parts[1::2])
