"""One PUCT search for every game and every evaluator."""
