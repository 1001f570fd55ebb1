"""A cache of each test's own, and a small folder of pictures."""

import pytest

from tests.lib.datasets.support import make_folder


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COURSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("COURSE_DATA", raising=False)


@pytest.fixture
def pets(tmp_path):
    return make_folder(tmp_path / "my pets", ["cat", "écureuil", "train"], each=10)
