"""Hosts that many tests share, each test with accounts of its own."""

from itertools import count

import pytest

from tests.support.hosting import running_host

_numbers = count()


@pytest.fixture(scope="session")
def sqlite_host(tmp_path_factory):
    with running_host(tmp_path_factory.mktemp("host")) as running:
        yield running


@pytest.fixture(scope="session")
def postgres_host(tmp_path_factory, postgres):
    with running_host(tmp_path_factory.mktemp("host"), postgres.new_database()) as running:
        yield running


@pytest.fixture
def shared(request):
    """On SQLite, unless the test is marked `on_both`."""
    return request.getfixturevalue(getattr(request, "param", "sqlite_host"))


@pytest.fixture
def new_name():
    return lambda stem: f"{stem}{next(_numbers)}"


@pytest.fixture
def heron(shared, new_name):
    return shared.client(new_name("heron"))


@pytest.fixture
def otter(shared, new_name):
    return shared.client(new_name("otter"))
