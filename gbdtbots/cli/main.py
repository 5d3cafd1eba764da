"""How a failure becomes a message and an exit status.

It imports next to nothing before it is ready for Ctrl-C.
"""

import os
import sys
from collections.abc import Sequence

from gbdtbots.cli.signals import stopping_on_signals
from gbdtbots.errors import GbdtbotsError, advice_on

INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        with stopping_on_signals():
            from gbdtbots.cli.app import run
            from gbdtbots.cli.process import own_process

            with own_process():
                run(arguments)
    except GbdtbotsError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os._exit(1)  # the reader has gone, and flushing would fail again
    except OSError as error:
        where = f" {error.filename}:" if error.filename else ""
        print(f"Error:{where} {error.strerror or error}. {advice_on(error)}", file=sys.stderr)
        sys.exit(1)
