"""The games of a generation's self-play that `max_plies` ended."""

from contextlib import suppress
from typing import Any, NamedTuple

from gbdtbots.errors import GbdtbotsError
from gbdtbots.notation.ply_limit import NOTABLE_SHARE, about_stopped_games, shown_game
from gbdtbots.store.replays import read_replays, replay_files
from gbdtbots.store.run import Run


class StoppedGames(NamedTuple):
    sentences: str
    batch: int
    game_id: str
    """Of one of them."""

    def shown(self, run: Run) -> str:
        """That game's end. Empty if its replay is gone, or the rules have changed since."""
        with suppress(GbdtbotsError):
            for path in replay_files(run.batch_folder(self.batch)):
                for replay in read_replays(path):
                    if replay.id == self.game_id:
                        return shown_game(run.game, replay.moves)
        return ""

    def words(self, run: Run) -> tuple[str, ...]:
        """The arguments of the command that steps through that game, without `--data-dir`."""
        whose = run.game.source or run.game.name, run.species_source or run.species
        return "replay", *whose, "--batch", str(self.batch), "--game", self.game_id


def stopped_games(run: Run, row: dict[str, Any]) -> StoppedGames | None:
    """Of the newest batch that the row's generation learned from. None unless they are worth a word."""
    batch = row["head_batch"]
    record = run.batch(batch)
    if not record.stopped_at_limit or record.stopped_at_limit < NOTABLE_SHARE * record.games:
        return None
    said = about_stopped_games(run.game, record.stopped_at_limit, record.games, "of the latest self-play")
    return StoppedGames(said, batch, record.stopped_game)
