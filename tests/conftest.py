import os

import pytest
from scripted import scripted  # noqa: F401

from yester import Memory


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=9, help="how often test_faults kills a process")


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test sees the developer's settings, keys, Prefect server or home folder."""
    for name in list(os.environ):
        if name.startswith(("YESTER_", "OPENAI_", "PREFECT_API_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("YESTER_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PREFECT_HOME", str(tmp_path / "prefect"))


@pytest.fixture
def home(tmp_path):
    return tmp_path / "home"


@pytest.fixture
def memory():
    return Memory(timezone="UTC")
