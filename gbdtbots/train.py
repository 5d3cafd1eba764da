"""`python -m gbdtbots.train ...` is `gbdtbots train ...`."""

import sys

from gbdtbots.cli.main import main

if __name__ == "__main__":
    main(["train", *sys.argv[1:]])
