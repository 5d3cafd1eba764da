"""How much of a game's clock one move may take."""

from gbdtbots.play.players.agent import MAX_MOVE_TIME_MS

MOVES_TO_GO = 25


def share_of_clock(left_ms: int, increment_ms: int = 0, moves_to_go: int = 0) -> int:
    share = left_ms // (moves_to_go or MOVES_TO_GO) + increment_ms
    return max(min(share, left_ms // 2, MAX_MOVE_TIME_MS), 1)
