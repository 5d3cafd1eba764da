from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
SAMPLE_GAMES = ROOT / "tests" / "sample_games"
