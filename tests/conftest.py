import os

import pytest
from support import FIRST_RELEASE, Home, link_tools, unpack_release


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="rewrite what the cases in golden/ expect")


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    return link_tools(tmp_path_factory.mktemp("tools"))


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    """The command of release 0.1, to make what users have stored."""
    return unpack_release(tmp_path_factory.mktemp("release"), FIRST_RELEASE)


@pytest.fixture
def home_name():
    return "home"


@pytest.fixture(autouse=True)
def home(tmp_path, tools, home_name, monkeypatch):
    """An empty HOME, and an environment built from nothing: for the test itself, and for all that it starts."""
    home = Home(tmp_path.resolve() / home_name, tools)
    for name in list(os.environ):
        if not name.startswith("PYTEST_"):
            monkeypatch.delenv(name)
    for name, value in home.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home.path)
    umask = os.umask(0o022)
    yield home
    os.umask(umask)
