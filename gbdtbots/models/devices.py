"""Where LightGBM fits."""

import ctypes.util
import json
import math
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from gbdtbots.errors import GbdtbotsError, unknown
from gbdtbots.models import opencl

Fitted = TypeVar("Fitted")

DEVICES = ("auto", "cpu", "gpu", "cuda")
LISTING_SECONDS, TRIAL_SECONDS = 60, 900  # the trial compiles LightGBM's OpenCL kernels

TRIAL_COLUMNS = 64
SMALL_ROWS, LARGE_ROWS = 50_000, 400_000
LOSS_TOLERANCE = 0.01

MOST_CUDA_COLUMNS = 504
"""With more in one partition, LightGBM 4.7's CUDA learner divides by zero, which kills the process."""

_REBUILD = (
    "pip install --force-reinstall --no-deps --no-cache-dir --no-binary lightgbm lightgbm -C cmake.define."
)
_HOW_TO_GET = {
    "gpu": "It needs an OpenCL driver (from your GPU's maker, or Debian's pocl-opencl-icd to try it on the "
    "CPU), the OpenCL loader (Debian's ocl-icd-libopencl1), and a LightGBM built for OpenCL, which only its "
    "Linux wheel is. macOS has none. To build one on Windows, with Boost and the OpenCL headers installed: "
    f"{_REBUILD}USE_GPU=ON",
    "cuda": "It needs an NVIDIA GPU with its driver, and a LightGBM built for CUDA, which its wheel is not. "
    "On Linux, conda-forge has one: conda install -c conda-forge 'lightgbm=*=cuda*'. "
    f"Or build it, with the CUDA toolkit and NCCL installed: {_REBUILD}USE_CUDA=ON",
}


class TooWideError(Exception):
    """A fit has more columns than its device can take."""


def require_room(parameters: dict[str, Any], columns: int) -> None:
    if parameters.get("device_type") == "cuda" and columns > MOST_CUDA_COLUMNS:
        raise TooWideError(f"LightGBM's CUDA learner can crash on more than {MOST_CUDA_COLUMNS} columns")


@dataclass(frozen=True)
class Device:
    name: str
    """`cpu`, `gpu` or `cuda`."""
    description: str
    """For the user: what it is, or why it was chosen."""
    parameters: dict[str, Any] = field(default_factory=dict)
    least_values: float | None = None
    """Set by `auto`: the rows times columns from which it beats the CPU. None where the user named it."""

    def fit(
        self, values: int, fit_with: Callable[[dict[str, Any]], Fitted], note: Callable[[str], None]
    ) -> tuple[Fitted, str]:
        """The result, and the name of the device that gave it, which may be the CPU after all."""
        try:
            if values >= (self.least_values or 0):
                return fit_with(self.parameters), self.name
        except TooWideError as reason:
            note(f"This fit is done on the CPU, because {reason}.")
        except GbdtbotsError:
            if self.least_values is None:
                raise
            note(f"The fit failed on the GPU, so it is done on the CPU. --device {self.name} says why.")
        return fit_with({}), "cpu"


class Trial(NamedTuple):
    seconds: float
    """For a tree of each model."""
    losses: list[float]


class _UnavailableError(Exception):
    """The message is a clause that says why."""


def check_device_name(wanted: str) -> str:
    if wanted.lower() not in DEVICES:
        raise unknown("device", wanted, DEVICES)
    return wanted.lower()


def choose_device(wanted: str, threads: int = 0) -> Device:
    """A GPU is returned only after a trial fit on it has worked. `threads` is what the CPU could fit with."""
    wanted = check_device_name(wanted)
    if wanted == "cpu":
        return Device("cpu", "the CPU")
    if wanted == "auto":
        return _best_device(threads or os.cpu_count() or 1)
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


def _best_device(threads: int) -> Device:
    candidates = [_CUDA] if has_cuda_driver() else []
    candidates += [_through_opencl(device) for device in opencl_devices() if device.is_gpu]
    why = "no GPU was found"
    on_cpu: list[Trial] = []
    for candidate in candidates:
        try:
            trials = _trials(candidate.parameters, threads, SMALL_ROWS, LARGE_ROWS)
            on_cpu = on_cpu or _trials({}, threads, SMALL_ROWS, LARGE_ROWS)
        except _UnavailableError:
            why = f"LightGBM cannot use {candidate.description}; --device {candidate.name} says why"
            continue
        losses = zip(trials[-1].losses, on_cpu[-1].losses, strict=True)
        if not all(math.isclose(*pair, rel_tol=LOSS_TOLERANCE) for pair in losses):
            why = f"{candidate.description} fitted another model than the CPU did in a trial"
        elif (rows := _break_even(trials, on_cpu)) is None:
            why = f"it was faster than {candidate.description} in a trial"
        else:
            where = " where a fit is large enough to gain by it" * bool(rows)
            return replace(
                candidate, description=candidate.description + where, least_values=rows * TRIAL_COLUMNS
            )
    return Device("cpu", f"the CPU ({why})")


def _break_even(on_gpu: list[Trial], on_cpu: list[Trial]) -> float | None:
    """The rows from which the GPU is faster, if time grows in a straight line. None if it never is."""
    small, large = (gpu.seconds - cpu.seconds for gpu, cpu in zip(on_gpu, on_cpu, strict=True))
    if max(small, large) < 0:
        return 0
    if large >= small:
        return None
    return SMALL_ROWS + (LARGE_ROWS - SMALL_ROWS) * small / (small - large)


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
    _trials(device.parameters, 1, SMALL_ROWS)
    return device


def _trials(parameters: dict[str, Any], threads: int, *sizes: int) -> list[Trial]:
    arguments = "gbdtbots.models.trial", *map(str, (threads, *sizes))
    printed = _python("-P", "-m", *arguments, json.dumps(parameters), seconds=TRIAL_SECONDS)
    return [Trial(*fields) for fields in json.loads(printed.splitlines()[-1])]


def _python(*arguments: str, seconds: int) -> str:
    """In another process, because drivers crash and LightGBM prints its failures itself."""
    try:
        done = subprocess.run(
            [sys.executable, *arguments], capture_output=True, text=True, errors="replace", timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise _UnavailableError(f"its driver gave no answer in {seconds} seconds") from None
    if done.returncode:
        said = done.stderr.partition("[Fatal] ")[2] or done.stderr.strip().rpartition("\n")[2]
        first_line = said.partition("\n")[0].rstrip(".")
        raise _UnavailableError(f'a trial fit failed with "{first_line or "a crash"}"')
    return done.stdout
