"""How often a player misses the best moves, on sets of solved or labelled positions."""

import argparse
import csv
from pathlib import Path

from gbdtbots.loading.discovery import load_game
from gbdtbots.notation.lines import follow
from gbdtbots.play.players.agent import Limit
from gbdtbots.play.players.analysis import analyze
from gbdtbots.roster.names import load_player
from gbdtbots.store.data_folder import DataFolder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="TSV files: `moves`, and `best_columns` or `best_moves`")
    parser.add_argument(
        "--game", default="connect_four", help="or examples/connect_four_rules.py, or quoridor"
    )
    parser.add_argument("--sets", default="*", help="such as begin_hard")
    parser.add_argument("--player", default="pretrained")
    parser.add_argument("--simulations", type=int, default=600)
    parser.add_argument("--data-dir", type=Path)
    arguments = parser.parse_args()
    game = load_game(arguments.game)
    player = load_player(game, arguments.player, Limit(arguments.simulations), DataFolder(arguments.data_dir))
    print(f"Mistakes by {player.name} at {arguments.simulations} simulations")
    for path in sorted(arguments.folder.glob(f"{arguments.sets}.tsv")):
        rows = list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))
        # Columns are written without spaces between them.
        name, split = ("best_columns", list) if "best_columns" in rows[0] else ("best_moves", str.split)
        states = (follow(game, split(row["moves"]))[0] for row in rows)
        found = zip(rows, analyze(game, player, states), strict=True)
        mistakes = sum(analysis.best_move not in split(row[name]) for row, analysis in found)
        print(f"  {path.stem:14} {mistakes / len(rows):5.1%} of {len(rows):,}")


if __name__ == "__main__":
    main()
