"""`scripted_qtp.py LOG REPLY...`: answers each genmove with the next reply, and writes down what it hears."""

import sys
from pathlib import Path

replies = iter(sys.argv[2:])
print("===== Welcome =====", flush=True)
with Path(sys.argv[1]).open("w", buffering=1) as log:
    for line in sys.stdin:
        log.write(line)
        print(f"# thinking\n{next(replies) if line.startswith('genmove') else '='}\n", flush=True)
