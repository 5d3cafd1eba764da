"""Where LightGBM fits."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gbdtbots.errors import GbdtbotsError, unknown

DEVICES = ("auto", "cpu", "gpu", "cuda")


@dataclass(frozen=True)
class Device:
    name: str
    """`cpu`, `gpu` or `cuda`."""
    description: str
    """For the user: what it is, or why it was chosen."""
    parameters: dict[str, Any] = field(default_factory=dict)


def check_device_name(wanted: str) -> str:
    if wanted.lower() not in DEVICES:
        raise unknown("device", wanted, DEVICES)
    return wanted.lower()


def choose_device(wanted: str) -> Device:
    wanted = check_device_name(wanted)
    if wanted == "cpu":
        return Device("cpu", "the CPU")
    if wanted == "auto":
        return (
            Device("cuda", "a CUDA GPU", {"device_type": "cuda"}) if _works("cuda") else choose_device("cpu")
        )
    if not _works(wanted):
        raise GbdtbotsError(f"LightGBM cannot fit on --device {wanted} here. Use --device cpu.")
    return Device(wanted, wanted, {"device_type": wanted})


def _works(device: str) -> bool:
    import lightgbm

    rows = np.arange(200.0).reshape(100, 2)
    try:
        lightgbm.train({"device_type": device, "verbosity": -1}, lightgbm.Dataset(rows, rows[:, 0]), 1)
    except lightgbm.basic.LightGBMError:
        return False
    return True
