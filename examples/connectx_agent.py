# Add this to the end of a standalone bot of connect_four_rules.py, and submit the two as one file.
# Kaggle calls the last function in the file, and allows 2 seconds a move.


def agent(observation, configuration):
    column = choose(board=observation.board, mover=observation.mark - 1, move_time_ms=1500)  # noqa: F821
    return int(column) - 1
