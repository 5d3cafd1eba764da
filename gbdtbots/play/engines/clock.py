"""How much of a game's clock one move may take."""

from dataclasses import dataclass

from gbdtbots.play.players.agent import MAX_MOVE_TIME_MS

MOVES_TO_GO = 25
PERIOD_SHARE = 0.9
"""Of an overtime period. The rest is for the reply to reach the referee."""
LAG_MS = 5
"""What a referee is taken to count for each move beyond what the engine can see."""


def share_of_clock(left_ms: int, increment_ms: int = 0, moves_to_go: int = 0) -> int:
    share = left_ms // (moves_to_go or MOVES_TO_GO) + increment_ms
    return max(min(share, left_ms // 2, MAX_MOVE_TIME_MS), 1)


@dataclass
class Clock:
    """One side's clock as GTP describes it: a main time, and then periods of so many moves each."""

    left_ms: int
    period_ms: int = 0
    period_moves: int = 0
    moves_left: int = 0
    """In the current period. 0 during the main time."""

    def move_time_ms(self) -> int:
        if self.moves_left:
            return _share_of_period(self.left_ms, self.moves_left)
        in_overtime = _share_of_period(self.period_ms, self.period_moves) if self.period_moves else 0
        return max(share_of_clock(self.left_ms), in_overtime)

    def count_move(self, spent_ms: int) -> None:
        self.left_ms -= spent_ms + LAG_MS
        if not self.moves_left and self.left_ms < 0 and self.period_moves:
            self.left_ms, self.moves_left = self.left_ms + self.period_ms, self.period_moves
        if self.moves_left == 1:
            self.left_ms, self.moves_left = self.period_ms, self.period_moves
        elif self.moves_left:
            self.moves_left -= 1


def _share_of_period(left_ms: int, moves: int) -> int:
    return max(min(int(PERIOD_SHARE * left_ms / moves), MAX_MOVE_TIME_MS), 1)
