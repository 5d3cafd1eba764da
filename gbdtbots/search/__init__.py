"""One PUCT search for every game and every evaluator. `reference.py` shows it in its plain form."""
