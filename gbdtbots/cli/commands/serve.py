"""`serve`: play and analysis in the browser."""

import ipaddress
from typing import Annotated

from typer import Argument, Option

from gbdtbots.cli import options
from gbdtbots.cli.terminal.output import console
from gbdtbots.errors import GbdtbotsError, UsageError, how_to_install

WEB_PACKAGES = ("fastapi", "starlette", "uvicorn")


def serve(
    envs: Annotated[
        list[str] | None,
        Argument(
            metavar="[ENV]...",
            help="Games to offer first, such as my_game.py. Packed bots' files may follow their game.",
        ),
    ] = None,
    host: Annotated[
        str, Option(help="The address to listen on. 0.0.0.0 lets your network in.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    data_dir: options.DataDir = None,
    threads: options.Threads = 1,
) -> None:
    """Play the bots, ask them why, and step through their games, in the browser."""
    try:
        from gbdtbots.web import server
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in WEB_PACKAGES:
            raise
        raise UsageError(f"serve needs the extra 'web'. {how_to_install('web')}") from None
    from gbdtbots.cli.terminal.board_text import printable
    from gbdtbots.play.players.agent import Limit
    from gbdtbots.store.data_folder import DataFolder
    from gbdtbots.web.catalog import Catalog
    from gbdtbots.web.thinking import warm_up

    notes = console(stderr=True)

    def note(text: str) -> None:
        notes.print(printable(text), soft_wrap=True)

    Limit(threads=threads)  # refuses a number that is out of range
    data = DataFolder(data_dir)
    if data.given and not data.path.is_dir():
        raise UsageError(f"There is no folder {data.given}. Check --data-dir.")
    with server.listen(host, port) as listener:
        catalog = Catalog(envs or (), data)
        for sentence in catalog.left_out:
            note(sentence)
        first = next(iter(catalog.games.values()))
        note(f"Preparing {first.name}. The first start compiles the game and the search.")
        try:
            with notes.status("Preparing"):
                warm_up(first, data)
        except GbdtbotsError as error:
            note(str(error))  # the other bots and games may be sound

        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback:
            note("Whoever can reach this address can play and read the recorded games: there is no login.")
        shown = "localhost" if server.is_wildcard(host) else server.url_host(host)
        print(f"Open http://{shown}:{port}/ in a browser. Ctrl-C stops the server.", flush=True)
        server.http_server(server.create_app(catalog, host, threads)).run([listener])
