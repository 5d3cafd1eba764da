"""Where a bot is written. It takes the place only of a bot that could be packed again."""

import zipfile
from pathlib import Path

from gbdtbots.errors import GbdtbotsError
from gbdtbots.game import Game
from gbdtbots.roster.names import find_generation
from gbdtbots.roster.packed import names_packed, origin_of, packed_origin
from gbdtbots.store.data_folder import DataFolder
from gbdtbots.store.destination import Destination, seal_of


def bot_destination(path: Path, game: Game, data: DataFolder, force: bool) -> Destination:
    def can_remake(file: Path) -> bool:
        try:
            origin = packed_origin(game, file) if zipfile.is_zipfile(file) else seal_of(file)
            player = (origin or "").partition(" ")[0]
            return not names_packed(player) and origin == origin_of(find_generation(game, player, data))
        except GbdtbotsError:
            return False

    return Destination(path, force, can_remake)
