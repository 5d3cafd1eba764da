"""Outside game records into a batch, and a run's games out again."""
