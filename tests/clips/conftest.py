import pytest
from clips import museum

from guidenb import BlockStore


@pytest.fixture
def store(tmp_path):
    """Clips 1, 2 and 3 are the museum's hours, prices and access."""
    with BlockStore(tmp_path / "clips.db") as store:
        store.clip_many(museum.page(), [museum.hours, museum.prices, museum.access])
        yield store
