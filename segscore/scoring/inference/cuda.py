"""Loads pip's CUDA libraries for onnxruntime, and explains why CUDA is unavailable."""

import ctypes
import io
import sys
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from types import ModuleType

_DRIVER_LIBRARY = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_INSTALL_HINT = "install segscore[gpu] without the package onnxruntime (see docs/install.md)"


def has_gpu_package(onnxruntime: ModuleType) -> bool:
    """Whether onnxruntime-gpu is installed, even if onnxruntime has overwritten its modules."""
    return any(Path(onnxruntime.__path__[0], "capi").glob("*onnxruntime_providers_cuda*"))


@cache
def _preload_libraries(onnxruntime: ModuleType) -> list[str]:
    """Load CUDA and cuDNN from their wheels, and return the failures."""
    # `preload_dlls` prints its failures to standard output, which carries the results.
    with redirect_stdout(io.StringIO()) as output:
        onnxruntime.preload_dlls()
    return [line for line in output.getvalue().splitlines() if line.startswith("Failed")]


def _find_driver_error() -> str | None:
    try:
        status = ctypes.CDLL(_DRIVER_LIBRARY).cuInit(0)
    except OSError:
        return f"no NVIDIA driver is installed ({_DRIVER_LIBRARY} cannot be loaded)"
    return f"the NVIDIA driver has no usable GPU (cuInit returned {status})" if status else None


def prepare_cuda(onnxruntime: ModuleType, provider: str) -> str | None:
    """Load what the CUDA `provider` needs. Return why it cannot work, or None if it should."""
    if provider not in onnxruntime.get_available_providers():
        if has_gpu_package(onnxruntime):
            return f"the package onnxruntime has overwritten onnxruntime-gpu: {_INSTALL_HINT}"
        return f"the package onnxruntime-gpu is not installed: {_INSTALL_HINT}"
    if driver_error := _find_driver_error():
        return driver_error
    if failures := _preload_libraries(onnxruntime):
        return f"{failures[0]}: {_INSTALL_HINT}"
    return None
