import os
from pathlib import Path

import pytest
from clients import Clients

# Read before any test replaces the environment. scripts/test-agents sets it.
INSTALLED = os.environ.get("HOOKWRIGHT_TEST_AGENTS")


@pytest.fixture
def home_name():
    return "o'brien home"


@pytest.fixture
def clients(home):
    assert INSTALLED, "run these tests with scripts/test-agents"
    home.project()
    return Clients(home, Path(INSTALLED))
