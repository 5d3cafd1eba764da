import json

import pytest

from gbdtbots.store.replays import read_replays


@pytest.fixture
def stored(data_dir):
    """Every replay of every run, in order."""
    return lambda: [
        replay for path in sorted(data_dir.rglob("replays_*.gz")) for replay in read_replays(path)
    ]


@pytest.fixture
def bring(cli, tmp_path):
    """Saves `content` as a file, imports it and returns the report."""

    def run(content, *words, name="games.txt", env="connect_four", species="gbdt", status=0):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return json.loads(cli("import", env, species, path, "--json", *words, status=status).out)

    return run
