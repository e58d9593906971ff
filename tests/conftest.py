import os

import pytest
from scripted import scripted  # noqa: F401


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test sees the developer's settings, keys or home folder."""
    for name in list(os.environ):
        if name.startswith(("YESTER_", "OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("YESTER_HOME", str(tmp_path / "home"))
