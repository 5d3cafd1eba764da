"""Where LightGBM fits."""

import ctypes.util
import json
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Any

from gbdtbots.errors import GbdtbotsError, unknown
from gbdtbots.models import opencl

DEVICES = ("auto", "cpu", "gpu", "cuda")
LISTING_SECONDS, TRIAL_SECONDS = 60, 900  # the trial compiles LightGBM's OpenCL kernels

_REBUILD = "pip install --force-reinstall --no-deps --no-binary lightgbm lightgbm -C cmake.define."
_HOW_TO_GET = {
    "gpu": "It needs an OpenCL driver (from your GPU's maker, or Debian's pocl-opencl-icd to try it on the "
    "CPU), the OpenCL loader (Debian's ocl-icd-libopencl1), and a LightGBM built for OpenCL, as its Linux "
    f"wheel is. To build one: {_REBUILD}USE_GPU=ON",
    "cuda": "It needs an NVIDIA GPU with its driver, and a LightGBM built for CUDA, which its wheel is not. "
    f"With the CUDA toolkit installed: {_REBUILD}USE_CUDA=ON",
}

_TRIAL = """
import json, sys, lightgbm, numpy
rows = numpy.arange(400.0).reshape(200, 2) % 64  # as many bins as is usual, so its kernels serve again
parameters = json.loads(sys.argv[1]) | {"objective": "cross_entropy", "verbosity": -1}
lightgbm.train(parameters, lightgbm.Dataset(rows, rows[:, 0] / 64), 1)
"""


@dataclass(frozen=True)
class Device:
    name: str
    """`cpu`, `gpu` or `cuda`."""
    description: str
    """For the user: what it is, or why it was chosen."""
    parameters: dict[str, Any] = field(default_factory=dict)


class _UnavailableError(Exception):
    """The message is a clause that says why."""


def check_device_name(wanted: str) -> str:
    if wanted.lower() not in DEVICES:
        raise unknown("device", wanted, DEVICES)
    return wanted.lower()


def choose_device(wanted: str) -> Device:
    """A GPU is returned only after a trial fit on it has worked."""
    wanted = check_device_name(wanted)
    if wanted == "cpu":
        return Device("cpu", "the CPU")
    if wanted == "auto":
        return _best_device()
    try:
        if wanted == "cuda":
            return _tried(_CUDA)
        if devices := opencl_devices():
            return _tried(_through_opencl(devices[0]))
        raise _UnavailableError("no OpenCL device was found")
    except _UnavailableError as reason:
        raise GbdtbotsError(
            f"Cannot fit on --device {wanted}: {reason}. Use --device cpu, or get it. {_HOW_TO_GET[wanted]}"
        ) from None


_CUDA = Device("cuda", "a CUDA GPU", {"device_type": "cuda"})


def _best_device() -> Device:
    candidates = [_CUDA] if has_cuda_driver() else []
    candidates += [_through_opencl(device) for device in opencl_devices() if device.is_gpu]
    why = "no GPU was found"
    for candidate in candidates:
        try:
            return _tried(candidate)
        except _UnavailableError:
            why = f"LightGBM cannot use {candidate.description}; --device {candidate.name} says why"
    return Device("cpu", f"the CPU ({why})")


def has_cuda_driver() -> bool:
    return ctypes.util.find_library("cuda") is not None


def opencl_devices() -> list[opencl.OpenClDevice]:
    """The most promising first."""
    try:
        listing = _python("-I", opencl.__file__, seconds=LISTING_SECONDS)
    except _UnavailableError:
        return []
    devices = [opencl.OpenClDevice(*fields) for fields in json.loads(listing.splitlines()[-1])]
    return sorted(devices, key=lambda device: (not device.is_gpu, device.is_integrated, -device.memory))


def _through_opencl(device: opencl.OpenClDevice) -> Device:
    parameters = {
        "device_type": "gpu",
        "gpu_platform_id": device.platform,
        "gpu_device_id": device.number,
        "gpu_use_dp": device.has_doubles,  # sums of gradients as exact as the CPU's
    }
    kind = "OpenCL" if device.is_gpu else "an OpenCL driver that is not a GPU"
    return Device("gpu", f"{device.name} ({kind})", parameters)


def _tried(device: Device) -> Device:
    _python("-P", "-c", _TRIAL, json.dumps(device.parameters), seconds=TRIAL_SECONDS)
    return device


def _python(*arguments: str, seconds: int) -> str:
    """In another process, because drivers crash and LightGBM prints its failures itself."""
    try:
        done = subprocess.run(
            [sys.executable, *arguments], capture_output=True, text=True, errors="replace", timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise _UnavailableError(f"its driver gave no answer in {seconds} seconds") from None
    if done.returncode:
        said = done.stderr.partition("LightGBMError: ")[2] or done.stderr.strip().rpartition("\n")[2]
        first_line = said.partition("\n")[0].rstrip(".")
        raise _UnavailableError(f'a trial fit failed with "{first_line or "a crash"}"')
    return done.stdout
