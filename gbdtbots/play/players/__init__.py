"""Whatever can choose a move: bots and baselines."""
