import numpy as np

from gbdtbots.web import memory


def test_trees_are_kept_until_they_pass_the_bound(monkeypatch):
    monkeypatch.setattr(memory, "MOST_KEPT_BYTES", 60 << 20)
    trees = []
    bound = memory.MemoryBound(trees.clear)
    kept = []
    for _ in range(4):
        trees.append(np.ones(40 << 20, np.uint8))
        bound.enforce(is_idle=True)
        kept.append(len(trees))
    assert kept == [1, 0, 1, 0]
