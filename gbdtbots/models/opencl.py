"""The OpenCL devices of this machine, numbered as LightGBM numbers them.

Run as a script, it prints them as JSON. A driver loads a whole compiler and may crash, so it is asked in a
process of its own, and this file imports nothing of the package.
"""

import ctypes
import ctypes.util
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

ALL_DEVICES, GPU = 0xFFFFFFFF, 0b100  # cl_device_type
DEVICE_TYPE, DEVICE_NAME, DEVICE_EXTENSIONS, DEVICE_MEMORY = 0x1000, 0x102B, 0x1030, 0x101F
SHARES_HOST_MEMORY = 0x1035
MOST_HANDLES = 64


class OpenClDevice(NamedTuple):
    platform: int
    number: int
    name: str
    is_gpu: bool
    is_integrated: bool
    has_doubles: bool
    memory: int


def list_devices() -> Iterator[OpenClDevice]:
    library = ctypes.CDLL(ctypes.util.find_library("OpenCL") or "libOpenCL.so.1")

    def handles(function: Any, *arguments: Any) -> list[ctypes.c_void_p]:
        found, count = (ctypes.c_void_p * MOST_HANDLES)(), ctypes.c_uint()
        failed = function(*arguments, MOST_HANDLES, found, ctypes.byref(count))
        return [] if failed else [ctypes.c_void_p(handle) for handle in found[: count.value]]

    def ask(device: ctypes.c_void_p, question: int, answer: Any) -> Any:
        size = ctypes.c_size_t(ctypes.sizeof(answer))
        library.clGetDeviceInfo(device, question, size, ctypes.byref(answer), None)
        return answer.value

    for platform_number, platform in enumerate(handles(library.clGetPlatformIDs)):
        devices = handles(library.clGetDeviceIDs, platform, ctypes.c_uint64(ALL_DEVICES))
        for number, device in enumerate(devices):
            name = ask(device, DEVICE_NAME, ctypes.create_string_buffer(1 << 10))
            extensions = ask(device, DEVICE_EXTENSIONS, ctypes.create_string_buffer(1 << 16))
            yield OpenClDevice(
                platform_number,
                number,
                name.decode(errors="replace").strip(),
                is_gpu=bool(ask(device, DEVICE_TYPE, ctypes.c_uint64()) & GPU),
                is_integrated=bool(ask(device, SHARES_HOST_MEMORY, ctypes.c_uint())),
                has_doubles=b"cl_khr_fp64" in extensions,
                memory=ask(device, DEVICE_MEMORY, ctypes.c_uint64()),
            )


if __name__ == "__main__":
    print(json.dumps(list(list_devices())))
