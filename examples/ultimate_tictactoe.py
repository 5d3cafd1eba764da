"""Ultimate tic-tac-toe: a board with regions, and fields that say who holds each and where play goes on."""

from gbdtbots.game import EMPTY, Field, Grid, Rules

TRIOS = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
CORNERS = [0, 3, 6, 27, 30, 33, 54, 57, 60]
BOARDS = [[corner + 9 * row + column for row in range(3) for column in range(3)] for corner in CORNERS]
BOARD_OF = [cell // 27 * 3 + cell % 9 // 3 for cell in range(81)]
SQUARE_OF = [cell // 9 % 3 * 3 + cell % 3 for cell in range(81)]
OPEN, DRAWN, ANY = 0, 3, -1


class UltimateTicTacToe(Rules):
    """Three in a line win a small board, and three small boards in a line win the game.

    The square that you play in sends your opponent to the small board in that place. If that board is won or
    full, they may play in any open one.
    """

    grid = Grid(9, 9, regions=BOARDS)
    symmetries = "all"
    fields = {
        "boards": Field(per="region", holds="mark", means="Who has won each small board."),
        "forced": Field(holds="region", means="The small board that must be played in."),
    }

    def start(self):
        self.boards = [OPEN] * 9
        self.forced = ANY

    def legal_moves(self):
        for board in range(9):
            if self.boards[board] == OPEN and self.forced in (ANY, board):
                for cell in BOARDS[board]:
                    if self.cells[cell] == EMPTY:
                        yield cell

    def play(self, cell):
        board, square, mark = BOARD_OF[cell], SQUARE_OF[cell], self.turn + 1
        cells = BOARDS[board]
        self.cells[cell] = mark
        if any(
            self.cells[cells[a]] == self.cells[cells[b]] == self.cells[cells[c]] == mark for a, b, c in TRIOS
        ):
            self.boards[board] = mark
            if any(self.boards[a] == self.boards[b] == self.boards[c] == mark for a, b, c in TRIOS):
                self.win(self.turn)
                return
        elif all(self.cells[other] != EMPTY for other in cells):
            self.boards[board] = DRAWN
        if OPEN not in self.boards:
            self.tie()
        self.forced = square if self.boards[square] == OPEN else ANY
        self.turn = 1 - self.turn
